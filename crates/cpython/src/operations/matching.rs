//! Mapping and class patterns, for the versions that do not export their own.

use super::{complain, wrong_type};
use crate::mirror::{PyASCIIObject, PyTupleObject};
use crate::object::{Interned, answer, status};
use crate::{Class, Object, Owned, Thread, allocate, ffi};

/// A tuple, or `None` the object if a key is missing.
pub(super) fn values(_: Thread, subject: Object, keys: Object) -> Option<Owned> {
    static GET: Interned = Interned::new(c"get");
    let (keys, mut found) = (keys.items()?, Found(Vec::new()));
    if !keys.is_empty() {
        let get = ffi::PyObject_GetAttr(subject, GET.get())?;
        let seen = ffi::PySet_New(None)?;
        let absent = ffi::PyObject_CallNoArgs(Class::object().0.object())?;
        for &key in keys {
            if !is_new(*seen, key)? {
                let format = c"mapping pattern checks duplicate key (%R)".as_ptr();
                // SAFETY: the format takes one object.
                return unsafe { ffi::PyErr_Format(ffi::PyExc_ValueError, format, key) };
            }
            // SAFETY: there are two arguments.
            match unsafe { ffi::PyObject_Vectorcall(*get, [key, *absent].as_ptr(), 2, None) }? {
                value if *value == *absent => return Some(Object::none().retain()),
                value => found.0.push(value),
            }
        }
    }
    Some(found.to_tuple())
}

/// A tuple. Without one, an exception may or may not be set.
pub(super) fn attributes(
    _: Thread,
    subject: Object,
    class: Object,
    positional: usize,
    keywords: Object,
) -> Option<Owned> {
    let Some(class) = Class::new(class) else {
        let complaint = match cfg!(Py_3_12) {
            true => c"called match pattern must be a class",
            false => c"called match pattern must be a type",
        };
        complain(ffi::PyExc_TypeError, complaint);
        return None;
    };
    (ffi::PyObject_IsInstance(subject, class.0.object()) > 0).then_some(())?;
    let declared = if positional > 0 { positional_names(class, positional)? } else { None };
    let names = declared.as_ref().and_then(|it| it.items()).map(|names| &names[..positional]);
    let mut found =
        Found(Vec::from_iter((positional > 0 && names.is_none()).then(|| subject.retain())));
    let seen = ffi::PySet_New(None)?;
    for &name in names.unwrap_or_default().iter().chain(keywords.items()?) {
        if !name.is::<PyASCIIObject>() {
            wrong_type(c"__match_args__ elements must be strings (got %s)", name);
            return None;
        }
        if !is_new(*seen, name)? {
            let format = c"%s() got multiple sub-patterns for attribute %R".as_ptr();
            // SAFETY: the format takes a string and an object.
            return unsafe {
                ffi::PyErr_Format(ffi::PyExc_TypeError, format, class.name().as_ptr(), name)
            };
        }
        found.0.push(optional_attribute(subject, name)??);
    }
    Some(found.to_tuple())
}

/// A class's `__match_args__`, which has at least `wanted` items, or nothing if the one
/// positional pattern is to match the subject itself.
fn positional_names(class: Class, wanted: usize) -> Option<Option<Owned>> {
    static NAMES: Interned = Interned::new(c"__match_args__");
    let names = optional_attribute(class.0.object(), NAMES.get())?;
    let name = class.name().as_ptr();
    let allowed = match names.as_deref().map(|it| it.exactly::<PyTupleObject>().ok_or(it)) {
        None => usize::from(class.has(Class::MATCHES_SELF)),
        Some(Ok(names)) => names.items().len(),
        Some(Err(other)) => {
            let format = c"%s.__match_args__ must be a tuple (got %s)".as_ptr();
            // SAFETY: the format takes two strings.
            unsafe {
                ffi::PyErr_Format(ffi::PyExc_TypeError, format, name, other.class().name().as_ptr())
            };
            return None;
        }
    };
    if allowed < wanted {
        let format = c"%s() accepts %zu positional sub-pattern%s (%zu given)".as_ptr();
        let plural = if allowed == 1 { c"" } else { c"s" }.as_ptr();
        // SAFETY: the format takes a string, a size, a string and a size.
        unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format, name, allowed, plural, wanted) };
        return None;
    }
    Some(names)
}

fn optional_attribute(owner: Object, name: Object) -> Option<Option<Owned>> {
    let mut found = None;
    status(ffi::_PyObject_LookupAttr(owner, name, &mut found)).ok().map(|()| found)
}

/// Adds an item to a set, and says whether it was missing.
fn is_new(seen: Object, item: Object) -> Option<bool> {
    let is_known = answer(ffi::PySequence_Contains(seen, item)).ok()?;
    if !is_known {
        status(ffi::PySet_Add(seen, item)).ok()?;
    }
    Some(!is_known)
}

/// The values matched so far. They are released last first, as a tuple's are.
struct Found(Vec<Owned>);

impl Found {
    fn to_tuple(&self) -> Owned {
        allocate::tuple_of(&Vec::from_iter(self.0.iter().map(|item| **item)))
    }
}

impl Drop for Found {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(drop);
    }
}
