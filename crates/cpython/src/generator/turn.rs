//! One turn of a generator or a coroutine, from its resumption to its next `yield`, taken without
//! entering the interpreter.

use super::top::Top;
use super::{YIELDED, frame_within, generator_around, is_after_yield_from};
use crate::mirror::{
    GENERATOR_CLEARED, GENERATOR_CREATED, GENERATOR_EXECUTING, GENERATOR_SUSPENDED, PyGenObject,
    Ref,
};
use crate::{Control, Ending, Frame, Interpreter, Object, Owned, Thread, Toll, breaker};

/// From 3.13 on a second state follows the usual one, for a `yield` that delegates.
const DELEGATING: u8 = cfg!(Py_3_13) as u8;

/// A generator or a coroutine that is ready to be sent a value.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The thread that sends it.
    pub thread: Thread,
    pub(super) generator: Ref<PyGenObject>,
    pub(super) value: Object,
}

/// What a turn has come to.
#[allow(missing_docs)]
pub enum Reply {
    Yielded(Owned),
    Returned(Owned),
    Raised,
}

/// Whether a generator or a coroutine can be sent a value.
#[inline(always)]
pub(super) fn is_ready(generator: Ref<PyGenObject>, value: Object) -> bool {
    is_suspended(generator)
        || (generator.gi_frame_state.get() == GENERATOR_CREATED as i8 && value == Object::none())
}

#[inline(always)]
fn is_suspended(generator: Ref<PyGenObject>) -> bool {
    let first = GENERATOR_SUSPENDED as u8;
    [first, first.wrapping_add(DELEGATING)].contains(&(generator.gi_frame_state.get() as u8))
}

impl Turn {
    /// `generator` must be one, or a coroutine. What the eval breaker raises must be thrown into
    /// it, so then the turn is left to the interpreter.
    #[inline(always)]
    pub(super) fn new(thread: Thread, generator: Object, value: Object) -> Option<Self> {
        Self::unpolled(thread, generator, value).filter(|_| !breaker::is_set(thread))
    }

    /// Likewise, where the breaker has just been seen to be clear.
    #[inline(always)]
    pub(super) fn unpolled(thread: Thread, generator: Object, value: Object) -> Option<Self> {
        // SAFETY: the two are laid out alike.
        let generator = unsafe { generator.cast::<PyGenObject>() };
        is_ready(generator, value).then_some(Self { thread, generator, value })
    }

    /// The turn for which the topmost frame was linked.
    #[inline(always)]
    pub(super) fn under_way(thread: Thread, top: &Top) -> Self {
        let frame = top.frame.expect("one is linked");
        // SAFETY: the frame of a turn is a generator's own.
        Self { thread, generator: unsafe { generator_around(frame) }, value: Object::none() }
    }

    /// The frame that goes on.
    #[inline]
    pub fn frame(self) -> Frame {
        frame_within(self.generator)
    }

    /// Where it goes on.
    #[inline]
    pub fn offset(self) -> u32 {
        self.frame().next_offset()
    }

    /// Whether it goes on within a `yield from`, or perhaps an `await`.
    #[inline(always)]
    pub(super) fn is_delegating(self) -> bool {
        match cfg!(Py_3_13) {
            true => {
                self.generator.gi_frame_state.get() == (GENERATOR_SUSPENDED as i8).wrapping_add(1)
            }
            false => is_after_yield_from(self.frame().0.position.get().wrapping_add(1)),
        }
    }

    /// Whether native code could take the frame there.
    #[inline]
    pub fn can_run(self) -> bool {
        #[cfg(Py_3_14)]
        return self.frame().can_open() && !self.frame().delegates_by_index(0);
        #[cfg(not(Py_3_14))]
        return true;
    }

    /// Lets `body` run the frame, which is open and innermost, with the value on its stack.
    #[inline(always)]
    pub fn run(self, body: impl FnOnce() -> Ending) -> Reply {
        let frame = self.frame();
        frame.push_result(self.value.retain());
        frame.open();
        self.begin();
        YIELDED.set(None);
        self.thread.paying(
            Toll::INTERPRETER,
            #[inline(always)]
            || match body() {
                Ending::Returned(item) if YIELDED.get() == Some(frame) => {
                    frame.close();
                    self.suspend();
                    Reply::Yielded(item)
                }
                Ending::Returned(result) if frame.0.frame_obj.get().is_none() => {
                    Self::end_and_release(self.thread, self.generator);
                    Reply::Returned(result)
                }
                ending => self.hand_over(ending),
            },
        )
    }

    /// Has CPython take the turn.
    #[inline]
    pub(super) fn interpret(self) -> Reply {
        super::slots::send_plainly(self.generator.object(), self.value)
    }

    #[inline(always)]
    pub(super) fn begin(self) {
        let mut top = Top::of(self.thread);
        self.begin_on(&mut top);
        top.store(self.thread);
    }

    #[inline(always)]
    pub(super) fn begin_on(self, top: &mut Top) {
        top.push(self.frame(), &self.generator.gi_exc_state);
        self.generator.gi_frame_state.set(GENERATOR_EXECUTING as i8);
    }

    /// Does what the `yield` at the frame's position does.
    #[inline(always)]
    pub(super) fn suspend(self) {
        let mut top = Top::of(self.thread);
        self.suspend_from(&mut top);
        top.store(self.thread);
    }

    #[inline(always)]
    pub(super) fn suspend_from(self, top: &mut Top) {
        let frame = self.frame();
        top.pop(frame, &self.generator.gi_exc_state);
        // SAFETY: the position is in the code. The argument says whether that `yield` delegates.
        let [_, argument] = unsafe { frame.0.position.get().read() }.to_ne_bytes();
        let state = (GENERATOR_SUSPENDED as u8).wrapping_add(argument & DELEGATING);
        self.generator.gi_frame_state.set(state as i8);
        frame.pass_instruction();
    }

    /// Does what a `return` does, for an open frame that has no object. Its locals and its function
    /// are left for the caller to release.
    #[inline(always)]
    pub(super) fn end(self) {
        let frame = self.frame();
        self.thread.unlink(frame);
        #[cfg(Py_3_15)]
        if self.thread.0.last_profiled_frame.get() == Some(frame) {
            self.thread.0.last_profiled_frame.set(frame.previous());
        }
        self.detach();
        self.generator.gi_frame_state.set(GENERATOR_CLEARED as i8);
        // Outside its handlers, this is `None` at most.
        drop(self.generator.gi_exc_state.exc_value.take().map(Object::adopt));
        // 3.11's generator holds its code itself, and later ones keep the frame's.
        if cfg!(not(Py_3_12)) {
            frame.0.code.get().release();
        }
    }

    #[inline(never)]
    fn end_and_release(thread: Thread, generator: Ref<PyGenObject>) {
        let turn = Self { thread, generator, value: Object::none() };
        turn.end();
        thread.paying(Toll::C_CALL.when(cfg!(Py_3_12)), || turn.frame().release_contents());
    }

    #[inline(always)]
    fn detach(self) {
        self.frame().0.previous.set(None);
        if let Some(outer) = self.generator.gi_exc_state.previous_item.take() {
            self.thread.0.exc_info.set(outer);
        }
    }

    /// Has the interpreter take the rest of the turn.
    #[inline(never)]
    pub(super) fn hand_over(self, ending: Ending) -> Reply {
        let result = Interpreter::end_turn(self.thread, self.frame(), ending);
        let has_yielded = is_suspended(self.generator);
        #[cfg(not(Py_3_12))]
        self.conclude(has_yielded);
        result.map_or(Reply::Raised, if has_yielded { Reply::Yielded } else { Reply::Returned })
    }

    /// What later versions of the interpreter do themselves as they leave the frame.
    #[cfg(not(Py_3_12))]
    fn conclude(self, has_yielded: bool) {
        use crate::ffi;
        use crate::mirror::GENERATOR_COMPLETED;

        self.detach();
        if has_yielded {
            return;
        }
        self.generator.gi_frame_state.set(GENERATOR_COMPLETED as i8);
        if self.thread.is_raising() && ffi::PyErr_ExceptionMatches(ffi::PyExc_StopIteration) != 0 {
            let kind = self.generator.object().class().name().as_ptr();
            let format = c"%s raised StopIteration".as_ptr();
            // SAFETY: the format takes one string.
            unsafe { ffi::_PyErr_FormatFromCause(ffi::PyExc_RuntimeError, format, kind) };
        }
        drop(self.generator.gi_exc_state.exc_value.take().map(Object::adopt));
        self.generator.gi_frame_state.set(GENERATOR_CLEARED as i8);
        self.frame().clear();
    }
}
