//! Reads node descriptions and generates Rust from them.
