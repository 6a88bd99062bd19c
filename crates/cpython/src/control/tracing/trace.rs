//! Watches the interpreter instruction by instruction.
//!
//! The trace function has no object, so `sys.gettrace()` stays `None`. It gives way to any other
//! tracer or profiler: while it is set, an audit hook hears of one just before it is installed.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

use super::marks;
use crate::mirror::{_Py_AuditHookEntry, PyFrameObject, Ref, SEND_OPCODE, TraceFunction};
use crate::state::runtime;
use crate::{Event, GilBound, Listener, Object, Thread, ffi, native_stack, sampling};

const CALL: c_int = 0;
pub(super) const EXCEPTION: c_int = 1;
const LINE: c_int = 2;
const RETURN: c_int = 3;
pub(super) const OPCODE: c_int = 7;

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
    pub(super) fn is_traced(self) -> bool {
        self.0.c_tracefunc.get().is_some_and(|tracer| std::ptr::fn_addr_eq(tracer, TRACER))
    }

    /// Whether the interpreter would report events, to anyone.
    #[inline]
    pub(super) fn reports_events(self) -> bool {
        self.0.cframe.get().use_tracing.get() != 0
    }

    /// Sends its events to `listener`, unless another tool is at work. Says whether it does.
    pub(super) fn start_tracing(self, listener: Listener) -> bool {
        if self.is_traced() {
            return true;
        }
        let is_free = !super::is_watched(self) && self.0.tracing.get() == 0;
        if !is_free || is_deep() || sampling::is_finalizing() || link_audit_hook().is_none() {
            return false;
        }
        STATE.listener.set(Some(listener));
        self.0.c_tracefunc.set(Some(TRACER));
        self.0.cframe.get().use_tracing.set(u8::MAX);
        true
    }

    /// Undoes [`Thread::start_tracing`], leaving no frame marked.
    pub(super) fn stop_tracing(self) {
        if !self.is_traced() {
            return;
        }
        self.0.c_tracefunc.set(None);
        if self.0.c_profilefunc.get().is_none() {
            self.0.cframe.get().use_tracing.set(0);
        }
        marks::clear(self);
        if !Thread::all().any(Thread::is_traced) {
            unlink_audit_hook();
        }
    }
}

/// Traced code makes through C some calls that would otherwise take no stack.
#[inline]
fn is_deep() -> bool {
    native_stack::pointer() < native_stack::limit()
}

/// Stops tracing every thread.
pub(super) fn stop_all() {
    Thread::all().for_each(Thread::stop_tracing);
    // A thread that ended while it was traced leaves the hook behind.
    unlink_audit_hook();
}

extern "C" fn report(_: *mut c_void, object: Ref<PyFrameObject>, what: c_int, _: Object) -> c_int {
    let frame = object.f_frame.get();
    let Some(offset) = frame.offset() else { return 0 };
    let event = match what {
        CALL if is_deep() => {
            Thread::current().stop_tracing();
            return 0;
        }
        CALL if offset == frame.code().start_offset() || frame.code().is_resumable() => {
            Event::Start
        }
        CALL | LINE => Event::Glimpse,
        OPCODE if object.f_trace_opcodes.get() == marks::PRIVATE_MARK => Event::Glimpse,
        OPCODE => Event::Step { offset, can_take_over: true },
        RETURN => {
            marks::unmark(Thread::current(), object);
            return 0;
        }
        _ => return 0,
    };
    let is_wanted = STATE.listener.get().is_some_and(|it| it(Thread::current(), frame, event));
    if is_wanted && what != OPCODE {
        frame.trace_instructions();
    } else if what == OPCODE {
        // The listener may have run the frame on.
        frame.offset().filter(|&now| now == offset).and_then(|_| frame.bind_resize(offset));
    } else {
        Thread::current().watch_resizing(frame);
    }
    // A traced `await` takes a level of recursion that an untraced one does not.
    // SAFETY: the position is an instruction of the code, and its first byte is its opcode.
    let is_at_send =
        || usize::from(unsafe { frame.0.position.get().cast::<u8>().read() }) == SEND_OPCODE;
    if frame.code().is_resumable() && (!is_wanted || (what == OPCODE && is_at_send())) {
        Thread::current().stop_tracing();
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

/// Whether an entry in the runtime's list of audit hooks is ours.
pub(crate) fn is_own_audit_hook(entry: Ref<_Py_AuditHookEntry>) -> bool {
    STATE.audit_entry.get() == Some(entry)
}

/// The link that leads to our entry in the runtime's list of audit hooks, if it is there.
fn link_to_audit_hook<'a>() -> Option<&'a Cell<Option<Ref<_Py_AuditHookEntry>>>> {
    let ours = STATE.audit_entry.get()?;
    let mut link = &runtime().audit_hook_head;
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
    entry.next.set(runtime().audit_hook_head.replace(Some(entry)));
    Some(())
}

/// The entry keeps its own link, which CPython follows if it is calling the hook just now.
fn unlink_audit_hook() {
    if let Some(link) = link_to_audit_hook() {
        link.set(link.get().and_then(|ours| ours.next.get()));
    }
}
