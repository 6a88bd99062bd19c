//! Makes and advances the iterators of built-in containers.

use smallvec::SmallVec;

use super::{Quiet, exactly};
use crate::dict::Dict;
use crate::likeness::has_quiet_length;
use crate::mirror::{DictIterator, Enumerate, SequenceIterator, SetIterator, Zip};
use crate::numpy::Array;
use crate::operations::call_with;
use crate::range::{self, Range};
use crate::{Class, Object, allocate, ffi, free, generator};

/// Whether `iter` runs no code, and neither would using up what it gives.
#[inline]
pub(super) fn is_container(object: Object) -> bool {
    let class = object.class();
    (has_quiet_length(class)
        && !class.has(Class::HEAP)
        && class.built_in_base().is_none_or(|it| it == class))
        || [Class::dict_items(), Class::dict_values(), Class::dict_keys()].contains(&class)
        || is_short_range(object)
}

/// Arithmetic on longer ints serves signals.
#[inline]
pub(super) fn is_short(int: Object) -> bool {
    range::short(int).is_some()
}

#[inline]
pub(super) fn is_short_range(object: Object) -> bool {
    Range::new(object).is_some()
}

/// Whether `iter` runs no code.
#[inline]
pub(super) fn is_iterable(object: Object) -> bool {
    let class = object.class().0;
    let is_its_own_iterator = class.tp_iter.get() == Class::enumerate().0.tp_iter.get();
    is_container(object)
        || (is_its_own_iterator && object.class().has(Class::IMMUTABLE))
        || object.class().inherits(|it| Some(it.tp_iter.get()))
}

/// `iterable -> iterator`
pub fn get_iterator() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let [iterable] = exactly(operands)?;
        is_iterable(iterable).then_some(move || ffi::PyObject_GetIter(iterable))?
    })
}

/// `iterator -> item or null`
pub fn next() -> Quiet {
    let quiet = quiet!(Optional, Iterators, 0, |operands, _| {
        let [iterator] = exactly(operands)?;
        let advance = iterator.class().0.tp_iternext.get().filter(|_| can_advance(iterator))?;
        move || match advance(iterator) {
            None if crate::Thread::current().is_raising() => None,
            item => Some(item),
        }
    });
    // Where the interpreter walks a sequence in place, native code is given an iterator.
    let accepts = |operands: &[Option<Object>], _| {
        exactly(operands).is_some_and(|[it]| generator::is_walked_by_index(it) || can_advance(it))
    };
    Quiet { accepts, ..quiet }
}

/// The references that a step may give up. They are rehearsed together, as one object can have several.
type Released = SmallVec<[Object; 8]>;

/// Whether the next step runs no code.
#[inline(always)]
fn can_advance(iterator: Object) -> bool {
    let Some(released) = plan_step(iterator) else { return can_advance_pair(iterator) };
    match released {
        [None, _] => true,
        [Some(container), pair] => match pair.and_then(Object::items) {
            Some(&[key, value]) => free::can_release(&[key, value, container]),
            _ => free::can_release(&[container]),
        },
    }
}

#[inline(never)]
fn can_advance_pair(iterator: Object) -> bool {
    let mut released = Released::new();
    plan_pair(iterator, &mut released) && free::can_release(&released)
}

/// If it iterates over a built-in container: that, if it may let go of it, and its last pair.
#[inline(always)]
fn plan_step(iterator: Object) -> Option<[Option<Object>; 2]> {
    let class = iterator.class();
    let of_dict =
        [Class::dict_item_iterator(), Class::dict_key_iterator(), Class::dict_value_iterator()];
    let of_items =
        [Class::list_iterator(), Class::tuple_iterator(), Class::list_reverse_iterator()];
    let of_text = [Class::str_iterator(), Class::bytes_iterator()];
    let container = if of_dict.contains(&class) {
        // SAFETY: all three are laid out so.
        let state = unsafe { iterator.cast::<DictIterator>() };
        let Some(dict) = state.dict.get() else { return Some([None; 2]) };
        let (mut place, mut key, mut value) = (state.place.get(), None, None);
        let ends = state.left.get() == 0;
        // An entry beyond the last is an error, which would not be raised again.
        if Dict::derived(dict).is_none_or(|it| it.length() != state.length.get())
            || (ends && ffi::PyDict_Next(dict, &mut place, &mut key, &mut value) != 0)
        {
            return None;
        }
        return Some([Some(dict), state.pair.get()]);
    } else if of_items.contains(&class)
        || of_text.contains(&class)
        || free::ASCII_ITERATOR.get() == Some(class)
    {
        // SAFETY: likewise.
        let state = unsafe { iterator.cast::<SequenceIterator>() };
        let may_end =
            |it: &Object| it.items().is_none_or(|it| state.index.get() as usize >= it.len());
        state.sequence.get().filter(may_end)
    } else if walks_array(iterator) {
        // SAFETY: likewise.
        unsafe { iterator.cast::<SequenceIterator>() }.sequence.get()
    } else if class == Class::set_iterator() {
        // SAFETY: it is one.
        unsafe { iterator.cast::<SetIterator>() }.set.get()
    } else {
        return (class == Class::range_iterator()).then_some([None; 2]);
    };
    Some([container, None])
}

/// Whether it is the iterator of one of NumPy's arrays of numbers, or has been used up.
fn walks_array(iterator: Object) -> bool {
    let is_plain = |it| Array::new(it).and_then(Array::describe).is_some();
    // SAFETY: it is laid out so.
    iterator.class() == Class::sequence_iterator()
        && unsafe { iterator.cast::<SequenceIterator>() }.sequence.get().is_none_or(is_plain)
}

/// Whether it is an `enumerate` of such an iterator or of a `zip`, or a `zip` of sequences.
fn plan_pair(iterator: Object, released: &mut Released) -> bool {
    let (is_known, last) = if iterator.class() == Class::enumerate() {
        // SAFETY: it is one.
        let state = unsafe { iterator.cast::<Enumerate>() };
        let is_known = match plan_step(state.iterator) {
            Some([container, pair]) => {
                released.extend_from_slice(pair.and_then(Object::items).unwrap_or_default());
                released.extend_from_slice(container.as_slice());
                true
            }
            None => state.iterator.class() == Class::zip() && plan_pair(state.iterator, released),
        };
        (is_known, state.pair)
    } else if iterator.class() == Class::zip() {
        // SAFETY: likewise.
        let state = unsafe { iterator.cast::<Zip>() };
        let known = [Class::list_iterator(), Class::tuple_iterator(), Class::bytes_iterator()];
        let all = state.iterators.items().unwrap_or_default();
        let is_known = state.strict == 0
            && all.iter().all(|&it| known.contains(&it.class()) || walks_array(it));
        if is_known {
            // One iterator can stand twice, so any of them may end.
            // SAFETY: all are laid out so.
            let held = |it: &Object| unsafe { it.cast::<SequenceIterator>() }.sequence.get();
            released.extend(all.iter().filter_map(held));
        }
        (is_known, state.tuple)
    } else {
        return false;
    };
    released.extend_from_slice(last.items().unwrap_or_default());
    is_known
}

/// Whether the iterators that no header declares are laid out as their mirrors say.
pub(crate) fn knows_iterators() -> bool {
    let check = || {
        let (dict, set) = (allocate::dict(), ffi::PySet_New(None)?);
        (ffi::PyDict_SetItem(*dict, Object::none(), Object::none()) == 0).then_some(())?;
        let (keys, members) = (ffi::PyObject_GetIter(*dict)?, ffi::PyObject_GetIter(*set)?);
        let numbered = call_with(Class::enumerate().0.object(), &[*keys, *allocate::int(7)], None)?;
        let zipped = call_with(Class::zip().0.object(), &[*keys], None)?;
        // SAFETY: each mirror is no larger than its type has always been.
        let (keys, members, count, pair, tuple) = unsafe {
            let state = numbered.cast::<Enumerate>();
            let tuple = zipped.cast::<Zip>().tuple;
            (
                keys.cast::<DictIterator>(),
                members.cast::<SetIterator>(),
                state.count.get(),
                state.pair,
                tuple,
            )
        };
        let numbers = [keys.length.get(), keys.place.get(), keys.left.get(), count];
        let is_right = numbers == [1, 0, 1, 7]
            && (keys.dict.get(), members.set.get()) == (Some(*dict), Some(*set))
            && (pair.items()?.len(), tuple.items()?.len()) == (2, 1);
        is_right.then_some(())
    };
    check().ok_or_else(|| ffi::PyErr_Clear()).is_ok()
}
