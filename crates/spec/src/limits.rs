//! The bounds that keep any description from taking much time, memory or stack.

use std::{panic, thread};

use crate::diagnostic::{Problem, Span};
use crate::perl::Value;

/// The size of the largest description, in bytes.
pub const MAX_BYTES: usize = 1 << 20;
/// How deep arrays and hashes nest, whether in brackets or through variables.
pub(crate) const NESTING: usize = 32;
/// How much the uses of variables may copy in all, and likewise the uses of `%emit_templates`.
const EXPANSION_BYTES: usize = 8 << 20;
/// The size of one piece of Rust, which also bounds its nesting.
pub(crate) const RUST_BYTES: usize = 2048;
/// How many classes, registers of a class, condition flags, and operands or `args` of a node.
const FEW: usize = 32;
/// About how much larger Rust is once it is parsed.
pub(crate) const SYNTAX_PER_BYTE: usize = 16;
/// How many warnings are reported.
pub(crate) const WARNINGS: usize = 100;

/// Enough for an unoptimized build to parse and print [`RUST_BYTES`] of nothing but nesting.
const STACK_BYTES: usize = 256 << 20;

/// Counts what is copied in place of names, since a short file can double it on every line.
#[derive(Default)]
pub(crate) struct Expansion(usize);

impl Expansion {
    pub(crate) fn add(&mut self, bytes: usize, span: Span) -> Result<(), Problem> {
        self.0 += bytes;
        if self.0 <= EXPANSION_BYTES {
            return Ok(());
        }
        let limit = EXPANSION_BYTES >> 20;
        Err(Problem::new(span, format!("the description expands past the limit of {limit} MiB")))
    }
}

/// Refuses a `count` of `things` that is more than [`FEW`].
pub(crate) fn few(place: &Value, count: usize, things: &str) -> Result<(), Problem> {
    if count > FEW {
        return Err(place.problem(format!("there are more {things} than the limit of {FEW}")));
    }
    Ok(())
}

/// Runs `work`, which recurses over Rust syntax, whatever stack the caller has left.
pub(crate) fn with_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Problem> + Send,
) -> Result<T, Problem> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let refused = |error| Problem::new(Span::at(0), format!("cannot start a thread: {error}"));
        worker.map_err(refused)?.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
