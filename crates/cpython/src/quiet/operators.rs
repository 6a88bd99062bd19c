//! Operators on strings, sequences and long ints, comparisons, membership and truth.

use std::ffi::c_int;

use super::{Quiet, exactly};
use crate::dict::{Dict, Set};
use crate::key::Key;
use crate::likeness::{has_quiet_length, is_sequence};
use crate::mirror::PyLongObject;
use crate::operations::special;
use crate::range::Range;
use crate::sequence::Str;
use crate::{Class, Object, allocate, ffi, free, key, likeness};

const EQUAL: usize = 2;
const NOT_EQUAL: usize = 3;

macro_rules! on_ints {
    ($($text:literal $name:ident = $symbol:ident,)+) => {
        $(#[doc = concat!("`left ", $text, " right`, for ints of any size.")]
        pub fn $name() -> Quiet {
            quiet!(Object, Nothing, 0, |operands, _| {
                let [left, right] = exactly(operands)?;
                (left.is::<PyLongObject>() && right.is::<PyLongObject>())
                    .then_some(move || ffi::$symbol(left, right))?
            })
        })+
    };
}

on_ints! {
    "-" subtract = PyNumber_Subtract,
    "&" and = PyNumber_And,
    "|" or = PyNumber_Or,
    "^" xor = PyNumber_Xor,
    "<<" shift_left = PyNumber_Lshift,
    ">>" shift_right = PyNumber_Rshift,
}

/// `left + right`, for two ints or two sequences of a kind. A list would grow `in_place`.
pub fn add(in_place: bool) -> Quiet {
    quiet!(Object, Nothing, in_place.into(), |operands, in_place| {
        let [left, right] = exactly(operands)?;
        let class = Some(left.class()).filter(|&class| class == right.class())?;
        let is_pure = class == Class::int()
            || (is_sequence(class) && (in_place == 0 || class != Class::list()));
        let join = class.0.tp_as_sequence.get().and_then(|methods| methods.sq_concat.get());
        is_pure.then_some(move || join.unwrap_or(ffi::PyNumber_Add)(left, right))?
    })
}

/// `sequence * count`
pub fn repeat() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let [sequence, count] = exactly(operands)?;
        (is_sequence(sequence.class()) && count.is::<PyLongObject>())
            .then_some(move || ffi::PyNumber_Multiply(sequence, count))?
    })
}

/// A comparison, for a test from `Py_LT` to `Py_GE`.
pub fn compare(test: usize) -> Quiet {
    quiet!(Flag, Nothing, test, |operands, test| {
        let [left, right] = exactly(operands)?;
        let class = left.class();
        let is_ordered =
            [Class::int(), Class::str(), Class::float(), Class::bytes()].contains(&class);
        let by_type = class.0.tp_richcompare.get().filter(|_| is_ordered && class == right.class());
        let equality = match (by_type, test) {
            (Some(_), _) => false,
            (None, EQUAL | NOT_EQUAL) if key::is_quiet(left) || key::compares_by_identity(left) => {
                left.equals(right)?
            }
            _ => return None,
        };
        move || match by_type {
            Some(compare) => Some(*compare(left, right, test as c_int)? == Object::true_object()),
            None => Some(equality == (test == EQUAL)),
        }
    })
}

/// `item in container`
pub fn contains() -> Quiet {
    quiet!(Flag, Nothing, 0, |operands, _| {
        let [item, container] = exactly(operands)?;
        let is_member = if let Some(set) = Set::new(container) {
            set.contains(item)?
        } else if let Some(items) = container.items() {
            find(items, item)?.is_some()
        } else if let (Some(text), Some(part)) = (Str::new(container), Str::new(item)) {
            text.contains(part)?
        } else {
            Dict::inheriting(container, &special::CONTAINS)?.lookup(item)?.is_some()
        };
        move || Some(is_member)
    })
}

/// `container, key -> item`, for a range, a subclass, or a site that sees several kinds of container.
pub fn load_item() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let [container, key] = exactly(operands)?;
        let class = container.class();
        let item = if class.has(Class::DICT) {
            Item::Found(Dict::inheriting(container, &special::GET_ITEM)?.lookup(key)??)
        } else if let Some(range) = Range::new(container) {
            key.as_int().map_or_else(
                || range.slice(key).map(Item::Range),
                |it| range.item(it).map(Item::Int),
            )?
        } else {
            let is_inherited = class == Class::bytes()
                || class.inherits(|it| Some(it.tp_as_mapping.get()?.mp_subscript.get()));
            (is_inherited && key.as_int().is_some()).then_some(Item::Indexed)?
        };
        move || match item {
            Item::Found(value) => Some(value.retain()),
            Item::Int(value) => Some(allocate::int(value)),
            Item::Range(range) => Some(range.allocate()),
            Item::Indexed => ffi::PyObject_GetItem(container, key),
        }
    })
}

/// What a subscript comes to.
enum Item {
    Found(Object),
    Int(i64),
    Range(Range),
    /// The container is to be asked.
    Indexed,
}

/// `value, dict, key ->`, for a subclass. The key is one whose moment of release cannot matter.
pub fn store_item() -> Quiet {
    quiet!(Displaced, Containers, 0, |operands, _| {
        let [value, container, key] = exactly(operands)?;
        let dict = Dict::inheriting(container, &special::SET_ITEM)?;
        (free::is_atom(key) && key::is_quiet(key) && dict.is_independent())
            .then_some(move || dict.exchange(key, value))?
    })
}

/// `dict, key ->`
pub fn delete_item() -> Quiet {
    quiet!(Displaced, Containers, 0, |operands, _| {
        let [container, key] = exactly(operands)?;
        let dict = Dict::new(container).filter(|dict| dict.is_independent())?;
        let value = dict.lookup(key)??;
        free::can_release(&[dict.stored_key(key)??]).then_some(move || {
            let value = value.retain();
            (ffi::PyDict_DelItem(container, key) == 0).then_some(Some(value))
        })?
    })
}

/// The index of the first item that equals `wanted`, if there is one.
#[inline]
pub(super) fn find(items: &[Object], wanted: Object) -> Option<Option<usize>> {
    match wanted.as_int() {
        Some(int) => position(items, int),
        None if key::is_quiet(wanted) || key::compares_by_identity(wanted) => {
            position(items, wanted)
        }
        None => None,
    }
}

#[inline(always)]
fn position(items: &[Object], wanted: impl Key) -> Option<Option<usize>> {
    for (index, &item) in items.iter().enumerate() {
        if wanted.equals(item)? {
            return Some(Some(index));
        }
    }
    Some(None)
}

/// Whether an object is true.
pub fn truth() -> Quiet {
    quiet!(Flag, Nothing, 0, |operands, _| {
        let truth = truth_of(exactly::<1>(operands)?[0])?;
        move || Some(truth)
    })
}

#[inline(always)]
pub(super) fn truth_of(value: Object) -> Option<bool> {
    if value == Object::none() || value == Object::false_object() {
        return Some(false);
    }
    let class = value.class();
    if likeness::is_always_true(class) {
        return Some(true);
    }
    let is_built_in =
        key::is_number(value) || (!likeness::has_own_truth(class) && has_quiet_length(class));
    is_built_in.then(|| ffi::PyObject_IsTrue(value) > 0)
}
