//! Puts a code object's names and constants into words.
//!
//! This happens in the middle of a compilation, so nothing here lets Python code run: not a
//! `repr`, which serves signals, and not the collector.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use pelamis_cpython::{Code, Object, Thread};
use pelamis_mir::{Action, Function, Kind, Parameter};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString, PyTuple};

use crate::mir;

/// A constant is cut off after this many characters, or items.
const LONGEST_STRING: usize = 60;
const LONGEST_TUPLE: usize = 8;

/// The code points of a str, which may include lone surrogates.
#[derive(Clone, PartialEq)]
pub(super) struct Text(pub(super) Vec<u32>);

impl Text {
    fn of(string: &Bound<'_, PyString>, limit: usize) -> Self {
        // SAFETY: it is a str, and each index is below its length.
        Self(unsafe {
            let indices = (0..ffi::PyUnicode_GetLength(string.as_ptr())).take(limit);
            indices.map(|index| ffi::PyUnicode_ReadChar(string.as_ptr(), index)).collect()
        })
    }

    fn whole(object: Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self::of(object.cast()?, usize::MAX))
    }
}

impl Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&point| match char::from_u32(point) {
            Some(character) => out.write_char(character),
            None => write!(out, "\\u{point:x}"),
        })
    }
}

pub(super) struct Spelling {
    code: Code,
    pub(super) name: Text,
    pub(super) file: Text,
    pub(super) first_line: u32,
    locals: Vec<Text>,
}

impl Spelling {
    pub(super) fn of(code: Code) -> Option<Self> {
        let file = file(code)?;
        let read = |object: Bound<'_, PyAny>| {
            let mut locals = Vec::new();
            for group in ["co_varnames", "co_cellvars", "co_freevars"] {
                for name in object.getattr(group)?.cast_into::<PyTuple>()? {
                    let name = Text::whole(name)?;
                    // A parameter that is also a cell keeps its slot.
                    if group != "co_cellvars" || !locals.contains(&name) {
                        locals.push(name);
                    }
                }
            }
            let name = Text::whole(object.getattr("co_qualname")?)?;
            let first_line = object.getattr("co_firstlineno")?.extract()?;
            PyResult::Ok(Self { code, name, file, first_line, locals })
        };
        look_at(code.address(), |object| read(object).ok())
    }

    /// The action's name, and its parameter as the source has it.
    pub(super) fn action(&self, action: Action) -> String {
        let Some(parameter) = action.parameter() else { return action.name() };
        let parameter = match parameter {
            Parameter::Name(index) | Parameter::NameAndFlag(index, _) => {
                look_at(self.code.name(index).address(), |name| {
                    Text::whole(name).map(|it| it.to_string()).unwrap_or_default()
                })
            }
            Parameter::Local(index) => {
                self.locals.get(index as usize).map(Text::to_string).unwrap_or_default()
            }
            Parameter::Constant(it) => constant(mir::constant(self.code, it)),
            Parameter::Keywords(index) => constant(self.code.constant(index)),
            Parameter::Symbol(symbol) => symbol.into(),
            Parameter::LastLocals(number) | Parameter::Number(number) => number.to_string(),
            Parameter::Negated(true) => "not".into(),
            Parameter::Negated(false) => return action.name(),
        };
        format!("{}[{parameter}]", action.name())
    }

    /// The names and constants that its graphs may refer to by address.
    pub(super) fn addresses(&self, function: &Function) -> BTreeMap<i64, String> {
        let object = |kind: &Kind| match kind {
            Kind::Serial { action, .. } => match action.parameter()? {
                Parameter::Name(index) => Some(self.code.name(index)),
                Parameter::Constant(it) => Some(mir::constant(self.code, it)),
                _ => None,
            },
            _ => None,
        };
        let objects = function.nodes.values().filter_map(|node| object(&node.kind));
        objects.map(|object| (object.address(), constant(object))).collect()
    }
}

/// The code's `co_filename`.
pub(super) fn file(code: Code) -> Option<Text> {
    look_at(code.address(), |object| object.getattr("co_filename").and_then(Text::whole).ok())
}

fn constant(object: Object) -> String {
    let Some(items) = object.as_tuple() else { return atom(object) };
    let mut shown: Vec<_> = items.iter().take(LONGEST_TUPLE).map(|&item| atom(item)).collect();
    shown.extend((items.len() > LONGEST_TUPLE).then(|| "…".into()));
    format!("({}{})", shown.join(", "), if items.len() == 1 { "," } else { "" })
}

fn atom(object: Object) -> String {
    let number = object.as_int().map(|it| it.to_string());
    let other = |it: Bound<'_, PyAny>| {
        if let Ok(string) = it.cast::<PyString>() {
            let text = Text::of(string, LONGEST_STRING);
            format!("'{text}{}'", if text.0.len() == LONGEST_STRING { "…" } else { "" })
        } else if let Ok(truth) = it.cast::<PyBool>() {
            if truth.is_true() { "True" } else { "False" }.into()
        } else if it.is_none() {
            "None".into()
        } else {
            let class =
                it.get_type().name().map(|name| Text::of(&name, LONGEST_STRING).to_string());
            format!("<{}>", class.unwrap_or_default())
        }
    };
    let number = number.or_else(|| object.as_float().map(|it| format!("{it:?}")));
    number.unwrap_or_else(|| look_at(object.address(), other))
}

/// Reads a code object, or something that one holds, with the collector switched off.
fn look_at<T>(address: i64, read: impl FnOnce(Bound<'_, PyAny>) -> T) -> T {
    // SAFETY: the GIL is held, and code that is being compiled is alive.
    Python::attach(|py| unsafe {
        let was_enabled = ffi::PyGC_Disable() != 0;
        let object = Bound::from_borrowed_ptr(py, address as *mut ffi::PyObject);
        let result = Thread::current().without_exception(|| read(object));
        if was_enabled {
            ffi::PyGC_Enable();
        }
        result
    })
}
