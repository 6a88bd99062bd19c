//! Displays, comprehensions and formatted strings.

use std::ffi::c_int;

use super::{Operands, Outcome, is_never_iterable, is_raising, wrong_type};
use crate::mirror::{PyASCIIObject, PyListObject};
use crate::object::{Interned, status};
use crate::{Object, Owned, Raised, ffi};

pub(crate) static EMPTY: Interned = Interned::new(c"");

/// `items -> set`
pub fn set(operands: Operands) -> Outcome {
    let set = ffi::PySet_New(None);
    let mut is_whole = set.is_some();
    for index in 0..operands.count {
        let item = operands.take_one(index);
        is_whole = is_whole && set.as_ref().is_some_and(|set| ffi::PySet_Add(**set, *item) == 0);
    }
    operands.finish(set.filter(|_| is_whole))
}

/// `key, value, ... -> dict`
pub fn dict(operands: Operands) -> Outcome {
    let dict = dict_of(operands.rest(0).chunks_exact(2).map(|pair| (pair[0], pair[1])));
    operands.release_items();
    operands.finish(dict)
}

/// `values, tuple of keys -> dict`
pub fn keyed_dict(operands: Operands) -> Outcome {
    let (keys, values) = operands.rest(0).split_last().expect("the keys are an operand");
    let keys = keys.items().unwrap_or_default();
    let dict = dict_of(keys.iter().copied().zip(values.iter().copied()));
    operands.release_items();
    operands.finish(dict)
}

pub(crate) fn dict_of(mut pairs: impl Iterator<Item = (Object, Object)>) -> Option<Owned> {
    let dict = ffi::PyDict_New()?;
    pairs.all(|(key, value)| ffi::PyDict_SetItem(*dict, key, value) == 0).then_some(dict)
}

/// `strings -> string`
pub fn string(operands: Operands) -> Outcome {
    let parts = operands.rest(0);
    // SAFETY: the separator is a string, and there are that many parts.
    let string = unsafe { ffi::_PyUnicode_JoinArray(EMPTY.get(), parts.as_ptr(), parts.len()) };
    operands.release_items();
    operands.finish(string)
}

/// `start, stop, [step] -> slice`
pub fn slice(operands: Operands) -> Outcome {
    let step = (operands.count == 3).then(|| operands.take_one(2));
    let bounds = operands.take::<2>();
    let step_or_none = step.as_deref().copied().unwrap_or(Object::none());
    operands.finish(ffi::PySlice_New(*bounds[0], *bounds[1], step_or_none))
}

/// `value, [specification] -> string`
pub fn format(operands: Operands) -> Outcome {
    format_after(operands, Some)
}

/// The same, with `!s`.
pub fn format_str(operands: Operands) -> Outcome {
    format_after(operands, |value| ffi::PyObject_Str(*value))
}

/// The same, with `!r`.
pub fn format_repr(operands: Operands) -> Outcome {
    format_after(operands, |value| ffi::PyObject_Repr(*value))
}

/// The same, with `!a`.
pub fn format_ascii(operands: Operands) -> Outcome {
    format_after(operands, |value| ffi::PyObject_ASCII(*value))
}

fn format_after(operands: Operands, convert: fn(Owned) -> Option<Owned>) -> Outcome {
    let specification = (operands.count == 2).then(|| operands.take_one(1));
    let value = convert(operands.take_one(0)).ok_or(Raised)?;
    if specification.is_none() && value.is::<PyASCIIObject>() {
        return operands.finish(Some(value));
    }
    let text = ffi::PyObject_Format(*value, specification.as_deref().copied());
    if cfg!(Py_3_14) {
        drop(specification);
    }
    operands.finish(text)
}

/// `value -> str(value)`
pub fn convert_str(operands: Operands) -> Outcome {
    operands.finish(ffi::PyObject_Str(*operands.take_one(0)))
}

/// `value -> repr(value)`
pub fn convert_repr(operands: Operands) -> Outcome {
    operands.finish(ffi::PyObject_Repr(*operands.take_one(0)))
}

/// `value -> ascii(value)`
pub fn convert_ascii(operands: Operands) -> Outcome {
    operands.finish(ffi::PyObject_ASCII(*operands.take_one(0)))
}

/// `value, source text, [specification] -> interpolation`, with the conversion of that number.
pub fn interpolation(operands: Operands, conversion: c_int) -> Outcome {
    #[cfg(Py_3_14)]
    {
        let parts = operands.rest(0);
        let specification = parts.get(2).copied().unwrap_or(EMPTY.get());
        let built = ffi::_PyInterpolation_Build(parts[0], parts[1], conversion, specification);
        operands.release_items();
        operands.finish(built)
    }
    #[cfg(not(Py_3_14))]
    unreachable!("this Python has no conversion {conversion} of {} operands", operands.count)
}

/// `strings, interpolations -> template`
pub fn template(operands: Operands) -> Outcome {
    let held = operands.hold::<2>();
    #[cfg(Py_3_14)]
    // SAFETY: the compiler has made both tuples.
    return operands.finish(unsafe { ffi::_PyTemplate_Build(held.0[0], held.0[1]) });
    #[cfg(not(Py_3_14))]
    unreachable!("this Python has no template of {} operands", held.0.len())
}

/// `list, item ->`
pub fn list_append(operands: Operands) -> Outcome {
    let [list, item] = operands.take();
    status(ffi::PyList_Append(*list, *item))
}

/// `list, iterable ->`
pub fn list_extend(operands: Operands) -> Outcome {
    let [list, iterable] = operands.take();
    assert!(list.is::<PyListObject>(), "a display extends the list that it made");
    // SAFETY: it is a list.
    if unsafe { ffi::_PyList_Extend(*list, *iterable) }.is_some() {
        return Ok(());
    }
    if is_raising(ffi::PyExc_TypeError) && is_never_iterable(*iterable) {
        wrong_type(c"Value after * must be an iterable, not %.200s", *iterable);
    }
    Err(Raised)
}

/// `list -> tuple`
pub fn list_to_tuple(operands: Operands) -> Outcome {
    let [list] = operands.take();
    operands.finish(ffi::PyList_AsTuple(*list))
}

/// `set, item ->`
pub fn set_add(operands: Operands) -> Outcome {
    let [set, item] = operands.take();
    status(ffi::PySet_Add(*set, *item))
}

/// `set, iterable ->`
pub fn set_update(operands: Operands) -> Outcome {
    let [set, iterable] = operands.take();
    status(ffi::_PySet_Update(*set, *iterable))
}

/// `dict, key, value ->`
pub fn dict_add(operands: Operands) -> Outcome {
    let [dict, key, value] = operands.take();
    let stored = status(ffi::PyDict_SetItem(*dict, *key, *value));
    drop(key);
    stored
}

/// `dict, mapping ->`
pub fn dict_update(operands: Operands) -> Outcome {
    let [dict, mapping] = operands.take();
    status(ffi::PyDict_Update(*dict, *mapping)).inspect_err(|_| {
        if is_raising(ffi::PyExc_AttributeError) {
            blame_mapping(*mapping);
        }
    })
}

#[cfg(not(Py_3_15))]
fn blame_mapping(mapping: Object) {
    wrong_type(c"'%.200s' object is not a mapping", mapping);
}

/// A mapping's own AttributeError passes through.
#[cfg(Py_3_15)]
fn blame_mapping(mapping: Object) {
    static KEYS: Interned = Interned::new(c"keys");
    let exception = crate::object::Exception::take();
    match ffi::PyObject_HasAttrWithError(mapping, KEYS.get()) {
        0 => {}
        1.. => return exception.restore(),
        // SAFETY: it takes over an exception.
        _ => return unsafe { ffi::_PyErr_ChainExceptions1(exception.into_instance()) },
    }
    // SAFETY: the format takes one object.
    unsafe {
        ffi::PyErr_Format(ffi::PyExc_TypeError, c"'%T' object is not a mapping".as_ptr(), mapping)
    };
}
