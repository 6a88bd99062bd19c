//! Settles the comparisons and overflow checks that the ranges of their inputs decide.
//!
//! A value's range comes from its operator, from the bounds of an InductionVariablePhi, and from
//! the checks and branches that dominate the use. Those also order values whose ranges are
//! unknown, so that `i < n` removes both the check of `i + 1` and, if `i` counts up from zero, an
//! unsigned check against `n`.
//!
//! Ensures: a settled condition is a constant, which the next copy folds. Critical checks stay.
//! Cost: one walk, with a fixed allowance for each question.

use std::cell::Cell;

use super::facts::Facts;
use super::induction::BOUND_LIMIT;
use super::interval::Interval;
use super::ordering::{Ordering, established, ordering};
use crate::{Block, Cfg, Common, Comparison, EmbedsMachine, Graph, Machine, Node, Rep};

/// How many nodes are looked at to find one range.
const ALLOWANCE: u32 = 24;
/// The most paths of a merge whose ranges are united.
const PATH_LIMIT: u32 = 4;

/// Removes the checks that cannot fail.
pub fn remove_checks_by_range<O: EmbedsMachine>(graph: &mut Graph<O>) {
    let cfg = graph.cfg();
    let (bounds, orders, allowance) = Default::default();
    let mut ranges = Ranges { graph, cfg: &cfg, bounds, orders, allowance };
    let (mut settled, mut exact) = (Vec::new(), Vec::new());
    for block in cfg.blocks() {
        let data = &cfg[block];
        for &node in [data.head].iter().chain(&data.effects).chain(&data.terminator) {
            settled.extend(ranges.outcome(node, block).map(|truth| (node, truth)));
            exact.extend(ranges.without_check(node, block).map(|op| (node, op)));
            ranges.learn_from(node, block);
        }
    }

    for (node, truth) in settled {
        let mut inputs = graph.inputs(node).to_vec();
        inputs[0] = graph.int(truth.into());
        graph.change(node, graph.op(node), &inputs);
    }
    let unchecked = |(node, op)| {
        let values = graph.values(node).to_vec();
        (node, Some(graph.add_for(node, op, &values)))
    };
    let unchecked: Vec<_> = exact.into_iter().map(unchecked).collect();
    graph.bypass(&unchecked);
}

struct Ranges<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    bounds: Facts<Node, Interval>,
    /// For a signed `low` and `high`, whether they are known to differ too.
    orders: Facts<(Node, Node), bool>,
    allowance: Cell<u32>,
}

impl<O: EmbedsMachine> Ranges<'_, O> {
    /// How the condition of a check or a branch must come out.
    fn outcome(&self, node: Node, block: Block) -> Option<bool> {
        let op = self.graph.common(node).filter(|op| !op.is_critical())?;
        let tests = op.requires().is_some() || matches!(op, Common::Branch(..));
        let condition = *self.graph.values(node).first().filter(|_| tests)?;
        match self.graph.op(condition).machine() {
            Some(Machine::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))) => {
                let [left, right] = self.inputs(condition, block);
                (left.max < right.min || right.max < left.min)
                    .then_some(comparison == Comparison::NotEqual)
            }
            _ => [true, false].into_iter().find(|&truth| {
                ordering(self.graph, condition, truth).is_some_and(|order| self.holds(order, block))
            }),
        }
    }

    fn holds(&self, order: Ordering, block: Block) -> bool {
        let [low, high] = [order.low, order.high].map(|node| self.range(node, block));
        let known = self.orders.in_force(&(order.low, order.high), self.cfg, block);
        let as_signed = low.max + i128::from(order.is_strict) <= high.min
            || known.is_some_and(|is_strict| is_strict || !order.is_strict);
        as_signed && (order.is_signed || low.min >= 0)
    }

    /// The plain operator that can replace a checked one.
    fn without_check(&self, node: Node, block: Block) -> Option<Machine> {
        let op = self.graph.op(node).machine()?.unchecked()?;
        let [left, right] = self.inputs(node, block);
        Interval::exact(op, left, right)?.fits().then_some(op)
    }

    /// Learns what follows from control's getting past `node`.
    fn learn_from(&mut self, node: Node, block: Block) {
        let tested = established(self.graph, node);
        let Some(order) = tested.and_then(|(it, truth)| ordering(self.graph, it, truth)) else {
            return;
        };
        let [low, high] = [order.low, order.high].map(|node| self.range(node, block));
        if order.is_signed || high.min >= 0 {
            let (floor, gap) =
                (if order.is_signed { low.min } else { 0 }, i128::from(order.is_strict));
            self.bounds.learn(order.low, block, low.within(Interval::new(floor, high.max - gap)));
            self.bounds.learn(order.high, block, high.within(Interval::new(floor + gap, high.max)));
            self.orders.learn((order.low, order.high), block, order.is_strict);
        }
    }

    fn inputs(&self, node: Node, block: Block) -> [Interval; 2] {
        [0, 1].map(|index| self.range(self.graph.values(node)[index], block))
    }

    fn range(&self, node: Node, block: Block) -> Interval {
        self.allowance.set(ALLOWANCE);
        self.explore(node, Some(block))
    }

    /// The range of a node in a block, or else wherever it is.
    fn explore(&self, node: Node, block: Option<Block>) -> Interval {
        if let Some(value) = self.graph.int_value(node) {
            return Interval::new(value.into(), value.into());
        }
        let learnt = block.and_then(|block| self.bounds.in_force(&node, self.cfg, block));
        let left =
            self.allowance.get().checked_sub(1).filter(|_| self.graph.rep(node) == Some(Rep::Word));
        let derived = left.and_then(|left| {
            self.allowance.set(left);
            self.derive(node, block)
        });
        derived.unwrap_or(Interval::ANY).within(learnt.unwrap_or(Interval::ANY))
    }

    fn derive(&self, node: Node, block: Option<Block>) -> Option<Interval> {
        let (graph, values) = (self.graph, self.graph.values(node));
        let any_of = |nodes: &[Node]| {
            nodes.iter().map(|&it| self.explore(it, block)).reduce(Interval::union)
        };
        match graph.common(node) {
            Some(Common::InductionVariablePhi(_)) => return self.counter(values, block),
            Some(Common::Phi(_, ..=PATH_LIMIT))
                if matches!(graph.common(graph.controls(node)[0]), Some(Common::Merge(_))) =>
            {
                return any_of(values);
            }
            Some(Common::Select(..)) => return any_of(&values[1..]),
            Some(_) => return None,
            None => {}
        }
        match (graph.op(node).machine()?, values) {
            (Machine::Load(access), _) => Some(Interval::loaded(access.memory)),
            (op, _) if op.is_test() => Some(Interval::new(0, 1)),
            (op, &[left, right]) => {
                let exact =
                    Interval::exact(op, self.explore(left, block), self.explore(right, block))?;
                let is_checked = graph.frame_state(node).is_some();
                (exact.fits() || is_checked).then(|| Interval::ANY.within(exact))
            }
            _ => None,
        }
    }

    fn counter(&self, inputs: &[Node], block: Option<Block>) -> Option<Interval> {
        let (entry, step) =
            (self.explore(inputs[0], block), i128::from(self.graph.int_value(inputs[2])?));
        // What is known of a bound here is not known of it in an earlier iteration.
        let bounds = inputs[3..].iter().take(BOUND_LIMIT).map(|&bound| self.explore(bound, None));
        let reach = if step > 0 {
            Interval::new(entry.min, bounds.map(|it| it.max).min()? - 1 + step)
        } else {
            Interval::new(bounds.map(|it| it.min).max()? + 1 + step, entry.max)
        };
        let may_wrap = !reach.fits() && self.graph.frame_state(inputs[1]).is_none();
        (!may_wrap).then(|| Interval::ANY.within(entry.union(reach)))
    }
}
