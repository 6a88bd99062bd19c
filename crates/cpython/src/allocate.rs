//! Makes objects without failing and without running Python code.
//!
//! A collection that falls due is left to whoever serves the eval breaker. So is the MemoryError
//! when memory runs out: a reserve is given up to get that far.

use std::mem::offset_of;
use std::ptr::NonNull;

pub(crate) use crate::breaker::without_collection;
use crate::classify::{self, Kind};
use crate::mirror::{
    Enumerate, NEGATIVE_SMALL_INTS, PyTupleObject, RangeIterator, Ref, SequenceIterator, Zip,
};
use crate::operations::call_with;
use crate::range::Range;
use crate::{
    Class, Object, Owned, Thread, breaker, ffi, floats, ints, numpy, reserve, spares, state,
};

/// Insists on an allocation that can fail only for lack of memory.
#[inline]
pub(crate) fn surely(allocate: impl Fn() -> Option<Owned>) -> Owned {
    allocate().unwrap_or_else(|| from_reserve(&allocate))
}

#[cold]
pub(crate) fn from_reserve<T>(allocate: &dyn Fn() -> Option<T>) -> T {
    ffi::PyErr_Clear();
    reserve::give_up();
    breaker::raise_soon(Thread::current(), ffi::PyExc_MemoryError);
    allocate().unwrap_or_else(|| {
        let message = c"out of memory in compiled code; PELAMIS=0 gives a MemoryError instead";
        // SAFETY: both strings end in a zero.
        unsafe { ffi::_Py_FatalErrorFunc(c"pelamis".as_ptr(), message.as_ptr()) }
    })
}

#[inline]
fn container(allocate: impl Fn() -> Option<Owned>) -> Owned {
    without_collection(|| surely(allocate))
}

/// An int.
#[inline]
pub fn int(value: i64) -> Owned {
    match state::small_ints().get((value as usize).wrapping_add(NEGATIVE_SMALL_INTS)) {
        Some(small) => Ref(NonNull::from(small)).object().retain(),
        None => ints::reuse(value).unwrap_or_else(|| surely(|| ffi::PyLong_FromLong(value))),
    }
}

/// A float.
#[inline]
pub fn float(value: f64) -> Owned {
    floats::reuse(value).unwrap_or_else(|| surely(|| ffi::PyFloat_FromDouble(value)))
}

/// A complex.
pub fn complex([real, imaginary]: [f64; 2]) -> Owned {
    surely(|| ffi::PyComplex_FromDoubles(real, imaginary))
}

/// A tuple whose items are still null.
#[inline]
pub fn tuple(length: usize) -> Owned {
    spares::tuple(length).unwrap_or_else(|| container(|| ffi::PyTuple_New(length)))
}

/// A tuple of these items.
pub fn tuple_of(items: &[Object]) -> Owned {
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

/// A list whose items must be stored before anything else happens.
#[inline]
pub fn list(length: usize) -> Owned {
    spares::list(length).unwrap_or_else(|| container(|| ffi::PyList_New(length)))
}

/// An instance without attributes, of a class that `object` makes the instances of.
#[inline]
pub fn instance(class: Class) -> Owned {
    let create = Class::object().0.tp_new.get().expect("`object` can be called");
    spares::instance(class).unwrap_or_else(|| container(|| create(class, *tuple(0), None)))
}

/// Likewise with attributes, each of which is a plain store.
pub fn instance_with(class: Object, attributes: &[(Object, Object)]) -> Owned {
    let instance = instance(Class::new(class).expect("only a class has instances"));
    for &(name, value) in attributes {
        container(|| {
            (ffi::PyObject_SetAttr(*instance, name, Some(value)) == 0).then(|| value.retain())
        });
    }
    instance
}

/// A cell.
#[inline]
pub fn cell(value: Option<Object>) -> Owned {
    container(|| ffi::PyCell_New(value))
}

/// A bound method.
#[inline]
pub fn method(function: Object, receiver: Object) -> Owned {
    container(|| ffi::PyMethod_New(function, receiver))
}

/// `slice(start, stop, step)`
#[inline]
pub fn slice(start: Object, stop: Object, step: Object) -> Owned {
    container(|| ffi::PySlice_New(start, stop, step))
}

/// `range(start, stop, step)`, for a nonzero step.
pub fn range(start: i64, stop: i64, step: i64) -> Owned {
    if let Some(range) = Range::between(start, stop, step) {
        return range.allocate();
    }
    let bounds = [start, stop, step].map(int);
    let class = Class::range().0.object();
    // SAFETY: there are that many arguments, and `Owned` is laid out as `Object`.
    surely(|| unsafe {
        ffi::PyObject_Vectorcall(class, bounds.as_ptr().cast(), bounds.len(), None)
    })
}

/// `iter(range(start, stop, step))`, for a nonzero step.
pub fn range_iterator(start: i64, stop: i64, step: i64) -> Owned {
    // Nearer to the ends of a word, CPython may choose another type.
    let Some(length) = Range::between(start, stop, step).map(Range::length) else {
        let range = range(start, stop, step);
        return surely(|| ffi::PyObject_GetIter(*range));
    };
    // SAFETY: it is whole once these fields are set.
    unsafe {
        let iterator = surely(|| ffi::_PyObject_New(Class::range_iterator()));
        let fields = iterator.cast::<RangeIterator>();
        #[cfg(not(Py_3_12))]
        fields.index.set(0);
        fields.start.set(start);
        fields.step.set(step);
        fields.length.set(length);
        iterator
    }
}

/// The iterator of an exact list, tuple, str, bytes or NumPy array, about to give the item at `index`.
pub fn sequence_iterator(sequence: Object, index: isize) -> Owned {
    let is_text = [Class::str(), Class::bytes(), Class::bytearray()].contains(&sequence.class());
    let is_array = numpy::Array::new(sequence).is_some();
    assert!(
        is_text
            || is_array
            || sequence.items().is_some()
            || matches!(classify::kind(sequence), Kind::Array { .. }),
        "only sequences have these iterators"
    );
    // An array may have lost its last axis since the loop began, and would now refuse.
    let make = if is_array { ffi::PySeqIter_New } else { ffi::PyObject_GetIter };
    let iterator = container(|| make(sequence));
    // SAFETY: all their iterators are laid out so.
    unsafe { iterator.cast::<SequenceIterator>() }.index.set(index);
    iterator
}

/// `enumerate(sequence, start)` for such a sequence, at `index`, having just given `last`.
pub fn enumerate(start: i64, sequence: Object, last: Object, index: isize) -> Owned {
    let (iterator, count) = (sequence_iterator(sequence, index), int(start + index as i64));
    let made = container(|| call_with(Class::enumerate().0.object(), &[*iterator, *count], None));
    // SAFETY: it is one.
    refill(unsafe { made.cast::<Enumerate>() }.pair, [Object::none(), last]);
    made
}

/// `zip` of two, at `index`, having just given `last`.
pub fn zip(sequences: [Object; 2], last: [Object; 2], index: isize) -> Owned {
    let [first, second] = sequences.map(|sequence| sequence_iterator(sequence, index));
    let made = container(|| call_with(Class::zip().0.object(), &[*first, *second], None));
    // SAFETY: it is one.
    refill(unsafe { made.cast::<Zip>() }.tuple, last);
    made
}

/// Replaces the two `None`s in the pair that a new iterator has made for itself.
fn refill(pair: Object, items: [Object; 2]) {
    let slots: *mut Object = pair.0.trailing(offset_of!(PyTupleObject, ob_item));
    for (index, item) in items.into_iter().enumerate() {
        // SAFETY: it has two slots, and nothing else refers to it.
        drop(unsafe { slots.add(index).replace(item.retain().surrender()) }.adopt());
    }
    if ffi::PyObject_GC_IsTracked(pair) == 0 {
        // SAFETY: it is untracked.
        unsafe { ffi::PyObject_GC_Track(pair) }
    }
}
