//! From 3.12 on, whichever thread holds the GIL makes pending calls.

use std::sync::atomic::Ordering::Relaxed;

use super::{IS_VISIT_PENDING, ThreadId, VISITOR};
use crate::state::interpreter;
use crate::{Thread, ffi};

pub(super) fn makes_pending_calls(_: Thread) -> bool {
    true
}

pub(super) fn ask(visit: fn(Thread)) {
    if !IS_VISIT_PENDING.swap(true, Relaxed)
        && ffi::_PyEval_AddPendingCall(interpreter(), VISITOR, visit as _, 0) < 0
    {
        IS_VISIT_PENDING.store(false, Relaxed);
    }
}

pub(super) fn interrupt(_: ThreadId, visit: fn(Thread)) {
    ask(visit);
}
