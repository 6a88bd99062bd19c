//! The eval breaker, by which signals, threads and the cycle collector ask for a turn.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::object::status;
use crate::places::places;
use crate::{Object, Raised, Thread, allocate, ffi, sampling};

/// Whether something wants a turn.
#[inline]
pub fn is_set() -> bool {
    places().eval_breaker.load(Relaxed) != 0
}

/// Needs no GIL.
#[inline]
pub(crate) fn set() {
    places().eval_breaker.store(1, Relaxed);
}

/// Has the thread raise `class` when it next polls, unless it is to raise something already.
pub(crate) fn raise_soon(thread: Thread, class: Object) {
    if thread.0.async_exc.get().is_none() {
        thread.0.async_exc.set(Some(class.retain().surrender()));
    }
    places().async_exception_pending.store(1, SeqCst);
    set();
}

/// Clears the breaker unless some thread has something waiting. Needs no GIL.
pub(crate) fn clear_if_idle() {
    let places = places();
    places.eval_breaker.store(0, SeqCst);
    let requests = [
        places.signals_pending,
        places.calls_to_do,
        places.gil_drop_request,
        places.async_exception_pending,
    ];
    if requests.iter().any(|request| request.load(SeqCst) != 0) {
        set();
    }
}

/// Gives everything its turn, as the interpreter would. Any Python code can run.
#[cold]
pub fn serve(thread: Thread) -> Result<(), Raised> {
    status(ffi::Py_MakePendingCalls())?;
    if places().gil_drop_request.load(Relaxed) != 0 {
        // SAFETY: nothing is touched between letting the GIL go and taking it back.
        unsafe { ffi::PyEval_RestoreThread(ffi::PyEval_SaveThread()) }
    }
    let exception = thread.0.async_exc.take();
    if exception.is_some() {
        // Or CPython would set the breaker again whenever it takes the GIL.
        places().async_exception_pending.store(0, Relaxed);
    }
    settle(thread);
    let Some(class) = exception else { return Ok(()) };
    ffi::PyErr_SetNone(*class.adopt());
    Err(Raised)
}

/// Serves the breaker from within native code.
#[cold]
pub fn serve_natively(thread: Thread) -> Result<(), Raised> {
    // Another thread may have published its own stretch since this one began.
    sampling::publish_native(thread.cframe().address());
    let served = serve(thread);
    sampling::publish_native(thread.cframe().address());
    served
}

/// Collects cycles if that is due, and leaves the breaker set only for what else is waiting.
#[cold]
pub fn settle(thread: Thread) {
    allocate::collect_if_due();
    recompute(thread);
}

/// Leaves the breaker set only for what the interpreter can serve.
///
/// It would never clear a breaker that was set for the collector, and under a tracer it does not
/// start a function until the breaker is clear.
#[cold]
pub(crate) fn recompute(thread: Thread) {
    let places = places();
    // Clearing first means that a request which arrives meanwhile is not lost.
    places.eval_breaker.store(0, SeqCst);
    let is_main = thread.0.thread_id.get() == places.main_thread.get();
    let for_main = places.signals_pending.load(SeqCst) | places.calls_to_do.load(SeqCst) != 0;
    let for_any = places.gil_drop_request.load(SeqCst) != 0;
    if for_any || (is_main && for_main) || thread.0.async_exc.get().is_some() {
        set();
    }
}
