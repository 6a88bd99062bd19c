//! Passes a running frame between the interpreter and native code, unnoticed by any tracer.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use super::marks::MARK;
use super::trace::{EXCEPTION, OPCODE};
use crate::mirror::{PyFrameObject, Ref, TraceFunction};
use crate::object::Exception;
use crate::{Continuation, Frame, GilBound, Object, Owned, Thread, allocate, breaker, ffi};

/// `JUMP_BACKWARD_NO_INTERRUPT 1`
const JUMP_TO_SELF: u16 = u16::from_ne_bytes([134, 1]);
/// `NOP`
const NOTHING: u16 = u16::from_ne_bytes([9, 0]);

/// What was changed to get one more event from a frame that was taken over.
struct Detour {
    /// What that event is to raise.
    exception: Option<Exception>,
    position: *mut u16,
    displaced_unit: u16,
    displaced_tracer: Option<TraceFunction>,
    displaced_mark: u8,
}

struct State {
    detour: Cell<Option<Detour>>,
    deafened_tracer: Cell<Option<TraceFunction>>,
    deafened_profiler: Cell<Option<TraceFunction>>,
}

static STATE: GilBound<State> = GilBound::new(State {
    detour: Cell::new(None),
    deafened_tracer: Cell::new(None),
    deafened_profiler: Cell::new(None),
});

impl Thread {
    /// Has the interpreter run a frame that is not linked, from where it stands.
    #[inline]
    pub(super) fn evaluate(self, frame: Frame, throwing: bool) -> Option<Owned> {
        if breaker::is_set(self) {
            breaker::shared::recompute(self);
        }
        ffi::_PyEval_EvalFrameDefault(self, frame, throwing.into())
    }

    /// Unlinks the innermost frame, which is whole, and has the interpreter finish it.
    #[cold]
    pub(super) fn hand_back(self, frame: Frame, continuation: Continuation) -> Option<Owned> {
        breaker::settle(self);
        match continuation {
            Continuation::At(offset) => frame.start_at(offset),
            Continuation::Raise => self.hide_throw(frame),
        }
        self.watch_resizing(frame);
        self.unlink(frame);
        self.evaluate(frame, continuation == Continuation::Raise)
    }

    /// Keeps tools from hearing of a call when an exception is next thrown into `frame`, the
    /// innermost. The interpreter takes that for the resumption of a generator.
    fn hide_throw(self, frame: Frame) {
        if !self.reports_events() {
            return;
        }
        // Now nothing can fail or run between here and the two events.
        self.frame_object();
        if frame.0.frame_obj.get().is_none() {
            return;
        }
        if self.0.c_tracefunc.get().is_some() && !self.is_traced() {
            STATE.deafened_tracer.set(self.0.c_tracefunc.replace(Some(skip_for_tracer)));
        }
        if self.0.c_profilefunc.get().is_some() {
            STATE.deafened_profiler.set(self.0.c_profilefunc.replace(Some(skip_for_profiler)));
        }
    }

    /// Tells a tracer of the exception in flight in `frame`, the innermost. One that the tracer
    /// raises takes its place.
    #[cold]
    pub(super) fn report_exception(self, frame: Frame) {
        let _held = self.frame_object();
        let Some((tracer, object)) = self.0.c_tracefunc.get().zip(frame.0.frame_obj.get()) else {
            return;
        };
        let exception = Exception::take();
        let argument = allocate::tuple_of(&exception.normalize());
        let outer = self.0.tracing_what.replace(EXCEPTION);
        ffi::PyThreadState_EnterTracing(self);
        let status = tracer(self.0.c_traceobj.get(), object, EXCEPTION, *argument);
        ffi::PyThreadState_LeaveTracing(self);
        self.0.tracing_what.set(outer);
        if status == 0 {
            exception.restore();
        }
    }

    /// Lets `body` run the frame of an instruction's event in the interpreter's place.
    pub(super) fn take_over(self, frame: Frame, body: impl FnOnce() -> Continuation) {
        let object = frame.0.frame_obj.get().expect("a traced frame has an object");
        object.f_lineno.set(0);
        ffi::PyThreadState_LeaveTracing(self);
        let continuation = body();
        self.watch_resizing(frame);
        match continuation {
            // The interpreter reports nothing more before its next instruction, and a tracer that
            // has started meanwhile must hear of a new line.
            Continuation::At(offset) if self.0.c_tracefunc.get().is_some() && !self.is_traced() => {
                frame.set_offset(offset - 1);
                self.make_detour(frame, object, NOTHING, None);
            }
            Continuation::At(offset) => frame.set_offset(offset),
            // An error from this event would be raised where the frame was taken.
            Continuation::Raise => {
                self.make_detour(frame, object, JUMP_TO_SELF, Some(Exception::take()));
            }
        }
        ffi::PyThreadState_EnterTracing(self);
    }

    /// Puts `unit` at the frame's position until the event that follows it.
    fn make_detour(
        self,
        frame: Frame,
        object: Ref<PyFrameObject>,
        unit: u16,
        exception: Option<Exception>,
    ) {
        let position = frame.0.position.get();
        STATE.detour.set(Some(Detour {
            exception,
            position,
            // SAFETY: the position is in the code, and no other thread runs before `end_detour`.
            displaced_unit: unsafe { position.replace(unit) },
            displaced_tracer: self.0.c_tracefunc.replace(Some(end_detour)),
            displaced_mark: object.f_trace_opcodes.replace(MARK),
        }));
    }
}

/// After a line event the interpreter can call this again, for the instruction.
extern "C" fn end_detour(
    _: *mut c_void,
    object: Ref<PyFrameObject>,
    what: c_int,
    argument: Object,
) -> c_int {
    let thread = Thread::current();
    let tracer = &thread.0.c_tracefunc;
    if let Some(detour) = STATE.detour.take() {
        // SAFETY: this is the position that was patched, in code that is still running.
        unsafe { detour.position.write(detour.displaced_unit) };
        tracer.set(detour.displaced_tracer);
        object.f_trace_opcodes.set(detour.displaced_mark);
        if let Some(exception) = detour.exception {
            exception.restore();
            return -1;
        }
    }
    let is_wanted = what != OPCODE || object.f_trace_opcodes.get() != 0;
    tracer
        .get()
        .filter(|_| is_wanted)
        .map_or(0, |tracer| tracer(thread.0.c_traceobj.get(), object, what, argument))
}

extern "C" fn skip_for_tracer(_: *mut c_void, _: Ref<PyFrameObject>, _: c_int, _: Object) -> c_int {
    Thread::current().0.c_tracefunc.set(STATE.deafened_tracer.take());
    0
}

extern "C" fn skip_for_profiler(
    _: *mut c_void,
    _: Ref<PyFrameObject>,
    _: c_int,
    _: Object,
) -> c_int {
    Thread::current().0.c_profilefunc.set(STATE.deafened_profiler.take());
    0
}
