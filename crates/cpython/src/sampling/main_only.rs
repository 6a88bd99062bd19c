//! In 3.11 only the main thread makes pending calls. A visit to another has to take the GIL.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{IS_VISIT_PENDING, ThreadId, VISITOR};
use crate::breaker::shared as breaker;
use crate::state::{interpreter, runtime};
use crate::{Thread, ffi};

const USUAL_TURN_MICROSECONDS: usize = 5_000;

pub(super) fn makes_pending_calls(thread: Thread) -> bool {
    thread.0.thread_id.get() == runtime().main_thread.get()
}

pub(super) fn ask(visit: fn(Thread)) {
    let interpreter = interpreter();
    if !IS_VISIT_PENDING.swap(true, Relaxed) {
        if ffi::_PyEval_AddPendingCall(interpreter, VISITOR, visit as _) < 0 {
            IS_VISIT_PENDING.store(false, Relaxed);
            return;
        }
    } else if interpreter.calls_to_do.load(Relaxed) == 0 {
        interpreter.calls_to_do.store(1, SeqCst);
    } else if stop_asking() {
        return;
    }
    // CPython computes the breaker for the thread that queued the call, which cannot make it.
    breaker::set();
}

/// Leaves an unanswered visit in the queue but off the breaker, if nothing else is queued.
///
/// Inside another pending call the main thread cannot answer, and if it is traced there, it starts
/// no function until the breaker is clear.
fn stop_asking() -> bool {
    let it = interpreter();
    // SAFETY: the lock lasts until finalization.
    unsafe { ffi::PyThread_acquire_lock(it.pending_lock.get(), 1) };
    let (first, last) = (it.first_pending.get() as usize, it.last_pending.get() as usize);
    let is_alone = (first + 1) % it.pending_calls.len() == last
        && it.pending_calls[first][0].get() == VISITOR as usize;
    if is_alone {
        it.calls_to_do.store(0, SeqCst);
        breaker::clear_if_idle();
    }
    // SAFETY: it was taken above.
    unsafe { ffi::PyThread_release_lock(it.pending_lock.get()) };
    is_alone
}

pub(super) fn interrupt(thread: ThreadId, visit: fn(Thread)) {
    // Waiting for a turn would miss every task that ends sooner. A program that has asked for
    // longer turns keeps them. Taking the GIL withdraws the request.
    if runtime().switch_microseconds.load(Relaxed) <= USUAL_TURN_MICROSECONDS {
        interpreter().gil_drop_request.store(1, SeqCst);
        breaker::set();
    }
    // SAFETY: the two calls are paired.
    let state = unsafe { ffi::PyGILState_Ensure() };
    if let Some(thread) = thread.find() {
        visit(thread);
    }
    // SAFETY: as above.
    unsafe { ffi::PyGILState_Release(state) }
}
