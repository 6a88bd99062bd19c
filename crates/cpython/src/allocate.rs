//! Makes objects without failing and without running Python code.
//!
//! A collection that falls due is left to whoever serves the eval breaker. So is the MemoryError
//! when memory runs out: a reserve is given up to get that far.

use std::mem::offset_of;
use std::ptr::NonNull;

use crate::mirror::{PyFloatObject, PyTupleObject, Ref, SequenceIterator};
use crate::places::places;
use crate::{Class, Object, Owned, Thread, breaker, ffi, reserve};

const LOWEST_SMALL_INT: i64 = -5;

/// Insists on an allocation that can fail only for lack of memory.
#[inline]
pub(crate) fn surely(allocate: impl Fn() -> Option<Owned>) -> Owned {
    allocate().unwrap_or_else(|| from_reserve(&allocate))
}

#[cold]
fn from_reserve(allocate: &dyn Fn() -> Option<Owned>) -> Owned {
    ffi::PyErr_Clear();
    reserve::give_up();
    breaker::raise_soon(Thread::current(), ffi::PyExc_MemoryError);
    allocate().unwrap_or_else(|| {
        let message = c"out of memory in compiled code; PELAMIS=0 gives a MemoryError instead";
        // SAFETY: both strings end in a zero.
        unsafe { ffi::_Py_FatalErrorFunc(c"pelamis".as_ptr(), message.as_ptr()) }
    })
}

/// Runs `body`, putting off any collection that its allocations would start.
#[inline]
pub(crate) fn without_collection<T>(body: impl FnOnce() -> T) -> T {
    let collecting = places().gc_collecting;
    let before = collecting.replace(1);
    let result = body();
    collecting.set(before);
    if is_collection_due() {
        breaker::set();
    }
    result
}

#[inline]
fn is_collection_due() -> bool {
    let places = places();
    let threshold = places.gc_threshold.get();
    places.gc_count.get() > threshold
        && threshold != 0
        && places.gc_enabled.get() != 0
        && places.gc_collecting.get() == 0
}

pub(crate) fn collect_if_due() {
    // Only an allocation lets CPython choose the generation. Cells have no free list to avoid it.
    if is_collection_due() && !Thread::current().is_raising() && ffi::PyCell_New(None).is_none() {
        ffi::PyErr_Clear();
    }
}

#[inline]
fn container(allocate: impl Fn() -> Option<Owned>) -> Owned {
    without_collection(|| surely(allocate))
}

/// An int.
#[inline]
pub fn int(value: i64) -> Owned {
    match places().small_ints.get(value.wrapping_sub(LOWEST_SMALL_INT) as usize) {
        Some(small) => Ref(NonNull::from(small)).object().retain(),
        None => surely(|| ffi::PyLong_FromLong(value)),
    }
}

/// A float.
#[inline]
pub fn float(value: f64) -> Owned {
    let places = places();
    let Some(object) = places.free_floats.get() else {
        return surely(|| ffi::PyFloat_FromDouble(value));
    };
    // SAFETY: the free list holds floats.
    let float = unsafe { object.cast::<PyFloatObject>() };
    places.free_floats.set(float.link.replace(Some(Class::float().0.object())));
    places.free_float_count.update(|count| count - 1);
    float.ob_refcnt.set(1);
    float.ob_fval.set(value);
    object.adopt()
}

/// A tuple whose items are still null.
#[inline]
pub fn tuple(length: usize) -> Owned {
    container(|| ffi::PyTuple_New(length))
}

pub(crate) fn tuple_of(items: &[Object]) -> Owned {
    let tuple = tuple(items.len());
    let slots: *mut Object = tuple.0.trailing(offset_of!(PyTupleObject, ob_item));
    for (index, item) in items.iter().enumerate() {
        // SAFETY: the tuple has that many slots.
        unsafe { slots.add(index).write(item.retain().surrender()) }
    }
    tuple
}

pub(crate) fn dict() -> Owned {
    container(|| ffi::PyDict_New())
}

/// A list whose items are still null.
#[inline]
pub fn list(length: usize) -> Owned {
    container(|| ffi::PyList_New(length))
}

/// A cell.
#[inline]
pub fn cell(value: Option<Object>) -> Owned {
    container(|| ffi::PyCell_New(value))
}

/// `slice(start, stop, step)`
#[inline]
pub fn slice(start: Object, stop: Object, step: Object) -> Owned {
    container(|| ffi::PySlice_New(start, stop, step))
}

/// `range(start, stop, step)`, for a nonzero step.
pub fn range(start: i64, stop: i64, step: i64) -> Owned {
    let bounds = [start, stop, step].map(int);
    let class = Class::range().0.object();
    // SAFETY: there are that many arguments, and `Owned` is laid out as `Object`.
    surely(|| unsafe {
        ffi::PyObject_Vectorcall(class, bounds.as_ptr().cast(), bounds.len(), None)
    })
}

/// `iter(range(start, stop, step))`, for a nonzero step.
pub fn range_iterator(start: i64, stop: i64, step: i64) -> Owned {
    let range = range(start, stop, step);
    surely(|| ffi::PyObject_GetIter(*range))
}

/// The iterator of an exact list or tuple, about to give the item at `index`.
pub fn sequence_iterator(sequence: Object, index: isize) -> Owned {
    assert!(sequence.items().is_some(), "only lists and tuples have these iterators");
    let iterator = container(|| ffi::PyObject_GetIter(sequence));
    // SAFETY: both kinds of iterator are laid out so.
    unsafe { iterator.cast::<SequenceIterator>() }.index.set(index);
    iterator
}
