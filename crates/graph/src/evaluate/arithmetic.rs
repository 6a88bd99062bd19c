//! What the arithmetic operators compute, on bits.
//!
//! It shares nothing with constant folding, so that each can be tested against the other.

use crate::{Comparison, FloatComparison, Machine};

/// The value of a floating operator that is not a common one.
pub(super) fn compute(op: Machine, inputs: &[u64]) -> u64 {
    let (left, right) = (inputs[0], inputs[inputs.len() - 1]);
    let (x, y) = (f64::from_bits(left), f64::from_bits(right));
    match op {
        Machine::Add => left.wrapping_add(right),
        Machine::Subtract => left.wrapping_sub(right),
        Machine::Multiply => left.wrapping_mul(right),
        Machine::And => left & right,
        Machine::Or => left | right,
        Machine::Xor => left ^ right,
        Machine::ShiftLeft => left << (right % 64),
        Machine::ShiftRight => (left as i64 >> (right % 64)) as u64,
        Machine::Compare(comparison) => u64::from(match comparison {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => (left as i64) < right as i64,
            Comparison::LessEqual => left as i64 <= right as i64,
            Comparison::Below => left < right,
            Comparison::BelowEqual => left <= right,
        }),
        Machine::FloatAdd => (x + y).to_bits(),
        Machine::FloatSubtract => (x - y).to_bits(),
        Machine::FloatMultiply => (x * y).to_bits(),
        Machine::FloatDivide => (x / y).to_bits(),
        Machine::FloatNegate => (-x).to_bits(),
        Machine::FloatAbsolute => x.abs().to_bits(),
        Machine::FloatSquareRoot => x.sqrt().to_bits(),
        Machine::FloatCompare(comparison) => u64::from(match comparison {
            FloatComparison::Equal => x == y,
            FloatComparison::NotEqual => x != y,
            FloatComparison::Less => x < y,
            FloatComparison::LessEqual => x <= y,
        }),
        Machine::IntToFloat => (left as i64 as f64).to_bits(),
        Machine::FloatToInt if x.abs() < -(i64::MIN as f64) => x as i64 as u64,
        Machine::FloatToInt => i64::MIN as u64,
        Machine::Reinterpret(_) => left,
        _ => unreachable!("{op} is no arithmetic"),
    }
}

/// The value of a division or of checked arithmetic, unless it has none.
pub(super) fn try_compute(op: Machine, left: i64, right: i64) -> Option<i64> {
    match op {
        Machine::Divide => left.checked_div(right),
        Machine::Remainder => left.checked_rem(right),
        Machine::CheckedAdd(_) => left.checked_add(right),
        Machine::CheckedSubtract(_) => left.checked_sub(right),
        Machine::CheckedMultiply(_) => left.checked_mul(right),
        _ => unreachable!("{op} cannot fail"),
    }
}
