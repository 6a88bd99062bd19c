//! `except*`.

use super::{Operands, Outcome};
use crate::{Object, Owned, Raised, ffi};

/// What a clause does not take, and what it does. Either may be `None`.
type Parts = [Owned; 2];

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
fn divide(operands: &Operands, exception: Object, classes: Object) -> Result<Parts, Raised> {
    use crate::object::status;

    status(ffi::_PyEval_CheckExceptStarTypeValid(operands.thread, classes))?;
    let (mut rest, mut taken) = (None, None);
    // SAFETY: the compiler passes an exception or `None`, and the classes have been checked.
    status(unsafe {
        ffi::_PyEval_ExceptionGroupMatch(
            #[cfg(Py_3_14)]
            operands.frame,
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
    use crate::Class;
    use crate::object::Interned;

    static SPLIT: Interned = Interned::new(c"split");
    check_clause(classes)?;
    let (whole, none) = (exception.retain(), Object::none().retain());
    let is_taken = ffi::PyErr_GivenExceptionMatches(exception, classes) != 0;
    match (is_taken, is_group(exception)) {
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

#[cfg(not(Py_3_13))]
fn check_clause(classes: Object) -> Outcome {
    use super::complain;
    use crate::object::answer;

    let Some(classes) = crate::unwinding::clause(&classes) else {
        let complaint = c"catching classes that do not inherit from BaseException is not allowed";
        return Err(complain(ffi::PyExc_TypeError, complaint));
    };
    for &class in classes {
        if answer(ffi::PyObject_IsSubclass(class, ffi::PyExc_BaseExceptionGroup.0.object()))? {
            let complaint =
                c"catching ExceptionGroups with except* is not allowed. Use except instead.";
            return Err(complain(ffi::PyExc_TypeError, complaint));
        }
    }
    Ok(())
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

fn is_group(exception: Object) -> bool {
    ffi::PyType_IsSubtype(exception.class(), ffi::PyExc_BaseExceptionGroup) != 0
}

/// Whether [`merge`] can take these operands. 3.11 does not export how it rebuilds a group.
pub fn can_merge(original: Object, raised: Object) -> bool {
    let is_spent = |raised: &[Object]| raised.iter().all(|&it| it == Object::none());
    cfg!(Py_3_12) || !is_group(original) || raised.items().is_some_and(is_spent)
}

/// `original, list of raised -> exception or None`
pub fn merge(operands: Operands) -> Outcome {
    let mut held = operands.hold::<2>();
    let [_original, raised] = held.0;
    if !cfg!(Py_3_12) {
        held.0.reverse();
    }
    #[cfg(Py_3_12)]
    let left = ffi::PyUnstable_Exc_PrepReraiseStar(_original, raised);
    #[cfg(not(Py_3_12))]
    let left = raised.items().map(|all| all.first().copied().unwrap_or(Object::none()).retain());
    operands.finish(left)
}
