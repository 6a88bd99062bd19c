//! Runs native code: the ways in, the functions that it calls, and the ways out.
//!
//! `entry` and `turns` start a version as an `activation`, which calls `leaf` and `opaque`
//! functions. When it gives up, `restore` rebuilds the frames, the interpreter finishes any
//! `inlined` calls, and `exits` decides what to learn from that.

mod activation;
pub(crate) mod entry;
pub(crate) mod exits;
mod inlined;
pub(crate) mod leaf;
mod numbers;
pub(crate) mod opaque;
pub(crate) mod restore;
pub(crate) mod turns;
