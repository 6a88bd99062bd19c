//! Slices and reshapes sequences without running Python code.
//!
//! `None` means that nothing was done and no exception is set. Bounds are as `PySlice_Unpack`
//! gives them.

use std::cell::OnceCell;
use std::mem::offset_of;

use crate::mirror::{ASCII_SIZE, COMPACT_ASCII, PyASCIIObject, PyListObject, PyTupleObject, Ref};
use crate::object::answer;
use crate::{GilBound, Object, Owned, allocate, ffi, free, spares};

/// Lists with no more room than this keep it when they shrink.
const SMALL_CAPACITY: isize = 64;

/// An exact list.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct List(Ref<PyListObject>);

/// An exact str.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str(Ref<PyASCIIObject>);

impl List {
    /// Makes room for one more item.
    #[inline]
    pub fn grow(self) -> Option<()> {
        let length = self.0.ob_size.get();
        if length < self.0.allocated.get() { Some(()) } else { self.fit(length + 1) }
    }

    /// `list.insert`
    #[inline]
    pub fn insert(self, index: isize, item: Object) -> Option<()> {
        self.grow()?;
        let length = self.0.ob_size.get();
        let index = clamp(index, length, 0);
        // SAFETY: the index is at most the length, and there is room for one more.
        unsafe {
            let slot = self.0.ob_item.get().offset(index);
            slot.copy_to(slot.add(1), (length - index) as usize);
            slot.write(item.retain().surrender());
        }
        self.0.ob_size.set(length + 1);
        Some(())
    }

    /// `list.pop`
    #[inline]
    pub fn pop(self, index: isize) -> Option<Owned> {
        let length = self.0.ob_size.get();
        let index = if index < 0 { index + length } else { index };
        let item = *self.0.items().get(index as usize)?;
        if index < length - 1 {
            // SAFETY: that many items follow the index.
            unsafe {
                let slot = self.0.ob_item.get().offset(index);
                slot.copy_from(slot.add(1), (length - 1 - index) as usize);
            }
        }
        self.0.ob_size.set(length - 1);
        if self.0.allocated.get() > SMALL_CAPACITY.max(2 * length) {
            // Failing to shrink does no harm.
            self.fit(length);
        }
        Some(item.adopt())
    }

    /// `list[start:stop] = source`
    #[inline]
    pub fn assign_slice(self, start: isize, stop: isize, source: List) -> Option<()> {
        let length = self.0.ob_size.get();
        let start = clamp(start, length, 0);
        let stop = clamp(stop, length, 0).max(start);
        let replaced = &self.0.items()[start as usize..stop as usize];
        if !free::can_release(replaced) {
            return None;
        }
        if source.0 == self.0 || source.0.items().len() != replaced.len() {
            let (list, source) = (self.0.object(), source.0.object());
            let status =
                allocate::without_collection(|| ffi::PyList_SetSlice(list, start, stop, source));
            return or_clear((status == 0).then_some(()));
        }
        let slots = self.0.ob_item.get().wrapping_offset(start);
        for (index, item) in source.0.items().iter().enumerate() {
            // SAFETY: the slice is as long as the source.
            drop(unsafe { slots.add(index).replace(item.retain().surrender()) }.adopt());
        }
        Some(())
    }

    /// Resizes the storage to hold `length` items, with the slack that `append` would leave.
    fn fit(self, length: isize) -> Option<()> {
        self.set_capacity((length + (length >> 3) + 6) & !3)
    }

    #[inline]
    fn set_capacity(self, capacity: isize) -> Option<()> {
        let size = capacity as usize * size_of::<Object>();
        // SAFETY: a list's items are null or come from this allocator.
        let items = unsafe { ffi::PyMem_Realloc(self.0.ob_item.get().cast(), size) };
        (!items.is_null()).then(|| {
            self.0.ob_item.set(items.cast());
            self.0.allocated.set(capacity);
        })
    }
}

impl Str {
    #[inline]
    pub(crate) fn new(object: Object) -> Option<Self> {
        object.exactly().map(Self)
    }

    /// The characters, if they are all ASCII and lie within the object.
    #[inline]
    pub(crate) fn ascii<'a>(self) -> Option<&'a [u8]> {
        let is_ascii = self.0.state as usize & COMPACT_ASCII == COMPACT_ASCII;
        // SAFETY: the flags say that they follow the struct.
        is_ascii.then(|| unsafe {
            std::slice::from_raw_parts(self.0.trailing(ASCII_SIZE), self.0.length as usize)
        })
    }

    /// A new string, even where CPython has one to share.
    #[inline]
    pub(crate) fn from_ascii(text: &[u8]) -> Option<Owned> {
        // SAFETY: the string is compact, with room for that many characters.
        unsafe {
            let string = ffi::PyUnicode_New(text.len(), 0x7f)?;
            (*string)
                .0
                .trailing::<u8>(ASCII_SIZE)
                .copy_from_nonoverlapping(text.as_ptr(), text.len());
            Some(string)
        }
    }

    /// The character at an index that is in range.
    #[inline]
    pub fn item(self, index: isize) -> Owned {
        static ASCII: GilBound<[OnceCell<Object>; 128]> =
            GilBound::new([const { OnceCell::new() }; 128]);
        let make = |character| allocate::surely(|| ffi::PyUnicode_FromOrdinal(character));
        let character = ffi::PyUnicode_ReadChar(self.0.object(), index);
        match ASCII.get(character as usize) {
            Some(shared) => shared.get_or_init(|| make(character).surrender()).retain(),
            None => make(character),
        }
    }

    /// `part in self`
    #[inline]
    pub(crate) fn contains(self, part: Str) -> Option<bool> {
        match (self.ascii(), part.ascii()) {
            (Some(text), Some([byte])) => Some(text.contains(byte)),
            _ => or_clear(answer(ffi::PyUnicode_Contains(self.0.object(), part.0.object())).ok()),
        }
    }

    /// `==`
    #[inline]
    pub fn equals(self, other: Str) -> bool {
        if self.0 == other.0 || self.0.length != other.0.length {
            return self.0 == other.0;
        }
        match (self.ascii(), other.ascii()) {
            (Some(left), Some(right)) if left.first() != right.first() => false,
            // SAFETY: both are exact strings.
            _ => (unsafe { ffi::_PyUnicode_Equal(self.0.object(), other.0.object()) }) == 1,
        }
    }
}

/// `sequence[start:stop:step]` for an exact list, tuple, str or bytes.
#[inline]
pub fn slice(sequence: Object, start: isize, stop: isize, step: isize) -> Option<Owned> {
    if step == 0 {
        return None;
    }
    let Some(items) = sequence.items() else { return slice_text(sequence, start, stop, step) };
    let (first, count) = locate_slice(items.len() as isize, [start, stop, step]);
    let is_list = sequence.is::<PyListObject>();
    let (result, slots) = if let Some(spare) = is_list.then(|| spares::list(count)).flatten() {
        let slots = spare.exactly::<PyListObject>()?.ob_item.get();
        (spare, slots)
    } else if is_list {
        // An empty list's storage is allocated here, so as not to be zeroed first.
        let result = allocate::list(0);
        let list = List(result.exactly()?);
        if count > 0 {
            list.set_capacity(count as isize)?;
            list.0.ob_size.set(count as isize);
        }
        (result, list.0.ob_item.get())
    } else if step == 1 && count == items.len() {
        return Some(sequence.retain());
    } else {
        let new = || or_clear(allocate::without_collection(|| ffi::PyTuple_New(count)));
        let result = spares::tuple(count).or_else(new)?;
        let slots = result.0.trailing(offset_of!(PyTupleObject, ob_item));
        (result, slots)
    };
    for index in 0..count {
        // SAFETY: `locate_slice` keeps the source in range, and the result has `count` slots.
        unsafe {
            let item = items.get_unchecked((first + index as isize * step) as usize);
            slots.add(index).write(item.retain().surrender());
        }
    }
    Some(result)
}

#[inline(never)]
fn slice_text(text: Object, start: isize, stop: isize, step: isize) -> Option<Owned> {
    or_clear(match text.exactly::<PyASCIIObject>() {
        Some(string) if step == 1 => {
            let (first, count) = locate_slice(string.length, [start, stop, step]);
            // SAFETY: it is a string.
            unsafe { ffi::PyUnicode_Substring(text, first, first + count as isize) }
        }
        _ => {
            let [start, stop, step] = [start, stop, step].map(|it| allocate::int(it as i64));
            ffi::PyObject_GetItem(text, *allocate::slice(*start, *stop, *step))
        }
    })
}

/// A bound as an index from `lowest` to `length + lowest`.
#[inline]
fn clamp(bound: isize, length: isize, lowest: isize) -> isize {
    if bound < 0 { (bound + length).max(lowest) } else { bound.min(length + lowest) }
}

/// The indices at which a slice starts and stops.
#[inline]
pub(crate) fn clamp_slice(length: isize, [start, stop, step]: [isize; 3]) -> [isize; 2] {
    [start, stop].map(|bound| clamp(bound, length, if step < 0 { -1 } else { 0 }))
}

/// The first index of a slice, and how many items it has.
#[inline]
fn locate_slice(length: isize, bounds @ [.., step]: [isize; 3]) -> (isize, usize) {
    let [start, stop] = clamp_slice(length, bounds);
    (start, span(start, stop, step))
}

/// How many steps lie before the stop.
#[inline]
pub(crate) fn span(start: isize, stop: isize, step: isize) -> usize {
    let distance = ((stop - start) * step.signum()).max(0) as usize;
    let stride = step.unsigned_abs();
    if stride == 1 { distance } else { distance.div_ceil(stride) }
}

#[inline]
fn or_clear<T>(result: Option<T>) -> Option<T> {
    if result.is_none() {
        ffi::PyErr_Clear();
    }
    result
}
