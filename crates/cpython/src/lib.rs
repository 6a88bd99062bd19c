//! Handles on CPython's objects, frames and hooks. Only this crate knows a struct layout or a
//! Python version, and it knows nothing of the compiler.
//!
//! Three rules stand behind every safe signature here, because types cannot afford to say them on
//! paths this hot:
//!
//! 1. Nothing is used until [`check::layout`] has passed.
//! 2. The caller holds the GIL, unless a function says that it need not.
//! 3. A `Copy` handle is a borrowed reference, used only while something else keeps its target
//!    alive. [`Owned`] is the counted kind.

// A flag that only some versions have is zero on the others.
#![allow(clippy::bad_bit_mask)]

pub mod allocate;
pub mod arenas;
pub mod attribute;
mod binding;
pub mod breaker;
pub mod check;
pub mod classify;
mod code;
#[cfg_attr(Py_3_14, path = "code_slot/table.rs")]
#[cfg_attr(not(Py_3_14), path = "code_slot/extra.rs")]
mod code_slot;
mod control;
mod data_stack;
pub mod dict;
mod disposal;
mod exposure;
mod ffi;
mod floats;
mod frame;
pub mod free;
pub mod generator;
mod gil;
pub mod inheritance;
pub mod instance;
mod ints;
pub mod key;
pub mod likeness;
mod lookup;
mod mirror;
pub mod native_stack;
pub mod numpy;
mod object;
pub mod operations;
pub mod own_thread;
pub mod quiet;
mod range;
mod recursion;
pub mod reserve;
pub mod sampling;
pub mod sequence;
mod spares;
mod stack_ref;
mod state;
mod text;
mod thread;
pub mod unwinding;
mod versions;
pub mod walk;

pub use code::Code;
pub use code_slot::CodeSlot;
pub use control::{Call, Control, Ending, Event, Handled, Interpreter, Listener, Router, Scope};
pub use exposure::Exposure;
pub use frame::{Continuation, Frame};
pub use gil::GilBound;
pub use lookup::clear_lookups;
pub use object::{Class, Object, Owned, Raised};
pub use recursion::Toll;
pub use text::Text;
pub use thread::Thread;

/// The major and minor version of the interpreter.
pub const VERSION: (u8, u8) = (3, mirror::MINOR_VERSION);

/// Whether the running interpreter is this release or a later one.
#[cfg(any(not(Py_3_13), all(Py_3_14, not(Py_3_15))))]
fn is_at_least(minor: u8, patch: u8) -> bool {
    let [.., its_minor, its_patch, _] = ffi::Py_Version.to_be_bytes();
    (its_minor, its_patch) >= (minor, patch)
}

/// Slots in the order in which the interpreter releases them: from 3.14 on, the last first.
#[inline(always)]
fn in_release_order<T>(slots: &[T]) -> impl Iterator<Item = &T> {
    #[cfg(Py_3_14)]
    return slots.iter().rev();
    #[cfg(not(Py_3_14))]
    return slots.iter();
}
