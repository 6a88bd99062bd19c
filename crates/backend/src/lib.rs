//! Turns a graph of machine operators into native code.

use pelamis_graph::linkage::{Abi, Register};
use pelamis_graph::{CapturedFrame, Exit, Graph, Machine};

/// How to compile.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Called when the code leaves through a frame state. The compiled function returns what this
    /// returns. It may run compiled code again; if it panics, the process aborts.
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
}

/// A compiled function. Dropping it frees its memory, so it must outlive its activations.
pub struct Code {
    memory: memmap2::Mmap,
    listing: Option<String>,
}

impl Code {
    /// The address to call, as the graph's descriptor says.
    pub fn entry(&self) -> *const u8 {
        self.memory.as_ptr()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.memory.len()
    }

    /// The assembly text, if [`Options::listing`] asked for it.
    pub fn listing(&self) -> Option<&str> {
        self.listing.as_deref()
    }
}

/// The C convention of this machine.
pub fn host_abi() -> &'static Abi {
    use Register::{Float as F, General as G};
    &Abi {
        arguments: &[G(7), G(6), G(2), G(1), G(8), G(9), F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)],
        results: &[G(0), G(2), F(0), F(1)],
        callee_saved: &[G(3), G(12), G(13), G(14), G(15)],
    }
}

/// Compiles a graph for this machine.
pub fn compile(graph: &Graph<Machine>, _options: &Options) -> Result<Code, Error> {
    Err(Error::Unsupported(graph.descriptor().name.into()))
}
