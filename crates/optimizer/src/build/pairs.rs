//! `enumerate` and `zip` of lists, tuples and text, in a loop that unpacks each pair at once.
//!
//! Neither the iterator nor its pairs are allocated. The real ones keep their last pair for the
//! next, and so hold its items until then; so do these.

use pelamis_graph::{Comparison, Hint, Machine, Node};
use pelamis_mir::{Action, After, Kind};

use super::FunctionBuilder;
use super::blocks::onward;
use super::calls::FIRST;
use super::control::Path;
use super::frame::Slot;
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
        let action = |node| match function.nodes[node].kind {
            Kind::Serial { action, .. } if action != Action::Assign => Some(action),
            _ => None,
        };
        let ahead = || onward(function, self.step.node).skip(1).take(LOOK_AHEAD);
        let unpacks = |node| match function.nodes[node].kind {
            Kind::If { on_true, .. } => {
                onward(function, on_true).find_map(action) == Some(Action::Unpack)
            }
            _ => false,
        };
        let has_failed = |node| {
            let site = self.scope.unit.feedback.get(function.nodes[node].offset);
            action(node) == Some(Action::Next) && site.is_some_and(|site| site.generic)
        };
        self.iterable_kind(self.types(operand)).is_some()
            && self.sole_consumer() == Some(Action::GetIterator)
            && ahead().filter_map(action).any(|action| action == Action::Next)
            && ahead().any(unpacks)
            && !ahead().any(has_failed)
    }

    fn paired_operand(&mut self, index: usize) -> (Node, Sequence) {
        let kind = self.iterable_kind(self.types(index)).expect("it can be paired");
        let sequence = self.operand(index);
        self.expect_sequence(sequence, kind);
        (sequence, kind)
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
        let address = self.address(sequence);
        let more = self.is_before_end(address, kind, index);
        self.fork(more, |this, more| {
            if more {
                let item = this.item(address, kind, index);
                let following = this.graph.with_constant(Machine::Add, index, 1);
                let number = this.graph.binary(Machine::Add, start, index);
                let pair = [this.box_number(number), item];
                this.give_pair(
                    Slot::Enumerate([start, sequence, item, following], kind),
                    pair,
                    &[last],
                );
            }
        })
    }

    pub(super) fn next_zipped(&mut self, fields: [Node; 5], kinds: [Sequence; 2]) -> Path {
        let [second, first, last_second, last_first, index] = fields;
        let addresses = [first, second].map(|sequence| self.address(sequence));
        let frame = self.frame.clone();
        let has_first = self.is_before_end(addresses[0], kinds[0], index);
        let [Some(more), Some(ended)] = self.graph.branch(has_first, Hint::None) else {
            unreachable!("a length is never known");
        };
        self.graph.enter(ended);
        self.end_zip(&[first, second, last_second, last_first]);
        self.jump(1);

        self.graph.enter(more);
        self.frame = frame;
        if let Sequence::List | Sequence::ListOrTuple = kinds[0] {
            self.require_in_place(last_first, addresses[0], kinds[0], index);
        }
        let one = self.item(addresses[0], kinds[0], index);
        let has_second = self.is_before_end(addresses[1], kinds[1], index);
        self.fork(has_second, |this, more| {
            if !more {
                return this.end_zip(&[last_first, second, first, last_second, one]);
            }
            let other = this.item(addresses[1], kinds[1], index);
            let following = this.graph.with_constant(Machine::Add, index, 1);
            let zip = Slot::Zip([second, first, other, one, following], kinds);
            this.give_pair(zip, [one, other], &[last_first, last_second]);
        })
    }

    /// Leaves unless the sequence still holds the item before `index`. A real `zip` lets go of that
    /// before it looks at its second sequence, which a finalizer could change.
    fn require_in_place(&mut self, last: Node, sequence: Node, kind: Sequence, index: Node) {
        let has_begun = self.graph.differs(index, 0);
        let before = self.graph.binary(Machine::Subtract, index, has_begun);
        let held = self.item(sequence, kind, before);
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
