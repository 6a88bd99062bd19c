//! `for` loops. An iterator that only its loop can see stays in registers.

use pelamis_graph::{Comparison, Machine, Node};
use pelamis_mir::{Action, After};
use smallvec::smallvec;

use super::FunctionBuilder;
use super::actions::Results;
use super::control::Path;
use super::frame::Slot;
use super::intrinsics::FIRST;
use super::sequences::Sequence;
use crate::alias::{DETACHES, FIXED, ITERATORS};
use crate::emit::{Emit, word};
use crate::{Reason, Types};

const EITHER_ITERATOR: Types = Types::LIST_ITERATOR.union(Types::TUPLE_ITERATOR);

impl FunctionBuilder<'_> {
    pub(super) fn get_iterator(&mut self) -> Option<Results> {
        let iterator = match self.frame.get(self.step.operands[0]) {
            Slot::Range { bounds, ascending } => Slot::RangeIterator { bounds, ascending },
            iterator @ (Slot::RangeIterator { .. } | Slot::Enumerate(..) | Slot::Zip(..)) => {
                iterator
            }
            _ => {
                let kind = self.iterable_kind(0)?;
                Slot::SequenceIterator([self.iterable_operand(0, kind), self.graph.int(0)], kind)
            }
        };
        if self.sole_consumer() == Some(Action::Next) {
            return Some(smallvec![iterator]);
        }
        self.define([iterator]);
        Some(smallvec![Slot::Object(self.object(self.step.results[0]))])
    }

    /// Whether the argument of `reversed` is a range of consecutive ints that only a loop will see.
    pub(super) fn can_reverse(&self) -> bool {
        let Slot::Range { bounds: [.., step], .. } = self.frame.get(self.step.operands[FIRST])
        else {
            return false;
        };
        self.graph.int_value(step) == Some(1) && self.sole_consumer() == Some(Action::GetIterator)
    }

    pub(super) fn reversed(&mut self) -> Slot {
        let Slot::Range { bounds: [start, stop, _], .. } =
            self.frame.get(self.step.operands[FIRST])
        else {
            unreachable!("nothing else can be reversed");
        };
        let step = self.graph.int(-1);
        let [first, end] =
            [stop, start].map(|bound| self.checked(Machine::CheckedAdd, bound, step));
        Slot::RangeIterator { bounds: [first, end, step], ascending: false }
    }

    pub(super) fn next(&mut self) -> Path {
        let name = self.step.operands[0];
        let types = if self.step.site.generic { Types::OTHER } else { self.types(0) };
        let (list, tuple) = (self.layout.list_iterator_type, self.layout.tuple_iterator_type);
        match (self.frame.get(name), types) {
            (Slot::RangeIterator { bounds: [next, stop, step], ascending }, _) => {
                let (low, high) = if ascending { (next, stop) } else { (stop, next) };
                let more = self.graph.compare(Comparison::Less, low, high);
                self.iterate(more, |this| {
                    let bounds = [this.graph.binary(Machine::Add, next, step), stop, step];
                    this.frame.set(name, Slot::RangeIterator { bounds, ascending });
                    this.box_number(next)
                })
            }
            (Slot::SequenceIterator([sequence, index], kind), _) => {
                let more = self.has_item(sequence, kind, index);
                self.iterate(more, |this| {
                    let following = this.graph.with_constant(Machine::Add, index, 1);
                    this.frame.set(name, Slot::SequenceIterator([sequence, following], kind));
                    this.item_of(sequence, kind, index)
                })
            }
            (Slot::Enumerate(fields, kind), _) => self.next_numbered(fields, kind),
            (Slot::Zip(fields, kinds), _) => self.next_zipped(fields, kinds),
            (_, Types::RANGE_ITERATOR) => self.next_of_range_object(),
            (_, Types::LIST_ITERATOR) => self.next_of_sequence_object(Sequence::List, &[list]),
            (_, Types::TUPLE_ITERATOR) => self.next_of_sequence_object(Sequence::Tuple, &[tuple]),
            (_, EITHER_ITERATOR) => {
                self.next_of_sequence_object(Sequence::ListOrTuple, &[list, tuple])
            }
            _ => {
                if let Some(quiet) = self.quiet() {
                    let item = self.call_quietly(quiet);
                    return self.iterate(item, |this| this.own(item, false));
                }
                self.next_of_any()
            }
        }
    }

    pub(super) fn next_of_any(&mut self) -> Path {
        let Some(results) = self.call_opaque() else {
            self.leave(Reason::Unsupported);
            return Path::Ended;
        };
        self.iterate(results[0], |this| this.own(results[0], false))
    }

    /// Forks on whether there is an item, which `advance` then takes.
    fn iterate(&mut self, more: Node, mut advance: impl FnMut(&mut Self) -> Node) -> Path {
        self.fork(more, |this, more| {
            if more {
                let item = advance(this);
                this.define([Slot::Object(item)]);
            }
        })
    }

    /// Whether a loop's sequence has an item at an index. An array may have changed its kind.
    pub(super) fn has_item(&mut self, sequence: Node, kind: Sequence, index: Node) -> Node {
        if let Sequence::NdArray(kind) = kind {
            let length = self.walked_length(sequence, kind);
            return self.graph.compare(Comparison::Below, index, length);
        }
        let address = self.address(sequence);
        self.is_before_end(address, kind, index)
    }

    /// That item.
    pub(super) fn item_of(&mut self, sequence: Node, kind: Sequence, index: Node) -> Node {
        if let Sequence::NdArray(kind) = kind {
            return self.array_item(sequence, kind, index);
        }
        let address = self.address(sequence);
        self.item(address, kind, index)
    }

    fn is_before_end(&mut self, sequence: Node, kind: Sequence, index: Node) -> Node {
        let length = self.sequence_length(sequence, kind);
        self.graph.compare(Comparison::Below, index, length)
    }

    fn next_of_range_object(&mut self) -> Path {
        let (layout, iterator) = (self.layout, self.operand(0));
        let iterator = self.expect(iterator, layout.range_iterator_type);
        let Some(position) = layout.range_iterator_index else {
            return self.next_of_shrinking_range(iterator);
        };
        let position = word(position, ITERATORS);
        let index = self.graph.load(iterator, position);
        let [start, step, length] =
            [layout.range_iterator_start, layout.range_iterator_step, layout.range_iterator_length]
                .map(|offset| self.graph.load(iterator, word(offset, FIXED)));
        let more = self.graph.compare(Comparison::Less, index, length);
        self.iterate(more, |this| {
            let following = this.graph.with_constant(Machine::Add, index, 1);
            this.graph.store(iterator, position, following);
            let distance = this.graph.binary(Machine::Multiply, index, step);
            let item = this.graph.binary(Machine::Add, start, distance);
            this.box_number(item)
        })
    }

    fn next_of_shrinking_range(&mut self, iterator: Node) -> Path {
        let layout = self.layout;
        let [start, length] = [layout.range_iterator_start, layout.range_iterator_length]
            .map(|offset| word(offset, ITERATORS));
        let (left, zero) = (self.graph.load(iterator, length), self.graph.int(0));
        let more = self.graph.compare(Comparison::Less, zero, left);
        self.iterate(more, |this| {
            let item = this.graph.load(iterator, start);
            let step = this.graph.load(iterator, word(layout.range_iterator_step, FIXED));
            let following = this.graph.binary(Machine::Add, item, step);
            let fewer = this.graph.with_constant(Machine::Subtract, left, 1);
            this.graph.store(iterator, start, following);
            this.graph.store(iterator, length, fewer);
            this.box_number(item)
        })
    }

    fn next_of_sequence_object(&mut self, kind: Sequence, classes: &[i64]) -> Path {
        let After::Fork(points) = self.step.after else { unreachable!("Next forks") };
        let object = self.operand(0);
        let iterator = self.expect_one_of(object, classes);
        let position = word(self.layout.iterator_index, ITERATORS);
        let source = word(self.layout.iterator_sequence, ITERATORS);
        let sequence = self.load_present(iterator, source);
        let index = self.graph.load(iterator, position);
        let more = self.is_before_end(sequence, kind, index);
        self.fork(more, |this, more| {
            if more {
                let following = this.graph.with_constant(Machine::Add, index, 1);
                this.graph.store(iterator, position, following);
                let item = this.item(sequence, kind, index);
                return this.define([Slot::Object(item)]);
            }
            // An exhausted iterator lets go of its sequence, even if it lives on itself.
            let [zero, spent] = [0, -1].map(|value| this.graph.int(value));
            if this.layout.rewound_iterators_hold {
                let is_rewound = this.graph.compare(Comparison::Less, index, zero);
                this.reject(is_rewound, Reason::Value);
            }
            this.graph.store(iterator, position, spent);
            this.graph.store(iterator, word(source.offset, ITERATORS | DETACHES), zero);
            let (sequence, null) = (this.own(sequence, false), this.null());
            this.frame.set(this.step.operands[0], Slot::Object(null));
            this.release(&[sequence, object], &points[1]);
        })
    }
}
