//! The frame evaluation hook of PEP 523, through which calls reach native code.
//!
//! While it is set the interpreter recurses on the machine stack, so it can be suspended. Another
//! tool's hook is never displaced.

use std::cell::Cell;
use std::ffi::c_int;

use crate::places::places;
use crate::{Frame, GilBound, Owned, Thread};

/// Runs a frame that is not yet linked, or throws into it if the last argument is nonzero.
pub type Hook = extern "C" fn(Thread, Frame, c_int) -> Option<Owned>;

struct State {
    /// The address of the last hook that was installed.
    ours: Cell<usize>,
    is_wanted: Cell<bool>,
    suspensions: Cell<usize>,
}

static STATE: GilBound<State> = GilBound::new(State {
    ours: Cell::new(0),
    is_wanted: Cell::new(false),
    suspensions: Cell::new(0),
});

/// Routes every frame through `hook`.
pub fn install(hook: Hook) {
    STATE.ours.set(hook as usize);
    STATE.is_wanted.set(true);
    apply();
}

/// Gives frames back to the interpreter.
pub fn remove() {
    STATE.is_wanted.set(false);
    apply();
}

/// Whether the hook is installed, though it may be suspended.
pub fn is_installed() -> bool {
    // A tool that takes its own hook away need not put ours back.
    STATE.is_wanted.get() && (STATE.suspensions.get() > 0 || places().frame_hook.get() != 0)
}

/// Whether another tool has set a hook.
#[inline]
pub fn is_foreign() -> bool {
    let hook = places().frame_hook.get();
    hook != 0 && hook != STATE.ours.get()
}

/// Runs `body` without the hook, on every thread.
pub fn suspended<T>(body: impl FnOnce() -> T) -> T {
    STATE.suspensions.update(|count| count + 1);
    apply();
    let result = body();
    STATE.suspensions.update(|count| count - 1);
    apply();
    result
}

fn apply() {
    if !is_foreign() {
        let is_set = STATE.is_wanted.get() && STATE.suspensions.get() == 0;
        places().frame_hook.set(if is_set { STATE.ours.get() } else { 0 });
    }
}
