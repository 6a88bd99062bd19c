//! A thread's state: which frames it runs, and whether it is raising.

use std::cell::Cell;

use crate::mirror::{PyThreadState, Ref};
use crate::object::Exception;
use crate::state::interpreter;
use crate::{Control, Frame, Interpreter, Owned, Toll, allocate, ffi, sampling};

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
        std::iter::successors(interpreter().first_thread.get(), |thread| thread.0.next.get())
    }

    /// Its innermost frame, unless that is one of the interpreter's own.
    #[inline]
    pub fn frame(self) -> Option<Frame> {
        self.innermost().get().filter(|it| !it.is_shim())
    }

    #[inline]
    pub(crate) fn innermost<'a>(self) -> &'a Cell<Option<Frame>> {
        #[cfg(Py_3_13)]
        let holder = self.0;
        #[cfg(not(Py_3_13))]
        let holder = self.0.cframe.get();
        // SAFETY: the holder lasts as long as the thread stays in the same interpreter call.
        &unsafe { holder.0.as_ref() }.current_frame
    }

    /// The object of its innermost frame, made now if need be, without running Python code.
    pub(crate) fn frame_object(self) -> Option<Owned> {
        self.without_exception(|| {
            allocate::without_collection(|| ffi::PyThreadState_GetFrame(self))
        })
    }

    /// Whether an exception is set.
    #[inline]
    pub fn is_raising(self) -> bool {
        self.0.exception.get().is_some()
    }

    /// Runs `body` with any exception set aside, since few of CPython's functions can work past one.
    pub fn without_exception<T>(self, body: impl FnOnce() -> T) -> T {
        let exception = Exception::take();
        let result = body();
        exception.restore();
        result
    }

    /// Makes `frame` the innermost, one level deeper, for native code. The depth is not checked.
    #[inline]
    pub fn link(self, frame: Frame) {
        frame.0.previous.set(self.innermost().replace(Some(frame)));
        sampling::publish_native(Some(frame));
        self.pay(Toll::FRAME);
    }

    /// Undoes [`Thread::link`].
    #[inline]
    pub fn unlink(self, frame: Frame) {
        self.refund(Toll::FRAME);
        sampling::publish_native(frame.0.previous.get());
        self.innermost().set(frame.0.previous.get());
    }

    /// Does what so many links, or else unlinks, would that leave this frame innermost.
    #[inline(always)]
    pub(crate) fn relink(self, innermost: Option<Frame>, links: i32) {
        self.innermost().set(innermost);
        sampling::publish_native(innermost);
        self.credit(-links, 0);
    }

    /// Runs `body` as a stretch of native code, which the sampler leaves alone.
    #[inline(always)]
    pub(crate) fn natively<T>(self, body: impl FnOnce() -> T) -> T {
        let outer = sampling::published_native();
        sampling::publish_native(self.innermost().get());
        let result = body();
        sampling::publish_native(outer);
        result
    }

    /// Runs `body` with no frames beneath it and at a recursion depth of zero.
    pub fn as_outermost<T>(self, body: impl FnOnce() -> T) -> T {
        // The hidden frames are not to be profiled or taken over.
        Interpreter::stop_tracing(self);
        #[cfg(Py_3_15)]
        let bottom = self.0.base_frame;
        #[cfg(not(Py_3_15))]
        let bottom = None;
        let hidden = self.innermost().replace(bottom);
        let result = self.at_depth_zero(body);
        self.innermost().set(hidden);
        result
    }
}
