//! Chooses the type in which an operator works, and sends it to the rules for that type.

use pelamis_graph::{Machine, Node};
use pelamis_mir::{BinaryOp, UnaryOp};

use super::Typed;
use super::cases::{Case, common_dtype};
use super::floats::by_precision;
use crate::Dtype;
use crate::build::FunctionBuilder;
use crate::build::numbers::Raw;
use crate::emit::Emit;
use crate::number::Number;

impl FunctionBuilder<'_> {
    pub(in crate::build) fn scalar_arithmetic(&mut self, op: BinaryOp) -> Option<Node> {
        let (mixes_complex, may_go_negative) =
            (self.layout.mixes_real_with_complex, self.goes_negative(1));
        let rule = |left: Case, right: Case| match left.is_scalar() || right.is_scalar() {
            true => numpy_rule(op, left.number(), right.number()).map(Number::Scalar),
            false => python_rule(op, left, right, mixes_complex)
                .filter(|&it| !(it == Number::Int && op == BinaryOp::Power && may_go_negative)),
        };
        self.each_pair([0, 1], &rule, &mut |this, left, right| {
            let (number, [a, b]) = (left.number, [left.raw(), right.raw()]);
            let raw = match number {
                Number::Int => this.int_arithmetic(op, a, b),
                Number::Float => this.float_arithmetic(op, a, b),
                Number::Scalar(dtype) if dtype.is_whole() => {
                    this.integer_arithmetic(op, dtype, a, b)
                }
                Number::Scalar(dtype @ (Dtype::F32 | Dtype::F64)) => {
                    this.real_arithmetic(op, dtype, a, b)
                }
                Number::Complex | Number::Scalar(_) => {
                    let parts = this.complex_arithmetic(op, left, right);
                    return this.box_typed(Typed { number, parts });
                }
            };
            if number.is_scalar() {
                this.box_typed(Typed::real(number, raw))
            } else {
                this.box_number(raw)
            }
        })
    }

    pub(in crate::build) fn scalar_unary(&mut self, op: UnaryOp) -> Option<Node> {
        let suits = |&case: &Case| match (op, case.number().dtype()) {
            (UnaryOp::Invert, dtype) => dtype.is_whole() && case != Case::Bool,
            (_, dtype) => dtype != Dtype::Bool,
        };
        let cases = self.cases(0).filter(|cases| cases.iter().all(suits))?;
        let value = self.operand(0);
        let [result] = self.each_case(value, &cases, &mut |this, _, Typed { number, parts }| {
            let parts = match (op, number.dtype()) {
                (UnaryOp::Invert, dtype) => {
                    let ones = if dtype.is_signed() { -1 } else { dtype.bounds().1 as i64 };
                    [this.graph.with_constant(Machine::Xor, parts[0], ones); 2]
                }
                (UnaryOp::Negative, _) if number == Number::Int => [this.negate(parts[0]); 2],
                (UnaryOp::Negative, dtype) if dtype.is_whole() => {
                    let zero = this.graph.int(0);
                    [this.integer_arithmetic(BinaryOp::Subtract, dtype, zero, parts[0]); 2]
                }
                (UnaryOp::Negative, dtype) => {
                    let negate = by_precision(dtype, [Machine::FloatNegate, Machine::SingleNegate]);
                    parts.map(|part| this.graph.pure(negate, &[part]))
                }
                _ if !number.is_scalar() => return [value],
                _ => parts,
            };
            [this.box_typed(Typed { number, parts })]
        });
        Some(result)
    }

    /// `abs` of a number, or of one that a ufunc has made a scalar of.
    pub(super) fn size_of(&mut self, value: Typed) -> Node {
        let size = match (value.number, value.number.dtype()) {
            (Number::Int, _) => return self.absolute(Raw::Int(value.raw())),
            (Number::Complex, _) => Typed::real(Number::Float, self.complex_size(value)),
            (_, Dtype::C128) => Typed::scalar(Dtype::F64, self.complex_size(value)),
            (number, dtype) if dtype.is_whole() => {
                Typed::real(number, self.integer_size(dtype, value.raw()))
            }
            (number, dtype) => Typed::real(number, self.real_size(dtype, value.raw())),
        };
        self.box_typed(size)
    }
}

/// The type in which NumPy works, where we can do as it does.
fn numpy_rule(op: BinaryOp, left: Number, right: Number) -> Option<Dtype> {
    use BinaryOp::*;
    let dtype = common_dtype(left, right);
    // Otherwise NumPy uses the ufunc, whose loops may round in their own way.
    let is_scalar_math = [left, right].contains(&Number::Scalar(dtype));
    let suits = match (dtype, op) {
        (_, MatrixMultiply) => false,
        (_, TrueDivide) if dtype.is_whole() => return Some(Dtype::F64),
        (Dtype::Bool, _) => matches!(op, And | Or | Xor | Add | Multiply),
        (Dtype::C128, _) => is_scalar_math && matches!(op, Add | Subtract | Multiply | TrueDivide),
        (Dtype::F32 | Dtype::F64, Power) => is_scalar_math,
        (Dtype::F32 | Dtype::F64, FloorDivide | Remainder) => dtype == Dtype::F64,
        (Dtype::F32 | Dtype::F64, _) => matches!(op, Add | Subtract | Multiply | TrueDivide),
        _ => true,
    };
    suits.then_some(dtype)
}

/// Likewise where neither operand is NumPy's.
fn python_rule(op: BinaryOp, left: Case, right: Case, mixes_complex: bool) -> Option<Number> {
    use BinaryOp::*;
    let numbers =
        [left, right].map(|case| if case == Case::Bool { Number::Int } else { case.number() });
    if numbers.contains(&Number::Complex) {
        let is_made_complex = numbers == [Number::Complex; 2] || !mixes_complex;
        return (is_made_complex && matches!(op, Add | Subtract | Multiply))
            .then_some(Number::Complex);
    }
    let number = if numbers.contains(&Number::Float) { Number::Float } else { Number::Int };
    match op {
        MatrixMultiply => None,
        And | Or | Xor | ShiftLeft | ShiftRight => {
            Some(number).filter(|&it| it == Number::Int && [left, right] != [Case::Bool; 2])
        }
        _ => Some(number),
    }
}
