//! What `errstate` says to do about each error of arithmetic.

use std::ffi::c_int;

use super::NumPy;
use crate::{Object, ffi};

/// An error, as the place of its three bits in NumPy's mask. They are zero if it is ignored.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Error {
    Division = 0,
    Overflow = 3,
    Underflow = 6,
    Invalid = 9,
}

/// The mask that a thread starts with: it warns of all but underflow.
pub(super) const DEFAULT_MASK: c_int = 0b001_000_001_001;

/// The mask in a context variable's value, if that is what it should be.
pub(super) fn mask_in(state: Object) -> Option<c_int> {
    // SAFETY: the name ends in a zero, and a capsule of that name starts with the mask.
    let mask = unsafe {
        ffi::PyCapsule_GetPointer(state, c"numpy.ufunc.extobj".as_ptr()).cast::<c_int>().as_ref()
    };
    mask.copied().or_else(|| {
        ffi::PyErr_Clear();
        None
    })
}

/// Whether the error would pass in silence, here and now.
pub fn is_ignored(error: Error) -> bool {
    let mask = NumPy::known().and_then(|numpy| {
        let mut state = None;
        ffi::PyContextVar_Get(numpy.error_state, None, &mut state);
        mask_in(*state?)
    });
    mask.is_some_and(|mask| mask >> error as u32 & 0b111 == 0)
}
