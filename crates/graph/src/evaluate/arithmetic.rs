//! What the arithmetic operators compute, on bits.
//!
//! It shares nothing with constant folding, so that each can be tested against the other.

use crate::{Comparison, FloatComparison, Machine};

/// The value of a floating operator that is not a common one.
pub(super) fn compute(op: Machine, inputs: &[u64]) -> u64 {
    let (left, right) = (inputs[0], inputs[inputs.len() - 1]);
    let (x, y) = (f64::from_bits(left), f64::from_bits(right));
    let (a, b) = (f32::from_bits(left as u32), f32::from_bits(right as u32));
    let single = |value: f32| u64::from(value.to_bits());
    match op {
        Machine::Add => left.wrapping_add(right),
        Machine::Subtract => left.wrapping_sub(right),
        Machine::Multiply => left.wrapping_mul(right),
        Machine::And => left & right,
        Machine::Or => left | right,
        Machine::Xor => left ^ right,
        Machine::ShiftLeft => left << (right % 64),
        Machine::ShiftRight => (left as i64 >> (right % 64)) as u64,
        Machine::ShiftRightUnsigned => left >> (right % 64),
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
        Machine::FloatIsFinite => x.is_finite().into(),
        Machine::SingleAdd => single(a + b),
        Machine::SingleSubtract => single(a - b),
        Machine::SingleMultiply => single(a * b),
        Machine::SingleDivide => single(a / b),
        Machine::SingleNegate => single(-a),
        Machine::SingleAbsolute => single(a.abs()),
        Machine::SingleSquareRoot => single(a.sqrt()),
        Machine::SingleCompare(comparison) => {
            compute(Machine::FloatCompare(comparison), &[a, b].map(|it| f64::from(it).to_bits()))
        }
        Machine::SingleIsFinite => a.is_finite().into(),
        Machine::SingleToFloat => f64::from(a).to_bits(),
        Machine::FloatToSingle => single(x as f32),
        Machine::Reinterpret(_) | Machine::FloatToBits | Machine::BitsToFloat => left,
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
