//! Keeps 3.12 from polling straight after a jump's event has moved the frame.
//!
//! It would take what a signal handler raises to come from the unit before the frame's new
//! position, and unwind to that one's handler. So the breaker is hidden until the next instruction.

use std::cell::Cell;

use super::tool::{self, INSTRUCTIONS};
use crate::breaker::{self, shared};
use crate::{Frame, GilBound, Scope, Thread};

static IS_HIDDEN: GilBound<Cell<bool>> = GilBound::new(Cell::new(false));

/// Must be the last thing that the event does.
pub(super) fn hide_breaker(thread: Thread, frame: Frame) {
    if breaker::is_set(thread) && tool::add(Scope::Code(frame.code()), INSTRUCTIONS) {
        IS_HIDDEN.set(true);
        shared::clear();
    }
}

#[inline]
pub(super) fn reveal_breaker(thread: Thread) {
    if IS_HIDDEN.take() {
        shared::recompute(thread);
    }
}
