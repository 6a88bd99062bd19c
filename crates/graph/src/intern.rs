//! Lasting copies of the large parameters, which keep operators small and `Copy`.

use std::borrow::Cow;
use std::fmt;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

/// One copy of each distinct value, kept until the process ends.
pub(crate) struct Interner<T: 'static>(Mutex<FxHashSet<&'static T>>);

impl<T: Eq + Hash> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(FxHashSet::with_hasher(FxBuildHasher)))
    }

    pub(crate) fn intern(&self, value: T) -> &'static T {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&value).copied().unwrap_or_else(|| {
            let lasting = Box::leak(Box::new(value));
            known.insert(lasting);
            lasting
        })
    }
}

/// The name of a function, of data, of a descriptor or of a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(crate) &'static Cow<'static, str>);

impl Symbol {
    /// The name of what has none.
    pub const ANONYMOUS: Self = Self(&Cow::Borrowed("_"));

    /// # Panics
    ///
    /// Unless the name is an identifier of C.
    pub fn new(name: &str) -> Self {
        Self::checked(name).unwrap_or_else(|| panic!("{name:?} is not an identifier"))
    }

    /// The symbol, if the name is an identifier of C.
    pub fn checked(name: &str) -> Option<Self> {
        static NAMES: Interner<Cow<'static, str>> = Interner::new();
        let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_identifier.then(|| Self(NAMES.intern(name.to_owned().into())))
    }

    /// The name.
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
