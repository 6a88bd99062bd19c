//! Learns what code does, by watching the real interpreter run it.
//!
//! A `window` stops before each instruction, and `observe` adds its operands to the code's
//! `profile`: their types, the `callees` among them, and any `quiet` function that accepts them.

pub(crate) mod callees;
pub(crate) mod observe;
mod observe_arrays;
pub(crate) mod profile;
mod quiet;
mod sightings;
pub(crate) mod window;
