//! The variables of the runtime and of the main interpreter.

use std::ptr::{NonNull, null_mut};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use crate::ffi;
use crate::mirror::{_PyRuntimeState, PyInterpreterState, PyLongObject, Ref, SMALL_INTS};

static INTERPRETER: AtomicPtr<PyInterpreterState> = AtomicPtr::new(null_mut());
static FIRST_SMALL_INT: AtomicPtr<PyLongObject> = AtomicPtr::new(null_mut());

/// The first step of the layout check.
pub(crate) fn locate(first_small_int: Ref<PyLongObject>) {
    INTERPRETER.store(ffi::PyInterpreterState_Main().0.as_ptr(), Relaxed);
    FIRST_SMALL_INT.store(first_small_int.0.as_ptr(), Relaxed);
}

#[inline]
pub(crate) fn runtime() -> &'static _PyRuntimeState {
    &ffi::_PyRuntime
}

#[inline]
pub(crate) fn interpreter() -> &'static PyInterpreterState {
    // SAFETY: it has been located, by the crate's first rule, and it is static.
    unsafe { NonNull::new_unchecked(INTERPRETER.load(Relaxed)).as_ref() }
}

/// The ints of which there is one each, in order.
#[inline]
pub(crate) fn small_ints() -> &'static [PyLongObject; SMALL_INTS] {
    // SAFETY: likewise.
    unsafe { &*FIRST_SMALL_INT.load(Relaxed).cast() }
}

/// Where `gil_locked` and `gil_holder` are.
#[cfg(Py_3_12)]
pub(crate) use interpreter as gil;
#[cfg(not(Py_3_12))]
pub(crate) use runtime as gil;
/// Where `traces_memory` and `traced_frames` are.
#[cfg(Py_3_12)]
pub(crate) use runtime as tracemalloc;

#[cfg(not(Py_3_12))]
#[inline]
pub(crate) fn tracemalloc() -> &'static crate::mirror::TraceMallocConfig {
    &ffi::_Py_tracemalloc_config
}
