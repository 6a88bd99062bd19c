//! Answers what is asked of a value that may have no box, from its parts where it can.

use pelamis_graph::{Builder, Exit, Hint, Machine, Node};

use super::kinds::Others;
use super::parts::Parts;
use super::{Copier, Selection};
use crate::exit::UNBOXED;
use crate::number::{Number, Numbers};
use crate::operators::Python;

impl Selection<'_> {
    /// Whether a pair lacks its box.
    pub(super) fn lacks_box(&self, copier: &mut Copier<'_>, value: Node) -> Node {
        copier.new.effect(Python::Is(UNBOXED), &[self.boxes[&value]])
    }

    pub(super) fn is_number(&mut self, copier: &mut Copier<'_>, old: Node, number: Number) -> Node {
        let value = copier.old.values(old)[0];
        let (kinds, parts) = (self.kinds_here(copier, value), self.parts_here(copier, value));
        if !kinds.numbers.contains(number) && !kinds.others.contains(Others::UNKNOWN) {
            return copier.new.int(0);
        }
        if kinds.is_number() {
            self.asked.insert(value, number);
            return parts.is(&mut copier.new, number);
        }
        let (op, object) = (copier.old.op(old), self.copy(copier, value));
        if self.still_boxless(copier, value).is_none() {
            return copier.new.effect(op, &[object]);
        }
        let lacks_box = self.lacks_box(copier, value);
        copier.new.choose(lacks_box, Hint::None, |new, lacks_box| {
            [if lacks_box { parts.is(new, number) } else { new.effect(op, &[object]) }]
        })[0]
    }

    pub(super) fn unbox(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        number: Number,
        exit: Exit,
    ) -> Node {
        let value = copier.old.values(old)[0];
        let (kinds, own) = (self.kinds_here(copier, value), self.parts_here(copier, value));
        let carried = |copier: &mut Copier<'_>| {
            [0, number.parts().len() - 1].map(|it| own.get(&mut copier.new, number.parts()[it]))
        };
        if kinds.is_number() && kinds.numbers == Numbers::of(number) {
            return carried(copier)[0];
        }
        let (operands, mut raw) = (self.copy_operands(copier, old), carried(copier));
        let (op, object, state) = (copier.old.op(old), operands[0], operands[1]);
        let open = |new: &mut Builder<Python>| {
            let first = new.effect(op, &[object, state]);
            [
                first,
                if number.parts().len() > 1 {
                    new.effect(Python::Imaginary(number), &[object])
                } else {
                    first
                },
            ]
        };
        // Each guard is put so that it is likely the test of a branch that has led here.
        if kinds.is_number() && self.asked.get(&value) == Some(&number) {
            let is_same = own.is(&mut copier.new, number);
            copier.new.guard(is_same, true, exit, state);
        } else if kinds.is_number() {
            for other in kinds.numbers.iter().filter(|&other| other != number) {
                let is_other = own.is(&mut copier.new, other);
                copier.new.guard(is_other, false, exit, state);
            }
        } else if self.still_boxless(copier, value).is_some() {
            let lacks_box = self.lacks_box(copier, value);
            raw = copier.new.choose(lacks_box, Hint::None, |new, lacks_box| {
                if !lacks_box {
                    return open(new);
                }
                let is_same = own.is(new, number);
                new.guard(is_same, true, exit, state);
                raw
            });
        } else {
            raw = open(&mut copier.new);
        }
        let parts = Parts::of(&mut copier.new, number, &raw);
        self.unboxed.entry(value).or_default().push((copier.block(), number, parts));
        raw[0]
    }

    pub(super) fn reject_nan(&mut self, copier: &mut Copier<'_>, old: Node, exit: Exit) {
        let &[value, state] = copier.old.operands(old) else {
            unreachable!("it has a value and a state")
        };
        let Some(numbers) = self.still_boxless(copier, value) else { return };
        let is_nan = self.parts[&value].is_nan(&mut copier.new, numbers);
        if copier.new.int_value(is_nan) != Some(0) {
            let state = self.copy(copier, state);
            copier.new.guard(is_nan, false, exit, state);
        }
        self.regular.push(value);
    }

    pub(super) fn any_boxless(&self, copier: &mut Copier<'_>, values: &[Node]) -> Node {
        let mut any = copier.new.int(0);
        for &value in values {
            if self.still_boxless(copier, value).is_some() {
                let lacks_box = self.lacks_box(copier, value);
                any = copier.new.pure(Machine::Or, &[any, lacks_box]);
            }
        }
        any
    }
}
