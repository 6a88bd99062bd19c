//! From 3.13 on each thread has a breaker, whose lowest byte has a bit for each request.

use std::sync::atomic::Ordering::SeqCst;

use crate::mirror::ASYNC_EXCEPTION_BIT;
use crate::object::status;
use crate::{Raised, Thread, ffi};

#[inline]
pub(super) fn flag(thread: Thread) -> *const u8 {
    thread.0.eval_breaker.as_ptr().cast()
}

pub(super) fn announce_exception(thread: Thread) {
    thread.0.eval_breaker.fetch_or(ASYNC_EXCEPTION_BIT, SeqCst);
}

pub(super) fn serve(thread: Thread) -> Result<(), Raised> {
    status(ffi::_Py_HandlePending(thread))
}
