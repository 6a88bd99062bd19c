//! The calling thread's machine stack.
//!
//! The interpreter recurses without using this stack, and native code cannot. So native code gets
//! a small share of it, and deeper calls are interpreted.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::ffi;

const LARGEST_SHARE: usize = 1 << 20;
/// The share is at most one part in this many.
const PARTS: usize = 8;

#[derive(Clone, Copy)]
struct Bounds {
    /// The lowest address of the stack.
    end: usize,
    /// The lowest address of native code's share; zero until it is known.
    limit: usize,
}

thread_local! {
    static BOUNDS: Cell<Bounds> = const { Cell::new(Bounds { end: 0, limit: 0 }) };
    static EXIT_HANDLER: UnsafeCell<[usize; 4]> = const { UnsafeCell::new([0; 4]) };
}

/// About where the stack's top is now.
#[inline(always)]
pub fn pointer() -> usize {
    let marker = MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// The address below which no native code should be entered.
#[inline]
pub fn limit() -> usize {
    bounds().limit
}

/// How many bytes of the whole stack are left.
pub fn room() -> usize {
    pointer().saturating_sub(bounds().end)
}

#[inline]
fn bounds() -> Bounds {
    let bounds = BOUNDS.get();
    if bounds.limit != 0 { bounds } else { meet_thread() }
}

#[cold]
fn meet_thread() -> Bounds {
    hang_on_forced_exit();
    let bounds = match extent() {
        Some((end, size)) => Bounds { end, limit: end + size - LARGEST_SHARE.min(size / PARTS) },
        None => Bounds { end: usize::MAX, limit: usize::MAX },
    };
    BOUNDS.set(bounds);
    bounds
}

/// The stack's lowest address and its size.
fn extent() -> Option<(usize, usize)> {
    let mut attributes = MaybeUninit::uninit();
    let (mut end, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once they are filled, and then destroyed.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some((end.addr(), size))
}

/// CPython ends a daemon thread that wants the GIL during finalization with `pthread_exit`, whose
/// unwinding neither Rust's frames nor compiled ones allow. Such a thread sleeps for ever instead,
/// as in later versions of Python. A handler that is off the stack runs before any frame unwinds.
fn hang_on_forced_exit() {
    unsafe extern "C" {
        fn _pthread_cleanup_push(
            buffer: *mut [usize; 4],
            handler: extern "C" fn(*mut c_void),
            argument: *mut c_void,
        );
    }
    extern "C" fn hang(_: *mut c_void) {
        while ffi::Py_IsFinalizing() != 0 {
            std::thread::sleep(std::time::Duration::MAX);
        }
    }
    // SAFETY: the buffer is large enough, lasts as long as the thread and is registered once.
    unsafe { _pthread_cleanup_push(EXIT_HANDLER.with(UnsafeCell::get), hang, std::ptr::null_mut()) }
}
