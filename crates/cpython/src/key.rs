//! Hashes and compares keys when that runs no Python code. `None` means that it might.

use std::ffi::c_int;

use crate::mirror::{PyASCIIObject, PyTupleObject};
use crate::sequence::Str;
use crate::{Class, Object, ffi};

/// How deeply tuples may nest.
const DEPTH: u32 = 4;
/// Ints below this are their own hashes.
const HASH_MODULUS: i64 = (1 << 61) - 1;
const EQUAL: c_int = 2;

#[inline(always)]
pub(crate) fn hash(key: Object) -> Option<isize> {
    if let Some(string) = key.exactly::<PyASCIIObject>()
        && string.hash.get() != -1
    {
        return Some(string.hash.get());
    }
    if let Some(value @ 0..HASH_MODULUS) = key.as_int() {
        return Some(value as isize);
    }
    hash_by_value(key)
}

#[inline(never)]
fn hash_by_value(key: Object) -> Option<isize> {
    is_plain(key, DEPTH).then(|| Some(key.class().0.tp_hash.get()?(key)))?
}

/// Compares a key that [`hash`] accepts with any other.
#[inline]
pub(crate) fn equal(key: Object, stored: Object) -> Option<bool> {
    if key == stored {
        return Some(true);
    }
    if let (Some(key), Some(stored)) = (key.as_int(), stored.as_int()) {
        return Some(key == stored);
    }
    equal_by_value(key, stored)
}

#[inline(never)]
fn equal_by_value(key: Object, stored: Object) -> Option<bool> {
    if let (Some(key), Some(stored)) = (Str::new(key), Str::new(stored)) {
        return Some(key.equals(stored));
    }
    if let (Some(key), Some(stored)) =
        (key.exactly::<PyTupleObject>(), stored.exactly::<PyTupleObject>())
    {
        for (&key, &stored) in key.items().iter().zip(stored.items()) {
            if !equal(key, stored)? {
                return Some(false);
            }
        }
        return Some(key.ob_size == stored.ob_size);
    }
    if is_number(key) && is_number(stored) {
        // A float can compare itself with an int, but not the other way round.
        let (left, right) = if key.as_float().is_some() { (key, stored) } else { (stored, key) };
        let result = left.class().0.tp_richcompare.get()?(left, right, EQUAL);
        return Some(
            *result.or_else(|| {
                ffi::PyErr_Clear();
                None
            })? == Object::true_object(),
        );
    }
    is_plain(stored, DEPTH).then_some(false)
}

pub(crate) fn is_number(object: Object) -> bool {
    [Class::int(), Class::float(), Class::bool()].contains(&object.class())
}

/// Whether a key can be hashed, and compared with any other such key.
pub(crate) fn is_quiet(key: Object) -> bool {
    is_plain(key, DEPTH)
}

fn is_plain(key: Object, depth: u32) -> bool {
    if let Some(tuple) = key.exactly::<PyTupleObject>() {
        return depth > 0 && tuple.items().iter().all(|&item| is_plain(item, depth - 1));
    }
    let slots = |class: Class| {
        let (hash, compare) = (class.0.tp_hash.get(), class.0.tp_richcompare.get());
        (hash.map(|it| it as usize), compare.map(|it| it as usize))
    };
    // A subclass of these can have object's slots, and still be compared by its value.
    let by_value = [Class::int(), Class::float(), Class::str(), Class::tuple()];
    let class = key.class();
    is_number(key)
        || key.is::<PyASCIIObject>()
        || (slots(class) == slots(Class::object())
            && !class.lineage().iter().any(|base| by_value.contains(base)))
}
