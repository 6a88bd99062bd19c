//! Copies a str for people to read.
//!
//! Asking CPython for UTF-8 raises on a lone surrogate, and making that exception can start a
//! collection. Reading code points runs no Python code, and leaves an exception in flight alone.

use std::fmt::{self, Display, Write};

use crate::{Class, Object, ffi};

/// The code points of a str. It displays each lone surrogate as U+FFFD.
#[derive(Default)]
pub struct Text(Vec<u32>);

impl Text {
    /// The whole of a str, or of an instance of a subclass.
    pub fn of(object: Object) -> Option<Self> {
        Self::start_of(object, usize::MAX)
    }

    /// Likewise, but at most `limit` characters.
    pub fn start_of(object: Object, limit: usize) -> Option<Self> {
        object.class().has(Class::STR).then(|| {
            let indices = (0..ffi::PyUnicode_GetLength(object)).take(limit);
            Self(indices.map(|index| ffi::PyUnicode_ReadChar(object, index)).collect())
        })
    }

    /// Its characters and lone surrogates.
    pub fn code_points(&self) -> &[u32] {
        &self.0
    }

    /// With each lone surrogate as a Python literal has it.
    pub fn escaped(&self) -> String {
        let spell = |&point: &u32| {
            char::from_u32(point).map_or_else(|| format!("\\u{point:x}"), String::from)
        };
        self.0.iter().map(spell).collect()
    }
}

impl Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let character = |&point| char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.0.iter().map(character).try_for_each(|it| out.write_char(it))
    }
}
