//! The patterns of `match`. From 3.13 on CPython exports the two hard ones.

#[cfg(Py_3_13)]
use ffi::{_PyEval_MatchClass as attributes, _PyEval_MatchKeys as values};

#[cfg(not(Py_3_13))]
use super::matching::{attributes, values};
use super::{Operands, Outcome};
use crate::{Object, Raised, allocate, ffi};

/// `subject -> length`
pub fn length(operands: Operands) -> Outcome {
    let length = ffi::PyObject_Size(*operands.take_one(0));
    operands.finish((length >= 0).then(|| allocate::int(length as i64)))
}

/// `subject, keys -> values or None`
pub fn match_keys(operands: Operands) -> Outcome {
    let [subject, keys] = operands.take();
    operands.finish(values(operands.thread, *subject, *keys))
}

/// `subject, class, keywords -> attributes or None`, for this many positional patterns.
pub fn match_class(operands: Operands, positional: usize) -> Outcome {
    let held = operands.hold::<3>();
    let [subject, class, keywords] = held.0;
    match attributes(operands.thread, subject, class, positional, keywords) {
        None if operands.thread.is_raising() => Err(Raised),
        found => operands.finish(found.or_else(|| Some(Object::none().retain()))),
    }
}
