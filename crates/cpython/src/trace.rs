//! Watches the interpreter instruction by instruction, and takes a running frame from it.
//!
//! The trace function has no object, so `sys.gettrace()` stays `None`. It gives way to any other
//! tracer or profiler: while it is set, an audit hook hears of one just before it is installed.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

use crate::marks::{self, MARK};
use crate::mirror::{_Py_AuditHookEntry, PyFrameObject, Ref, TraceFunction};
use crate::object::Exception;
use crate::places::places;
use crate::{Continuation, Frame, GilBound, Thread, allocate, ffi, hook, reserve, sampling};

/// `JUMP_BACKWARD_NO_INTERRUPT 1`
const JUMP_TO_SELF: u16 = u16::from_ne_bytes([134, 1]);

/// What the interpreter is about to do in a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Start it, resume it or throw into it.
    Call,
    /// Start a line, or jump backwards.
    Line,
    /// Run an instruction, in a frame that is [marked](Frame::trace_instructions).
    Instruction,
}

/// Receives events. It must run no Python code, except through [`Thread::take_over`].
pub type Listener = fn(Thread, Frame, Event);

/// An exception on its way into a frame that was taken over.
struct Delivery {
    exception: Exception,
    displaced_unit: u16,
    displaced_tracer: Option<TraceFunction>,
    displaced_mark: u8,
}

struct State {
    listener: Cell<Option<Listener>>,
    audit_entry: Cell<Option<Ref<_Py_AuditHookEntry>>>,
    delivery: Cell<Option<Delivery>>,
    deafened_tracer: Cell<Option<TraceFunction>>,
    deafened_profiler: Cell<Option<TraceFunction>>,
}

static STATE: GilBound<State> = GilBound::new(State {
    listener: Cell::new(None),
    audit_entry: Cell::new(None),
    delivery: Cell::new(None),
    deafened_tracer: Cell::new(None),
    deafened_profiler: Cell::new(None),
});

/// A static gives the function one address to compare.
static TRACER: TraceFunction = report;

impl Thread {
    /// Whether its events go to the listener.
    #[inline]
    pub fn is_traced(self) -> bool {
        self.0.c_tracefunc.get().is_some_and(|tracer| std::ptr::fn_addr_eq(tracer, TRACER))
    }

    /// Whether native code must stand down: another tool traces, profiles or evaluates the
    /// thread's frames, or memory is short.
    #[inline]
    pub fn is_watched(self) -> bool {
        self.0.c_profilefunc.get().is_some()
            || (self.0.c_tracefunc.get().is_some() && !self.is_traced())
            || is_process_watched()
            || !reserve::keep()
    }

    /// A quicker test, which holds if [`Thread::is_watched`] does outside a tracer's own code.
    #[inline(always)]
    pub fn may_be_watched(self) -> bool {
        self.reports_events() | is_process_watched() | !reserve::is_held()
    }

    /// Sends its events to `listener`, unless another tool is at work. Says whether it does.
    pub fn start_tracing(self, listener: Listener) -> bool {
        if self.is_traced() {
            return true;
        }
        let is_free = !self.is_watched() && self.0.tracing.get() == 0;
        if !is_free || sampling::is_finalizing() || link_audit_hook().is_none() {
            return false;
        }
        STATE.listener.set(Some(listener));
        self.0.c_tracefunc.set(Some(TRACER));
        self.cframe().use_tracing.set(u8::MAX);
        true
    }

    /// Undoes [`Thread::start_tracing`], leaving no frame marked.
    pub fn stop_tracing(self) {
        if !self.is_traced() {
            return;
        }
        self.0.c_tracefunc.set(None);
        if self.0.c_profilefunc.get().is_none() {
            self.cframe().use_tracing.set(0);
        }
        marks::clear(self);
        if !Thread::all().any(Thread::is_traced) {
            unlink_audit_hook();
        }
    }

    /// Marks the innermost frame now, so that the rest of its line is not missed.
    pub fn trace_instructions(self) {
        self.make_frame_object();
        if let Some(frame) = self.frame() {
            frame.trace_instructions();
        }
    }

    /// Gives the innermost frame its object, without running Python code.
    fn make_frame_object(self) {
        self.without_exception(|| {
            allocate::without_collection(|| ffi::PyThreadState_GetFrame(self))
        });
    }

    /// Keeps tools from hearing of a call when an exception is next thrown into `frame`, the
    /// innermost. The interpreter takes that for the resumption of a generator.
    pub(crate) fn hide_throw(self, frame: Frame) {
        if !self.reports_events() {
            return;
        }
        // Now nothing can fail or run between here and the two events.
        self.make_frame_object();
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

    /// Lets `body` run the frame of an [`Event::Instruction`] in the interpreter's place.
    /// The listener must return straight afterwards.
    pub fn take_over(self, frame: Frame, body: impl FnOnce() -> Continuation) {
        let object = frame.0.frame_obj.get().expect("a traced frame has an object");
        object.f_lineno.set(0);
        ffi::PyThreadState_LeaveTracing(self);
        match body() {
            Continuation::At(offset) => frame.set_offset(offset),
            Continuation::Raise => self.prepare_delivery(frame, object),
        }
        ffi::PyThreadState_EnterTracing(self);
    }

    /// An error from this event would be raised where the frame was taken. So the faulting
    /// instruction becomes a jump to itself, and the event that follows raises the error there.
    fn prepare_delivery(self, frame: Frame, object: Ref<PyFrameObject>) {
        STATE.delivery.set(Some(Delivery {
            exception: Exception::take(),
            // SAFETY: the position is in the code, and no other thread runs before `deliver`.
            displaced_unit: unsafe { frame.0.prev_instr.get().replace(JUMP_TO_SELF) },
            displaced_tracer: self.0.c_tracefunc.replace(Some(deliver)),
            displaced_mark: object.f_trace_opcodes.replace(MARK),
        }));
    }
}

#[inline(always)]
fn is_process_watched() -> bool {
    // `tracemalloc` reads each frame's line, which native code does not keep up to date.
    hook::is_foreign() | (places().traces_memory.get() != 0)
}

/// Stops tracing every thread.
pub fn stop_all() {
    Thread::all().for_each(Thread::stop_tracing);
    // A thread that ended while it was traced leaves the hook behind.
    unlink_audit_hook();
}

extern "C" fn report(_: *mut c_void, object: Ref<PyFrameObject>, what: c_int) -> c_int {
    const CALL: c_int = 0;
    const LINE: c_int = 2;
    const RETURN: c_int = 3;
    const OPCODE: c_int = 7;
    let event = match what {
        CALL => Event::Call,
        LINE => Event::Line,
        OPCODE => Event::Instruction,
        RETURN => {
            marks::unmark(Thread::current(), object);
            return 0;
        }
        _ => return 0,
    };
    if let Some(listener) = STATE.listener.get() {
        listener(Thread::current(), object.f_frame.get(), event);
    }
    0
}

extern "C" fn deliver(_: *mut c_void, object: Ref<PyFrameObject>, _: c_int) -> c_int {
    let delivery = STATE.delivery.take().expect("this is the tracer only during a delivery");
    // SAFETY: the jump led back to the position that was patched.
    unsafe { object.f_frame.get().0.prev_instr.get().write(delivery.displaced_unit) };
    Thread::current().0.c_tracefunc.set(delivery.displaced_tracer);
    object.f_trace_opcodes.set(delivery.displaced_mark);
    delivery.exception.restore();
    -1
}

extern "C" fn skip_for_tracer(_: *mut c_void, _: Ref<PyFrameObject>, _: c_int) -> c_int {
    Thread::current().0.c_tracefunc.set(STATE.deafened_tracer.take());
    0
}

extern "C" fn skip_for_profiler(_: *mut c_void, _: Ref<PyFrameObject>, _: c_int) -> c_int {
    Thread::current().0.c_profilefunc.set(STATE.deafened_profiler.take());
    0
}

extern "C" fn audit(event: *const c_char) -> c_int {
    // SAFETY: an event's name ends in a zero.
    let event = unsafe { CStr::from_ptr(event) };
    if event == c"sys.settrace" || event == c"sys.setprofile" {
        stop_all();
    }
    0
}

/// The link that leads to our entry in the runtime's list of audit hooks, if it is there.
fn link_to_audit_hook<'a>() -> Option<&'a Cell<Option<Ref<_Py_AuditHookEntry>>>> {
    let ours = STATE.audit_entry.get()?;
    let mut link = places().audit_hooks;
    while link.get()? != ours {
        // SAFETY: entries last until the very end of finalization.
        link = &unsafe { link.get()?.0.as_ref() }.next;
    }
    Some(link)
}

/// `PySys_AddAuditHook` would itself be audited, and could not be undone.
fn link_audit_hook() -> Option<()> {
    if link_to_audit_hook().is_some() {
        return Some(());
    }
    let entry = STATE.audit_entry.get().or_else(|| {
        // CPython frees whatever is still in the list when it finalizes.
        let entry = NonNull::new(ffi::PyMem_RawMalloc(size_of::<_Py_AuditHookEntry>()).cast())?;
        let fields = _Py_AuditHookEntry { next: Cell::new(None), hook: audit, userData: 0 };
        // SAFETY: it was allocated for this.
        unsafe { entry.write(fields) };
        Some(Ref(entry))
    })?;
    STATE.audit_entry.set(Some(entry));
    entry.next.set(places().audit_hooks.replace(Some(entry)));
    Some(())
}

/// The entry keeps its own link, which CPython follows if it is calling the hook just now.
fn unlink_audit_hook() {
    if let Some(link) = link_to_audit_hook() {
        link.set(link.get().and_then(|ours| ours.next.get()));
    }
}
