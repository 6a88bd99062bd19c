//! The frame evaluation hook of PEP 523, through which calls reach native code.
//!
//! While it is set the interpreter recurses on the machine stack, so it can be suspended. Another
//! tool's hook is never displaced.

use std::cell::Cell;
use std::ffi::c_int;

use crate::state::interpreter;
use crate::{Call, Frame, GilBound, Owned, Router, Thread, native_stack};

struct State {
    /// Set while the hook is wanted.
    router: Cell<Option<Router>>,
    suspensions: Cell<usize>,
    /// The frames that went through the hook for nothing.
    passes: Cell<u32>,
}

static STATE: GilBound<State> = GilBound::new(State {
    router: Cell::new(None),
    suspensions: Cell::new(0),
    passes: Cell::new(0),
});

/// A static gives the function one address to compare.
static HOOK: extern "C" fn(Thread, Frame, c_int) -> Option<Owned> = evaluate;

/// Runs a frame that is not yet linked, or throws into it.
extern "C" fn evaluate(thread: Thread, frame: Frame, throwing: c_int) -> Option<Owned> {
    sparing_the_stack(|| match STATE.router.get() {
        Some(router)
            if throwing == 0 && (frame.offset().is_none() || frame.code().is_resumable()) =>
        {
            router(Call { thread, frame }).0
        }
        _ => pass(thread, frame, throwing != 0),
    })
}

#[inline]
pub(super) fn pass(thread: Thread, frame: Frame, throwing: bool) -> Option<Owned> {
    STATE.passes.update(|passes| passes.saturating_add(1));
    thread.evaluate(frame, throwing)
}

pub(super) fn take_passes() -> u32 {
    STATE.passes.take()
}

pub(super) fn install(router: Router) {
    STATE.router.set(Some(router));
    apply();
}

pub(super) fn remove() {
    STATE.router.set(None);
    apply();
}

/// Whether the hook is installed, though it may be suspended.
pub(super) fn is_installed() -> bool {
    // A tool that takes its own hook away need not put ours back.
    STATE.router.get().is_some()
        && (STATE.suspensions.get() > 0 || interpreter().eval_frame.get() != 0)
}

/// Whether another tool has set a hook.
#[inline]
pub(super) fn is_foreign() -> bool {
    let hook = interpreter().eval_frame.get();
    hook != 0 && hook != HOOK as usize
}

/// Runs `body`. If native code's share of the stack is used up, no thread has the hook meanwhile.
#[inline(always)]
pub(super) fn sparing_the_stack<T>(body: impl FnOnce() -> T) -> T {
    let is_deep = native_stack::pointer() < native_stack::limit();
    if is_deep {
        STATE.suspensions.update(|count| count + 1);
        apply();
    }
    let result = body();
    if is_deep {
        STATE.suspensions.update(|count| count - 1);
        apply();
    }
    result
}

fn apply() {
    if !is_foreign() {
        let is_set = STATE.router.get().is_some() && STATE.suspensions.get() == 0;
        interpreter().eval_frame.set(if is_set { HOOK as usize } else { 0 });
    }
}
