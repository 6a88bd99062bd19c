//! The variables of the runtime and the main interpreter, wherever the shim found them.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_ulong, c_void};
use std::sync::atomic::{AtomicI32, AtomicUsize};

use crate::Thread;
use crate::mirror::{_Py_AuditHookEntry, PyLongObject, Ref, Slot};

#[repr(C)]
pub(crate) struct Places {
    pub(crate) interpreter: *mut c_void,
    pub(crate) eval_breaker: &'static AtomicI32,
    pub(crate) gil_drop_request: &'static AtomicI32,
    pub(crate) signals_pending: &'static AtomicI32,
    pub(crate) calls_to_do: &'static AtomicI32,
    pub(crate) async_exception_pending: &'static AtomicI32,
    /// Whether `tracemalloc` is on.
    pub(crate) traces_memory: &'static Cell<c_int>,
    /// Guards the ring of pending calls, each a function and its argument.
    pub(crate) pending_lock: &'static Cell<*mut c_void>,
    pub(crate) pending_calls: &'static [[Cell<usize>; 2]; 32],
    pub(crate) first_pending: &'static Cell<c_int>,
    pub(crate) last_pending: &'static Cell<c_int>,
    pub(crate) gil_locked: &'static AtomicI32,
    pub(crate) gil_interval: &'static Cell<c_ulong>,
    pub(crate) gil_holder: &'static AtomicUsize,
    /// Guards the list of threads.
    pub(crate) head_lock: &'static Cell<*mut c_void>,
    pub(crate) first_thread: &'static Cell<Option<Thread>>,
    pub(crate) main_thread: &'static Cell<c_ulong>,
    pub(crate) frame_hook: &'static Cell<usize>,
    pub(crate) audit_hooks: &'static Cell<Option<Ref<_Py_AuditHookEntry>>>,
    pub(crate) recursion_limit: &'static Cell<c_int>,
    pub(crate) gc_enabled: &'static Cell<c_int>,
    pub(crate) gc_collecting: &'static Cell<c_int>,
    pub(crate) gc_count: &'static Cell<c_int>,
    pub(crate) gc_threshold: &'static Cell<c_int>,
    pub(crate) free_floats: &'static Slot,
    pub(crate) free_float_count: &'static Cell<c_int>,
    /// The ints from -5 to 256.
    pub(crate) small_ints: &'static [PyLongObject; 262],
}

unsafe extern "C" {
    safe static pelamis_places: UnsafeCell<Places>;
    pub(crate) safe fn pelamis_find_places();
}

#[inline]
pub(crate) fn places() -> &'static Places {
    // SAFETY: the layout check fills the struct, once, before anything reads it.
    unsafe { &*pelamis_places.get() }
}
