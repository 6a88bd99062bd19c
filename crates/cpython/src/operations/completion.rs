//! What CPython makes of a special method's result, for the calls that an exit has interrupted.

use std::ffi::{CStr, c_int};

use super::complain;
use crate::object::answer;
use crate::{Class, Object, Owned, Thread, Toll, allocate, ffi, in_release_order};

/// From `Py_LT` to `Py_GE`: each test's symbol, and the test that asks the same the other way round.
const TESTS: [(&CStr, c_int); 6] =
    [(c"<", 4), (c"<=", 5), (c"==", 2), (c"!=", 3), (c">", 0), (c">=", 1)];

/// A comparison's result, once the left operand has replied. The operands are in the order of release.
pub fn comparison(
    thread: Thread,
    test: usize,
    mut reply: Owned,
    operands: [Object; 2],
) -> Option<Owned> {
    // That order is its own inverse.
    let mut operands = in_release_order(&operands).copied();
    let (left, right) = (operands.next()?, operands.next()?);
    let (symbol, mirrored) = TESTS[test];
    if let Some(compare) = right.class().0.tp_richcompare.get()
        && *reply == Object::not_implemented()
    {
        reply = thread.paying(Toll::C_CALL, || compare(right, left, mirrored))?;
    }
    if *reply != Object::not_implemented() {
        return Some(reply);
    }
    match symbol.to_bytes() {
        b"==" => return Some(Object::from_bool(left == right).retain()),
        b"!=" => return Some(Object::from_bool(left != right).retain()),
        _ => {}
    }
    let format = c"'%s' not supported between instances of '%.100s' and '%.100s'".as_ptr();
    let [left, right] = [left, right].map(|it| it.class().name().as_ptr());
    // SAFETY: the format takes three strings.
    unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format, symbol.as_ptr(), left, right) };
    None
}

/// The bool for a result's truth.
pub fn truth(result: Owned, is_negated: bool) -> Option<Owned> {
    let is_true = answer(ffi::PyObject_IsTrue(*result)).ok()?;
    Some(Object::from_bool(is_true != is_negated).retain())
}

/// What `len` makes of the result of `__len__`.
pub fn length(mut result: Owned) -> Option<Owned> {
    if !result.class().has(Class::INT) {
        result = ffi::PyNumber_Index(*result)?;
    }
    if ffi::PyNumber_AsSsize_t(*result, None) < 0 {
        complain(ffi::PyExc_ValueError, c"__len__() should return >= 0");
        return None;
    }
    let length = ffi::PyNumber_AsSsize_t(*result, Some(ffi::PyExc_OverflowError));
    (length >= 0).then(|| allocate::int(length as i64))
}
