//! Marks the phis that count, as InductionVariablePhis with their steps and bounds.
//!
//! A bound is anything that the counter is compared with on every path to the back edge. A phi
//! that is always one step behind a counter, as peeling leaves them, is computed from that instead.
//!
//! Requires: a loop with one back edge. The marks last until the next copy, so ranges come next.
//! Cost: one walk over the blocks of each loop.

use smallvec::SmallVec;

use super::ordering::{Ordering, established, ordering};
use crate::{Block, Cfg, Common, EmbedsMachine, Graph, Machine, Node, Rep};

/// The most bounds that a counter is given.
pub(super) const BOUND_LIMIT: usize = 4;
/// The most counters of one loop, so that the cost is not that of its phis times its conditions.
const COUNTER_LIMIT: usize = 16;

/// A phi that changes by a constant in each iteration.
struct Counter {
    phi: Node,
    step: i64,
    /// The value for the next iteration, if it is known not to wrap.
    checked: Option<Node>,
    bounds: SmallVec<[Node; BOUND_LIMIT]>,
}

/// Turns each bounded counter's Phi into an InductionVariablePhi.
pub fn find_induction_variables<O: EmbedsMachine>(graph: &mut Graph<O>) {
    let cfg = graph.cfg();
    for header in cfg.blocks().filter(|&block| cfg.is_header(block)) {
        let head = cfg[header].head;
        if graph.common(head) != Some(Common::Loop(2)) {
            continue;
        }
        let counters = cfg[header].phis.iter().filter_map(|&phi| counter(graph, phi));
        let mut counters: Vec<Counter> = counters.take(COUNTER_LIMIT).collect();
        for &phi in &cfg[header].phis {
            if let Some(counter) = counters.iter().find(|it| it.is_trailed_by(graph, phi)) {
                let back = graph.int(counter.step.wrapping_neg());
                graph.change(phi, Machine::Add, &[counter.phi, back]);
            }
        }
        for order in on_back_edge(graph, &cfg, header) {
            counters.iter_mut().for_each(|counter| counter.bound_by(graph, order));
        }
        for Counter { phi, step, bounds, .. } in
            counters.into_iter().filter(|it| !it.bounds.is_empty())
        {
            let mut inputs = graph.values(phi).to_vec();
            inputs.push(graph.int(step));
            inputs.extend(bounds);
            let op = Common::InductionVariablePhi(inputs.len() as u32);
            inputs.push(head);
            graph.change(phi, op, &inputs);
        }
    }
}

fn counter<O: EmbedsMachine>(graph: &Graph<O>, phi: Node) -> Option<Counter> {
    use Machine::{Add, CheckedAdd, CheckedSubtract, Subtract};
    let next = graph.values(phi)[1];
    let (op, &[left, right]) = (graph.op(next).machine()?, graph.values(next)) else { return None };
    let step = match op {
        Add | CheckedAdd(_) => graph.int_value(right)?,
        Subtract | CheckedSubtract(_) => graph.int_value(right)?.checked_neg()?,
        _ => return None,
    };
    let checked = graph.frame_state(next).map(|_| next);
    let counts = graph.common(phi) == Some(Common::Phi(Rep::Word, 2)) && left == phi && step != 0;
    counts.then_some(Counter { phi, step, checked, bounds: SmallVec::new() })
}

/// The signed comparisons that hold whenever the loop repeats.
fn on_back_edge<O: EmbedsMachine>(graph: &Graph<O>, cfg: &Cfg, header: Block) -> Vec<Ordering> {
    let up = |&block: &Block| cfg.dominator(block).filter(|_| block != header);
    let passed = std::iter::successors(cfg[header].predecessors.last().copied(), up);
    let nodes =
        passed.flat_map(|block| cfg[block].effects.iter().copied().chain([cfg[block].head]));
    let conditions = nodes.filter_map(|node| established(graph, node));
    let orders = conditions.filter_map(|(condition, truth)| ordering(graph, condition, truth));
    orders.filter(|order| order.is_signed).collect()
}

impl Counter {
    fn is_trailed_by<O: EmbedsMachine>(&self, graph: &Graph<O>, phi: Node) -> bool {
        let (&[behind, next], first) = (graph.values(phi), graph.values(self.phi)[0]) else {
            return false;
        };
        let distance = match (graph.op(first).machine(), graph.values(first)) {
            (Some(Machine::Add), &[start, step]) if start == behind => graph.int_value(step),
            _ => {
                graph.int_value(first).zip(graph.int_value(behind)).map(|(a, b)| a.wrapping_sub(b))
            }
        };
        next == self.phi && distance == Some(self.step)
    }

    fn bound_by<O: EmbedsMachine>(&mut self, graph: &mut Graph<O>, order: Ordering) {
        let (own, limit) =
            if self.step > 0 { (order.low, order.high) } else { (order.high, order.low) };
        let bound = if Some(own) == self.checked || (own == self.phi && order.is_strict) {
            Some(limit)
        } else {
            let inclusive = graph.int_value(limit).filter(|_| own == self.phi);
            inclusive.and_then(|last| last.checked_add(self.step.signum())).map(|it| graph.int(it))
        };
        self.bounds.extend(bound.filter(|_| self.bounds.len() < BOUND_LIMIT));
    }
}
