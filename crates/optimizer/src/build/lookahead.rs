//! Looks a short way along the MIR, to tell what will become of a step's result.

use pelamis_mir::{Action, Kind, Name, Node as Mir, NodeId, UnaryOp};

use super::FunctionBuilder;
use super::blocks::onward;

/// How many nodes are searched for what comes next.
const LOOK_AHEAD: usize = 12;

impl FunctionBuilder<'_> {
    /// The first node after `node` that starts an instruction, as far as a short look shows.
    pub(super) fn next_instruction(&self, node: NodeId) -> Option<NodeId> {
        let function = self.scope.unit.function;
        onward(function, node).skip(1).take(LOOK_AHEAD).find(|&next| {
            let next = &function.nodes[next];
            matches!(next.kind, Kind::Serial { .. }) && next.before.is_some()
        })
    }

    /// The action that soon takes this step's result as its last operand, if nothing else can.
    pub(super) fn sole_consumer(&self) -> Option<Action> {
        let (function, mut name) = (self.scope.unit.function, *self.step.results.first()?);
        let count = |names: &[Name], name| names.iter().filter(|&&other| other == name).count();
        for node in onward(function, self.step.node).skip(1).take(LOOK_AHEAD) {
            let node = &function.nodes[node];
            if node.before.as_ref().is_some_and(|point| count(&point.stack, name) != 1) {
                return None;
            }
            let Kind::Serial { action, operands, results, .. } = &node.kind else { continue };
            match (operands.iter().position(|&operand| operand == name), action) {
                (None, _) => {}
                (Some(index), Action::Assign) if count(operands, name) == 1 => {
                    name = results[index]
                }
                (Some(index), _) => return (index + 1 == operands.len()).then_some(*action),
            }
        }
        None
    }

    /// Whether the step's result is tested next, and is then gone.
    pub(super) fn is_only_tested(&self) -> bool {
        let next =
            self.next_instruction(self.step.node).map(|node| &self.scope.unit.function.nodes[node]);
        let Some(Mir { kind: Kind::Serial { action, after, .. }, before: Some(before), .. }) = next
        else {
            return false;
        };
        let is_popped = after.points().iter().all(|point| point.stack.len() < before.stack.len());
        self.sole_consumer() == Some(*action)
            && (matches!(action, Action::ToBool | Action::Unary(UnaryOp::Not))
                || (*action == Action::Truth && is_popped))
    }
}
