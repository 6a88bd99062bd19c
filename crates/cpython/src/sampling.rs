//! Looks in on the interpreter from a thread that is not Python's. Nothing here needs the GIL.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};

use crate::places::places;
use crate::{Thread, breaker, ffi};

/// The C frame of the latest stretch of native code. The interpreter makes its own when called.
static NATIVE_CFRAME: AtomicI64 = AtomicI64::new(0);
static IS_VISIT_PENDING: AtomicBool = AtomicBool::new(false);

/// What the holder of the GIL is doing.
pub enum Activity {
    /// Nobody holds it.
    Idle,
    /// It is in native code, or in a C function called from there.
    Native,
    /// The main thread is in the interpreter.
    MainThread,
    /// Another thread is in the interpreter.
    OtherThread(ThreadId),
}

/// Names a thread that may have ended.
#[derive(Clone, Copy)]
pub struct ThreadId(i64);

impl ThreadId {
    fn find(self) -> Option<Thread> {
        Thread::all().find(|thread| thread.0.address() == self.0)
    }
}

/// Returns what was published before.
#[inline]
pub(crate) fn publish_native(cframe: i64) -> i64 {
    let previous = NATIVE_CFRAME.load(Relaxed);
    NATIVE_CFRAME.store(cframe, Relaxed);
    previous
}

/// Whether a thread's innermost frame is being run by native code.
pub fn is_native(thread: Thread) -> bool {
    thread.cframe().address() == NATIVE_CFRAME.load(Relaxed)
}

/// Whether the interpreter has begun to tear itself down.
pub fn is_finalizing() -> bool {
    ffi::_Py_IsFinalizing() != 0
}

/// A glimpse, which may be out of date at once.
pub fn activity() -> Activity {
    let places = places();
    let holder = ThreadId(places.gil_holder.load(Relaxed) as i64);
    if holder.0 == 0 {
        return Activity::Idle;
    }
    // SAFETY: the lock lasts until finalization. Holding it keeps listed threads from being freed.
    unsafe { ffi::PyThread_acquire_lock(places.head_lock.get(), 1) };
    let activity = match holder.find() {
        None => Activity::Idle,
        Some(thread) if is_native(thread) => Activity::Native,
        Some(thread) if thread.0.thread_id.get() == places.main_thread.get() => {
            Activity::MainThread
        }
        Some(_) => Activity::OtherThread(holder),
    };
    // SAFETY: it was taken above.
    unsafe { ffi::PyThread_release_lock(places.head_lock.get()) };
    activity
}

/// Has the main thread call `visit` when it next polls, unless a visit is pending already.
pub fn visit_main_thread(visit: fn(Thread)) {
    let places = places();
    if !IS_VISIT_PENDING.swap(true, Relaxed) {
        // SAFETY: any thread may queue a call for a live interpreter.
        if unsafe { ffi::_PyEval_AddPendingCall(places.interpreter, VISITOR, visit as _) } < 0 {
            IS_VISIT_PENDING.store(false, Relaxed);
            return;
        }
    } else if places.calls_to_do.load(Relaxed) == 0 {
        places.calls_to_do.store(1, SeqCst);
    } else if stop_asking() {
        return;
    }
    // CPython computes the breaker for the thread that queued the call, which cannot make it.
    breaker::set();
}

/// A static gives the function one address to compare.
static VISITOR: extern "C" fn(*mut c_void) -> c_int = make_visit;

extern "C" fn make_visit(visit: *mut c_void) -> c_int {
    IS_VISIT_PENDING.store(false, Relaxed);
    // SAFETY: this is the function that `visit_main_thread` queued.
    let visit = unsafe { std::mem::transmute::<*mut c_void, fn(Thread)>(visit) };
    visit(Thread::current());
    0
}

/// Leaves an unanswered visit in the queue but off the breaker, if nothing else is queued.
///
/// Inside another pending call the main thread cannot answer, and if it is traced there, it starts
/// no function until the breaker is clear.
fn stop_asking() -> bool {
    let places = places();
    // SAFETY: the lock lasts until finalization.
    unsafe { ffi::PyThread_acquire_lock(places.pending_lock.get(), 1) };
    let (first, last) = (places.first_pending.get() as usize, places.last_pending.get() as usize);
    let is_alone = (first + 1) % places.pending_calls.len() == last
        && places.pending_calls[first][0].get() == VISITOR as usize;
    if is_alone {
        places.calls_to_do.store(0, SeqCst);
        breaker::clear_if_idle();
    }
    // SAFETY: it was taken above.
    unsafe { ffi::PyThread_release_lock(places.pending_lock.get()) };
    is_alone
}

/// Waits for the GIL and calls `visit` with it, unless the thread has ended by then.
pub fn visit_thread(thread: ThreadId, visit: fn(Thread)) {
    // SAFETY: the two calls are paired.
    let state = unsafe { ffi::PyGILState_Ensure() };
    if let Some(thread) = thread.find() {
        visit(thread);
    }
    // SAFETY: as above.
    unsafe { ffi::PyGILState_Release(state) }
}

/// Forgets a visit that the parent of a forked process was in the middle of queueing.
pub fn forget_pending_visit() {
    IS_VISIT_PENDING.store(false, Relaxed);
}

/// Runs `body` with every signal blocked, so that a thread which it starts never receives one.
pub fn with_signals_blocked<T>(body: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let result = body();
    // SAFETY: as above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    result
}
