//! The passes, in order.

use pelamis_graph::{Graph, Irreducible, Machine, VerifyError};
use pelamis_mir::Function;

use crate::{Feedback, Host, Resume};

/// Where compiled code takes over a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Before the first instruction.
    Call,
    /// At one of the [`loop_headers`], with the operand stack in the frame.
    Loop(u32),
}

/// What to compile, and how.
pub struct Request<'a> {
    /// The function.
    pub function: &'a Function,
    /// How many of its locals a call binds.
    pub parameters: u32,
    /// What it has been seen to do.
    pub feedback: &'a Feedback,
    /// Where to start.
    pub entry: Entry,
    /// Compile the paths that have no feedback, rather than leave by them.
    pub compile_unseen: bool,
    /// The address of a word that each guard counts down, to fail when it becomes negative.
    pub stress_counter: Option<i64>,
    /// Verify the graph after every pass.
    pub verify: bool,
    /// Receives each pass's name and the graph after it.
    pub observer: Option<&'a dyn Fn(&str, &dyn std::fmt::Display)>,
}

/// A function for the back end, with the C signature `(activation, frame) -> object`.
///
/// The frame must be the thread's current one. The code takes over the references in its slots.
/// It ends in an exit, or returns a new reference with the slots owning the locals again; then the
/// frame has no frame object and its position is stale. Code entered at a loop always exits. The
/// activation is only passed on, to opaque calls and in snapshots.
pub struct Optimized {
    /// The code.
    pub graph: Graph<Machine>,
    /// What its snapshots refer to.
    pub resumes: Vec<Resume>,
}

/// Why a function was not compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its bytecode jumps into the middle of a loop.
    #[error(transparent)]
    Irreducible(#[from] Irreducible),
    /// A pass broke the graph, which is a fault in the compiler.
    #[error("after {pass}: {cause}")]
    Broken {
        /// The pass.
        pass: &'static str,
        /// What it broke.
        cause: VerifyError,
    },
}

/// The offsets at which a running frame can enter compiled code.
pub fn loop_headers(_function: &Function) -> Result<Vec<u32>, Error> {
    Ok(Vec::new())
}

/// Compiles a function.
pub fn optimize(_request: &Request<'_>, _host: &dyn Host) -> Result<Optimized, Error> {
    Err(Irreducible.into())
}
