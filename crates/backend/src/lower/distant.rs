//! Chooses the values that distant uses read from a home slot, and that the allocator never follows
//! that far.
//!
//! The allocator's work grows with the values that are live in each block, summed over the blocks.
//! A few values may last for any number of blocks. If many do, most would be spilled anyway.
//!
//! Distance is judged by the order of the blocks. A wrong guess costs time, never correctness.
//! Cost: one walk over the instructions.

use cranelift_entity::{EntityRef, SecondaryMap};
use pelamis_graph::{Block, Cfg, Graph, Node, Rep};

use super::unspillable;
use crate::exits::StateCollector;
use crate::target::TargetNode;
use crate::values::{values_passed, values_read};

/// A use is distant if it keeps its value live for more blocks than this.
const NEAR_BLOCKS: usize = 128;
/// Up to this many values with distant uses are left to the allocator.
const FEW_VALUES: usize = 64;

pub(super) struct Distances<'a> {
    cfg: &'a Cfg,
    made: SecondaryMap<Node, Option<Block>>,
    /// The index of each loop's last block.
    loop_ends: SecondaryMap<Block, usize>,
    chosen: SecondaryMap<Node, bool>,
}

impl<'a> Distances<'a> {
    pub(super) fn new<O: TargetNode>(
        graph: &Graph<O>,
        cfg: &'a Cfg,
        bodies: &[Vec<Node>],
        rematerialized: &SecondaryMap<Node, bool>,
        states: &mut StateCollector,
    ) -> Self {
        let (made, loop_ends, chosen) = Default::default();
        let mut this = Self { cfg, made, loop_ends, chosen };
        if bodies.len() <= NEAR_BLOCKS {
            return this;
        }
        for block in cfg.blocks() {
            cfg.loops(block).for_each(|header| this.loop_ends[header] = block.index());
            for &node in cfg[block].phis.iter().chain(&bodies[block.index()]) {
                let can_be_stored = !rematerialized[node]
                    && graph.rep(node) != Some(Rep::Vector)
                    && !unspillable::is_marked(graph, node);
                this.made[node] = can_be_stored.then_some(block);
            }
        }
        for block in cfg.blocks() {
            let mut note_use = |value| this.chosen[value] |= this.is_distant(value, block);
            for &node in bodies[block.index()].iter().chain(&cfg[block].terminator) {
                values_read(graph, node).for_each(&mut note_use);
                if let Some(state) = graph.frame_state(node) {
                    states.values(graph, state).iter().copied().for_each(&mut note_use);
                }
            }
            values_passed(graph, cfg, block).for_each(note_use);
        }
        if this.chosen().count() <= FEW_VALUES {
            this.chosen.clear();
        }
        this
    }

    /// The values that need a home.
    pub(super) fn chosen(&self) -> impl Iterator<Item = Node> {
        self.chosen.iter().filter(|(_, is_chosen)| **is_chosen).map(|(value, _)| value)
    }

    /// Whether a use in `block` is to read the value's home.
    pub(super) fn reloads(&self, value: Node, block: Block) -> bool {
        self.chosen[value] && self.is_distant(value, block)
    }

    /// A use in a loop keeps a value from outside it live for the whole of that loop.
    fn is_distant(&self, value: Node, block: Block) -> bool {
        self.made[value].is_some_and(|made| {
            let entered = self.cfg.loops(block).take_while(|&header| made < header);
            let end = entered.last().map_or(block.index(), |header| self.loop_ends[header]);
            end > made.index() + NEAR_BLOCKS
        })
    }
}
