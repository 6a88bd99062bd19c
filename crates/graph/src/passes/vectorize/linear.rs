//! Words that change by the same amount in each iteration, as addresses and indices do.

use smallvec::SmallVec;

use super::Round;
use crate::passes::counted::{DEPTH_LIMIT, step_of};
use crate::{Machine, Node, Rep};

/// `stride * counter + constant`, plus multiples of invariant words. All of it wraps.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Linear {
    pub(super) stride: i64,
    pub(super) constant: i64,
    /// In the order of the nodes, with no factor of zero.
    terms: SmallVec<[(Node, i64); 4]>,
}

impl Linear {
    fn of(invariant: Node) -> Self {
        Self { terms: SmallVec::from_slice(&[(invariant, 1)]), ..Self::default() }
    }

    /// `self + factor * other`
    pub(super) fn plus(mut self, factor: i64, other: &Self) -> Self {
        let add = |own: &mut i64, more: i64| *own = own.wrapping_add(factor.wrapping_mul(more));
        add(&mut self.stride, other.stride);
        add(&mut self.constant, other.constant);
        for &(node, times) in &other.terms {
            let place = self.terms.partition_point(|&(known, _)| known < node);
            if self.terms.get(place).is_none_or(|&(known, _)| known != node) {
                self.terms.insert(place, (node, 0));
            }
            add(&mut self.terms[place].1, times);
        }
        self.terms.retain(|&mut (_, times)| times != 0);
        self
    }
}

impl Round<'_> {
    pub(super) fn linear(&mut self, old: Node) -> Option<Linear> {
        self.linear_within(old, DEPTH_LIMIT)
    }

    fn linear_within(&mut self, old: Node, depth: u32) -> Option<Linear> {
        if let Some(known) = self.linears.get(&old) {
            return known.clone();
        }
        (self.graph.rep(old) == Some(Rep::Word)).then_some(())?;
        let is_invariant = self.counted.is_invariant(self.graph, old);
        let found =
            self.expand(old, depth, is_invariant).or_else(|| is_invariant.then(|| Linear::of(old)));
        self.linears.insert(old, found.clone());
        found
    }

    fn expand(&mut self, old: Node, depth: u32, is_invariant: bool) -> Option<Linear> {
        let (zero, depth) = (Linear::default(), depth.checked_sub(1)?);
        if let Some(constant) = self.graph.int_value(old) {
            return Some(Linear { constant, ..zero });
        }
        if old == self.counted.counter {
            return Some(Linear { stride: 1, ..zero });
        }
        if self.counted.cfg[self.counted.header].phis.contains(&old) {
            let step = self.graph.int_value(step_of(self.graph, old)?)?;
            let iterations = Linear { stride: 1, ..zero }.plus(-1, &Linear::of(self.first));
            return Some(Linear::of(self.graph.values(old)[0]).plus(step, &iterations));
        }
        let (op, &[left, right]) = (self.graph.op(old), self.graph.values(old)) else {
            return None;
        };
        // Checked arithmetic outside the loop has its value at hand already.
        let op = op.unchecked().filter(|_| !is_invariant).unwrap_or(op);
        let (first, factor, second) = match (op, self.graph.int_value(right)) {
            (Machine::Add, _) => (self.linear_within(left, depth)?, 1, right),
            (Machine::Subtract, _) => (self.linear_within(left, depth)?, -1, right),
            (Machine::Multiply, Some(factor)) => (zero, factor, left),
            (Machine::Multiply, None) => (zero, self.graph.int_value(left)?, right),
            (Machine::ShiftLeft, Some(count @ 0..64)) => (zero, 1 << count, left),
            _ => return None,
        };
        Some(first.plus(factor, &self.linear_within(second, depth)?))
    }

    /// Its value so many iterations after the one with this counter. What is invariant is summed first.
    pub(super) fn evaluate(&mut self, linear: &Linear, counter: Node, later: i64) -> Node {
        let mut sum = self.graph.int(0);
        for &(node, factor) in linear.terms.iter().chain([&(counter, linear.stride)]) {
            let (op, factor) =
                if factor == -1 { (Machine::Subtract, 1) } else { (Machine::Add, factor) };
            let factor = self.graph.int(factor);
            let term = self.graph.pure(Machine::Multiply, &[node, factor]);
            sum = self.graph.pure(op, &[sum, term]);
        }
        let constant =
            self.graph.int(linear.constant.wrapping_add(linear.stride.wrapping_mul(later)));
        self.graph.pure(Machine::Add, &[sum, constant])
    }
}
