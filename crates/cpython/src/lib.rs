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

pub mod allocate;
pub mod attribute;
mod binding;
pub mod breaker;
pub mod check;
pub mod classify;
mod code;
mod data_stack;
pub mod dict;
mod ffi;
mod frame;
pub mod free;
mod gil;
mod handover;
pub mod hook;
pub mod instance;
mod key;
mod marks;
mod mirror;
pub mod native_stack;
mod object;
pub mod operations;
mod places;
pub mod reserve;
pub mod sampling;
pub mod sequence;
mod thread;
pub mod trace;

pub use code::{Code, CodeSlot};
pub use frame::{Continuation, Frame};
pub use gil::GilBound;
pub use object::{Class, Object, Owned, Raised};
pub use thread::Thread;

/// The major and minor version of the interpreter.
pub const VERSION: (u8, u8) = (3, 11);
