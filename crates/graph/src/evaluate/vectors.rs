//! What the vector operators compute, lane by lane.

use super::arithmetic::compute;
use crate::{FloatComparison, Lanes, Lanewise, LanewiseUnary, Machine, Memory};

/// The bytes of the widest vector. A narrower one has zeros above.
#[derive(Clone, Copy, Default)]
pub(super) struct Vector([u8; 32]);

impl Vector {
    /// Each lane is the low bits of what `lane` gives for its index.
    pub(super) fn new(lanes: Lanes, mut lane: impl FnMut(usize) -> u64) -> Self {
        let (mut bytes, size) = ([0; 32], lanes.bits() as usize / 8);
        for (index, place) in bytes[..lanes.bytes() as usize].chunks_mut(size).enumerate() {
            place.copy_from_slice(&lane(index).to_le_bytes()[..size]);
        }
        Self(bytes)
    }

    pub(super) fn lane(self, lanes: Lanes, index: usize) -> u64 {
        let size = lanes.bits() as usize / 8;
        self.0[size * index..][..size].iter().rev().fold(0, |bits, &it| bits << 8 | u64::from(it))
    }

    pub(super) fn any(self, lanes: Lanes) -> bool {
        self.0[..lanes.bytes() as usize].iter().any(|&byte| byte != 0)
    }
}

/// What a lane's bits are read and written as.
pub(super) fn bits_of(memory: Memory) -> Memory {
    match memory.size() {
        1 => Memory::U8,
        2 => Memory::U16,
        4 => Memory::U32,
        _ => Memory::I64,
    }
}

/// The value of a floating operator that makes a vector.
pub(super) fn transform(op: Machine, inputs: &[Vector]) -> Vector {
    let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
    let each = |lanes, apply: &dyn Fn(u64, u64) -> u64| {
        Vector::new(lanes, |index| apply(first.lane(lanes, index), last.lane(lanes, index)))
    };
    match op {
        Machine::Vector(lanes, op) => each(lanes, &|left, right| binary(lanes, op, left, right)),
        Machine::VectorUnary(lanes, op) => each(lanes, &|lane, _| unary(lanes, op, lane)),
        Machine::VectorShiftLeft(lanes, count) => each(lanes, &|lane, _| lane << count),
        Machine::VectorShiftRight(lanes, count) => each(lanes, &|lane, _| lane >> count),
        _ => unreachable!("{op} makes no vector"),
    }
}

fn binary(lanes: Lanes, op: Lanewise, left: u64, right: u64) -> u64 {
    use Machine::*;
    let float = |ops: [Machine; 2]| compute(ops[usize::from(lanes.bits() == 32)], &[left, right]);
    let compare = |it| float([FloatCompare(it), SingleCompare(it)]).wrapping_neg();
    let signed = |lane: u64| (lane << (64 - lanes.bits())) as i64;
    match op {
        Lanewise::Add => left.wrapping_add(right),
        Lanewise::Subtract => left.wrapping_sub(right),
        Lanewise::Multiply => u64::from(left as u32) * u64::from(right as u32),
        Lanewise::And => left & right,
        Lanewise::AndNot => !left & right,
        Lanewise::Or => left | right,
        Lanewise::Xor => left ^ right,
        Lanewise::Equal => u64::from(left == right).wrapping_neg(),
        Lanewise::Less => u64::from(signed(left) < signed(right)).wrapping_neg(),
        Lanewise::FloatAdd => float([FloatAdd, SingleAdd]),
        Lanewise::FloatSubtract => float([FloatSubtract, SingleSubtract]),
        Lanewise::FloatMultiply => float([FloatMultiply, SingleMultiply]),
        Lanewise::FloatDivide => float([FloatDivide, SingleDivide]),
        Lanewise::FloatEqual => compare(FloatComparison::Equal),
        Lanewise::FloatLess => compare(FloatComparison::Less),
        Lanewise::FloatLessEqual => compare(FloatComparison::LessEqual),
    }
}

fn unary(lanes: Lanes, op: LanewiseUnary, lane: u64) -> u64 {
    let scalar = match op {
        LanewiseUnary::SquareRoot if lanes.bits() == 32 => Machine::SingleSquareRoot,
        LanewiseUnary::SquareRoot => Machine::FloatSquareRoot,
        LanewiseUnary::SingleToFloat => Machine::SingleToFloat,
        LanewiseUnary::FloatToSingle => Machine::FloatToSingle,
        LanewiseUnary::FloatToInt32 => {
            let word = compute(Machine::FloatToInt, &[lane]) as i64;
            return u64::from(i32::try_from(word).unwrap_or(i32::MIN) as u32);
        }
    };
    compute(scalar, &[lane])
}
