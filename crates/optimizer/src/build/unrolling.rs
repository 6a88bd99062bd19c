//! Decides which loops are built once for each iteration: those over a few constants, such as the
//! offsets of a stencil. The loop around them can then be vectorized.

use pelamis_graph::Block;
use pelamis_mir::{Action, NodeId};

use super::FunctionBuilder;
use super::blocks::{action, chain};
use super::frame::Slot;
use crate::Site;

const TRIP_LIMIT: i64 = 5;
/// How many instructions all the copies may have together.
const STEP_LIMIT: usize = 700;

impl FunctionBuilder<'_> {
    /// Whether the loop whose header has been reached is to be unrolled.
    pub(super) fn admit_unrolling(&mut self) -> bool {
        let Some(trips) = self.trips_left().filter(|&trips| trips <= TRIP_LIMIT) else {
            return false;
        };
        let (unit, flow, header) = (self.scope.unit, &self.scope.blocks.flow, self.scope.block);
        let offsets = flow.body(header).flat_map(|block| self.nodes_of(block));
        let offsets =
            offsets.filter_map(|node| Some(unit.function.nodes[node].before.as_ref()?.offset));
        let sites: Vec<&Site> = offsets.filter_map(|offset| unit.feedback.get(offset)).collect();
        let steps = self.unrolled_steps + trips as usize * sites.len();
        let mut inner = flow.body(header).skip(1).filter(|&block| flow.is_header(block));
        let pays = steps <= STEP_LIMIT
            && sites.iter().any(|site| site.array.is_some() || !site.ndarrays.is_empty())
            && !sites.iter().any(|site| site.may_call_out())
            && inner.all(|inner| self.stops_at_a_literal(inner));
        if pays {
            self.unrolled_steps = steps;
        }
        pays
    }

    /// How often that loop will still go round, if it counts through constants.
    pub(super) fn trips_left(&self) -> Option<i64> {
        let Slot::RangeIterator { bounds, .. } = self.frame.get(self.loop_step()?.operands[0])
        else {
            return None;
        };
        let [next, stop, step] = bounds.map(|bound| self.graph.int_value(bound));
        let distance = stop?.checked_sub(next?)?;
        Some(distance.checked_add(step? - step?.signum())?.checked_div(step?)?.max(0))
    }

    fn nodes_of(&self, block: Block) -> impl Iterator<Item = NodeId> {
        chain(self.scope.unit.function, self.scope.blocks.opener(block))
    }

    /// Whether a loop is likely to be over such a range, as far as can be told before it is reached.
    fn stops_at_a_literal(&self, header: Block) -> bool {
        let before =
            self.scope.blocks.flow.dominator(header).into_iter().flat_map(|it| self.nodes_of(it));
        let function = self.scope.unit.function;
        let actions: Vec<Action> = before.filter_map(|node| action(function, node)).collect();
        actions
            .windows(3)
            .any(|it| matches!(it, [Action::Literal(_), Action::Call { .. }, Action::GetIterator]))
    }
}
