//! Builds the graph of Python operators from MIR and feedback.
//!
//! Each action becomes guards and native operators where its feedback allows, and else an opaque
//! call or an exit. A guard fails to the start of its instruction, so all guards come before the
//! instruction's first visible effect. Afterwards the consumed operands are released in the
//! interpreter's order.

mod actions;
mod attributes;
mod blocks;
mod calls;
mod control;
mod exceptions;
mod exits;
mod floats;
mod frame;
mod generators;
mod instances;
mod integers;
mod iteration;
mod mappings;
mod numbers;
mod objects;
mod sequences;
mod slices;
mod variables;

use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::{AliasSet, Block, Builder, Edge, Graph, Irreducible, Node, OpenLoop, Rep};
use pelamis_mir::{Action, After, Name, NodeId};
use rustc_hash::FxHashMap;

pub(crate) use self::blocks::Blocks;
pub use self::exceptions::handler;
use self::exits::Values;
use self::frame::Frame;
use crate::emit::FRAME;
use crate::operators::Python;
use crate::{Host, Layout, Request, Resume, Site, Types};

pub(crate) fn build(
    request: &Request<'_>,
    host: &dyn Host,
) -> Result<(Graph<Python>, Vec<Resume>), Irreducible> {
    let blocks = Blocks::new(request.function, request.entry)?;
    let effects = Effects::writing(AliasSet::ALL);
    let descriptor =
        CallDescriptor::c("Python", host.abi(), &[Rep::Word; 2], Some(Rep::Word), effects)
            .with(|own| own.frame = Some(FRAME));
    let no_feedback = Site::default();
    let mut builder = FunctionBuilder {
        graph: Builder::new(descriptor),
        request,
        host,
        layout: host.layout(),
        blocks: &blocks,
        no_feedback: &no_feedback,
        block: Blocks::entry(),
        step: Step {
            node: request.function.entry,
            action: Action::Null,
            operands: &[],
            results: &[],
            after: &After::Nowhere,
            site: &no_feedback,
        },
        frame: Frame::default(),
        handed_over: Vec::new(),
        displaced: None,
        postponed: Values::new(),
        arrivals: blocks.flow.blocks().map(|_| Vec::new()).collect(),
        loops: FxHashMap::default(),
        known: FxHashMap::default(),
        constant_slices: FxHashMap::default(),
        caches: FxHashMap::default(),
        resumes: Vec::new(),
        resume_ids: FxHashMap::default(),
    };
    builder.build_blocks();
    Ok((builder.graph.finish(), builder.resumes))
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

/// A loop whose header has been built.
struct Loop {
    open: OpenLoop,
    /// Which locals it assigns.
    assigned: Vec<bool>,
    back_edges: Vec<(Edge, Vec<Node>)>,
}

struct FunctionBuilder<'a> {
    graph: Builder<Python>,
    request: &'a Request<'a>,
    host: &'a dyn Host,
    layout: &'a Layout,
    blocks: &'a Blocks,
    no_feedback: &'a Site,

    block: Block,
    step: Step<'a>,
    frame: Frame,
    /// The step's operands whose references now belong to the heap.
    handed_over: Vec<Node>,
    /// What the step overwrote, which is released before its operands.
    displaced: Option<Node>,
    /// What an earlier step of the instruction let go of.
    postponed: Values,

    /// The forward edges that wait at each block.
    arrivals: Vec<Vec<(Edge, Frame)>>,
    loops: FxHashMap<Block, Loop>,
    /// The types of constants and of new objects.
    known: FxHashMap<Node, Types>,
    constant_slices: FxHashMap<Node, [Option<i64>; 3]>,
    /// The cache of each proof that a name is absent, by name and type version.
    caches: FxHashMap<(u32, u32), i64>,
    resumes: Vec<Resume>,
    resume_ids: FxHashMap<Resume, u32>,
}
