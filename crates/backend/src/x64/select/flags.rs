//! Turns a condition into a node that sets the flags, and the question to ask of them.
//!
//! That node runs right before its user. If the user is pinned, the node may also read memory in
//! place of a Load that nothing else needs, provided that nothing was written in between.

use pelamis_graph::{Access, Builder, Comparison, FloatComparison, Machine, Memory, Node};

use super::{Copier, Selector, vectors};
use crate::x64::condition::{Condition, Outcome};
use crate::x64::{X64, make};

impl Selector<'_> {
    /// Flags, and their outcome that means that `node` is not zero.
    pub(super) fn test(
        &mut self,
        copier: &mut Copier<'_>,
        node: Node,
        user_is_pinned: bool,
    ) -> (Node, Outcome) {
        let (node, negated, may_load) = self.strip_negations(node, user_is_pinned);
        let (flags, outcome) = match (self.graph.op(node), self.graph.values(node)) {
            (
                op @ (Machine::FloatCompare(comparison) | Machine::SingleCompare(comparison)),
                &[left, right],
            ) => {
                let (left, right) = (copier.value(self, left), copier.value(self, right));
                // A NaN compares as below, so an order is asked the other way round.
                let (first, second, outcome) = match comparison {
                    FloatComparison::Equal => (left, right, Outcome::FloatsEqual),
                    FloatComparison::NotEqual => (left, right, Outcome::FloatsDiffer),
                    FloatComparison::Less => (right, left, Outcome::Holds(Condition::Above)),
                    FloatComparison::LessEqual => {
                        (right, left, Outcome::Holds(Condition::AboveEqual))
                    }
                };
                let is_single = op == Machine::SingleCompare(comparison);
                let compare = if is_single { make::single_compare } else { make::float_compare };
                (compare(&mut copier.new, first, second), outcome)
            }
            (op @ (Machine::FloatIsFinite | Machine::SingleIsFinite), &[value]) => {
                let value = copier.value(self, value);
                (
                    test_exponent(&mut copier.new, value, op == Machine::SingleIsFinite),
                    Outcome::Holds(Condition::Below),
                )
            }
            (Machine::VectorAny(lanes), &[value]) => {
                let value = copier.value(self, value);
                (
                    vectors::test_any(&mut copier.new, lanes, value),
                    Outcome::Holds(Condition::NotEqual),
                )
            }
            _ => {
                let (flags, condition) = self.test_words(copier, node, may_load);
                (flags, Outcome::Holds(condition))
            }
        };
        (flags, if negated { !outcome } else { outcome })
    }

    /// As [`Self::test`], for a floating user that can ask only one question.
    pub(super) fn simple_test(&mut self, copier: &mut Copier<'_>, node: Node) -> (Node, Condition) {
        let (flags, equal) = match self.test(copier, node, false) {
            (flags, Outcome::Holds(condition)) => return (flags, condition),
            (flags, outcome) => (flags, outcome == Outcome::FloatsEqual),
        };
        let &[mut left, mut right] = copier.new.values(flags) else { unreachable!() };
        if copier.new.op(flags) == X64::SingleCompare {
            [left, right] = [left, right].map(|it| make::single_to_float(&mut copier.new, it));
        }
        let mask = make::float_equal_mask(&mut copier.new, left, right);
        let bits = make::float_to_bits(&mut copier.new, mask);
        let condition = if equal { Condition::NotEqual } else { Condition::Equal };
        (make::test(&mut copier.new, bits, bits), condition)
    }

    /// A comparison as zero or one.
    pub(super) fn truth_value(&mut self, copier: &mut Copier<'_>, node: Node) -> Node {
        let (flags, condition) = self.simple_test(copier, node);
        let zero = copier.new.int(0);
        make::set(&mut copier.new, flags, zero, condition)
    }

    /// Looks through comparisons with zero. Returns what is left, whether it is negated, and
    /// whether a pinned user alone depends on it.
    fn strip_negations(&self, mut node: Node, user_is_pinned: bool) -> (Node, bool, bool) {
        let (mut negated, mut alone) = (false, user_is_pinned);
        // A bound keeps a long chain from being walked once for each of its links.
        for _ in 0..4 {
            match (self.graph.op(node), self.graph.values(node)) {
                (
                    Machine::Compare(it @ (Comparison::Equal | Comparison::NotEqual)),
                    &[inner, zero],
                ) if self.graph.int_value(zero) == Some(0) => {
                    alone &= self.uses[node] == 1;
                    (node, negated) = (inner, negated != (it == Comparison::Equal));
                }
                _ => break,
            }
        }
        (node, negated, alone && self.uses[node] == 1)
    }

    fn test_words(
        &mut self,
        copier: &mut Copier<'_>,
        node: Node,
        may_load: bool,
    ) -> (Node, Condition) {
        match (self.graph.op(node), self.graph.values(node)) {
            (Machine::Compare(comparison), &[left, right]) => {
                self.compare(copier, left, right, condition_of(comparison), may_load)
            }
            (Machine::And, &[value, mask]) => {
                (self.test_bits(copier, value, mask, may_load), Condition::NotEqual)
            }
            _ => {
                let in_memory = self.compare_loaded(copier, node, 0, Condition::NotEqual, may_load);
                in_memory.unwrap_or_else(|| {
                    let copy = copier.value(self, node);
                    (make::test(&mut copier.new, copy, copy), Condition::NotEqual)
                })
            }
        }
    }

    fn compare(
        &mut self,
        copier: &mut Copier<'_>,
        left: Node,
        right: Node,
        condition: Condition,
        may_load: bool,
    ) -> (Node, Condition) {
        let whole_load = |node| self.foldable(node, may_load).filter(|it| it.memory == Memory::I64);
        let is_constant = |node| self.graph.int_value(node).is_some();
        let swap = is_constant(left) || (!is_constant(right) && whole_load(right).is_some());
        let (left, right, condition) =
            if swap { (right, left, condition.mirrored()) } else { (left, right, condition) };
        let (access, immediate) = (whole_load(left), self.immediate(right));
        if let Some(constant) = self.graph.int_value(right)
            && let Some(folded) = self.compare_loaded(copier, left, constant, condition, may_load)
        {
            return folded;
        }
        let right = copier.value(self, right);
        if let Some(access) = access {
            let (base, index, address) = self.address_of(copier, left, access);
            return (make::compare_memory(&mut copier.new, base, index, right, address), condition);
        }
        let left = copier.value(self, left);
        let flags = match immediate {
            Some(0) => make::test(&mut copier.new, left, left),
            Some(constant) => make::compare_immediate(&mut copier.new, left, constant),
            None => make::compare(&mut copier.new, left, right),
        };
        (flags, condition)
    }

    /// Compares memory with a constant that it could hold, so that its own width is enough.
    fn compare_loaded(
        &mut self,
        copier: &mut Copier<'_>,
        load: Node,
        constant: i64,
        condition: Condition,
        may_load: bool,
    ) -> Option<(Node, Condition)> {
        let access = self.foldable(load, may_load)?;
        let (bits, condition) = match access.memory {
            Memory::I8 => (i8::try_from(constant).ok()?.into(), condition),
            Memory::U8 => (u8::try_from(constant).ok()?.into(), condition.unsigned()),
            Memory::I32 | Memory::I64 => (i32::try_from(constant).ok()?, condition),
            Memory::U32 => (u32::try_from(constant).ok()? as i32, condition.unsigned()),
            _ => return None,
        };
        let (base, index, address) = self.address_of(copier, load, access);
        let new = &mut copier.new;
        let flags = match access.memory.size() {
            1 => make::compare_memory8_immediate(new, base, index, address, bits as i8),
            4 => make::compare_memory32_immediate(new, base, index, address, bits),
            _ => make::compare_memory64_immediate(new, base, index, address, bits),
        };
        Some((flags, condition))
    }

    fn test_bits(
        &mut self,
        copier: &mut Copier<'_>,
        value: Node,
        mask: Node,
        may_load: bool,
    ) -> Node {
        if let Some(access) = self.foldable(value, may_load)
            && let Some(mask) = self.graph.int_value(mask)
            && let byte @ 0..8 = mask.trailing_zeros() / 8
            && byte < access.memory.size()
            && let Ok(bits) = u8::try_from(mask as u64 >> (8 * byte))
            && let Some(offset) = access.offset.checked_add_unsigned(byte)
        {
            let (base, index, address) =
                self.address_of(copier, value, Access { offset, ..access });
            return make::test_memory8_immediate(&mut copier.new, base, index, address, bits);
        }
        let value = copier.value(self, value);
        match self.immediate(mask) {
            Some(mask) => make::test_immediate(&mut copier.new, value, mask),
            None => {
                let mask = copier.value(self, mask);
                make::test(&mut copier.new, value, mask)
            }
        }
    }

    /// The access of a Load that may as well happen now, as part of its one user.
    fn foldable(&self, node: Node, may_load: bool) -> Option<Access> {
        let Machine::Load(access) = self.graph.op(node) else { return None };
        (may_load && self.uses[node] == 1 && self.loaded_in[node] == self.epoch).then_some(access)
    }
}

/// Flags that say "below" for a finite float or single. The work is off the units for floats.
fn test_exponent(new: &mut Builder<X64>, value: Node, is_single: bool) -> Node {
    let bits = make::float_to_bits(new, value);
    if is_single {
        let size = make::and_immediate(new, bits, i32::MAX);
        return make::compare_immediate(new, size, f32::INFINITY.to_bits() as i32);
    }
    let (size, infinity) = (make::shift_left_immediate(new, bits, 1), f64::INFINITY.to_bits() << 1);
    let infinity = new.int(infinity as i64);
    make::compare(new, size, infinity)
}

fn condition_of(comparison: Comparison) -> Condition {
    match comparison {
        Comparison::Equal => Condition::Equal,
        Comparison::NotEqual => Condition::NotEqual,
        Comparison::Less => Condition::Less,
        Comparison::LessEqual => Condition::LessEqual,
        Comparison::Below => Condition::Below,
        Comparison::BelowEqual => Condition::BelowEqual,
    }
}
