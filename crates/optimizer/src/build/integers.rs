//! Python's integer rules on 64-bit words. Whatever needs more bits, or raises, leaves.

use pelamis_graph::{Comparison, Machine, Node};
use pelamis_mir::BinaryOp;

use super::FunctionBuilder;
use super::numbers::Raw;
use crate::emit::Emit;
use crate::{Leaf, Reason};

const HIGHEST_BIT: i64 = 63;

impl FunctionBuilder<'_> {
    pub(super) fn int_arithmetic(&mut self, op: BinaryOp, left: Node, right: Node) -> Node {
        match op {
            BinaryOp::Add => self.checked(Machine::CheckedAdd, left, right),
            BinaryOp::Subtract => self.checked(Machine::CheckedSubtract, left, right),
            BinaryOp::Multiply => self.checked(Machine::CheckedMultiply, left, right),
            BinaryOp::TrueDivide => {
                // With both exact as floats, one rounding gives the correctly rounded quotient.
                let [left, right] = [left, right].map(|int| self.exact_float(Raw::Int(int)));
                self.float_arithmetic(op, left, right)
            }
            BinaryOp::FloorDivide => self.floor_division(left, right)[0],
            BinaryOp::Remainder => self.floor_division(left, right)[1],
            BinaryOp::Power if self.graph.int_value(right) == Some(2) => {
                self.checked(Machine::CheckedMultiply, left, left)
            }
            BinaryOp::Power => self.try_leaf(Leaf::IntPower, &[left, right]),
            BinaryOp::ShiftLeft => self.shift_left(left, right),
            BinaryOp::ShiftRight => self.shift_right(left, right),
            BinaryOp::And => self.graph.binary(Machine::And, left, right),
            BinaryOp::Or => self.graph.binary(Machine::Or, left, right),
            BinaryOp::Xor => self.graph.binary(Machine::Xor, left, right),
            BinaryOp::MatrixMultiply => unreachable!("ints have no `@`"),
        }
    }

    pub(super) fn negate(&mut self, value: Node) -> Node {
        let zero = self.graph.int(0);
        self.checked(Machine::CheckedSubtract, zero, value)
    }

    /// The quotient rounded down, and the remainder with the divisor's sign.
    pub(super) fn floor_division(&mut self, dividend: Node, divisor: Node) -> [Node; 2] {
        let constant = self.graph.int_value(divisor).filter(|&divisor| divisor > 0);
        if let Some(power) = constant.filter(|divisor| divisor.count_ones() == 1) {
            let bits = power.trailing_zeros().into();
            let quotient = self.graph.with_constant(Machine::ShiftRight, dividend, bits);
            return [quotient, self.graph.with_constant(Machine::And, dividend, power - 1)];
        }
        if constant.is_none() {
            self.require(divisor, Reason::Value);
            let is_lowest = self.graph.equals(dividend, i64::MIN);
            self.reject(is_lowest, Reason::Overflow);
        }
        let [quotient, remainder] = [Machine::Divide, Machine::Remainder]
            .map(|op| self.graph.effect(op, &[dividend, divisor]));

        // The processor rounds towards zero: one too high if there is a remainder of the wrong sign.
        let wrong_sign = if constant.is_some() {
            remainder
        } else {
            let signs = self.graph.binary(Machine::Xor, remainder, divisor);
            self.graph.select(remainder, signs, remainder)
        };
        let mask = self.graph.with_constant(Machine::ShiftRight, wrong_sign, HIGHEST_BIT);
        let correction = self.graph.binary(Machine::And, mask, divisor);
        [(quotient, mask), (remainder, correction)]
            .map(|(value, change)| self.graph.binary(Machine::Add, value, change))
    }

    fn shift_left(&mut self, value: Node, count: Node) -> Node {
        let possible = self.graph.within(count, 0, HIGHEST_BIT);
        self.require(possible, Reason::Overflow);
        let shifted = self.graph.binary(Machine::ShiftLeft, value, count);
        let restored = self.graph.binary(Machine::ShiftRight, shifted, count);
        let lossless = self.graph.compare(Comparison::Equal, restored, value);
        self.require(lossless, Reason::Overflow);
        shifted
    }

    fn shift_right(&mut self, value: Node, count: Node) -> Node {
        let negative = self.graph.is_negative(count);
        self.reject(negative, Reason::Value);
        let (short, most) = (self.graph.within(count, 0, HIGHEST_BIT), self.graph.int(HIGHEST_BIT));
        let count = self.graph.select(short, count, most);
        self.graph.binary(Machine::ShiftRight, value, count)
    }
}
