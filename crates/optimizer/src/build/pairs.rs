//! `enumerate` and `zip` of lists, tuples, text and arrays, in a loop that unpacks each pair at once.
//!
//! Neither the iterator nor its pairs are allocated. The real ones keep their last pair for the
//! next, and so hold its items until then; so do these, but for an array's, whose lives no one
//! can see.

use pelamis_graph::{Comparison, Hint, Machine, Node};
use pelamis_mir::{Action, After, Kind, NodeId};

use super::FunctionBuilder;
use super::blocks::{action, onward};
use super::control::Path;
use super::frame::Slot;
use super::intrinsics::FIRST;
use super::sequences::Sequence;
use crate::Reason;
use crate::emit::Emit;

/// How many nodes lie at most between the call and the loop's test.
const LOOK_AHEAD: usize = 8;
/// No count from a start this close to zero can overflow.
const START_LIMIT: i64 = 1 << 30;

impl FunctionBuilder<'_> {
    /// Whether an operand has been such a sequence, and the call's result goes to such a loop.
    pub(super) fn can_pair(&self, operand: usize) -> bool {
        let function = self.scope.unit.function;
        let unpacks = |node| match function.nodes[node].kind {
            Kind::If { on_true, .. } => {
                onward(function, on_true).find_map(|it| action(function, it))
                    == Some(Action::Unpack)
            }
            _ => false,
        };
        self.iterable_kind(operand).is_some()
            && self.sole_consumer() == Some(Action::GetIterator)
            && self.ahead().any(|node| action(function, node) == Some(Action::Next))
            && self.ahead().any(unpacks)
            && !self.loop_has_failed()
    }

    /// Whether guards have kept failing where the loop that follows asks for an item.
    pub(super) fn loop_has_failed(&self) -> bool {
        let unit = self.scope.unit;
        self.ahead().any(|node| {
            let site = unit.feedback.get(unit.function.nodes[node].offset);
            action(unit.function, node) == Some(Action::Next)
                && site.is_some_and(|site| site.generic)
        })
    }

    fn ahead(&self) -> impl Iterator<Item = NodeId> {
        onward(self.scope.unit.function, self.step.node).skip(1).take(LOOK_AHEAD)
    }

    /// An item for a pair, and what the iterator goes on holding for it.
    fn paired_item(&mut self, sequence: Node, kind: Sequence, index: Node) -> [Node; 2] {
        let item = self.item_of(sequence, kind, index);
        if let Sequence::NdArray(_) = kind { [item, self.none()] } else { [item; 2] }
    }

    fn paired_operand(&mut self, index: usize) -> (Node, Sequence) {
        let kind = self.iterable_kind(index).expect("it can be paired");
        (self.iterable_operand(index, kind), kind)
    }

    pub(super) fn enumerate(&mut self) -> Slot {
        let ((sequence, kind), zero) = (self.paired_operand(FIRST), self.graph.int(0));
        let has_start = self.step.operands.len() > FIRST + 1;
        let start = if has_start { self.int_operand(FIRST + 1) } else { zero };
        let is_modest = self.graph.within(start, -START_LIMIT, START_LIMIT);
        self.require(is_modest, Reason::Value);
        Slot::Enumerate([start, sequence, self.none(), zero], kind)
    }

    pub(super) fn zip(&mut self) -> Slot {
        let [(first, first_kind), (second, second_kind)] =
            [FIRST, FIRST + 1].map(|index| self.paired_operand(index));
        let (none, zero) = (self.none(), self.graph.int(0));
        Slot::Zip([second, first, none, none, zero], [first_kind, second_kind])
    }

    pub(super) fn next_numbered(&mut self, fields: [Node; 4], kind: Sequence) -> Path {
        let [start, sequence, last, index] = fields;
        let more = self.has_item(sequence, kind, index);
        self.fork(more, |this, more| {
            if more {
                let [item, held] = this.paired_item(sequence, kind, index);
                let following = this.graph.with_constant(Machine::Add, index, 1);
                let number = this.graph.binary(Machine::Add, start, index);
                let pair = [this.box_number(number), item];
                this.give_pair(
                    Slot::Enumerate([start, sequence, held, following], kind),
                    pair,
                    &[last],
                );
            }
        })
    }

    pub(super) fn next_zipped(&mut self, fields: [Node; 5], kinds: [Sequence; 2]) -> Path {
        let [second, first, last_second, last_first, index] = fields;
        let [has_first, has_second] = [(first, kinds[0]), (second, kinds[1])]
            .map(|(it, kind)| self.has_item(it, kind, index));
        let frame = self.frame.clone();
        let [Some(more), Some(ended)] = self.graph.branch(has_first, Hint::None) else {
            unreachable!("a length is never known");
        };
        self.graph.enter(ended);
        self.end_zip(&[first, second, last_second, last_first]);
        self.jump(1);

        self.graph.enter(more);
        self.frame = frame;
        if let Sequence::List | Sequence::ListOrTuple = kinds[0] {
            self.require_in_place(last_first, first, kinds[0], index);
        }
        let [one, one_held] = self.paired_item(first, kinds[0], index);
        self.fork(has_second, |this, more| {
            if !more {
                return this.end_zip(&[last_first, second, first, last_second, one]);
            }
            let [other, other_held] = this.paired_item(second, kinds[1], index);
            let following = this.graph.with_constant(Machine::Add, index, 1);
            let zip = Slot::Zip([second, first, other_held, one_held, following], kinds);
            this.give_pair(zip, [one, other], &[last_first, last_second]);
        })
    }

    /// Leaves unless the sequence still holds the item before `index`. A real `zip` lets go of that
    /// before it looks at its second sequence, which a finalizer could change.
    fn require_in_place(&mut self, last: Node, sequence: Node, kind: Sequence, index: Node) {
        let has_begun = self.graph.differs(index, 0);
        let before = self.graph.binary(Machine::Subtract, index, has_begun);
        let held = self.item_of(sequence, kind, before);
        let [held, last] = [held, last].map(|item| self.address(item));
        let has_moved = self.graph.compare(Comparison::NotEqual, held, last);
        let is_lost = self.graph.binary(Machine::And, has_begun, has_moved);
        self.reject(is_lost, Reason::Changed);
    }

    fn give_pair(&mut self, iterator: Slot, pair: [Node; 2], replaced: &[Node]) {
        let After::Fork(points) = self.step.after else { unreachable!("Next forks") };
        self.frame.set(self.step.operands[0], iterator);
        let pair = self.new_tuple(pair[..].into());
        self.define([Slot::Object(pair)]);
        self.release(replaced, &points[0]);
    }

    fn end_zip(&mut self, released: &[Node]) {
        let After::Fork(points) = self.step.after else { unreachable!("Next forks") };
        let null = self.null();
        self.frame.set(self.step.operands[0], Slot::Object(null));
        self.release(released, &points[1]);
    }
}
