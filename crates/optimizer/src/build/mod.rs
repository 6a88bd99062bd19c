//! Builds the graph of Python operators from MIR and feedback.
//!
//! Each action becomes guards and native operators where its feedback allows, and else an opaque
//! call or an exit. A guard fails to the start of its instruction, so all guards come before the
//! instruction's first visible effect. Afterwards the consumed operands are released in the
//! interpreter's order.

mod actions;
mod admission;
mod adoption;
mod attributes;
mod blocks;
mod control;
mod direct;
mod exceptions;
mod exits;
mod floats;
mod frame;
mod generators;
mod hoisting;
mod inheritance;
mod inlined_frames;
mod inlining;
mod instances;
mod integers;
mod intrinsics;
mod iteration;
mod lookahead;
mod loops;
mod mappings;
mod meter;
mod nans;
mod numbers;
mod numpy;
mod objects;
mod pairs;
mod quiet;
mod routes;
mod rows;
mod sequences;
mod slices;
mod strings;
mod truth;
mod turns;
mod types;
mod unrolling;
mod variables;
mod views;
mod virtuals;

use std::rc::Rc;

use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::{AliasSet, Block, Builder, Edge, Graph, Node, Rep};
use pelamis_mir::{Action, After, Name, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::admission::INLINING_DEPTH;
use self::blocks::Blocks;
pub use self::blocks::later_entries;
use self::direct::Trials;
pub use self::exceptions::handler;
use self::exits::Values;
use self::frame::Frame;
use self::hoisting::Survey;
pub use self::inheritance::method_loaded_next;
use self::inlining::{Caller, Returned};
use self::loops::Loop;
use self::mappings::KeysOf;
use self::rows::Rows;
use crate::emit::FRAME;
use crate::operators::Python;
use crate::{
    CodeId, Entry, Error, Feedback, Host, Layout, Provenances, Request, Resume, Signature, Site,
    Types, Unit,
};

/// A graph, and what [`Optimized`](crate::Optimized) has to say of it.
pub(crate) struct Built {
    pub(crate) graph: Graph<Python>,
    pub(crate) resumes: Vec<Resume>,
    pub(crate) provenances: Provenances,
    pub(crate) inlined: usize,
    pub(crate) direct: Vec<(CodeId, Signature)>,
    /// Whether it touches the numbers in an array of any kind.
    pub(crate) has_buffers: bool,
    pub(crate) work: Work,
}

/// What a function spends its time on, as far as building it shows.
#[derive(Default)]
pub(crate) struct Work {
    /// How many opaque calls are given one of NumPy's arrays.
    pub(crate) array_calls: usize,
    /// Whether it touches their elements, or has a loop that calls nothing.
    pub(crate) is_fine_grained: bool,
}

pub(crate) fn build(request: &Request<'_>) -> Result<Built, Error> {
    build_within(request, &mut Trials::default())
}

fn build_within(request: &Request<'_>, trials: &mut Trials) -> Result<Built, Error> {
    let mut rows = Rows::default();
    loop {
        let assumed = rows.clone();
        let built = attempt(request, trials, &mut rows)?;
        if rows == assumed {
            return Ok(built);
        }
    }
}

/// Adds to `rows` what it finds out. The graph is of no use unless that is nothing.
fn attempt(request: &Request<'_>, trials: &mut Trials, rows: &mut Rows) -> Result<Built, Error> {
    let unit @ Unit { function, host, .. } = request.unit;
    let blocks = Blocks::new(function, request.entry)?;
    let effects = Effects::writing(AliasSet::ALL);
    let descriptor = match request.entry {
        Entry::Direct(signature) => signature.descriptor(host.abi()),
        _ => CallDescriptor::c("Python", host.abi(), &[Rep::Word; 2], Some(Rep::Word), effects)
            .with(|own| own.frame = Some(FRAME)),
    };
    let mut graph = Builder::new(descriptor);
    let mut builder = FunctionBuilder {
        frame: Frame::new(graph.parameter(FRAME), None),
        graph,
        request,
        host,
        layout: host.layout(),
        scope: Scope::new(unit, Rc::new(blocks)),
        callers: Vec::new(),
        step: Step {
            node: function.entry,
            action: Action::Null,
            operands: &[],
            results: &[],
            after: &After::Nowhere,
            site: Feedback::blank(),
        },
        handed_over: Vec::new(),
        displaced: None,
        postponed: Values::new(),
        known: FxHashMap::default(),
        constant_slices: FxHashMap::default(),
        caches: FxHashMap::default(),
        provenances: Provenances::default(),
        resumes: Vec::new(),
        resume_ids: FxHashMap::default(),
        inlinable: FxHashMap::default(),
        inlined_calls: 0,
        inlined_steps: 0,
        inlined_opaque_calls: 0,
        trials,
        direct_calls: Vec::new(),
        lacks_frame: false,
        calls_out: 0,
        pushed: FxHashSet::default(),
        inherited: FxHashSet::default(),
        virtual_count: 0,
        rows: rows.clone(),
        has_buffers: false,
        work: Work::default(),
        unrolled_steps: 0,
        survey: Survey::default(),
    };
    builder.build_function();
    if builder.lacks_frame {
        return Err(Error::NeedsFrame);
    }
    let FunctionBuilder {
        mut graph,
        resumes,
        provenances,
        inlined_calls: inlined,
        direct_calls: direct,
        has_buffers,
        work,
        ..
    } = builder;
    if has_buffers && request.daring.moves_checks {
        builder.survey.hoist(&mut graph);
    }
    *rows = builder.rows;
    Ok(Built { graph: graph.finish(), resumes, provenances, inlined, direct, has_buffers, work })
}

/// The serial node that is being built.
#[derive(Clone, Copy)]
struct Step<'a> {
    node: NodeId,
    action: Action,
    operands: &'a [Name],
    results: &'a [Name],
    after: &'a After,
    site: &'a Site,
}

/// The walk over one function's blocks.
struct Scope<'a> {
    unit: Unit<'a>,
    blocks: Rc<Blocks>,
    block: Block,
    /// The edges that wait at each block.
    arrivals: Vec<Vec<(Edge, Frame)>>,
    loops: FxHashMap<Block, Loop>,
    /// The paths by which an inlined call has ended.
    returns: Vec<Returned>,
}

impl<'a> Scope<'a> {
    fn new(unit: Unit<'a>, blocks: Rc<Blocks>) -> Self {
        Self {
            unit,
            block: Blocks::entry(),
            arrivals: blocks.flow.blocks().map(|_| Vec::new()).collect(),
            blocks,
            loops: FxHashMap::default(),
            returns: Vec::new(),
        }
    }
}

struct FunctionBuilder<'a> {
    graph: Builder<Python>,
    request: &'a Request<'a>,
    /// That of the innermost function.
    host: &'a dyn Host,
    layout: &'a Layout,

    scope: Scope<'a>,
    /// The functions into which that one is being inlined, outermost first.
    callers: Vec<Caller<'a>>,
    step: Step<'a>,
    frame: Frame,
    /// The step's operands whose references now belong to the heap.
    handed_over: Vec<Node>,
    /// What the step overwrote, which is released with its operands.
    displaced: Option<Node>,
    /// What an earlier step of the instruction let go of.
    postponed: Values,

    /// The types of constants and of new objects.
    known: FxHashMap<Node, Types>,
    constant_slices: FxHashMap<Node, [Option<i64>; 3]>,
    /// The cache of each proof that a name is absent, by name and by what has the keys.
    caches: FxHashMap<(i64, KeysOf), i64>,
    provenances: Provenances,
    resumes: Vec<Resume>,
    resume_ids: FxHashMap<Resume, u32>,
    /// The blocks of each callee that has been considered, if it can be inlined.
    inlinable: FxHashMap<(CodeId, Entry), Option<Rc<Blocks>>>,
    inlined_calls: usize,
    inlined_steps: usize,
    inlined_opaque_calls: usize,
    trials: &'a mut Trials,
    direct_calls: Vec<(CodeId, Signature)>,
    /// The function is called directly, and has turned out to need a frame.
    lacks_frame: bool,
    /// How many opaque and quiet calls have been built.
    calls_out: usize,
    work: Work,
    /// The addresses of inlined frames that are sure not to be null.
    pushed: FxHashSet<Node>,
    /// The methods that `super` has found, which the interpreter may bind and compiled code does not.
    inherited: FxHashSet<Node>,
    virtual_count: u32,
    rows: Rows,
    has_buffers: bool,
    /// How many instructions have been built again for the sake of unrolling.
    unrolled_steps: usize,
    survey: Survey,
}
