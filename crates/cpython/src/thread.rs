//! A thread's state: which frames it runs, and how deep.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::mirror::{_PyCFrame, PyThreadState, Ref};
use crate::object::Exception;
use crate::places::places;
use crate::{Continuation, Frame, Owned, breaker, ffi, sampling};

/// A thread of the main interpreter.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Thread(pub(crate) Ref<PyThreadState>);

impl Thread {
    /// The one that holds the GIL.
    pub fn current() -> Self {
        ffi::PyThreadState_Get()
    }

    /// Every thread.
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::successors(places().first_thread.get(), |thread| thread.0.next.get())
    }

    /// Its innermost frame.
    #[inline]
    pub fn frame(self) -> Option<Frame> {
        self.cframe().current_frame.get()
    }

    /// Whether an exception is set.
    #[inline]
    pub fn is_raising(self) -> bool {
        self.0.curexc_type.get().is_some()
    }

    /// Runs `body` with any exception set aside, since few of CPython's functions can work past one.
    pub fn without_exception<T>(self, body: impl FnOnce() -> T) -> T {
        let exception = Exception::take();
        let result = body();
        exception.restore();
        result
    }

    /// Whether the interpreter would report events, to anyone.
    #[inline]
    pub fn reports_events(self) -> bool {
        self.cframe().use_tracing.get() != 0
    }

    /// How many more frames the recursion limit allows.
    #[inline]
    pub fn remaining_depth(self) -> i32 {
        self.0.recursion_remaining.get()
    }

    #[inline]
    pub(crate) fn cframe(self) -> Ref<_PyCFrame> {
        self.0.cframe.get()
    }

    #[inline]
    pub(crate) fn descend(self, levels: i32) {
        self.0.recursion_remaining.set(self.remaining_depth() - levels);
    }

    /// Has the interpreter run a frame that is not linked, from where it stands.
    #[inline]
    pub fn interpret(self, frame: Frame, throwing: bool) -> Option<Owned> {
        if breaker::is_set() {
            breaker::recompute(self);
        }
        ffi::_PyEval_EvalFrameDefault(self, frame, throwing.into())
    }

    /// Unlinks the innermost frame, which is whole, and has the interpreter finish it.
    pub fn resume(self, frame: Frame, continuation: Continuation) -> Option<Owned> {
        match continuation {
            Continuation::At(offset) => {
                frame.0.prev_instr.set(frame.code().position(offset).wrapping_sub(1));
            }
            Continuation::Raise => self.hide_throw(frame),
        }
        self.unlink(frame);
        self.interpret(frame, continuation == Continuation::Raise)
    }

    /// Makes `frame` the innermost, one level deeper. The depth is not checked.
    #[inline]
    pub fn link(self, frame: Frame) {
        frame.0.previous.set(self.cframe().current_frame.replace(Some(frame)));
        self.descend(1);
    }

    /// Undoes [`Thread::link`].
    #[inline]
    pub fn unlink(self, frame: Frame) {
        self.descend(-1);
        self.cframe().current_frame.set(frame.0.previous.get());
    }

    /// Runs `body` as a stretch of native code, which the sampler leaves alone.
    #[inline(always)]
    pub fn natively<T>(self, body: impl FnOnce() -> T) -> T {
        self.with_cframe(self.frame(), || {
            let outer = sampling::publish_native(self.cframe().address());
            let result = body();
            sampling::publish_native(outer);
            result
        })
    }

    /// Runs `body` with no frames beneath it and at a recursion depth of zero.
    pub fn as_outermost<T>(self, body: impl FnOnce() -> T) -> T {
        // The hidden frames are not to be profiled or taken over.
        self.stop_tracing();
        let depth = self.0.recursion_limit.get() - self.remaining_depth();
        self.descend(-depth);
        let result = self.with_cframe(None, body);
        self.descend(depth);
        result
    }

    #[inline(always)]
    fn with_cframe<T>(self, frame: Option<Frame>, body: impl FnOnce() -> T) -> T {
        let outer = self.cframe();
        let inner = _PyCFrame {
            use_tracing: outer.use_tracing.clone(),
            current_frame: Cell::new(frame),
            previous: outer,
        };
        self.0.cframe.set(Ref(NonNull::from(&inner)));
        let result = body();
        self.0.cframe.set(outer);
        outer.use_tracing.set(inner.use_tracing.get());
        result
    }
}
