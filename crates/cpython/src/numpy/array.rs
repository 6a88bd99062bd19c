//! Exact `ndarray`s.

use std::slice;

use super::NumPy;
use crate::mirror::{ARRAY_ALIGNED, ARRAY_WRITES_BACK, NdArray, Ref};
use crate::{Object, Owned, allocate, ffi};

/// Compiled code indexes no array with more axes.
const RANK_LIMIT: usize = 6;

/// A borrowed reference to one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Array(pub(super) Ref<NdArray>);

/// What compiled code assumes of an array.
#[derive(Clone, Copy)]
pub struct Description {
    /// NumPy's number for the type of its elements.
    pub type_number: u8,
    /// How many axes it has.
    pub rank: u8,
    /// Whether the elements along the last of them are next to each other.
    pub is_dense: bool,
}

impl Array {
    /// The object, if it is one and NumPy is known.
    #[inline]
    pub fn new(object: Object) -> Option<Self> {
        // SAFETY: the meeting has tried that layout.
        (NumPy::known()?.array == object.class()).then(|| Self(unsafe { object.cast() }))
    }

    /// `None` unless its elements are aligned numbers in this machine's byte order.
    pub fn describe(self) -> Option<Description> {
        let (dtype, strides) = (self.0.dtype.get(), self.strides());
        let type_number = u8::try_from(dtype.number).ok()?;
        let size = NumPy::known()?.scalars.get(usize::from(type_number)).copied()??.size;
        let is_plain =
            dtype.byte_order != b'>' && self.has(ARRAY_ALIGNED) && strides.len() <= RANK_LIMIT;
        let is_dense = *strides.last().filter(|_| is_plain)? == size as isize;
        Some(Description { type_number, rank: strides.len() as u8, is_dense })
    }

    /// The view `array[index]`, for an index in range and more than one axis.
    pub fn row(self, index: isize) -> Owned {
        allocate::surely(|| ffi::PySequence_GetItem(Object(Ref(self.0.0.cast())), index))
    }

    pub(super) fn strides<'a>(self) -> &'a [isize] {
        self.axes(self.0.strides.get())
    }

    pub(super) fn axes<'a>(self, first: *const isize) -> &'a [isize] {
        match self.0.rank.get() {
            0 => &[],
            // SAFETY: the shape and the strides have an entry for each axis.
            rank => unsafe { slice::from_raw_parts(first, rank as usize) },
        }
    }

    pub(super) fn has(self, flag: usize) -> bool {
        self.0.flags.get() as usize & flag != 0
    }

    /// What holds its data, if it does not itself.
    pub(crate) fn base(self) -> Option<Object> {
        self.0.base.get()
    }

    /// Whether its destructor only frees its data or releases its base.
    pub(crate) fn dies_plainly(self) -> bool {
        let Some(numpy) = NumPy::known() else { return false };
        let (dtype, allocator) = (self.0.dtype.get().address(), self.0.allocator.get());
        numpy.scalars.iter().flatten().any(|it| it.dtype == dtype)
            && !self.has(ARRAY_WRITES_BACK)
            && (allocator == numpy.allocator || (allocator.is_none() && self.base().is_some()))
    }
}
