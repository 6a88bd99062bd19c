//! Frees objects when that provably runs no Python code.
//!
//! Lists, tuples and plain instances are emptied a reference at a time. For other objects the
//! proof is a rehearsal: it takes one from the count of everything that a dying object refers
//! to, follows those that reach zero, and then puts the counts back. So a child that occurs several
//! times is seen to die. Numbers and strings are skipped, and cost none of the walk's budget.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use crate::dict::Set;
use crate::mirror::{
    GENERATOR_CLEARED, PyGenObject, PyListObject, PyMethodObject, PySliceObject, PyTupleObject,
    PyTypeObject, SequenceIterator, Slot,
};
use crate::object::{Interned, tally};
use crate::{Class, GilBound, Object, allocate, attribute, ffi, floats, ints, numpy, spares};

/// How many references the walk may follow.
const BUDGET: usize = 256;
/// How deeply objects are taken apart, which recurses.
const NESTING: u32 = 4;

/// The `tp_dealloc` of every class that a `class` statement makes.
static CLASS_DESTRUCTOR: GilBound<Cell<usize>> = GilBound::new(Cell::new(0));
pub(crate) static ASCII_ITERATOR: GilBound<Cell<Option<Class>>> = GilBound::new(Cell::new(None));

/// Finds what CPython does not export, and says whether it did.
pub(crate) fn learn_types() -> bool {
    static CLASS_NAME: Interned = Interned::new(c"ModuleSpec");
    let learn = || {
        ASCII_ITERATOR.set(Some(ffi::PyObject_GetIter(CLASS_NAME.get())?.class()));
        // SAFETY: the name ends in a zero.
        let module = unsafe { ffi::PyImport_ImportModule(c"_frozen_importlib".as_ptr()) }?;
        let class = ffi::PyObject_GetAttr(*module, CLASS_NAME.get())?;
        CLASS_DESTRUCTOR.set(class.exactly::<PyTypeObject>()?.tp_dealloc.get());
        Some(())
    };
    learn().ok_or_else(|| ffi::PyErr_Clear()).is_ok()
}

/// Frees a number, or another object whose death runs no code, whose count has reached zero.
#[inline]
pub fn number(object: Object) {
    if !object.exactly().is_some_and(floats::keep) && !object.exactly().is_some_and(ints::keep) {
        // SAFETY: its count is zero.
        unsafe { ffi::_Py_Dealloc(object) }
    }
}

/// Frees an object whose count has reached zero, or else gives it a count of one and says no. By
/// then it may have released the first of the things that its destructor would.
#[inline]
pub fn quietly(object: Object) -> bool {
    quietly_within(object, NESTING)
}

#[inline(always)]
fn quietly_within(object: Object, nesting: u32) -> bool {
    if object.class() == Class::float() || object.class() == Class::int() {
        number(object);
        return true;
    }
    any_quietly(object, nesting)
}

#[inline(never)]
fn any_quietly(object: Object, nesting: u32) -> bool {
    let is_quiet = match nesting.checked_sub(1).and_then(|nesting| take_apart(object, nesting)) {
        Some(Remains::Kept) => return true,
        Some(remains) => remains == Remains::Empty,
        None => is_atom(object) || lets_go_quietly(object) || rehearse(|walk| walk.bury(object)),
    };
    if is_quiet {
        // SAFETY: its count is zero.
        unsafe { ffi::_Py_Dealloc(object) };
    } else {
        object.0.ob_refcnt.set(1);
        tally(1);
    }
    is_quiet
}

/// Whether it is a bound method, a slice, a set or an iterator, the commonest of the rest, whose death
/// ends there.
#[inline(always)]
fn lets_go_quietly(object: Object) -> bool {
    let is_shared = |it: Object| it.0.ob_refcnt.get() as usize > 1;
    if let Some(method) = object.exactly::<PyMethodObject>() {
        let parts = [method.im_func, method.im_self];
        return parts[0] != parts[1]
            && parts.into_iter().all(is_shared)
            && !has_weak_references(object);
    }
    if let Some(slice) = object.exactly::<PySliceObject>() {
        return is_atom(slice.start) && is_atom(slice.stop) && is_atom(slice.step);
    }
    if let Some(set) = Set::new(object) {
        // Skipping the empty buckets would take a branch that cannot be predicted.
        return set.table(*allocate::int(0)).all(is_atom) && !has_weak_references(object);
    }
    [Class::list_iterator(), Class::tuple_iterator()].contains(&object.class())
        // SAFETY: both are laid out so.
        && unsafe { object.cast::<SequenceIterator>() }.sequence.get().is_none_or(is_shared)
}

/// What is left of an object that has been taken apart.
#[derive(PartialEq)]
enum Remains {
    /// It is among the spares.
    Kept,
    Empty,
    /// Its next release could run code.
    Holding,
}

/// Empties a list, a tuple or a plain instance in its destructor's order, as far as that is quiet.
#[inline(always)]
fn take_apart(object: Object, nesting: u32) -> Option<Remains> {
    let emptied = |kept: Option<()>| kept.map_or(Remains::Empty, |()| Remains::Kept);
    let clear = |slot| clear_quietly(slot, nesting);
    let remains = if let Some(list) = object.exactly::<PyListObject>() {
        let slots = list.slots();
        let left = slots.len() - slots.iter().rev().take_while(|&slot| clear(slot)).count();
        list.ob_size.set(left as isize);
        (left == 0).then(|| spares::keep_list(list))
    } else if let Some(tuple) = object.exactly::<PyTupleObject>() {
        tuple.slots().iter().rev().all(clear).then(|| spares::keep_tuple(tuple))
    } else {
        let is_empty = own_values(object)?.iter().all(clear);
        // The values may have held the class too.
        let outlives_it = || object.class().0.object().0.ob_refcnt.get() != 1;
        (is_empty && outlives_it()).then(|| spares::keep_instance(object))
    };
    Some(remains.map_or(Remains::Holding, emptied))
}

/// Releases what a slot holds and empties it, unless that could run code.
#[inline(always)]
fn clear_quietly(slot: &Slot, nesting: u32) -> bool {
    let Some(item) = slot.take() else { return true };
    // SAFETY: if that was its last reference, it is freed or given another just below.
    unsafe { item.uncount() };
    let is_done = item.0.ob_refcnt.get() != 0 || quietly_within(item, nesting);
    if !is_done {
        slot.set(Some(item));
    }
    is_done
}

/// Whether one reference to each of `objects` can be released without running Python code.
#[inline]
pub(crate) fn can_release(objects: &[Object]) -> bool {
    /// Among so few, it is quicker to count an object's occurrences than to rehearse.
    const FEW: usize = 4;
    let survives = |object: Object| {
        let count = object.0.ob_refcnt.get() as usize;
        count > objects.len()
            || (objects.len() <= FEW && count > objects.iter().filter(|&&it| it == object).count())
    };
    objects.iter().all(|&object| survives(object) || is_atom(object))
        || rehearse(|walk| objects.iter().all(|&object| walk.release(object)))
}

/// Whether an object's death, if it can die, is the end of the matter.
#[inline]
pub(crate) fn is_atom(object: Object) -> bool {
    let class = object.class();
    class == Class::int()
        || class == Class::float()
        || class == Class::str()
        || object == Object::none()
        || class == Class::bool()
        || class == Class::bytes()
        || class == Class::range()
        || class == Class::range_iterator()
        || class == Class::bytearray()
        || class == Class::complex()
        || numpy::is_scalar(object)
}

/// The values of a plain instance that has nothing else but its class.
#[inline(always)]
fn own_values<'a>(object: Object) -> Option<&'a [Slot]> {
    let class = object.class();
    let slots_size = class.0.tp_basicsize.saturating_sub(Class::object().0.tp_basicsize);
    let has_slots =
        slots_size > usize::from(class.0.tp_weaklistoffset.get() > 0) * size_of::<Slot>();
    (!has_slots
        && class.has(Class::MANAGED_DICT)
        && is_plain_class(class)
        && !has_weak_references(object))
    .then(|| attribute::values(object))?
}

#[inline(always)]
fn has_weak_references(object: Object) -> bool {
    let weak_list = object.class().0.tp_weaklistoffset.get();
    // SAFETY: that is where the type says its instances list their weak references.
    weak_list != 0 && unsafe { &*object.0.trailing::<Slot>(weak_list as usize) }.get().is_some()
}

/// Whether an object's destructor does nothing but release what its `tp_traverse` visits.
fn dies_quietly(object: Object) -> bool {
    let class = object.class();
    if has_weak_references(object) {
        return false;
    }
    #[cfg(Py_3_12)]
    if is_watched(object) {
        return false;
    }
    if class.has(Class::HEAP) {
        let bases = [Class::object, Class::tuple, Class::str, Class::list, Class::dict];
        return native_base(class).is_some_and(|base| bases.iter().any(|it| it() == base))
            || (class.has(Class::IMMUTABLE) && class.name() == c"re.Match");
    }
    if let Some(generator) = object.exactly::<PyGenObject>() {
        return generator.gi_frame_state.get() == GENERATOR_CLEARED as i8;
    }
    const CONTAINERS: &[fn() -> Class] = &[
        Class::tuple,
        Class::list,
        Class::dict,
        Class::list_iterator,
        Class::method,
        Class::builtin,
        Class::set,
        Class::frozenset,
        Class::slice,
        Class::cell,
        Class::function,
        Class::object,
        Class::tuple_iterator,
        Class::list_reverse_iterator,
        Class::str_iterator,
        Class::bytes_iterator,
        Class::sequence_iterator,
        Class::set_iterator,
        Class::dict_key_iterator,
        Class::dict_value_iterator,
        Class::dict_item_iterator,
        Class::dict_keys,
        Class::dict_values,
        Class::dict_items,
        Class::enumerate,
        Class::zip,
        Class::reversed,
        Class::map,
        Class::filter,
    ];
    CONTAINERS.iter().any(|container| container() == class) || ASCII_ITERATOR.get() == Some(class)
}

/// Whether an extension has asked to hear of its death.
#[cfg(Py_3_12)]
fn is_watched(object: Object) -> bool {
    let watches_functions = crate::state::interpreter().active_func_watchers.get() != 0;
    (watches_functions && object.class() == Class::function())
        || crate::dict::Dict::derived(object).is_some_and(|dict| dict.is_watched())
}

/// Whether a class has no finalizer, and no native base but `object`.
pub(crate) fn is_plain_class(class: Class) -> bool {
    native_base(class) == Some(Class::object())
}

/// The type whose destructor ends that of a class, unless the class has a finalizer.
#[inline]
fn native_base(class: Class) -> Option<Class> {
    (class.0.tp_finalize.get() == 0 && class.0.tp_del.get() == 0).then_some(())?;
    std::iter::successors(Some(class), |class| class.0.tp_base.get())
        .find(|base| base.0.tp_dealloc.get() != CLASS_DESTRUCTOR.get())
}

struct Walk {
    /// Every object whose count was lowered, and whether that was the end of it.
    released: [MaybeUninit<(Object, bool)>; BUDGET],
    length: usize,
}

/// Runs `start`, follows the deaths that it leads to, and says whether all are quiet.
#[inline(never)]
fn rehearse(start: impl FnOnce(&mut Walk) -> bool) -> bool {
    let mut walk = Walk { released: [const { MaybeUninit::uninit() }; BUDGET], length: 0 };
    let mut is_quiet = start(&mut walk);
    let mut next = 0;
    while is_quiet && let Some(&(object, dies)) = walk.released().get(next) {
        is_quiet = !dies || walk.bury(object);
        next += 1;
    }
    for (object, _) in walk.released() {
        object.0.ob_refcnt.update(|count| count + 1);
    }
    is_quiet
}

impl Walk {
    fn released(&self) -> &[(Object, bool)] {
        // SAFETY: `release` has written that many.
        unsafe { std::slice::from_raw_parts(self.released.as_ptr().cast(), self.length) }
    }

    #[inline]
    fn release(&mut self, object: Object) -> bool {
        if object.is_immortal() || is_atom(object) {
            return true;
        }
        let Some(entry) = self.released.get_mut(self.length) else { return false };
        object.0.ob_refcnt.update(|count| count - 1);
        entry.write((object, object.0.ob_refcnt.get() == 0));
        self.length += 1;
        true
    }

    fn bury(&mut self, object: Object) -> bool {
        extern "C" fn visit(child: Object, walk: *mut c_void) -> c_int {
            // SAFETY: this is the walk that is passed below.
            c_int::from(!unsafe { &mut *walk.cast::<Walk>() }.release(child))
        }
        if let Some(array) = numpy::Array::new(object) {
            return !has_weak_references(object)
                && array.dies_plainly()
                && array.base().is_none_or(|base| self.release(base));
        }
        let traverse = object.class().0.tp_traverse.get();
        // These versions do not visit a spent generator's code.
        #[cfg(all(Py_3_12, not(Py_3_14)))]
        if let Some(frame) = crate::generator::frame_of(object)
            && !self.release(frame.code().0.object())
        {
            return false;
        }
        dies_quietly(object)
            && traverse.is_none_or(|traverse| traverse(object, visit, (&raw mut *self).cast()) == 0)
    }
}
