//! Boxes any number, and judges the results of NumPy's arithmetic that are not finite.

use pelamis_cpython::numpy::{self, Error, NumPy};
use pelamis_cpython::{Owned, allocate};
use pelamis_optimizer::Unboxed;

pub(crate) fn allocate(number: Unboxed) -> Owned {
    match number {
        Unboxed::Int(value) => allocate::int(value),
        Unboxed::Float(bits) => allocate::float(f64::from_bits(bits)),
        Unboxed::Complex(parts) => allocate::complex(parts.map(f64::from_bits)),
        Unboxed::Scalar(dtype, [low, high]) => {
            let bytes = (u128::from(high) << 64 | u128::from(low)).to_le_bytes();
            NumPy::known().expect("compiled code has met it").scalar(dtype as u8, bytes)
        }
    }
}

/// A float or a single, as compiled code holds it.
#[derive(Clone, Copy)]
struct Real {
    bits: u64,
    value: f64,
    is_signalling: bool,
}

impl Real {
    fn new(held: f64, is_single: bool) -> Self {
        let bits = held.to_bits();
        let (value, digits) = match is_single {
            true => (f32::from_bits(bits as u32).into(), f32::MANTISSA_DIGITS),
            false => (held, f64::MANTISSA_DIGITS),
        };
        Self { bits, value, is_signalling: value.is_nan() && bits >> (digits - 2) & 1 == 0 }
    }
}

/// Whether NumPy would give this result in silence. See [`Leaf::Excuse`](pelamis_optimizer::Leaf).
pub(crate) fn is_excused(is_single: bool, divides: bool, operands_and_result: [f64; 3]) -> bool {
    let [left, right, result] = operands_and_result.map(|it| Real::new(it, is_single));
    let operands = [left, right];
    // Which of two NaNs is passed on depends on how NumPy was compiled.
    if operands.iter().all(|it| it.value.is_nan()) && left.bits != right.bits {
        return false;
    }
    let error = if result.value.is_nan() {
        let is_passed_on = operands.iter().any(|it| it.value.is_nan())
            && !operands.iter().any(|it| it.is_signalling);
        (!is_passed_on).then_some(Error::Invalid)
    } else if operands.iter().any(|it| it.value.is_infinite()) {
        None
    } else {
        Some(if divides && right.value == 0.0 { Error::Division } else { Error::Overflow })
    };
    error.is_none_or(numpy::is_ignored)
}

pub(crate) fn wrapping_power(base: i64, exponent: i64) -> i64 {
    let bits = (0..i64::BITS - exponent.leading_zeros()).rev();
    bits.fold(1, |power: i64, bit| {
        power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
    })
}
