//! Tests of the optimizer that need no running interpreter.

mod any_feedback;
mod host;
mod loops;
