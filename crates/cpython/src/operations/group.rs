//! `except*`.

use super::{Operands, Outcome};
use crate::{Class, Object, Owned, Raised, ffi, unwinding};

/// What a clause does not take, and what it does. Either may be `None`.
type Parts = [Owned; 2];

/// Whether [`split`] can take these classes. Others are an error, which each release words anew.
pub fn can_split(classes: Object) -> bool {
    // SAFETY: a clause holds only types.
    let is_plain = |class: &Object| !is_group_class(Class(unsafe { class.cast() }));
    unwinding::clause(&classes).is_some_and(|classes| classes.iter().all(is_plain))
}

/// `exception, classes -> rest, match`. A match becomes the exception that is being handled.
pub fn split(operands: Operands) -> Outcome {
    let mut held = operands.hold::<2>();
    let [exception, classes] = held.0;
    if !cfg!(Py_3_12) {
        held.0.reverse();
    }
    let [rest, taken] = divide(&operands, exception, classes)?;
    drop(held);
    if *taken != Object::none() {
        // SAFETY: it is an exception.
        unsafe { ffi::PyErr_SetHandledException(*taken) };
    }
    operands.put(1, Some(taken));
    operands.finish(Some(rest))
}

#[cfg(Py_3_13)]
fn divide(_operands: &Operands, exception: Object, classes: Object) -> Result<Parts, Raised> {
    let (mut rest, mut taken) = (None, None);
    // SAFETY: the compiler passes an exception or `None`, and the classes have been checked.
    crate::object::status(unsafe {
        ffi::_PyEval_ExceptionGroupMatch(
            #[cfg(Py_3_14)]
            _operands.frame,
            exception,
            classes,
            &mut taken,
            &mut rest,
        )
    })?;
    Ok([rest.ok_or(Raised)?, taken.ok_or(Raised)?])
}

#[cfg(not(Py_3_13))]
fn divide(operands: &Operands, exception: Object, classes: Object) -> Result<Parts, Raised> {
    use super::call_with;
    use crate::object::Interned;

    static SPLIT: Interned = Interned::new(c"split");
    let (whole, none) = (exception.retain(), Object::none().retain());
    let is_taken = ffi::PyErr_GivenExceptionMatches(exception, classes) != 0;
    match (is_taken, is_group_class(exception.class())) {
        (true, true) => return Ok([none, whole]),
        (true, false) => return Ok([none, wrap(operands, exception).ok_or(Raised)?]),
        (false, false) => return Ok([whole, none]),
        (false, true) => {}
    }
    let method = ffi::PyObject_GetAttr(exception, SPLIT.get()).ok_or(Raised)?;
    let pair = call_with(*method, &[classes], None).ok_or(Raised)?;
    let name = exception.class().name().as_ptr();
    match pair.items().filter(|_| pair.class() == Class::tuple()) {
        Some(&[taken, _, ..]) if taken == *none && !cfg!(Py_3_12) => return Ok([whole, none]),
        Some(&[taken, rest, ..]) => return Ok([rest.retain(), taken.retain()]),
        // SAFETY: the format takes a string and a size.
        Some(short) => unsafe {
            let format = c"%.200s.split must return a 2-tuple, got tuple of size %zd";
            ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), name, short.len())
        },
        // SAFETY: the format takes two strings.
        None => unsafe {
            let (format, other) = (c"%.200s.split must return a tuple, not %.200s", pair.class());
            ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), name, other.name().as_ptr())
        },
    };
    Err(Raised)
}

/// A group of one. From 3.12.9 on it starts with the frame in its traceback.
#[cfg(not(Py_3_13))]
fn wrap(operands: &Operands, exception: Object) -> Option<Owned> {
    use crate::allocate;
    use crate::object::{Exception, Interned};

    static NO_MESSAGE: Interned = Interned::new(c"");
    let (class, members) = (ffi::PyExc_BaseExceptionGroup, allocate::tuple_of(&[exception]));
    let group = super::call_with(class.0.object(), &[NO_MESSAGE.get(), *members], None)?;
    if !crate::is_at_least(12, 9) {
        return Some(group);
    }
    Exception::of(group).restore();
    operands.thread.add_traceback();
    Exception::take().into_instance()
}

fn is_group_class(class: Class) -> bool {
    ffi::PyType_IsSubtype(class, ffi::PyExc_BaseExceptionGroup) != 0
}

/// What is left to raise, if no group need be rebuilt to tell.
fn plainly_left(original: Object, raised: Object) -> Option<Object> {
    let (raised, none) = (raised.items()?, Object::none());
    let is_plain = !is_group_class(original.class()) || raised.iter().all(|&it| it == none);
    is_plain.then(|| raised.first().copied().unwrap_or(none))
}

/// Whether [`merge`] can take these operands. 3.11 does not export how it rebuilds a group, and
/// later versions only for one that still has its traceback.
pub fn can_merge(original: Object, raised: Object) -> bool {
    // SAFETY: it is an exception.
    let has_traceback = || unsafe { ffi::PyException_GetTraceback(original) }.is_some();
    plainly_left(original, raised).is_some() || (cfg!(Py_3_12) && has_traceback())
}

/// `original, list of raised -> exception or None`
pub fn merge(operands: Operands) -> Outcome {
    let mut held = operands.hold::<2>();
    let [original, raised] = held.0;
    if !cfg!(Py_3_12) || cfg!(Py_3_15) {
        held.0.reverse();
    }
    let left = plainly_left(original, raised).map(Object::retain);
    #[cfg(Py_3_12)]
    let left = left.or_else(|| ffi::PyUnstable_Exc_PrepReraiseStar(original, raised));
    operands.finish(left)
}
