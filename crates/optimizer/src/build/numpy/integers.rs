//! The arithmetic of NumPy's integers, each held in a word as its value.
//!
//! A result that does not fit wraps where `errstate` has ignored overflow, and otherwise leaves.

use pelamis_graph::{Comparison, Exit, Machine, Node};
use pelamis_mir::BinaryOp;

use super::Typed;
use crate::build::FunctionBuilder;
use crate::emit::Emit;
use crate::number::Number;
use crate::{Dtype, Leaf, Reason};

impl FunctionBuilder<'_> {
    pub(super) fn integer_arithmetic(
        &mut self,
        op: BinaryOp,
        dtype: Dtype,
        left: Node,
        right: Node,
    ) -> Node {
        match op {
            BinaryOp::Add if dtype == Dtype::Bool => self.graph.binary(Machine::Or, left, right),
            BinaryOp::Multiply if dtype == Dtype::Bool => {
                self.graph.binary(Machine::And, left, right)
            }
            BinaryOp::Add => {
                self.overflowing(Machine::Add, Machine::CheckedAdd, dtype, [left, right])
            }
            BinaryOp::Subtract => {
                self.overflowing(Machine::Subtract, Machine::CheckedSubtract, dtype, [left, right])
            }
            BinaryOp::Multiply => {
                self.overflowing(Machine::Multiply, Machine::CheckedMultiply, dtype, [left, right])
            }
            BinaryOp::FloorDivide => self.integer_division(dtype, left, right)[0],
            BinaryOp::Remainder => self.integer_division(dtype, left, right)[1],
            BinaryOp::Power => self.wrapping_power(dtype, left, right),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op, dtype, left, right),
            _ => self.int_arithmetic(op, left, right),
        }
    }

    /// The value of the low bits of a word.
    pub(super) fn wrapped(&mut self, word: Node, dtype: Dtype) -> Node {
        let spare = 64 - 8 * dtype.size();
        if dtype.is_signed() {
            let raised = self.graph.with_constant(Machine::ShiftLeft, word, spare);
            return self.graph.with_constant(Machine::ShiftRight, raised, spare);
        }
        self.graph.with_constant(Machine::And, word, dtype.bounds().1 as i64)
    }

    fn overflowing(
        &mut self,
        op: Machine,
        checked: fn(Exit) -> Machine,
        dtype: Dtype,
        [left, right]: [Node; 2],
    ) -> Node {
        let result = self.graph.binary(op, left, right);
        if !self.step.site.minds_overflow {
            self.require_ignored(true);
            return self.wrapped(result, dtype);
        }
        let fits = match (dtype, op) {
            (Dtype::I64, _) => return self.checked(checked, left, right),
            (Dtype::U64, Machine::Add) => self.graph.compare(Comparison::BelowEqual, left, result),
            (Dtype::U64, Machine::Subtract) => {
                self.graph.compare(Comparison::BelowEqual, right, left)
            }
            (Dtype::U64, _) => {
                let [left, right] =
                    [left, right].map(|it| self.fitted(Typed::scalar(dtype, it), Dtype::I64));
                return self.checked(checked, left, right);
            }
            _ => return self.fitted(Typed::real(Number::Int, result), dtype),
        };
        self.require(fits, Reason::Value);
        result
    }

    fn integer_division(&mut self, dtype: Dtype, dividend: Node, divisor: Node) -> [Node; 2] {
        if dtype == Dtype::U64 {
            self.require(divisor, Reason::Value);
            let quotient = self.graph.leaf(self.host, Leaf::UnsignedDivide, &[dividend, divisor]);
            let product = self.graph.binary(Machine::Multiply, quotient, divisor);
            return [quotient, self.graph.binary(Machine::Subtract, dividend, product)];
        }
        let results = self.floor_division(dividend, divisor);
        if dtype.is_signed() && self.graph.int_value(divisor).is_none_or(|it| it == -1) {
            self.fitted(Typed::real(Number::Int, results[0]), dtype);
        }
        results
    }

    fn wrapping_power(&mut self, dtype: Dtype, base: Node, exponent: Node) -> Node {
        let power = if self.graph.int_value(exponent) == Some(2) {
            self.graph.binary(Machine::Multiply, base, base)
        } else {
            let is_negative = self.graph.is_negative(exponent);
            self.reject(is_negative, Reason::Value);
            self.graph.leaf(self.host, Leaf::WrappingPower, &[base, exponent])
        };
        self.wrapped(power, dtype)
    }

    fn shift(&mut self, op: BinaryOp, dtype: Dtype, value: Node, count: Node) -> Node {
        let (is_partial, zero) =
            (self.graph.within(count, 0, 8 * dtype.size() - 1), self.graph.int(0));
        let (op, beyond) = match (op, dtype.is_signed()) {
            (BinaryOp::ShiftLeft, _) => (Machine::ShiftLeft, zero),
            (_, true) => {
                (Machine::ShiftRight, self.graph.with_constant(Machine::ShiftRight, value, 63))
            }
            (_, false) => (Machine::ShiftRightUnsigned, zero),
        };
        let mut shifted = self.graph.binary(op, value, count);
        if op == Machine::ShiftLeft {
            shifted = self.wrapped(shifted, dtype);
        }
        self.graph.select(is_partial, shifted, beyond)
    }

    pub(super) fn integer_size(&mut self, dtype: Dtype, value: Node) -> Node {
        if !dtype.is_signed() {
            return value;
        }
        let is_lowest = self.graph.equals(value, dtype.bounds().0 as i64);
        self.reject(is_lowest, Reason::Value);
        let (is_negative, zero) = (self.graph.is_negative(value), self.graph.int(0));
        let negated = self.graph.binary(Machine::Subtract, zero, value);
        self.graph.select(is_negative, negated, value)
    }
}
