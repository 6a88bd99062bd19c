//! Memory that is set aside, so that native code can get back to the interpreter when the rest has
//! run out. Native code does not start without it. Nothing here needs the GIL.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use crate::arenas;

/// Enough for a few of the object allocator's arenas, or to finish compiling a function.
/// It is never touched, so it costs only addresses.
const SIZE: usize = 8 << 20;

static BLOCK: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

/// Whether the reserve is there.
#[inline]
pub(crate) fn is_held() -> bool {
    !BLOCK.load(Relaxed).is_null()
}

/// Sets the reserve aside unless memory is still short, and says whether it is there.
#[inline]
pub fn keep() -> bool {
    is_held() || renew()
}

#[cold]
fn renew() -> bool {
    // Not from `malloc`, which might keep the addresses to itself afterwards.
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping disturbs nothing.
    let block = unsafe { libc::mmap(null_mut(), SIZE, access, kind, -1, 0) };
    if block != libc::MAP_FAILED {
        replace(block);
    }
    is_held()
}

/// Hands the reserve back to the system.
#[cold]
pub(crate) fn give_up() {
    arenas::give_back();
    replace(null_mut());
}

fn replace(block: *mut c_void) {
    let old = BLOCK.swap(block, AcqRel);
    if !old.is_null() {
        // SAFETY: `renew` mapped it, and the swap gave it to this caller alone.
        unsafe { libc::munmap(old, SIZE) };
    }
}

/// The system's allocator with the reserve behind it, since Rust aborts when an allocation fails.
pub struct Allocator;

#[inline]
fn insist(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if !block.is_null() {
        return block;
    }
    give_up();
    allocate()
}

// SAFETY: every request goes to `System` unchanged, and one that fails has no effect.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        insist(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        insist(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        insist(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
