//! Takes apart the iterator of the loop at which the code is entered, so that this loop runs as
//! fast as one that compiled code has begun itself.

use pelamis_graph::{Comparison, Machine, Node};
use pelamis_mir::{Action, Kind};

use super::blocks::{Blocks, chain};
use super::frame::Slot;
use super::sequences::Sequence;
use super::{FunctionBuilder, Step};
use crate::alias::{FIXED, ITERATORS};
use crate::emit::{Emit, WORD, int32, reference_count, word};
use crate::{Entry, Feedback, Reason, Walk};

/// No count that starts this near zero can overflow.
const COUNT_LIMIT: i64 = 1 << 61;

impl<'a> FunctionBuilder<'a> {
    /// The first step of the header that has been reached, if it asks for the next item.
    pub(super) fn loop_step(&self) -> Option<Step<'a>> {
        let unit = self.scope.unit;
        let node = chain(unit.function, self.scope.blocks.opener(self.scope.block)).next()?;
        let Kind::Serial { action: action @ Action::Next, operands, results, after, .. } =
            &unit.function.nodes[node].kind
        else {
            return None;
        };
        let site = unit.feedback.get(unit.function.nodes[node].before.as_ref()?.offset);
        Some(Step {
            node,
            action: *action,
            operands,
            results,
            after,
            site: site.unwrap_or(Feedback::blank()),
        })
    }

    pub(super) fn adopt_iterator(&mut self) -> Option<()> {
        let is_first = self.callers.is_empty()
            && self.scope.block == self.scope.blocks.successor(Blocks::entry(), 0);
        (is_first && matches!(self.request.entry, Entry::Loop(_))).then_some(())?;
        self.step = self.loop_step().filter(|step| !step.site.generic)?;
        let kind = |operand| self.sole_array_kind(operand).map(Sequence::NdArray);
        let kinds = [kind(0), kind(1)];
        let (object, none) = (self.operand(0), self.none());
        let slot = match (self.step.site.walk?, kinds) {
            (Walk::Counting, _) => self.adopt_count(object),
            (Walk::Elements, [Some(kind), _]) => {
                let iterator = self.address(object);
                let [array, index] = self.position_in_array(iterator);
                Slot::SequenceIterator([self.retain(array), index], kind)
            }
            (Walk::Numbered, [Some(kind), _]) => {
                let [start, array, index] = self.parts_of_enumerate(object);
                Slot::Enumerate([start, self.retain(array), none, index], kind)
            }
            (Walk::Zipped, [Some(first_kind), Some(second_kind)]) => {
                let [first, second, index] = self.parts_of_zip(object);
                Slot::Zip(
                    [self.retain(second), self.retain(first), none, none, index],
                    [first_kind, second_kind],
                )
            }
            _ => return None,
        };
        // Of what it holds, only numbers and rows can die with it.
        self.release_quietly(object);
        self.frame.set(self.step.operands[0], slot);
        Some(())
    }

    /// Leaves unless the object is of a class, and has no other holder.
    fn require_sole(&mut self, object: Node, class: i64) {
        self.require_type(object, class);
        self.require_field(object, reference_count(self.layout), 1);
    }

    fn retain(&mut self, address: Node) -> Node {
        let borrowed = self.borrow(address);
        let reference = self.surrender(borrowed);
        self.own(reference, false)
    }

    fn adopt_count(&mut self, object: Node) -> Slot {
        let (layout, iterator) = (self.layout, self.address(object));
        self.require_sole(iterator, layout.range_iterator_type);
        self.require_field(iterator, word(layout.range_iterator_step, FIXED), 1);
        let [start, length] = [layout.range_iterator_start, layout.range_iterator_length]
            .map(|offset| self.graph.load(iterator, word(offset, ITERATORS)));
        let index = layout
            .range_iterator_index
            .map(|offset| self.graph.load(iterator, word(offset, ITERATORS)));
        let next = index.map_or(start, |index| self.graph.binary(Machine::Add, start, index));
        let stop = self.checked(Machine::CheckedAdd, start, length);
        Slot::RangeIterator { bounds: [next, stop, self.graph.int(1)], ascending: true }
    }

    /// The address of what an iterator goes through, and its next index.
    fn position_in_array(&mut self, iterator: Node) -> [Node; 2] {
        self.require_sole(iterator, self.layout.sequence_iterator_type);
        let array = self.load_present(iterator, word(self.layout.iterator_sequence, ITERATORS));
        self.require_type(array, self.numpy().array);
        [array, self.graph.load(iterator, word(self.layout.iterator_index, ITERATORS))]
    }

    fn parts_of_enumerate(&mut self, object: Node) -> [Node; 3] {
        let enumerate = self.address(object);
        self.require_sole(enumerate, self.layout.enumerate_type);
        let count = self.graph.load(enumerate, word(self.layout.enumerate_count, ITERATORS));
        let is_modest = self.graph.within(count, -COUNT_LIMIT, COUNT_LIMIT);
        self.require(is_modest, Reason::Value);
        let iterator = self.graph.load(enumerate, word(self.layout.enumerate_iterator, FIXED));
        let [array, index] = self.position_in_array(iterator);
        [self.checked(Machine::CheckedSubtract, count, index), array, index]
    }

    fn parts_of_zip(&mut self, object: Node) -> [Node; 3] {
        let (layout, zip) = (self.layout, self.address(object));
        self.require_sole(zip, layout.zip_type);
        self.require_field(zip, word(layout.zip_size, FIXED), 2);
        self.require_field(zip, int32(layout.zip_is_strict, FIXED), 0);
        let iterators = self.graph.load(zip, word(layout.zip_iterators, FIXED));
        let [[first, index], [second, other_index]] = [0, WORD].map(|offset| {
            let iterator = self.graph.load(iterators, word(layout.tuple_items + offset, FIXED));
            self.position_in_array(iterator)
        });
        let are_level = self.graph.compare(Comparison::Equal, index, other_index);
        self.require(are_level, Reason::Value);
        [first, second, index]
    }
}
