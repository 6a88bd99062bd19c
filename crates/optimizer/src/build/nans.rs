//! Rules out NaNs where a phi would give a float a second name.
//!
//! Only its box can tell a NaN from another, so each such edge would otherwise have to test for one
//! and box it, and every phi that follows would have to be counted.

use pelamis_graph::{Common, Edge, Node, Rep};
use pelamis_mir::Point;

use super::FunctionBuilder;
use super::frame::Frame;
use crate::operators::Python;
use crate::{Reason, Resume};

impl FunctionBuilder<'_> {
    fn rules_out_nans(&self) -> bool {
        self.has_buffers && self.request.daring.expects_finite
    }

    /// What some of the paths have in a place where others have something else.
    pub(super) fn differing_values(&self, paths: &mut [(Edge, Frame)]) -> Vec<Node> {
        if !self.rules_out_nans() {
            return Vec::new();
        }
        let all: Vec<Vec<Node>> = paths.iter_mut().map(|(_, frame)| frame.read()).collect();
        let differs = |&(place, value): &(usize, &Node)| {
            all.iter().any(|other| other.get(place) != Some(value))
        };
        all.iter()
            .flat_map(|values| values.iter().enumerate().filter(differs))
            .map(|(_, &it)| it)
            .collect()
    }

    /// For a path on which some of the frame's values are about to enter phis.
    pub(super) fn reject_aliased_nans(&mut self, entering: &[Node], point: &Point) {
        let values = if self.rules_out_nans() { self.frame.read() } else { return };
        for (place, &value) in values.iter().enumerate() {
            let is_second = values[..place].iter().filter(|&&it| it == value).count() == 1;
            if is_second && entering.contains(&value) {
                self.reject_nan(value, point);
            }
        }
    }

    pub(super) fn reject_nan(&mut self, value: Node, point: &Point) {
        let may_be_one = match self.graph.op(value) {
            Python::Box(number, literal) => number.rep() == Rep::Float && literal == 0,
            _ => matches!(
                self.graph.common(value),
                Some(Common::Phi(Rep::Tagged, _) | Common::LoopExitValue(Rep::Tagged))
            ),
        };
        if may_be_one && self.rules_out_nans() {
            let state = self.frame_state(Resume::At(point.offset), &point.stack, &[]);
            self.graph
                .effect(Python::RejectNan(Reason::Irregular.at(point.offset)), &[value, state]);
        }
    }
}
