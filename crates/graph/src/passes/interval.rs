//! The words that a value can be, as signed bounds.

use crate::{Machine, Memory};

/// Wider than a word, so that arithmetic is exact and overflow can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) min: i128,
    pub(super) max: i128,
}

impl Interval {
    pub(super) const ANY: Self = Self::new(i64::MIN as i128, i64::MAX as i128);

    pub(super) const fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    /// What a load yields.
    pub(super) fn loaded(memory: Memory) -> Self {
        let count = 1 << (8 * memory.size());
        match memory {
            Memory::U8 | Memory::U16 | Memory::U32 => Self::new(0, count - 1),
            _ => Self::new(-count / 2, count / 2 - 1),
        }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// What is in both. If nothing is, the code is dead and `self` does as well as any answer.
    pub(super) fn within(self, other: Self) -> Self {
        let both = Self::new(self.min.max(other.min), self.max.min(other.max));
        if both.min <= both.max { both } else { self }
    }

    pub(super) fn fits(self) -> bool {
        self.union(Self::ANY) == Self::ANY
    }

    /// The results of `op` as if words had no limit. `None` if nothing is known of it.
    pub(super) fn exact(op: Machine, left: Self, right: Self) -> Option<Self> {
        use Machine::*;
        let corners = |apply: fn(i128, i128) -> i128| {
            let [first, rest @ ..] = [
                (left.min, right.min),
                (left.min, right.max),
                (left.max, right.min),
                (left.max, right.max),
            ]
            .map(|(left, right)| Self::new(apply(left, right), apply(left, right)));
            rest.into_iter().fold(first, Self::union)
        };
        let is_count = right.min >= 0 && right.max < 64;
        Some(match op {
            Add | CheckedAdd(_) => corners(|left, right| left + right),
            Subtract | CheckedSubtract(_) => corners(|left, right| left - right),
            Multiply | CheckedMultiply(_) => corners(|left, right| left * right),
            ShiftLeft if is_count => corners(|value, count| value << count),
            ShiftRight if is_count => corners(|value, count| value >> count),
            ShiftRightUnsigned if is_count && left.min >= 0 => {
                corners(|value, count| value >> count)
            }
            ShiftRightUnsigned if is_count => Self::new(0, i128::from(u64::MAX) >> right.min),
            Divide if right.min > 0 => corners(|left, right| left / right),
            Remainder if right.min > 0 => {
                Self::new(left.min.clamp(1 - right.max, 0), left.max.clamp(0, right.max - 1))
            }
            And => {
                Self::new(0, [left, right].iter().filter(|it| it.min >= 0).map(|it| it.max).min()?)
            }
            Or | Xor if left.min >= 0 && right.min >= 0 => {
                Self::new(0, (left.max.max(right.max) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            _ => return None,
        })
    }
}
