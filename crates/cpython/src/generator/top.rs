//! The tops of a thread's stacks of frames and of handled exceptions, on which turns begin and end.
//!
//! They are a copy, so that a whole chain of generators costs the thread one update.

use std::ptr::NonNull;

use crate::mirror::{_PyErr_StackItem, Ref};
use crate::{Frame, Thread};

pub(super) struct Top {
    pub(super) frame: Option<Frame>,
    handled: Ref<_PyErr_StackItem>,
    /// How many frames higher it is than the thread's.
    rise: i32,
}

impl Top {
    #[inline(always)]
    pub(super) fn of(thread: Thread) -> Self {
        Self { frame: thread.innermost().get(), handled: thread.0.exc_info.get(), rise: 0 }
    }

    /// Makes it the thread's.
    #[inline(always)]
    pub(super) fn store(self, thread: Thread) {
        thread.0.exc_info.set(self.handled);
        thread.relink(self.frame, self.rise);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, frame: Frame, handled: &_PyErr_StackItem) {
        frame.0.previous.set(self.frame.replace(frame));
        handled.previous_item.set(Some(self.handled));
        self.handled = Ref(NonNull::from(handled));
        self.rise += 1;
    }

    /// Undoes that.
    #[inline(always)]
    pub(super) fn pop(&mut self, frame: Frame, handled: &_PyErr_StackItem) {
        self.frame = frame.0.previous.take();
        self.handled = handled.previous_item.take().unwrap_or(self.handled);
        self.rise -= 1;
    }
}
