//! Ends each path at the first node that cannot be passed: an Unreachable, or a check that fails.
//!
//! What only that path led to goes with it, DeadValues included, and merges lose an input.
//! Cost: one copy, if there is such a node.

use super::edit::Edit;
use crate::copy::Copier;
use crate::{Common, Graph, Node, Operator};

/// Removes the code that follows a certain exit or trap.
pub fn cut_dead_ends<O: Operator>(graph: &mut Graph<O>) {
    let stops_at = |node| stops(graph, graph.common(node), graph.values(node));
    if graph.reachable().into_iter().any(stops_at) {
        Cut.apply(graph, &graph.cfg());
    }
}

fn stops<O: Operator>(graph: &Graph<O>, op: Option<Common>, operands: &[Node]) -> bool {
    let fails = |needed| graph.int_value(operands[0]).is_some_and(|value| (value != 0) != needed);
    op == Some(Common::Unreachable) || op.and_then(Common::requires).is_some_and(fails)
}

struct Cut;

impl<O: Operator> Edit<O> for Cut {
    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let (op, operands) = (copier.old.op(old), copier.operands(self, old));
        match op.common() {
            common if !stops(&copier.new, common, &operands) => {
                return copier.keep_effect(op, &operands);
            }
            Some(Common::DeoptimizeIf(exit, _) | Common::DeoptimizeUnless(exit, _)) => {
                copier.new.terminate(Common::Deoptimize(exit), &operands[1..]);
            }
            _ => {
                copier.new.effect(op, &operands);
                copier.new.terminate(Common::Throw, &[]);
            }
        }
        None
    }
}
