//! Turns a graph of machine operators into native code.
//!
//! The target selects its own nodes, which are generated from its `.spec`. They are scheduled,
//! lowered to instructions, given registers, laid out and encoded. Only the target's folder knows
//! an instruction set.

mod allocate;
mod code;
mod exits;
mod layout;
mod lower;
mod program;
mod target;
mod x64;

use std::sync::Arc;

use pelamis_graph::linkage::Abi;
use pelamis_graph::{CapturedFrame, Cfg, Exit, Graph, Machine};

pub use code::Code;
use x64 as host;

/// How to compile.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Called when the code leaves through a frame state. The compiled function returns what this
    /// returns, as the bits of its first result. It may run compiled code again; if it panics, the
    /// process aborts.
    pub on_deoptimize: fn(Exit, CapturedFrame) -> i64,
    /// Whether to validate the register allocator's input and check its output.
    pub check_allocation: bool,
    /// Whether to keep the assembly text.
    pub listing: bool,
}

/// Why a graph was not compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph asks for something that the target cannot do.
    #[error("cannot compile {0}")]
    Unsupported(String),
    /// The register allocator or its checker found a mistake.
    #[error("register allocation failed: {0}")]
    Allocation(String),
    /// The system refused executable memory.
    #[error("cannot map executable memory: {0}")]
    Memory(#[from] std::io::Error),
}

/// The C convention of this machine.
pub fn host_abi() -> &'static Abi {
    &host::ABI
}

/// Compiles a graph for this machine. The graph must pass [`Graph::verify`].
pub fn compile(graph: &Graph<Machine>, options: &Options) -> Result<Code, Error> {
    let selected = host::select(graph)?;
    let cfg = Cfg::new(&selected);
    let (program, states) = lower::lower(&selected, &cfg)?;
    let allocated = allocate::allocate(program, options.check_allocation)?;
    let exits = Arc::new(allocated.exit_table(states, options.on_deoptimize));
    let assembled = host::emit(&allocated, &cfg, graph.descriptor(), &exits, options.listing);
    Code::new(assembled, exits)
}
