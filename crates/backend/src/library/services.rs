//! The run-time functions that a [`Library`](super::Library) gives its code.

use std::cell::{Cell, RefCell};
use std::ptr;

use pelamis_graph::{Symbol, runtime};

use crate::host::landing::{self, Landing};

/// The objects that a library's code has allocated.
#[derive(Default)]
pub(super) struct Heap(RefCell<Vec<Vec<Cell<u64>>>>);

/// A call from Rust that is in progress.
struct Activation<'a> {
    heap: &'a Heap,
    landing: Landing,
}

thread_local! {
    /// The innermost one on this thread, or null.
    static CURRENT: Cell<*const Activation<'static>> = const { Cell::new(ptr::null()) };
}

pub(super) fn all() -> impl Iterator<Item = (Symbol, *const ())> {
    let functions = [allocate as *const (), trap as *const (), raise as *const ()];
    [runtime::ALLOCATE, runtime::TRAP, runtime::RAISE].into_iter().zip(functions)
}

/// Calls `invoker(target, words)`, and returns the id of the trap that ended it, if one did.
///
/// # Safety
///
/// That call must be sound.
pub(super) unsafe fn run(
    heap: &Heap,
    invoker: *const u8,
    target: *const u8,
    words: *mut u64,
) -> Option<u32> {
    let activation = Activation { heap, landing: Landing::default() };
    let outer = CURRENT.replace(ptr::from_ref(&activation).cast());
    // SAFETY: the caller vouches for the call.
    let outcome = unsafe { landing::enter(target, words, invoker, &activation.landing) };
    CURRENT.set(outer);
    u32::try_from(outcome).ok()
}

fn with_current<T>(action: impl FnOnce(&Activation<'_>) -> T) -> T {
    // SAFETY: `run` keeps the activation alive for as long as it is current.
    let current = unsafe { CURRENT.get().as_ref() };
    action(current.expect("code traps and allocates only under `Library::call`"))
}

extern "C" fn allocate(bytes: usize) -> *const Cell<u64> {
    // One word at least, so that no two objects share an address.
    let object = vec![Cell::new(0); bytes.div_ceil(8).max(1)];
    let address = object.as_ptr();
    with_current(|current| current.heap.0.borrow_mut().push(object));
    address
}

/// # Safety
///
/// No frame between here and the current activation may have anything to clean up.
pub(crate) unsafe extern "C" fn trap(id: u32) -> ! {
    let landing = with_current(|current| ptr::from_ref(&current.landing));
    // SAFETY: the current activation is inside `enter`, and the caller vouches for the frames.
    unsafe { landing::abandon(landing, id.into()) }
}

/// What a throwing C function returns.
#[repr(C)]
struct Outcome {
    result: i64,
    exception: i64,
}

extern "C" fn raise(exception: i64) -> Outcome {
    Outcome { result: 0, exception }
}
