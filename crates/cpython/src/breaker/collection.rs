//! 3.11 collects cycles within an allocation. This leaves them to the breaker, as later versions do.

use super::shared;
use crate::state::interpreter;
use crate::{Thread, ffi};

/// Asking for a collection makes native code leave its loop, so it waits for this many times as
/// many objects as the interpreter would.
const PATIENCE: i64 = 8;

/// Runs `body`, putting off any collection that its allocations would start.
#[inline]
pub(crate) fn without_collection<T>(body: impl FnOnce() -> T) -> T {
    let collecting = &interpreter().gc_collecting;
    let before = collecting.replace(1);
    let result = body();
    collecting.set(before);
    if is_due(PATIENCE) {
        shared::set();
    }
    result
}

#[inline]
fn is_due(patience: i64) -> bool {
    let interpreter = interpreter();
    let threshold = interpreter.gc_threshold.get();
    i64::from(interpreter.gc_count.get()) > patience * i64::from(threshold)
        && threshold != 0
        && interpreter.gc_enabled.get() != 0
        && interpreter.gc_collecting.get() == 0
}

pub(super) fn run_if_due() {
    // Only an allocation lets CPython choose the generation. Cells have no free list to avoid it.
    if is_due(1) && !Thread::current().is_raising() && ffi::PyCell_New(None).is_none() {
        ffi::PyErr_Clear();
    }
}

/// Deals with a collection that fell due in native code, on the way back to the interpreter.
#[inline]
pub(crate) fn settle(thread: Thread) {
    if super::is_set(thread) {
        run_if_due();
        shared::recompute(thread);
    }
}
