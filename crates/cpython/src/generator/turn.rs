//! One turn of a generator or a coroutine, from its resumption to its next `yield`, taken without
//! entering the interpreter.

use std::ptr::NonNull;

use super::{YIELDED, frame_within};
use crate::mirror::{
    GENERATOR_CREATED, GENERATOR_EXECUTING, GENERATOR_SUSPENDED, PyGenObject, Ref,
};
use crate::{
    Class, Continuation, Control, Ending, Frame, Interpreter, Object, Owned, Thread, Toll, breaker,
};

/// From 3.13 on a second state follows the usual one, for a `yield` that delegates.
const DELEGATING: u8 = cfg!(Py_3_13) as u8;

/// A generator or a coroutine that is ready to be sent a value.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The thread that sends it.
    pub thread: Thread,
    generator: Ref<PyGenObject>,
    value: Object,
}

/// What a turn has come to.
#[allow(missing_docs)]
pub enum Reply {
    Yielded(Owned),
    Returned(Owned),
    Raised,
}

/// The places in a `yield from` at which a frame is suspended.
#[derive(Clone, Copy)]
pub struct Delegation {
    /// The slot of the operand stack that holds the delegate.
    pub slot: u32,
    /// The instruction that resumes the delegate.
    pub sends_at: u32,
    /// The one that yields its item.
    pub yields_at: u32,
    /// The one that takes its result.
    pub ends_at: u32,
    /// How many slots lie beneath that result.
    pub kept: u32,
}

impl Turn {
    /// `generator` must be one, or a coroutine. What the eval breaker raises must be thrown into
    /// it, so then the turn is left to the interpreter.
    #[inline(always)]
    pub(super) fn new(thread: Thread, generator: Object, value: Object) -> Option<Self> {
        // SAFETY: the two are laid out alike.
        let generator = unsafe { generator.cast::<PyGenObject>() };
        let state = generator.gi_frame_state.get() as u8;
        let is_ready = state.wrapping_sub(GENERATOR_SUSPENDED as u8) <= DELEGATING
            || (state == GENERATOR_CREATED as u8 && value == Object::none());
        (is_ready && !breaker::is_set(thread)).then_some(Self { thread, generator, value })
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
        match body() {
            Ending::Returned(item) if YIELDED.get() == Some(frame) => {
                frame.close();
                self.suspend();
                Reply::Yielded(item)
            }
            ending => self.hand_over(ending),
        }
    }

    /// The same turn of the generator to which this one delegates, if that is ready for it.
    #[inline(always)]
    pub fn delegate(self, delegation: &Delegation) -> Option<Self> {
        let delegate = self.frame().operand(delegation.slot as usize)?;
        (delegate.class() == Class::generator())
            .then(|| Self::new(self.thread, delegate, self.value))?
    }

    /// Has CPython take the turn.
    #[inline]
    pub fn interpret(self) -> Reply {
        super::slots::send_plainly(self.generator.object(), self.value)
    }

    /// Has `resume` take the turn of the [delegate](Self::delegate), and passes its item on. If that
    /// only ends, this turn is still to be taken, and is given back: asking it again does no harm.
    #[inline(always)]
    pub fn relay(self, at: &Delegation, resume: impl FnOnce() -> Reply) -> Result<Reply, Self> {
        let (thread, frame) = (self.thread, self.frame());
        self.begin();
        frame.set_offset(at.sends_at);
        let reply = thread.refunding(Toll::INTERPRETER, resume);
        let is_unseen = !Interpreter::may_be_watched(thread, frame.code())
            || !Interpreter::is_watched(thread, frame.code());
        let continuation = match reply {
            Reply::Yielded(item) if is_unseen => {
                frame.set_offset(at.yields_at);
                self.suspend();
                return Ok(Reply::Yielded(item));
            }
            Reply::Returned(result) if is_unseen && *result == Object::none() => {
                frame.set_offset(at.yields_at);
                self.suspend();
                return Err(Self { value: Object::none(), ..self });
            }
            Reply::Yielded(item) => {
                frame.push_result(item);
                Continuation::At(at.yields_at)
            }
            Reply::Returned(result) => {
                frame.truncate_stack(at.kept);
                frame.push_result(result);
                Continuation::At(at.ends_at)
            }
            Reply::Raised => Continuation::Raise,
        };
        Ok(self.hand_over(Ending::Left(continuation)))
    }

    #[inline(always)]
    fn begin(self) {
        let (thread, handled) = (self.thread, &self.generator.gi_exc_state);
        handled.previous_item.set(Some(thread.0.exc_info.replace(Ref(NonNull::from(handled)))));
        self.generator.gi_frame_state.set(GENERATOR_EXECUTING as i8);
        thread.pay(Toll::INTERPRETER);
        thread.link(self.frame());
    }

    /// Does what the `yield` at the frame's position does.
    #[inline(always)]
    fn suspend(self) {
        let frame = self.frame();
        self.thread.unlink(frame);
        self.thread.refund(Toll::INTERPRETER);
        self.detach();
        // SAFETY: the position is in the code. The argument says whether that `yield` delegates.
        let [_, argument] = unsafe { frame.0.position.get().read() }.to_ne_bytes();
        let state = (GENERATOR_SUSPENDED as u8).wrapping_add(argument & DELEGATING);
        self.generator.gi_frame_state.set(state as i8);
        frame.pass_instruction();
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
    fn hand_over(self, ending: Ending) -> Reply {
        let result = Interpreter::end_turn(self.thread, self.frame(), ending);
        self.thread.refund(Toll::INTERPRETER);
        let state = self.generator.gi_frame_state.get() as u8;
        let has_yielded = state.wrapping_sub(GENERATOR_SUSPENDED as u8) <= DELEGATING;
        #[cfg(not(Py_3_12))]
        self.conclude(has_yielded);
        result.map_or(Reply::Raised, if has_yielded { Reply::Yielded } else { Reply::Returned })
    }

    /// What later versions of the interpreter do themselves as they leave the frame.
    #[cfg(not(Py_3_12))]
    fn conclude(self, has_yielded: bool) {
        use crate::ffi;
        use crate::mirror::{GENERATOR_CLEARED, GENERATOR_COMPLETED};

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
