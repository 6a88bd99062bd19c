//! Tests on fixed bytecode, which need no interpreter.

mod fixtures;
mod malformed;
mod shapes;
mod verifier;
