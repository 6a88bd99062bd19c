//! Keeps empty arenas, and chunks of the data stack, while the program is busy. Nothing here needs
//! the GIL.
//!
//! CPython unmaps either as soon as it is empty. Code that builds and drops many objects, or calls
//! across a chunk's edge, can spend a fifth of its time having the same pages mapped again.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crate::ffi::{self, ArenaAllocator};

const ARENA_SIZE: usize = 1 << 20;
pub(crate) const CHUNK_SIZE: usize = 16 << 10;

/// It has no lock, since interpreters with a GIL each share it, and so does a `fork`.
type Place = AtomicPtr<c_void>;

static ARENAS: [Place; 32] = [const { Place::new(null_mut()) }; _];
static CHUNKS: [Place; 8] = [const { Place::new(null_mut()) }; _];
static ORIGINAL: OnceLock<Original> = OnceLock::new();

struct Original(ArenaAllocator);

// SAFETY: CPython calls it from any thread.
unsafe impl Send for Original {}
// SAFETY: as above.
unsafe impl Sync for Original {}

/// The allocator of arenas, and of the data stack's chunks.
pub(crate) fn allocator() -> ArenaAllocator {
    let mut allocator = MaybeUninit::uninit();
    // SAFETY: it fills the struct.
    unsafe {
        ffi::PyObject_GetArenaAllocator(allocator.as_mut_ptr());
        allocator.assume_init()
    }
}

/// From now on, keeps them.
pub fn keep() {
    if let Ok(()) = ORIGINAL.set(Original(allocator())) {
        // With the context as it was, no thread can see a function beside the wrong one.
        let own = ArenaAllocator { context: original().context, allocate, free };
        // SAFETY: these pass on to the allocator that they replace, whose blocks stay good.
        unsafe { ffi::PyObject_SetArenaAllocator(&own) }
    }
}

/// Gives those that are kept back to the system.
pub fn give_back() {
    for size in [ARENA_SIZE, CHUNK_SIZE] {
        while let Some(block) = take(size) {
            // SAFETY: it came from this allocator, and nothing else has it.
            unsafe { (original().free)(original().context, block, size) }
        }
    }
}

fn original() -> &'static ArenaAllocator {
    &ORIGINAL.get().expect("nothing is kept before it is known").0
}

fn places(size: usize) -> &'static [Place] {
    match size {
        ARENA_SIZE => &ARENAS,
        CHUNK_SIZE => &CHUNKS,
        _ => &[],
    }
}

fn take(size: usize) -> Option<*mut c_void> {
    let empty = |old: *mut c_void| (!old.is_null()).then(null_mut);
    places(size).iter().find_map(|place| place.fetch_update(AcqRel, Acquire, empty).ok())
}

extern "C" fn allocate(context: *mut c_void, size: usize) -> *mut c_void {
    take(size).unwrap_or_else(|| (original().allocate)(context, size))
}

unsafe extern "C" fn free(context: *mut c_void, block: *mut c_void, size: usize) {
    let fill = |old: *mut c_void| old.is_null().then_some(block);
    if !places(size).iter().any(|place| place.fetch_update(AcqRel, Acquire, fill).is_ok()) {
        // SAFETY: the caller's promises are the ones that it needs.
        unsafe { (original().free)(context, block, size) }
    }
}
