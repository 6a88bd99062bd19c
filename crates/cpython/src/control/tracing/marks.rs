//! The frames whose instructions are reported to our tracer.
//!
//! Another tracer must find none marked. They are listed because a thread's stack does not lead to
//! all of them: a greenlet takes its frames away while it is suspended.

use std::cell::RefCell;

use crate::mirror::{PyFrameObject, Ref};
use crate::{Frame, GilBound, Object, Owned, Thread};

/// The value of `f_trace_opcodes` that is ours. A program can only set it to one.
pub(super) const MARK: u8 = 2;
/// Likewise for a frame whose instructions the listener is not to hear of.
pub(super) const PRIVATE_MARK: u8 = 3;

/// A frame is listed only until it returns, so the reference keeps nothing alive.
struct Marked {
    thread: Thread,
    object: Ref<PyFrameObject>,
    _reference: Owned,
}

static MARKED: GilBound<RefCell<Vec<Marked>>> = GilBound::new(RefCell::new(Vec::new()));

impl Drop for Marked {
    fn drop(&mut self) {
        if self.object.f_trace_opcodes.get() >= MARK {
            self.object.f_trace_opcodes.set(0);
        }
    }
}

impl Frame {
    /// Marks the frame of an event, so that each of its instructions is reported.
    pub(super) fn trace_instructions(self) {
        self.mark(MARK);
    }

    /// Drops the object that tracing has given a suspended frame, unless anything else has used it.
    /// Only the interpreter can end a frame that has one.
    #[inline(always)]
    pub(crate) fn shed_unused_object(self) {
        if let Some(object) = self.0.frame_obj.get()
            && let handle = Object(Ref(object.0.cast()))
            && handle.0.ob_refcnt.get() == 1
            && object.f_trace.get().is_none()
            && (object.f_trace_lines.get(), object.f_trace_opcodes.get()) == (1, 0)
        {
            self.0.frame_obj.set(None);
            drop(handle.adopt());
        }
    }

    pub(super) fn mark(self, mark: u8) {
        let thread = Thread::current();
        if let Some(object) = self.0.frame_obj.get()
            && (object.f_trace_opcodes.get() == 0 || object.f_trace_opcodes.get() > mark)
        {
            // The program may have wiped an earlier mark.
            unmark(thread, object);
            object.f_trace_opcodes.set(mark);
            let _reference = Object(Ref(object.0.cast())).retain();
            MARKED.borrow_mut().push(Marked { thread, object, _reference });
        }
    }
}

/// Takes the thread's innermost frame off the list, if it is there.
pub(super) fn unmark(thread: Thread, object: Ref<PyFrameObject>) {
    let mut marked = MARKED.borrow_mut();
    // Without a mark it can only be the thread's latest, which keeps deep recursion linear.
    let reach = if object.f_trace_opcodes.get() >= MARK { usize::MAX } else { 1 };
    let own = marked.iter().enumerate().rev().filter(|(_, it)| it.thread == thread);
    if let Some((index, _)) = own.take(reach).find(|(_, it)| it.object == object) {
        // The running frame holds the object too, so this frees nothing.
        marked.remove(index);
    }
}

/// Unmarks every frame of a thread.
pub(super) fn clear(thread: Thread) {
    let cleared: Vec<_> = MARKED.borrow_mut().extract_if(.., |it| it.thread == thread).collect();
    drop(cleared);
}
