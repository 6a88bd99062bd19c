//! The arithmetic of complex numbers, Python's and NumPy's. A result that is not finite leaves.

use pelamis_graph::Machine::{FloatAbsolute, FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
use pelamis_graph::{FloatComparison, Node};
use pelamis_mir::BinaryOp;

use super::Typed;
use crate::build::FunctionBuilder;
use crate::emit::Emit;
use crate::{Dtype, Leaf, Reason};

impl FunctionBuilder<'_> {
    /// Only NumPy's are divided, since Python rounds the quotient in another way.
    pub(super) fn complex_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
    ) -> [Node; 2] {
        if left.number.is_scalar() && !matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            self.require_ignored(false);
        }
        let ([a, b], [c, d]) = (left.parts, right.parts);
        let parts = match op {
            BinaryOp::Add => [(a, c), (b, d)].map(|(x, y)| self.graph.binary(FloatAdd, x, y)),
            BinaryOp::Subtract => {
                [(a, c), (b, d)].map(|(x, y)| self.graph.binary(FloatSubtract, x, y))
            }
            BinaryOp::Multiply => {
                let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)]
                    .map(|(x, y)| self.graph.binary(FloatMultiply, x, y));
                [self.graph.binary(FloatSubtract, ac, bd), self.graph.binary(FloatAdd, ad, bc)]
            }
            _ => self.complex_quotient(left.parts, right.parts),
        };
        let reason =
            if self.request.daring.expects_finite { Reason::Irregular } else { Reason::Value };
        parts.map(|part| self.finite(Dtype::F64, part, reason))
    }

    /// By Smith's method, which scales by the greater part of the divisor.
    fn complex_quotient(&mut self, [a, b]: [Node; 2], [c, d]: [Node; 2]) -> [Node; 2] {
        let [real_size, imaginary_size] = [c, d].map(|it| self.graph.pure(FloatAbsolute, &[it]));
        let is_flat = self.compare_floats(FloatComparison::LessEqual, imaginary_size, real_size);
        self.choose(is_flat, |this, is_flat| {
            let (greater, lesser) = if is_flat { (c, d) } else { (d, c) };
            let ratio = this.graph.binary(FloatDivide, lesser, greater);
            let [lesser, a_scaled, b_scaled] =
                [lesser, a, b].map(|it| this.graph.binary(FloatMultiply, it, ratio));
            let divisor = this.graph.binary(FloatAdd, greater, lesser);
            let (one, divisor) =
                (this.graph.float(1.0), this.finite(Dtype::F64, divisor, Reason::Value));
            let scale = this.graph.binary(FloatDivide, one, divisor);
            let terms = if is_flat {
                [(a, b_scaled), (b, a_scaled)]
            } else {
                [(a_scaled, b), (b_scaled, a)]
            };
            [(FloatAdd, terms[0]), (FloatSubtract, terms[1])].map(|(op, (x, y))| {
                let sum = this.graph.binary(op, x, y);
                this.graph.binary(FloatMultiply, sum, scale)
            })
        })
    }

    pub(super) fn complex_size(&mut self, value: Typed) -> Node {
        if value.number.is_scalar() {
            self.require_ignored(false);
        }
        self.call_libm(Leaf::Hypot, &value.parts)
    }
}
