//! Chooses the values to compute again at each use, since the allocator can only spill.
//!
//! A value is chosen if a call on a hot path would force it into the frame or a saved register,
//! and computing it is no worse than loading it:
//! - its node has `R`, is quick, and leaves the condition flags alone;
//! - it reads at most one register, whose value is needed for as long anyway;
//! - no use is in a loop that its node is outside of, and no frame state holds it.
//!
//! Lifetimes are judged by the order of the blocks. A wrong guess costs time, never correctness.
//! Cost: two walks over the instructions.

use cranelift_entity::{EntityRef, SecondaryMap};
use pelamis_graph::{Block, Cfg, Common, Graph, Node};

use crate::description::FlagSet;
use crate::exits::StateCollector;
use crate::target::TargetNode;
use crate::values::{values_passed, values_read};

/// The latency of a load from the frame.
const RELOAD_CYCLES: f32 = 4.0;

/// A value's life, measured in the hot calls that precede each end.
#[derive(Clone, Copy, Default)]
struct Life {
    block: Option<Block>,
    made: u32,
    last_used: u32,
    /// Whether some use rules out computing it again.
    is_held: bool,
}

pub(super) fn choose<O: TargetNode>(
    graph: &Graph<O>,
    cfg: &Cfg,
    bodies: &[Vec<Node>],
    states: &mut StateCollector,
) -> SecondaryMap<Node, bool> {
    let is_cheap = |&node: &Node| {
        graph.op(node).description().is_some_and(|it| {
            it.rematerializable && it.latency <= RELOAD_CYCLES && it.modified_flags == FlagSet::NONE
        })
    };
    let lives = measure(graph, cfg, bodies, states);
    let mut chosen = SecondaryMap::<Node, bool>::new();
    for node in bodies.iter().flatten().copied().filter(is_cheap) {
        let life = lives[node];
        let lasts = |input: Node| !chosen[input] && lives[input].last_used >= life.last_used;
        chosen[node] = life.last_used > life.made
            && !life.is_held
            && values_read(graph, node).count() <= 1
            && values_read(graph, node).all(lasts);
    }
    chosen
}

fn measure<O: TargetNode>(
    graph: &Graph<O>,
    cfg: &Cfg,
    bodies: &[Vec<Node>],
    states: &mut StateCollector,
) -> SecondaryMap<Node, Life> {
    let mut lives = SecondaryMap::<Node, Life>::with_capacity(graph.node_count());
    let mut calls = 0;
    for block in cfg.blocks() {
        let innermost = cfg.loops(block).next();
        let note_use = |life: &mut Life, calls| {
            life.last_used = calls;
            life.is_held |=
                innermost.zip(life.block).is_some_and(|(it, made)| !cfg.contains(it, made));
        };
        for &node in bodies[block.index()].iter().chain(&cfg[block].terminator) {
            values_read(graph, node).for_each(|value| note_use(&mut lives[value], calls));
            if let Some(state) = graph.frame_state(node) {
                for &value in states.values(graph, state) {
                    lives[value] = Life { last_used: calls, is_held: true, ..lives[value] };
                }
            }
            let op = graph.op(node);
            let is_call = matches!(op.common(), Some(Common::Call(_)))
                || op.description().is_some_and(|it| it.interprocedural);
            calls += u32::from(is_call && !cfg[block].cold);
            lives[node] = Life { block: Some(block), made: calls, ..Life::default() };
        }
        values_passed(graph, cfg, block).for_each(|value| note_use(&mut lives[value], calls));
    }
    lives
}
