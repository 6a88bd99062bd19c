//! Recognizes the loops whose header compares a counter with a bound that does not change.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{Block, Cfg, Common, Comparison, EmbedsMachine, Graph, Machine, Node};

/// How deeply an expression is looked into.
pub(super) const DEPTH_LIMIT: u32 = 64;

/// An innermost loop with one back edge.
pub(super) struct Counted<'a> {
    pub(super) cfg: &'a Cfg,
    pub(super) header: Block,
    /// The block with the back edge.
    pub(super) latch: Block,
    /// A phi, to which each iteration adds the step.
    pub(super) counter: Node,
    pub(super) step: Node,
    pub(super) stop: Node,
    /// The loop goes on while this holds of the counter and the stop, in that order if it ascends.
    pub(super) comparison: Comparison,
    pub(super) ascends: bool,
    invariance: RefCell<FxHashMap<Node, bool>>,
}

impl<'a> Counted<'a> {
    pub(super) fn all<O: EmbedsMachine>(graph: &Graph<O>, cfg: &'a Cfg) -> Vec<Self> {
        let innermost = cfg.blocks().filter(|&block| cfg.is_innermost(block));
        innermost.filter_map(|header| Self::new(graph, cfg, header)).collect()
    }

    fn new<O: EmbedsMachine>(graph: &Graph<O>, cfg: &'a Cfg, header: Block) -> Option<Self> {
        let data = &cfg[header];
        let (&[_, latch], &[inside, outside]) = (&data.predecessors[..], &data.successors[..])
        else {
            return None;
        };
        let is_plain = |&it: &Node| matches!(graph.common(it), Some(op @ Common::Branch(..)) if !op.is_critical());
        let test = graph.values(data.terminator.filter(is_plain)?)[0];
        let Machine::Compare(comparison @ (Comparison::Less | Comparison::Below)) =
            graph.op(test).machine()?
        else {
            return None;
        };
        let ascends = data.phis.contains(&graph.values(test)[0]);
        let [counter, stop] = [!ascends, ascends].map(|it| graph.values(test)[usize::from(it)]);
        let step = data.phis.contains(&counter).then(|| step_of(graph, counter))??;
        let invariance = RefCell::default();
        let this =
            Self { cfg, header, latch, counter, step, stop, comparison, ascends, invariance };
        let fits = graph.common(data.head) == Some(Common::Loop(2))
            && this.contains(inside)
            && !this.contains(outside)
            && [step, stop].into_iter().all(|it| this.is_invariant(graph, it));
        fits.then_some(this)
    }

    pub(super) fn contains(&self, block: Block) -> bool {
        self.cfg.contains(self.header, block)
    }

    /// Whether every iteration that goes round passes through the block.
    pub(super) fn always_runs(&self, block: Block) -> bool {
        self.cfg.dominates(block, self.latch)
    }

    /// Whether a value is sure to be made of only what is made outside the loop.
    pub(super) fn is_invariant<O: EmbedsMachine>(&self, graph: &Graph<O>, value: Node) -> bool {
        self.is_invariant_within(graph, value, DEPTH_LIMIT)
    }

    fn is_invariant_within<O: EmbedsMachine>(
        &self,
        graph: &Graph<O>,
        value: Node,
        depth: u32,
    ) -> bool {
        if let Some(block) = self.cfg.block_of(value) {
            return !self.contains(block);
        }
        let known = self.invariance.borrow().get(&value).copied();
        known.unwrap_or_else(|| {
            let mut inputs = graph.operands(value).iter();
            let found =
                depth > 0 && inputs.all(|&it| self.is_invariant_within(graph, it, depth - 1));
            self.invariance.borrow_mut().insert(value, found);
            found
        })
    }
}

/// What a loop's phi gains on its one back edge, if it wraps.
pub(super) fn step_of<O: EmbedsMachine>(graph: &Graph<O>, phi: Node) -> Option<Node> {
    let next = graph.values(phi)[1];
    match (graph.op(next).machine()?, graph.values(next)) {
        (Machine::Add, &[left, step]) if left == phi => Some(step),
        _ => None,
    }
}
