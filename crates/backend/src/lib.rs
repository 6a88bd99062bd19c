//! Turns graphs of machine operators into native code: one function for a caller that is native
//! itself ([`compile`]), a module to call from Rust ([`Library`]), or an ELF object ([`object()`]).
//!
//! A graph is legalized, and the target selects its own nodes, which are generated from its
//! `.spec`. They are scheduled, lowered to instructions, given registers, laid out and encoded.
//! Only the target's folder knows an instruction set.

mod allocate;
mod code;
mod description;
mod elf;
mod exits;
mod layout;
mod library;
mod lower;
mod order;
mod program;
mod storage;
mod symbol_file;
mod target;
#[cfg(test)]
mod toy;
mod unwinding;
mod values;
mod x64;

use std::sync::Arc;

use pelamis_graph::linkage::Abi;
use pelamis_graph::runtime::Completion;
use pelamis_graph::{CapturedFrame, Exit, Graph, Machine, ModuleError, Symbol, passes};

use code::Assembled;
pub use code::{Code, Stretch};
pub use elf::{assembly, object};
use exits::Handler;
pub use library::Library;
pub use symbol_file::SourceLine;
use x64 as host;

/// How to compile. The default is to do nothing extra.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    check_allocation: bool,
    listing: bool,
    stretches: bool,
    unwinding: bool,
}

impl Options {
    /// The default.
    pub const fn new() -> Self {
        Self { check_allocation: false, listing: false, stretches: false, unwinding: false }
    }

    /// Whether to validate the register allocator's input and check its output.
    pub const fn check_allocation(self, check_allocation: bool) -> Self {
        Self { check_allocation, ..self }
    }

    /// Whether to keep the assembly text, for [`Code::listing`].
    pub const fn listing(self, listing: bool) -> Self {
        Self { listing, ..self }
    }

    /// Whether to keep track of where the code came from, for [`Code::stretches`].
    pub const fn stretches(self, stretches: bool) -> Self {
        Self { stretches, ..self }
    }

    /// Whether [`compile`] makes [`Code::unwind_tables`], and registers them with libgcc's unwinder
    /// for as long as the code lives. An [`object()`] always has its table, and a [`Library`] never.
    pub const fn unwinding(self, unwinding: bool) -> Self {
        Self { unwinding, ..self }
    }
}

/// Why there is no code.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The module does not verify.
    #[error(transparent)]
    Malformed(#[from] ModuleError),
    /// Nothing has this name.
    #[error("`{0}` is not defined")]
    Undefined(Symbol),
    /// A function was given other arguments than its descriptor lists.
    #[error("the arguments do not match the descriptor of `{0}`")]
    Arguments(Symbol),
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

/// The number by which ELF knows this machine.
pub fn host_elf_machine() -> u16 {
    host::elf::MACHINE.0
}

/// The size of the widest vector that this machine has, for [`passes::vectorize`]. Code with a wider
/// one can be written to an [`object()`], but must not be run here.
pub fn host_vector_bytes() -> u32 {
    host::vector_bytes()
}

/// Compiles one function for this machine. The graph must pass [`Graph::verify`], and can need no
/// symbol, whether by name or by trapping, allocating or checking for invalidation.
///
/// A function that leaves through a frame state ends as `on_deoptimize` says. That may run compiled
/// code again. If it panics, traps, or ends in a way that the descriptor rules out, the process
/// aborts.
pub fn compile(
    graph: &Graph<Machine>,
    options: Options,
    on_deoptimize: impl Fn(Exit, CapturedFrame) -> Completion + Send + Sync + 'static,
) -> Result<Code, Error> {
    Code::new(assemble(graph, options, Some(Arc::new(on_deoptimize)))?)
}

/// The assembly text of one function as [`assembly`] has it, and where each part of that came from.
pub fn listing(graph: &Graph<Machine>, options: Options) -> Result<(String, Vec<Stretch>), Error> {
    let code = assemble(graph, options.listing(true).stretches(true), None)?;
    Ok((code.listing.unwrap_or_default(), code.stretches))
}

/// A picture, for Graphviz, of the nodes that this machine selects for a graph that passes
/// [`Graph::verify`].
pub fn dot(graph: &Graph<Machine>, title: &str) -> Result<String, Error> {
    Ok(select(graph)?.dot(title))
}

fn select(graph: &Graph<Machine>) -> Result<Graph<host::Target>, Error> {
    host::select(passes::legalize(graph, host_abi()).as_ref().unwrap_or(graph))
}

/// Without a handler, the code can be linked into another program and calls that on an exit.
fn assemble(
    graph: &Graph<Machine>,
    options: Options,
    handler: Option<Handler>,
) -> Result<Assembled, Error> {
    let selected = select(graph)?;
    let (cfg, descriptor) = (selected.cfg(), selected.descriptor());
    let (program, states) = lower::lower(&selected, &cfg)?;
    let allocated = allocate::allocate(program, descriptor, options.check_allocation)?;
    let exits = Arc::new(allocated.exit_table(states, graph.descriptor(), handler));
    let assembled = host::emit(&allocated, &selected, &cfg, &exits, options);
    Ok(Assembled { exits: Some(exits), ..assembled })
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
