//! The passes, in order.

use cranelift_entity::EntityRef;
use pelamis_graph::passes::{self, Pass, Vectorization};
use pelamis_graph::{Exit, Graph, Irreducible, Machine, Node, VerifyError};
use pelamis_mir::Function;
use rustc_hash::FxHashMap;

use crate::build::{Blocks, Built, build};
use crate::lower::lower;
use crate::operators::Python;
use crate::representation::select_representations;
use crate::stage::{Level, Stage};
use crate::{CodeId, Feedback, Host, Marker, Provenances, Reason, Resume, Signature};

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

/// The guesses that span a function, and that its host withdraws once they have failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Daring {
    /// Checks may be made before a loop, or along with others, and leave as [`Reason::Early`].
    pub moves_checks: bool,
    /// NumPy's floats are all finite, and no NaN gets a second name, or else [`Reason::Irregular`].
    pub expects_finite: bool,
}

/// Where compiled code takes over a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Before the first instruction.
    Call,
    /// At a loop's header, with the operand stack in the frame.
    Loop(u32),
    /// Where a generator or a coroutine goes on, with the value that was sent on top of that stack.
    Resume(u32),
    /// Likewise, to offer each item to [`Leaf::Offer`](crate::Leaf) and yield only if that refuses.
    Batch(u32),
    /// Before the first instruction, with arguments in place of a frame.
    Direct(Signature),
}

type Observer<'a> = &'a dyn Fn(&'static str, Stage<'_>);

/// One code object.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// Its MIR.
    pub function: &'a Function,
    /// How many of its locals a call binds.
    pub parameters: u32,
    /// What it has been seen to do.
    pub feedback: &'a Feedback,
    /// Its constants and names, and the interpreter.
    pub host: &'a dyn Host,
    /// What its callers may do with it.
    pub offer: Offer,
}

/// The ways in which a function may be called, besides through its frame.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    /// Whether the host would have it built into its callers.
    pub may_be_inlined: bool,
    /// Whether the host would make a version of it for direct calls.
    pub may_be_direct: bool,
}

/// What to compile, and how.
pub struct Request<'a> {
    /// The function.
    pub unit: Unit<'a>,
    /// The functions that may be inlined into it.
    pub callees: &'a FxHashMap<CodeId, Unit<'a>>,
    /// Where to start.
    pub entry: Entry,
    /// Compile the paths that have no feedback, rather than leave by them.
    pub compile_unseen: bool,
    /// What may be guessed beyond the feedback.
    pub daring: Daring,
    /// The size of the vectors that loops may use, or zero.
    pub vector_bytes: u32,
    /// The address of a word that each guard counts down, to fail when it becomes negative.
    pub stress_counter: Option<i64>,
    /// The address of two words. The code adds to the first about how many instructions it has run.
    /// The second is a flag, which is nonzero where it runs too fast to count them.
    pub meter: i64,
    /// Where the code is to keep saying what it is doing, if anywhere.
    pub marker: Option<Marker>,
    /// Verify the graph after every pass.
    pub verify: bool,
    /// Receives each pass's name and the graph after it.
    pub observer: Option<Observer<'a>>,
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

/// Where a frame that is under way can enter compiled code: at each resumption, and at each loop
/// that can go round without yielding.
pub fn later_entries(function: &Function) -> Result<Vec<Entry>, Error> {
    let blocks = Blocks::new(function, Entry::Call)?;
    let is_useful =
        |&(block, entry): &_| matches!(entry, Entry::Resume(_)) || blocks.spins(function, block);
    Ok(blocks.entries(function).filter(is_useful).map(|(_, entry)| entry).collect())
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
