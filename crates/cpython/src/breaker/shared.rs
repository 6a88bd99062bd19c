//! Before 3.13 the threads share one breaker, which is computed from several requests.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::object::status;
use crate::state::{interpreter, runtime};
use crate::{Object, Raised, Thread, ffi};

#[inline]
pub(super) fn flag(_: Thread) -> *const u8 {
    interpreter().eval_breaker.as_ptr().cast()
}

/// Needs no GIL.
#[inline]
pub(crate) fn set() {
    interpreter().eval_breaker.store(1, Relaxed);
}

/// Leaves the requests standing, for [`recompute`] to find.
#[cfg(Py_3_12)]
pub(crate) fn clear() {
    interpreter().eval_breaker.store(0, SeqCst);
}

pub(super) fn announce_exception(_: Thread) {
    interpreter().async_exception_pending.store(1, SeqCst);
    set();
}

fn any(requests: &[&AtomicI32]) -> bool {
    requests.iter().any(|request| request.load(SeqCst) != 0)
}

/// Clears the breaker unless some thread has something waiting. Needs no GIL.
#[cfg(not(Py_3_12))]
pub(crate) fn clear_if_idle() {
    let it = interpreter();
    it.eval_breaker.store(0, SeqCst);
    let signals = &runtime().signals_pending;
    if any(&[signals, &it.calls_to_do, &it.gil_drop_request, &it.async_exception_pending]) {
        set();
    }
}

pub(super) fn serve(thread: Thread) -> Result<(), Raised> {
    #[cfg(not(Py_3_12))]
    status(ffi::Py_MakePendingCalls())?;
    #[cfg(Py_3_12)]
    {
        status(ffi::_PyEval_MakePendingCalls(thread))?;
        // Only this runs a collection that has been scheduled.
        status(ffi::PyErr_CheckSignals())?;
    }
    if interpreter().gil_drop_request.load(Relaxed) != 0 {
        // SAFETY: nothing is touched between letting the GIL go and taking it back.
        unsafe { ffi::PyEval_RestoreThread(ffi::PyEval_SaveThread()) }
    }
    let exception = thread.0.async_exc.take();
    if exception.is_some() {
        // Or CPython would set the breaker again whenever it takes the GIL.
        interpreter().async_exception_pending.store(0, Relaxed);
    }
    #[cfg(not(Py_3_12))]
    super::collection::run_if_due();
    recompute(thread);
    let Some(class) = exception.map(Object::adopt) else { return Ok(()) };
    ffi::PyErr_SetNone(*class);
    Err(Raised)
}

/// Leaves the breaker set only for what the interpreter can serve on this thread.
///
/// 3.11 would never clear a breaker that was set for the collector, and under a tracer it does not
/// start a function until the breaker is clear.
#[cold]
pub(crate) fn recompute(thread: Thread) {
    let (it, runtime) = (interpreter(), runtime());
    // Clearing first means that a request which arrives meanwhile is not lost.
    it.eval_breaker.store(0, SeqCst);
    #[cfg(not(Py_3_12))]
    let (for_any, for_main) = ([&it.gil_drop_request], [&runtime.signals_pending, &it.calls_to_do]);
    #[cfg(Py_3_12)]
    let (for_any, for_main) = (
        [&it.gil_drop_request, &it.calls_to_do, &it.gc_scheduled],
        [&runtime.signals_pending, &runtime.main_calls_to_do],
    );
    let is_main = thread.0.thread_id.get() == runtime.main_thread.get();
    if any(&for_any) || (is_main && any(&for_main)) || thread.0.async_exc.get().is_some() {
        set();
    }
}
