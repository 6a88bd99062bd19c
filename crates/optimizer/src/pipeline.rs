//! The passes, in order.

use cranelift_entity::EntityRef;
use pelamis_graph::passes::{self, Pass, Vectorization};
use pelamis_graph::{Exit, Graph, Irreducible, Machine, Node, VerifyError};

use crate::build::{Built, build};
use crate::lower::lower;
use crate::operators::Python;
use crate::representation::select_representations;
use crate::stage::Level;
use crate::{CodeId, Provenances, Reason, Request, Resume, Signature};

/// What runs between building and lowering. Each pass leaves phis that the next is better without.
fn passes_for(has_buffers: bool, moves_checks: bool) -> impl Iterator<Item = Pass<Python>> {
    let always: [Pass<Python>; 6] = [
        ("peel", passes::peel_loops),
        (
            "representations",
            match has_buffers {
                true => |graph| *graph = select_representations(graph, true),
                false => |graph| *graph = select_representations(graph, false),
            },
        ),
        ("redundancy", passes::eliminate_redundancy),
        ("induction", passes::find_induction_variables),
        ("ranges", passes::remove_checks_by_range),
        ("dead-ends", passes::cut_dead_ends),
    ];
    always.into_iter().chain(moves_checks.then_some(("predication", predicate_loops as _)))
}

/// A loop's poll has the state in which it goes round.
fn predicate_loops(graph: &mut Graph<Python>) {
    let early =
        |poll: Exit| (Reason::of(poll) == Reason::Poll).then(|| Reason::Early.at(poll.site));
    passes::predicate_loops(graph, early);
}

/// A function for the back end. Unless it has a [`Signature`], it has the C signature
/// `(activation, frame) -> object`.
///
/// The frame must be the thread's current one. The code takes over the references in its slots.
/// It ends in an exit, or returns a new reference, perhaps yielded, with the slots owning their
/// objects again. It may also return null after [`Leaf::HandBack`](crate::Leaf).
/// Code entered at a loop never returns an object.
///
/// The activation starts with the address of a byte that is nonzero when the thread should poll,
/// and then the lowest address of the machine stack that calls may use. It is passed on to calls
/// and in snapshots.
pub struct Optimized {
    /// The code.
    pub graph: Graph<Machine>,
    /// What its snapshots refer to.
    pub resumes: Vec<Resume>,
    /// What the source positions of its nodes refer to, as did those of each earlier graph.
    pub provenances: Provenances,
    /// How many calls were inlined.
    pub inlined: usize,
    /// How many loops were vectorized.
    pub vectorized: usize,
    /// The callee of each direct call.
    pub direct: Vec<(CodeId, Signature)>,
}

/// Why a function was not compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its bytecode jumps into the middle of a loop.
    #[error(transparent)]
    Irreducible(#[from] Irreducible),
    /// It was to be called directly, but needs a frame.
    #[error("it needs a frame")]
    NeedsFrame,
    /// A pass broke the graph, which is a fault in the compiler.
    #[error("after {pass}: {cause}")]
    Broken {
        /// The pass.
        pass: &'static str,
        /// What it broke.
        cause: VerifyError,
    },
}

/// A function's first graph, from which the cost and the worth of compiling it can be told.
pub struct Draft<'a> {
    request: &'a Request<'a>,
    built: Built,
}

impl<'a> Draft<'a> {
    /// Takes a small part of the time that compiling does.
    pub fn new(request: &'a Request<'a>) -> Result<Self, Error> {
        let built = build(request)?;
        request.after("build", &built.graph)?;
        Ok(Self { request, built })
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.built.graph.node_count()
    }

    /// How many of them are opaque calls.
    pub fn opaque_calls(&self) -> usize {
        let is_opaque = |&node: &Node| matches!(self.built.graph.op(node), Python::Opaque(..));
        (0..self.size()).map(Node::new).filter(is_opaque).count()
    }

    /// How many of those are given a whole NumPy array, unless it also does finer work itself.
    pub fn whole_array_calls(&self) -> usize {
        if self.built.work.is_fine_grained { 0 } else { self.built.work.array_calls }
    }

    /// Runs the remaining passes.
    pub fn optimize(self) -> Result<Optimized, Error> {
        let Self {
            request,
            built: Built { mut graph, resumes, provenances, inlined, direct, has_buffers, .. },
        } = self;
        let moves_checks = has_buffers && request.daring.moves_checks;
        for (name, pass) in passes_for(has_buffers, moves_checks) {
            pass(&mut graph);
            passes::simplify_phis(&mut graph);
            request.after(name, &graph)?;
        }
        let mut graph = lower(&graph, request);
        request.after("lower", &graph)?;
        passes::form_selects(&mut graph);
        request.after("selects", &graph)?;
        if moves_checks {
            passes::defer_float_checks(&mut graph, |check| Reason::Early.at(check.site));
            request.after("deferral", &graph)?;
        }
        let mut vectorized = 0;
        if has_buffers {
            // Each access has a guard of its own, on its index and its length alone.
            let mut options = Vectorization::new(request.vector_bytes);
            options.loads_ahead = true;
            passes::simplify_phis(&mut graph);
            vectorized = passes::vectorize(&mut graph, options);
            request.after("vectorize", &graph)?;
        }
        Ok(Optimized { graph, resumes, provenances, inlined, vectorized, direct })
    }
}

impl Request<'_> {
    fn after<O: Level>(&self, pass: &'static str, graph: &Graph<O>) -> Result<(), Error> {
        if let Some(observer) = self.observer {
            observer(pass, O::stage(graph));
        }
        if self.verify {
            graph.verify().map_err(|cause| Error::Broken { pass, cause })?;
        }
        Ok(())
    }
}
