//! Dead objects that are kept to be used again, which spares the allocator two visits.
//!
//! They refer to nothing, not even a class, and the cycle collector does not know of them.

use std::cell::Cell;

use crate::mirror::{PyListObject, PyTupleObject, Ref};
use crate::object::tally;
use crate::{Class, GilBound, Object, Owned, attribute, ffi, lookup};

/// Objects with room for fewer references than this are kept.
const SIZES: usize = 17;

type BySize = GilBound<[Shelf<8>; SIZES]>;

static LISTS: BySize = GilBound::new([const { Shelf::new() }; SIZES]);
static TUPLES: BySize = GilBound::new([const { Shelf::new() }; SIZES]);
static INSTANCES: BySize = GilBound::new([const { Shelf::new() }; SIZES]);

/// Up to `N` dead objects of one shape.
pub(crate) struct Shelf<const N: usize> {
    count: Cell<usize>,
    objects: [Cell<Option<Object>>; N],
}

impl<const N: usize> Shelf<N> {
    pub(crate) const fn new() -> Self {
        Self { count: Cell::new(0), objects: [const { Cell::new(None) }; N] }
    }

    #[inline(always)]
    pub(crate) fn take(&self) -> Option<Owned> {
        let top = self.count.get().wrapping_sub(1);
        let object = self.objects.get(top)?.get()?;
        self.count.set(top);
        object.0.ob_refcnt.set(1);
        tally(1);
        Some(object.adopt())
    }

    /// Keeps an object whose count has reached zero, if there is room.
    #[inline(always)]
    pub(crate) fn put(&self, object: Object) -> Option<()> {
        self.objects.get(self.count.get())?.set(Some(object));
        self.count.update(|count| count + 1);
        Some(())
    }
}

#[inline(always)]
fn tracked(container: Owned) -> Owned {
    // SAFETY: it was untracked when it was put away.
    unsafe { ffi::PyObject_GC_Track(*container) };
    container
}

#[inline(always)]
fn put_away(shelves: &BySize, size: usize, container: Object) -> Option<()> {
    shelves.get(size)?.put(container)?;
    // SAFETY: it is of a type that the collector knows.
    unsafe { ffi::PyObject_GC_UnTrack(container) };
    Some(())
}

/// A list with just this many slots, all still to be filled.
#[inline]
pub(crate) fn list(length: usize) -> Option<Owned> {
    // A debug build looks at the items of what it is to track, and the slots are stale.
    let list = tracked(LISTS.get(length)?.take()?);
    // SAFETY: only lists are kept there.
    unsafe { list.cast::<PyListObject>() }.ob_size.set(length as isize);
    Some(list)
}

/// Keeps a dead list that is empty.
#[inline]
pub(crate) fn keep_list(list: Ref<PyListObject>) -> Option<()> {
    put_away(&LISTS, list.allocated.get() as usize, list.object())
}

/// A tuple whose items are null.
#[inline]
pub(crate) fn tuple(length: usize) -> Option<Owned> {
    TUPLES.get(length)?.take().map(tracked)
}

/// Keeps a dead tuple whose items are null.
#[inline]
pub(crate) fn keep_tuple(tuple: Ref<PyTupleObject>) -> Option<()> {
    #[cfg(Py_3_14)]
    tuple.ob_hash.set(-1);
    put_away(&TUPLES, tuple.ob_size as usize, tuple.object())
}

/// An instance without attributes, of a class that `object` makes the instances of.
#[inline]
pub(crate) fn instance(class: Class) -> Option<Owned> {
    let instance = INSTANCES.get(room_for_values(class)?)?.take()?;
    instance.0.ob_type.set(class);
    class.0.object().retain().surrender();
    Some(tracked(instance))
}

/// Keeps a dead instance whose values are null. It must not hold the last reference to its class.
#[inline]
pub(crate) fn keep_instance(instance: Object) -> Option<()> {
    let class = instance.class();
    let room = room_for_values(class).filter(|_| ffi::PyObject_GC_IsFinalized(instance) == 0)?;
    attribute::forget_order(instance, room)?;
    put_away(&INSTANCES, room, instance)?;
    drop(class.0.object().adopt());
    Some(())
}

/// How many values a new instance has room for, if that is all it has and the number has settled.
/// An older one has room for as many or more.
#[inline(always)]
fn room_for_values(class: Class) -> Option<usize> {
    let keys = lookup::shared_keys(class)?.0;
    let words = if cfg!(Py_3_12) { 2 } else { 3 };
    let is_usual = class.0.tp_basicsize == words * size_of::<usize>()
        && class.0.tp_weaklistoffset.get() != 0
        && (!cfg!(Py_3_13) || class.has(Class::INLINE_VALUES));
    (is_usual && keys.dk_usable.get() <= 1)
        .then(|| (keys.dk_nentries.get() + keys.dk_usable.get()) as usize)
}
