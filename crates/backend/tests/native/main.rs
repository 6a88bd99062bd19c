//! Compiles graphs, with the allocator's checker on, and runs them.

mod arithmetic;
mod calls;
mod conditions;
mod debugging;
mod exits;
mod library;
mod listings;
mod memory;
mod programs;
mod support;
