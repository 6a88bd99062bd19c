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

/// A slice's start, stop or step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    None,
    Constant(i64),
    /// An object that must be an int.
    Int(Node),
}

impl FunctionBuilder<'_> {
    /// An operand as a bound, if it is `None` or has been an int.
    fn bound(&mut self, index: usize) -> Option<Bound> {
        let Slot::Object(part) = self.frame.get(self.step.operands[index]) else { return None };
        if part == self.none() {
            return Some(Bound::None);
        }
        (self.types(index) == Types::INT).then_some(Bound::Int(part))
    }

    /// The bounds of an operand, if it is a slice that is known.
    pub(super) fn slice_operand(&mut self, index: usize) -> Option<[Bound; 3]> {
        match self.frame.get(self.step.operands[index]) {
            Slot::Slice(parts) => {
                Some(parts.map(|it| if it == self.none() { Bound::None } else { Bound::Int(it) }))
            }
            Slot::Object(object) => {
                let bounds = self.constant_slices.get(&object)?;
                Some(bounds.map(|bound| bound.map_or(Bound::None, Bound::Constant)))
            }
            _ => None,
        }
    }

    /// `sequence[start:stop]`
    pub(super) fn load_between(&mut self) -> Option<Node> {
        let bounds = [self.bound(1)?, self.bound(2)?, Bound::None];
        self.load_slice(self.sequence_kind(self.types(0))?, bounds)
    }

    /// `sequence[start:stop] = source`
    pub(super) fn store_between(&mut self) -> Option<Results> {
        let bounds = [self.bound(2)?, self.bound(3)?, Bound::None];
        self.store_slice(self.sequence_kind(self.types(1))?, bounds)
    }

    /// Only for ints and `None`.
    pub(super) fn build_slice(&mut self) -> Option<Results> {
        let count = self.step.operands.len();
        let subscripts = matches!(self.sole_consumer()?, Action::LoadItem | Action::StoreItem);
        if !subscripts || !(0..count).all(|index| self.bound(index).is_some()) {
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
    fn slice_bounds(&mut self, bounds: [Bound; 3]) -> [Node; 3] {
        let [start, stop, step] = bounds.map(|bound| match bound {
            Bound::None => None,
            Bound::Constant(value) => Some(self.graph.int(value)),
            Bound::Int(object) => Some(self.unbox_int(object)),
        });
        let step = step.unwrap_or_else(|| self.graph.int(1));
        let backwards = self.graph.is_negative(step);
        let [zero, low, high] = [0, i64::MIN, i64::MAX].map(|bound| self.graph.int(bound));
        let start = start.unwrap_or_else(|| self.graph.select(backwards, high, zero));
        let stop = stop.unwrap_or_else(|| self.graph.select(backwards, low, high));
        let is_lowest = self.graph.equals(step, i64::MIN);
        self.reject(is_lowest, Reason::Value);
        [start, stop, step]
    }

    pub(super) fn load_slice(&mut self, kind: Sequence, bounds: [Bound; 3]) -> Option<Node> {
        if let Sequence::ByteArray | Sequence::Array(_) | Sequence::View(_) = kind {
            return None;
        }
        let sequence = self.sequence_operand(0, kind);
        let [start, stop, step] = self.slice_bounds(bounds);
        let slice = self.try_leaf(Leaf::Slice, &[sequence, start, stop, step]);
        Some(self.own_new(slice, self.types(0)))
    }

    pub(super) fn store_slice(&mut self, kind: Sequence, bounds: [Bound; 3]) -> Option<Results> {
        if kind != Sequence::List || self.types(0) != Types::LIST || bounds[2] != Bound::None {
            return None;
        }
        let [source, list] = [0, 1].map(|index| self.sequence_operand(index, kind));
        let [start, stop, _] = self.slice_bounds(bounds);
        self.try_leaf(Leaf::AssignSlice, &[list, start, stop, source]);
        Some(Results::new())
    }
}
