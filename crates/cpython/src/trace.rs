//! Watches the interpreter instruction by instruction.
//!
//! The trace function has no object, so `sys.gettrace()` stays `None`. It gives way to any other
//! tracer or profiler: while it is set, an audit hook hears of one just before it is installed.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

use crate::mirror::{_Py_AuditHookEntry, PyFrameObject, Ref, TraceFunction};
use crate::places::places;
use crate::{Frame, GilBound, Thread, allocate, ffi, hook, marks, reserve, sampling};

const CALL: c_int = 0;
const LINE: c_int = 2;
const RETURN: c_int = 3;
pub(crate) const OPCODE: c_int = 7;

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

struct State {
    listener: Cell<Option<Listener>>,
    audit_entry: Cell<Option<Ref<_Py_AuditHookEntry>>>,
}

static STATE: GilBound<State> =
    GilBound::new(State { listener: Cell::new(None), audit_entry: Cell::new(None) });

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
    pub(crate) fn make_frame_object(self) {
        self.without_exception(|| {
            allocate::without_collection(|| ffi::PyThreadState_GetFrame(self))
        });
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
