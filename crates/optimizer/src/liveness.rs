//! Which objects the frame holds at each point: the tagged values that have a later use.
//!
//! A use in a frame state counts. Constants and bools are not tracked, since nothing frees them.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use pelamis_graph::{Block, Cfg, Graph, Node, Rep};
use smallvec::SmallVec;

use crate::operators::Python;
use crate::states::{visit_differences, visit_values};

pub(crate) struct Liveness<'a> {
    graph: &'a Graph<Python>,
    cfg: &'a Cfg,
    values: Vec<Node>,
    /// One more than each tracked value's place in `values`.
    numbers: SecondaryMap<Node, u32>,
    /// What is live as each block starts, its own phis aside.
    live_in: Vec<FixedBitSet>,
}

/// A set of tracked values.
#[derive(Clone)]
pub(crate) struct Live(FixedBitSet);

impl<'a> Liveness<'a> {
    pub(crate) fn new(graph: &'a Graph<Python>, cfg: &'a Cfg) -> Self {
        let defined =
            cfg.blocks().flat_map(|block| cfg[block].phis.iter().chain(&cfg[block].effects));
        let values: Vec<Node> =
            defined.copied().filter(|&node| graph.rep(node) == Some(Rep::Tagged)).collect();
        let mut numbers = SecondaryMap::with_capacity(graph.node_count());
        values.iter().zip(1..).for_each(|(&value, number)| numbers[value] = number);
        let live_in = vec![FixedBitSet::with_capacity(values.len()); cfg.blocks().len()];
        let mut liveness = Self { graph, cfg, values, numbers, live_in };

        // One backward pass misses only what goes round a loop, and that is live all through it.
        for block in cfg.blocks().rev() {
            let Live(mut live) = liveness.walk_back(block, |_, _, _| {});
            let phis = cfg[block].phis.iter();
            phis.filter_map(|&phi| liveness.number(phi)).for_each(|phi| live.remove(phi));
            for member in cfg.body(block).skip(1) {
                liveness.live_in[member.index()].union_with(&live);
            }
            liveness.live_in[block.index()] = live;
        }
        liveness
    }

    fn number(&self, value: Node) -> Option<usize> {
        Some(self.numbers[value].checked_sub(1)? as usize)
    }

    /// The tracked values, each after those that dominate it.
    pub(crate) fn values(&self) -> &[Node] {
        &self.values
    }

    /// What is live as a block starts, its own phis aside.
    pub(crate) fn live_in(&self, block: Block) -> impl Iterator<Item = Node> {
        self.live_in[block.index()].ones().map(|number| self.values[number])
    }

    pub(crate) fn is_live_in(&self, block: Block, value: Node) -> bool {
        self.number(value).is_some_and(|number| self.live_in[block.index()].contains(number))
    }

    pub(crate) fn members(&self, live: &Live) -> impl Iterator<Item = Node> {
        live.0.ones().map(|number| self.values[number])
    }

    /// Visits a block's nodes last first, each with what is live after it and what dies at it: the
    /// values whose last use, or whose unused definition, it is. Returns what is live before them all.
    pub(crate) fn walk_back(
        &self,
        block: Block,
        mut visit: impl FnMut(Node, &Live, &[Node]),
    ) -> Live {
        let mut live = Live(FixedBitSet::with_capacity(self.values.len()));
        let data = &self.cfg[block];
        for &to in &data.successors {
            live.0.union_with(&self.live_in[to.index()]);
            let edge = self.cfg.edge_index(block);
            let passed = self.cfg[to].phis.iter().map(|&phi| self.graph.values(phi)[edge]);
            live.0.extend(passed.filter_map(|value| self.number(value)));
        }
        let (mut dying, mut later_state) = (SmallVec::<[Node; 16]>::new(), None);
        for &node in data.effects.iter().chain(&data.terminator).rev() {
            let mut note = |value| {
                let is_dead = self.number(value).is_some_and(|number| !live.0.contains(number));
                if is_dead && !dying.contains(&value) {
                    dying.push(value);
                }
            };
            note(node);
            visit_values(self.graph, self.graph.values(node), &mut note);
            if let Some(state) = self.graph.frame_state(node) {
                visit_differences(self.graph, state, later_state.replace(state), &mut note);
            }
            visit(node, &live, &dying);
            live.0.extend(dying.drain(..).filter_map(|value| self.number(value)));
            self.number(node).into_iter().for_each(|number| live.0.remove(number));
        }
        live
    }
}
