//! Lets a thread of our own stay out of the program's sight.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::{GilBound, Thread, ffi};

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
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut()) };
    result
}

/// The system's name for the calling thread. Needs no GIL.
pub fn id() -> i32 {
    // SAFETY: the call has no preconditions.
    unsafe { libc::syscall(libc::SYS_gettid) as i32 }
}

/// Waits until a thread that has been joined is no longer among those that `fork` warns of.
pub fn wait_until_gone(id: i32) {
    // SAFETY: a signal of zero only asks whether the thread exists.
    while unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), id, 0) } == 0 {
        std::thread::yield_now();
    }
}

/// From a hook in the parent of a `fork`, calls `then` once that has counted the threads.
pub fn after_fork_returns(then: fn()) {
    static DEPTH: GilBound<Cell<i32>> = GilBound::new(Cell::new(0));
    extern "C" fn attempt(then: *mut c_void) -> c_int {
        // A deeper frame is another hook's.
        let is_early = Thread::current().0.recursion_remaining.get() < DEPTH.get();
        if !is_early || ffi::Py_AddPendingCall(attempt, then) < 0 {
            // SAFETY: this is the function that was queued below.
            let then = unsafe { std::mem::transmute::<*mut c_void, fn()>(then) };
            then();
        }
        0
    }
    DEPTH.set(Thread::current().0.recursion_remaining.get());
    // With other threads it warns in any case, and before 3.12 never.
    let would_warn = cfg!(Py_3_12) && Thread::all().count() == 1;
    if !would_warn || ffi::Py_AddPendingCall(attempt, then as _) < 0 {
        then();
    }
}
