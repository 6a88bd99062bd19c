//! A thread's state: which frames it runs, and how deep.

use std::cell::Cell;

use crate::mirror::{PyThreadState, Ref};
use crate::object::Exception;
use crate::state::interpreter;
use crate::{Control, Frame, Interpreter, Owned, allocate, ffi, sampling};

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

    /// How many more frames the recursion limit allows.
    #[inline]
    pub fn remaining_depth(self) -> i32 {
        self.0.recursion_remaining.get()
    }

    /// Counts levels of recursion that have no frame. The depth is not checked.
    #[inline]
    pub fn descend(self, levels: i32) {
        self.0.recursion_remaining.set(self.remaining_depth() - levels);
    }

    /// Runs `body` as CPython runs C code that may recurse. Only 3.11 counts that as a frame.
    #[inline(always)]
    pub(crate) fn as_c_call<T>(self, body: impl FnOnce() -> T) -> T {
        self.deeper_by(i32::from(!cfg!(Py_3_12)), body)
    }

    /// Runs `body` as if beneath so many more frames. The depth is not checked.
    #[inline(always)]
    pub(crate) fn deeper_by<T>(self, levels: i32, body: impl FnOnce() -> T) -> T {
        self.descend(levels);
        let result = body();
        self.descend(-levels);
        result
    }

    /// Whether little is left of the C recursion limit, where there is one.
    #[cfg(Py_3_12)]
    #[inline]
    pub(crate) fn is_near_c_limit(self) -> bool {
        #[cfg(not(Py_3_14))]
        return self.0.c_recursion_remaining.get() < 400;
        #[cfg(Py_3_14)]
        return false;
    }

    /// How many units of the C recursion limit an entry to the interpreter takes.
    pub(crate) const INTERPRETER_DEPTH: i32 = 2;

    /// Runs `body` without the cost of `units` that plain CPython would not have spent, where it
    /// counts them. Native code has a limit of its own on the machine stack.
    #[inline(always)]
    pub(crate) fn refunding<T>(self, units: i32, body: impl FnOnce() -> T) -> T {
        #[cfg(all(Py_3_12, not(Py_3_14)))]
        let add = |units: i32| self.0.c_recursion_remaining.update(|left| left + units);
        #[cfg(any(not(Py_3_12), Py_3_14))]
        let add = |_: i32| ();
        add(units);
        let result = body();
        add(-units);
        result
    }

    /// Makes `frame` the innermost, one level deeper, for native code. The depth is not checked.
    #[inline]
    pub fn link(self, frame: Frame) {
        frame.0.previous.set(self.innermost().replace(Some(frame)));
        sampling::publish_native(Some(frame));
        self.descend(1);
    }

    /// Undoes [`Thread::link`].
    #[inline]
    pub fn unlink(self, frame: Frame) {
        self.descend(-1);
        sampling::publish_native(frame.0.previous.get());
        self.innermost().set(frame.0.previous.get());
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
        let depth = self.0.recursion_limit.get() - self.remaining_depth();
        let hidden = self.innermost().replace(bottom);
        self.descend(-depth);
        let result = body();
        self.descend(depth);
        self.innermost().set(hidden);
        result
    }
}
