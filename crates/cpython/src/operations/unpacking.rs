//! The `*` and `**` of a call, with each version's wording of their errors.

use super::Outcome;
use crate::mirror::{PyDictObject, PyTupleObject};
use crate::{Object, Owned, Raised, ffi};

pub(super) fn positional(callable: Object, iterable: Object) -> Result<Owned, Raised> {
    if iterable.is::<PyTupleObject>() {
        return Ok(iterable.retain());
    }
    #[cfg(Py_3_14)]
    crate::object::status(ffi::_Py_Check_ArgsIterable(
        crate::Thread::current(),
        callable,
        iterable,
    ))?;
    #[cfg(not(Py_3_14))]
    if super::is_never_iterable(iterable) {
        let format = c"%U argument after * must be an iterable, not %.200s";
        return Err(wrong_argument(format, callable, iterable));
    }
    ffi::PySequence_Tuple(iterable).ok_or(Raised)
}

pub(super) fn keywords(callable: Object, mapping: Owned) -> Result<Owned, Raised> {
    if mapping.is::<PyDictObject>() {
        return Ok(mapping);
    }
    let dict = ffi::PyDict_New().ok_or(Raised)?;
    merge(callable, *dict, *mapping).map(|()| dict)
}

#[cfg(Py_3_15)]
pub(super) fn merge(callable: Object, dict: Object, mapping: Object) -> Outcome {
    let mut duplicate = None;
    if ffi::_PyDict_MergeUniq(dict, mapping, &mut duplicate) == 0 {
        return Ok(());
    }
    let duplicate = duplicate.as_deref().copied();
    ffi::_PyEval_FormatKwargsError(crate::Thread::current(), callable, mapping, duplicate);
    Err(Raised)
}

#[cfg(not(Py_3_15))]
pub(super) fn merge(callable: Object, dict: Object, mapping: Object) -> Outcome {
    const REJECT_DUPLICATES: std::ffi::c_int = 2;
    if ffi::_PyDict_MergeEx(dict, mapping, REJECT_DUPLICATES) == 0 {
        return Ok(());
    }
    #[cfg(Py_3_13)]
    ffi::_PyEval_FormatKwargsError(crate::Thread::current(), callable, mapping);
    #[cfg(not(Py_3_13))]
    reword(callable, mapping);
    Err(Raised)
}

#[cfg(not(Py_3_13))]
fn reword(callable: Object, mapping: Object) {
    use super::is_raising;
    use crate::object::{Exception, Interned};

    static ARGUMENTS: Interned = Interned::new(c"args");
    if is_raising(ffi::PyExc_AttributeError) {
        ffi::PyErr_Clear();
        wrong_argument(c"%U argument after ** must be a mapping, not %.200s", callable, mapping);
    } else if is_raising(ffi::PyExc_KeyError) {
        // 3.11 reports a duplicate as a bare tuple, so a mapping's own KeyError passes through.
        let exception = Exception::take();
        let arguments = exception.value().and_then(|value| match cfg!(Py_3_12) {
            true => ffi::PyObject_GetAttr(value, ARGUMENTS.get()),
            false => Some(value.retain()),
        });
        let arguments = arguments.as_ref().and_then(|it| it.exactly::<PyTupleObject>());
        let Some(&[keyword]) = arguments.map(|it| it.items()) else { return exception.restore() };
        let format = c"%U got multiple values for keyword argument '%S'";
        if let Some(name) = ffi::_PyObject_FunctionStr(callable) {
            // SAFETY: the format takes a string object and any object.
            unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), *name, keyword) };
        }
    }
}

/// `format` takes the callable's name, then the name of the argument's type.
#[cfg(not(Py_3_14))]
fn wrong_argument(format: &'static std::ffi::CStr, callable: Object, argument: Object) -> Raised {
    if let Some(name) = ffi::_PyObject_FunctionStr(callable) {
        let class = argument.class().name().as_ptr();
        // SAFETY: the format takes a string object and a string.
        unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), *name, class) };
    }
    Raised
}
