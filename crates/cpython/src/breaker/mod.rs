//! The eval breaker, by which signals, threads and the cycle collector ask for a turn.

#[cfg(not(Py_3_12))]
mod collection;
#[cfg(Py_3_13)]
mod own;
#[cfg(not(Py_3_13))]
pub(crate) mod shared;

#[cfg(not(Py_3_12))]
pub(crate) use collection::{settle, without_collection};
#[cfg(Py_3_13)]
use own as breaker;
#[cfg(not(Py_3_13))]
use shared as breaker;

use crate::{Object, Raised, Thread, sampling};

/// The byte that is nonzero while something wants a turn. It lasts as long as the thread.
#[inline]
pub fn flag(thread: Thread) -> *const u8 {
    breaker::flag(thread)
}

/// Whether something wants a turn.
#[inline]
pub fn is_set(thread: Thread) -> bool {
    // SAFETY: it is part of a word that other threads only change atomically.
    unsafe { flag(thread).read_volatile() != 0 }
}

/// Has the thread raise `class` when it next polls, unless it is to raise something already.
pub(crate) fn raise_soon(thread: Thread, class: Object) {
    if thread.0.async_exc.get().is_none() {
        thread.0.async_exc.set(Some(class.retain().surrender()));
    }
    breaker::announce_exception(thread);
}

/// Gives everything its turn from within native code. Any Python code can run.
#[cold]
pub fn serve(thread: Thread) -> Result<(), Raised> {
    // Another thread may have published its own frame since this one did.
    sampling::publish_native(thread.innermost().get());
    let served = breaker::serve(thread);
    sampling::publish_native(thread.innermost().get());
    served
}

/// Runs `body`. Its allocations only schedule a collection.
#[cfg(Py_3_12)]
#[inline]
pub(crate) fn without_collection<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// Only 3.11 has anything to do on the way back to the interpreter.
#[cfg(Py_3_12)]
#[inline]
pub(crate) fn settle(_: Thread) {}
