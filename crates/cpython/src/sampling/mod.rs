//! Looks in on the interpreter from a thread that is not Python's. Nothing here needs the GIL.

mod glimpse;
#[cfg_attr(Py_3_12, path = "any_thread.rs")]
#[cfg_attr(not(Py_3_12), path = "main_only.rs")]
mod visits;

use std::ffi::{c_int, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

pub use self::glimpse::{CodeKey, Glimpse, Occupation};
use crate::mirror::{_PyInterpreterFrame, PyModuleObject, Ref};
use crate::state::{gil, interpreter, runtime};
use crate::{Frame, Thread, ffi};

/// The frame that native code ran last. It is only ever compared.
static NATIVE_FRAME: AtomicPtr<_PyInterpreterFrame> = AtomicPtr::new(null_mut());
static IS_VISIT_PENDING: AtomicBool = AtomicBool::new(false);

/// What the holder of the GIL is doing.
pub enum Activity {
    /// Nobody holds it.
    Idle,
    /// It is in native code, or in a C function called from there.
    Native,
    /// It is in the interpreter, and can be [asked](ask) for a visit.
    Polling,
    /// It is in the interpreter, but has to be [interrupted](interrupt).
    Deaf(ThreadId),
}

/// Names a thread that may have ended.
#[derive(Clone, Copy)]
pub struct ThreadId(i64);

impl ThreadId {
    fn find(self) -> Option<Thread> {
        Thread::all().find(|thread| thread.0.address() == self.0)
    }
}

#[inline]
pub(crate) fn publish_native(frame: Option<Frame>) {
    NATIVE_FRAME.store(frame.map_or(null_mut(), |frame| frame.0.0.as_ptr()), Relaxed);
}

#[inline]
pub(crate) fn published_native() -> Option<Frame> {
    NonNull::new(NATIVE_FRAME.load(Relaxed)).map(|frame| Frame(Ref(frame)))
}

/// Whether a thread's innermost frame is being run by native code.
pub fn is_native(thread: Thread) -> bool {
    published_native().is_some_and(|frame| thread.innermost().get() == Some(frame))
}

/// Whether native code ran this frame last, and so made any call that it is waiting for.
pub fn ran_natively(frame: Frame) -> bool {
    published_native() == Some(frame)
}

/// Whether an import is under way not far beneath a frame.
pub fn is_importing(frame: Frame) -> bool {
    const REACH: usize = 40;
    let Some(machinery) =
        interpreter().importlib.get().and_then(|it| it.exactly::<PyModuleObject>())
    else {
        return false;
    };
    let mut frames = std::iter::successors(Some(frame), |frame| frame.caller()).take(REACH);
    frames.any(|frame| Some(frame.globals()) == machinery.md_dict.get())
}

/// Whether the interpreter has begun to tear itself down.
pub fn is_finalizing() -> bool {
    ffi::Py_IsFinalizing() != 0
}

/// A glimpse, which may be out of date at once.
pub fn activity() -> Activity {
    if gil().gil_locked.load(Relaxed) == 0 {
        return Activity::Idle;
    }
    let holder = ThreadId(gil().gil_holder.load(Relaxed) as i64);
    with_threads_kept(|| match holder.find() {
        None => Activity::Idle,
        Some(thread) if is_native(thread) => Activity::Native,
        Some(thread) if visits::makes_pending_calls(thread) => Activity::Polling,
        Some(_) => Activity::Deaf(holder),
    })
}

/// Runs `body` while no listed thread can be freed.
fn with_threads_kept<T>(body: impl FnOnce() -> T) -> T {
    let lock = &runtime().head_lock;
    // SAFETY: the lock lasts until finalization, and is released by the thread that took it.
    unsafe {
        #[cfg(Py_3_13)]
        ffi::PyMutex_Lock(lock);
        #[cfg(not(Py_3_13))]
        ffi::PyThread_acquire_lock(lock.get(), 1);
        let result = body();
        #[cfg(Py_3_13)]
        ffi::PyMutex_Unlock(lock);
        #[cfg(not(Py_3_13))]
        ffi::PyThread_release_lock(lock.get());
        result
    }
}

/// Has a thread call `visit` when it next polls, unless a visit is pending already.
pub fn ask(visit: fn(Thread)) {
    visits::ask(visit);
}

/// Waits for the GIL and calls `visit` with it, unless the thread has ended by then.
pub fn interrupt(thread: ThreadId, visit: fn(Thread)) {
    visits::interrupt(thread, visit);
}

/// A static gives the function one address to compare.
static VISITOR: ffi::PendingCall = make_visit;

extern "C" fn make_visit(visit: *mut c_void) -> c_int {
    IS_VISIT_PENDING.store(false, Relaxed);
    // SAFETY: this is the function that `ask` queued.
    let visit = unsafe { std::mem::transmute::<*mut c_void, fn(Thread)>(visit) };
    visit(Thread::current());
    0
}
