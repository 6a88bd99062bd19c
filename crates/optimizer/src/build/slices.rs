//! Slices that go straight into a subscript, and so need no object.

use pelamis_graph::Node;
use pelamis_mir::Action;
use smallvec::smallvec;

use super::FunctionBuilder;
use super::actions::Results;
use super::frame::Slot;
use super::sequences::Sequence;
use crate::emit::Emit;
use crate::{Leaf, Reason, Types};

impl FunctionBuilder<'_> {
    /// Only for ints and `None`.
    pub(super) fn build_slice(&mut self) -> Option<Results> {
        let count = self.step.operands.len();
        let is_plain = |index| match self.frame.get(self.step.operands[index]) {
            Slot::Object(part) if self.known.get(&part) == Some(&Types::NONE) => true,
            _ => self.types(index) == Types::INT,
        };
        let subscripts = matches!(self.sole_consumer()?, Action::LoadItem | Action::StoreItem);
        if !subscripts || !(0..count).all(is_plain) {
            return None;
        }
        let parts = [0, 1, 2].map(|index| {
            if index >= count {
                return self.none();
            }
            if self.types(index) == Types::INT {
                self.int_operand(index);
            }
            self.operand(index)
        });
        Some(smallvec![Slot::Slice(parts)])
    }

    /// Start, stop and step, with `None` filled in.
    fn slice_bounds(&mut self, parts: [Node; 3]) -> [Node; 3] {
        let none = self.none();
        let [start, stop, step] = parts.map(|part| (part != none).then(|| self.unbox_int(part)));
        let step = step.unwrap_or_else(|| self.graph.int(1));
        let backwards = self.graph.is_negative(step);
        let [zero, low, high] = [0, i64::MIN, i64::MAX].map(|bound| self.graph.int(bound));
        let start = start.unwrap_or_else(|| self.graph.select(backwards, high, zero));
        let stop = stop.unwrap_or_else(|| self.graph.select(backwards, low, high));
        let is_lowest = self.graph.equals(step, i64::MIN);
        self.reject(is_lowest, Reason::Value);
        [start, stop, step]
    }

    pub(super) fn load_slice(&mut self, kind: Sequence, parts: [Node; 3]) -> Option<Node> {
        if let Sequence::ByteArray | Sequence::Array(_) = kind {
            return None;
        }
        let sequence = self.sequence_operand(0, kind);
        let [start, stop, step] = self.slice_bounds(parts);
        let slice = self.try_leaf(Leaf::Slice, &[sequence, start, stop, step]);
        Some(self.own_new(slice, self.types(0)))
    }

    pub(super) fn store_slice(&mut self, kind: Sequence, parts: [Node; 3]) -> Option<Results> {
        if kind != Sequence::List || self.types(0) != Types::LIST || parts[2] != self.none() {
            return None;
        }
        let [source, list] = [0, 1].map(|index| self.sequence_operand(index, kind));
        let [start, stop, _] = self.slice_bounds(parts);
        self.try_leaf(Leaf::AssignSlice, &[list, start, stop, source]);
        Some(Results::new())
    }
}
