//! Tells which classes leave an operation to `object`, or to a built-in container.

use std::mem::offset_of;

use crate::mirror::{PyDictObject, PyListObject, PySetObject};
use crate::quiet::library;
use crate::{Class, Object, key};

/// An operation that any class can define.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Operation {
    Truth,
    Length,
    Equality,
}

/// How a class performs one without running code.
#[derive(Clone, Copy)]
pub enum Model {
    /// As `object` does.
    Object,
    /// By the length at this offset.
    Sized(i32),
}

/// The model of an object's class, and the version of the class for which that holds.
pub fn find(object: Object, operation: Operation) -> Option<(Model, u32)> {
    let class = object.class();
    library::meet(class);
    let model = match operation {
        Operation::Equality => key::compares_by_identity(object).then_some(Model::Object)?,
        Operation::Truth if is_always_true(class) => Model::Object,
        Operation::Truth if has_own_truth(class) => return None,
        Operation::Truth | Operation::Length => Model::Sized(length_offset(class)? as i32),
    };
    Some((model, class.assigned_version()?))
}

fn length_offset(class: Class) -> Option<usize> {
    has_quiet_length(class).then_some(())?;
    match class {
        _ if class.has(Class::STR) => None,
        _ if class.has(Class::DICT) => Some(offset_of!(PyDictObject, ma_used)),
        _ if class == Class::set() || class == Class::frozenset() => {
            Some(offset_of!(PySetObject, used))
        }
        // The rest are sequences, which count their items where a list does.
        _ => Some(offset_of!(PyListObject, ob_size)),
    }
}

#[inline]
pub(crate) fn has_own_truth(class: Class) -> bool {
    class.0.tp_as_number.get().is_some_and(|it| it.nb_bool.get() != 0)
}

#[inline]
pub(crate) fn is_always_true(class: Class) -> bool {
    !has_own_truth(class)
        && class.0.tp_as_mapping.get().is_none_or(|it| it.mp_length.get() == 0)
        && class.0.tp_as_sequence.get().is_none_or(|it| it.sq_length.get() == 0)
}

#[inline]
pub(crate) fn is_sequence(class: Class) -> bool {
    class == Class::str()
        || class == Class::list()
        || class == Class::tuple()
        || class == Class::bytes()
}

#[inline]
pub(crate) fn has_quiet_length(class: Class) -> bool {
    is_sequence(class)
        || [Class::dict(), Class::set(), Class::frozenset(), Class::bytearray()].contains(&class)
        || library::is_deque(class)
        || (class.inherits(|it| Some(it.tp_as_mapping.get()?.mp_length.get()))
            && class.inherits(|it| Some(it.tp_as_sequence.get()?.sq_length.get())))
}
