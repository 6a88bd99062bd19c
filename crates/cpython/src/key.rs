//! Hashes and compares keys when that runs no Python code. `None` means that it might.

use std::ffi::c_int;

use crate::mirror::{PyASCIIObject, PyTupleObject};
use crate::sequence::Str;
use crate::{Class, Object, allocate, ffi};

/// How deeply tuples may nest.
const DEPTH: u32 = 4;
/// Ints below this are their own hashes.
const HASH_MODULUS: i64 = (1 << 61) - 1;
const EQUAL: c_int = 2;

/// What can be sought in a dict or a set: an object, or an int that has no box.
pub trait Key: Copy {
    /// Its hash.
    fn hash(self) -> Option<isize>;

    /// Whether it is this very object.
    fn is_object(self, stored: Object) -> bool;

    /// Whether it equals another. It must have a hash.
    fn equals(self, stored: Object) -> Option<bool>;
}

impl Key for Object {
    #[inline(always)]
    fn hash(self) -> Option<isize> {
        if let Some(string) = self.exactly::<PyASCIIObject>()
            && string.hash.get() != -1
        {
            return Some(string.hash.get());
        }
        self.as_int().map_or_else(|| hash_by_value(self), Key::hash)
    }

    #[inline(always)]
    fn is_object(self, stored: Object) -> bool {
        self == stored
    }

    #[inline]
    fn equals(self, stored: Object) -> Option<bool> {
        if self == stored {
            return Some(true);
        }
        if let (Some(key), Some(stored)) = (self.as_int(), stored.as_int()) {
            return Some(key == stored);
        }
        equal_by_value(self, stored)
    }
}

impl Key for i64 {
    #[inline(always)]
    fn hash(self) -> Option<isize> {
        Some(match self {
            0..HASH_MODULUS => self as isize,
            _ if self % HASH_MODULUS == -1 => -2,
            _ => (self % HASH_MODULUS) as isize,
        })
    }

    #[inline(always)]
    fn is_object(self, _: Object) -> bool {
        false
    }

    #[inline]
    fn equals(self, stored: Object) -> Option<bool> {
        match stored.as_int() {
            Some(stored) => Some(self == stored),
            None => equal_by_value(*allocate::int(self), stored),
        }
    }
}

/// The built-in way in which an object is compared.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Int,
    Float,
    Text,
    Tuple,
    Identity,
}

impl Manner {
    /// The manner, and the type that it is inherited from.
    #[inline(always)]
    fn of(object: Object) -> Option<(Self, Class)> {
        let class = object.class();
        let (manner, base) = match class {
            _ if class.has(Class::STR) => (Self::Text, Class::str()),
            _ if class.has(Class::INT) => (Self::Int, Class::int()),
            _ if class.has(Class::TUPLE) => (Self::Tuple, Class::tuple()),
            _ if class == Class::float() => (Self::Float, class),
            _ if object == Object::none() || class == Class::type_() => (Self::Identity, class),
            // Such a subclass could have object's slots, and still be compared by its value.
            _ if class.lineage().contains(&Class::float()) => return None,
            _ => (Self::Identity, Class::object()),
        };
        let compare = |class: Class| class.0.tp_richcompare.get().map(|it| it as usize);
        (compare(class) == compare(base)).then_some((manner, base))
    }
}

/// Whether `==` with any other such object asks only if the two are one.
pub(crate) fn compares_by_identity(object: Object) -> bool {
    matches!(Manner::of(object), Some((Manner::Identity, _)))
}

#[inline(never)]
fn hash_by_value(key: Object) -> Option<isize> {
    is_quiet(key).then(|| Some(key.class().0.tp_hash.get()?(key)))?
}

#[inline(never)]
fn equal_by_value(key: Object, stored: Object) -> Option<bool> {
    if let (Some(key), Some(stored)) = (Str::new(key), Str::new(stored)) {
        return Some(key.equals(stored));
    }
    let by_slot = |left: Object, right| {
        let result = left.class().0.tp_richcompare.get()?(left, right, EQUAL);
        let result = result.ok_or_else(|| ffi::PyErr_Clear()).ok()?;
        Some(*result == Object::true_object())
    };
    match (Manner::of(key)?.0, Manner::of(stored)?.0) {
        (Manner::Tuple, Manner::Tuple) => {
            let (key, stored) = (items(key), items(stored));
            for (&key, &stored) in key.iter().zip(stored) {
                if !key.equals(stored)? {
                    return Some(false);
                }
            }
            Some(key.len() == stored.len())
        }
        // A float can compare itself with an int, but not the other way round.
        (Manner::Int, Manner::Float) => by_slot(stored, key),
        (Manner::Float | Manner::Int, Manner::Float | Manner::Int)
        | (Manner::Text, Manner::Text) => by_slot(key, stored),
        _ => Some(false),
    }
}

fn items<'a>(tuple: Object) -> &'a [Object] {
    // SAFETY: its manner says that it starts as a tuple does.
    unsafe { tuple.cast::<PyTupleObject>() }.items()
}

pub(crate) fn is_number(object: Object) -> bool {
    [Class::int(), Class::float(), Class::bool()].contains(&object.class())
}

/// Whether a key can be hashed, and compared with any other such key.
#[inline]
pub fn is_quiet(key: Object) -> bool {
    is_plain(key, DEPTH)
}

fn is_plain(key: Object, depth: u32) -> bool {
    let Some((manner, base)) = Manner::of(key) else { return false };
    let hash = |class: Class| class.0.tp_hash.get().map(|it| it as usize);
    hash(key.class()) == hash(base)
        && (manner != Manner::Tuple
            || (depth > 0 && items(key).iter().all(|&item| is_plain(item, depth - 1))))
}
