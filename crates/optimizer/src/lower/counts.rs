//! Adds and drops references.

use pelamis_graph::{Builder, Hint, Machine, Node};

use super::{Copier, Lowering};
use crate::Leaf;
use crate::alias::COUNTS;
use crate::emit::{Emit, reference_count, word};
use crate::exit::UNBOXED;
use crate::operators::Python;
use crate::ownership::Traits;

impl Lowering<'_> {
    /// Adds to a count, and returns the sum. An immortal's is kept without a branch.
    fn change_count(&self, new: &mut Builder<Machine>, object: Node, by: i32) -> Node {
        let count = new.load(object, reference_count(self.layout));
        let mut sum = new.with_constant(Machine::Add, count, by.into());
        if self.layout.has_immortals {
            let minus_immortal = new.with_constant(Machine::ShiftRight, count, 63);
            let amount = new.with_constant(Machine::Multiply, minus_immortal, by.abs().into());
            sum = new.binary(if by > 0 { Machine::Add } else { Machine::Subtract }, sum, amount);
        }
        new.store(object, reference_count(self.layout), sum);
        sum
    }

    /// Builds `work` for when `object`, the copy of `old`, is neither null nor `UNBOXED`.
    fn if_object(
        &self,
        new: &mut Builder<Machine>,
        old: Node,
        object: Node,
        work: impl Fn(&mut Builder<Machine>),
    ) {
        if !self.ownership.traits(old).intersects(Traits::MAYBE_NULL | Traits::MAYBE_UNBOXED) {
            return work(new);
        }
        let is_no_object = new.within(object, 0, UNBOXED);
        new.choose(is_no_object, Hint::None, |new, is_no_object| {
            if !is_no_object {
                work(new);
            }
            []
        });
    }

    /// Keeps a debug build's total in step with a change to a count.
    pub(super) fn tally(&self, new: &mut Builder<Machine>, by: i32) {
        if let Some(total) = self.layout.total_count {
            let total = new.int(total);
            new.effect(Machine::Increment(word(0, COUNTS), by), &[total]);
        }
    }

    /// Changes a count in a way that cannot bring it to zero.
    pub(super) fn adjust_count(
        &self,
        new: &mut Builder<Machine>,
        old: Node,
        object: Node,
        by: i32,
    ) {
        if by != 0 && !matches!(new.int_value(object), Some(0..=UNBOXED)) {
            self.if_object(new, old, object, |new| {
                self.tally(new, by);
                if self.layout.has_immortals {
                    self.change_count(new, object, by);
                } else {
                    new.effect(Machine::Increment(reference_count(self.layout), by), &[object]);
                }
            });
        }
    }

    /// Stops holding a value. Returns whether it was held.
    pub(super) fn forget(&mut self, value: Node) -> bool {
        let place = self.held.iter().position(|&held| held == value);
        place.map(|place| self.held.remove(place)).is_some()
    }

    /// Provides a reference to a value: the one that is held, if this use `is_last`.
    pub(super) fn give_reference(&mut self, copier: &mut Copier<'_>, value: Node, is_last: bool) {
        if !(is_last && self.forget(value)) {
            let object = copier.value(self, value);
            self.adjust_count(&mut copier.new, value, object, 1);
        }
    }

    /// Provides the reference that `user` steals.
    pub(super) fn hand_over(&mut self, copier: &mut Copier<'_>, user: Node, value: Node) {
        self.give_reference(copier, value, self.ownership.deaths(user).contains(&value));
    }

    /// Drops a value that dies without a release. Only a shared load outlives its release in this
    /// way, and the heap still holds what it loaded.
    pub(super) fn let_go(&mut self, copier: &mut Copier<'_>, value: Node) {
        if self.forget(value) {
            let object = copier.value(self, value);
            self.adjust_count(&mut copier.new, value, object, -1);
        }
    }

    /// A release counts only if its value is owned and has no later use.
    pub(super) fn release(&mut self, copier: &mut Copier<'_>, old: Node) {
        let value = copier.old.values(old)[0];
        if !self.ownership.is_owned(value) || !self.ownership.deaths(old).contains(&value) {
            return;
        }
        let (free, failure) = match copier.old.op(old) {
            Python::Release(exit) => (Leaf::Free, Some((exit, self.exit_state(copier, old)))),
            _ => (Leaf::FreeNumber, None),
        };
        self.forget(value);
        let object = copier.value(self, value);
        self.if_object(&mut copier.new, value, object, |new| {
            self.tally(new, -1);
            let count = self.change_count(new, object, -1);
            let (dies, zero) = (new.equals(count, 0), new.int(0));
            new.leaf_if(self.host, [dies, zero], free, &[object], failure);
        });
    }
}
