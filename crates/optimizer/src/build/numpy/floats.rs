//! The arithmetic of `float64` and `float32`.
//!
//! Every error but underflow gives a result that is not finite. At first any such result leaves.
//! Once one has, only those do that NumPy would report. Underflow must be ignored, as it is unless
//! a program says otherwise.

use pelamis_graph::{FloatComparison, Hint, Machine, Node};
use pelamis_mir::BinaryOp;

use crate::build::FunctionBuilder;
use crate::emit::Emit;
use crate::{Dtype, Leaf, Reason};

/// The operator for floats of this type, of those for a float and for a single.
pub(super) fn by_precision<T>(dtype: Dtype, [float, single]: [T; 2]) -> T {
    if dtype == Dtype::F32 { single } else { float }
}

impl FunctionBuilder<'_> {
    pub(super) fn real_arithmetic(
        &mut self,
        op: BinaryOp,
        dtype: Dtype,
        left: Node,
        right: Node,
    ) -> Node {
        use Machine::*;
        // A sum that is too small to be normal is exact.
        if !matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            self.require_ignored(false);
        }
        let operators = match op {
            BinaryOp::Add => [FloatAdd, SingleAdd],
            BinaryOp::Subtract => [FloatSubtract, SingleSubtract],
            BinaryOp::Multiply => [FloatMultiply, SingleMultiply],
            BinaryOp::TrueDivide => [FloatDivide, SingleDivide],
            BinaryOp::Power if dtype == Dtype::F64 => return self.power(left, right),
            BinaryOp::Power => {
                let power = self.graph.leaf(self.host, Leaf::SinglePow, &[left, right]);
                return self.finite(dtype, power, Reason::Value);
            }
            _ => {
                // NumPy works out the quotient even for the remainder.
                let quotient = self.graph.binary(FloatDivide, left, right);
                self.finite(dtype, quotient, Reason::Value);
                let result = self.float_arithmetic(op, left, right);
                return self.finite(dtype, result, Reason::Value);
            }
        };
        let result = self.graph.binary(by_precision(dtype, operators), left, right);
        self.excused(dtype, op == BinaryOp::TrueDivide, [left, right], result)
    }

    pub(super) fn real_square_root(&mut self, dtype: Dtype, value: Node) -> Node {
        let root = self.graph.pure(
            by_precision(dtype, [Machine::FloatSquareRoot, Machine::SingleSquareRoot]),
            &[value],
        );
        self.excused(dtype, false, [value; 2], root)
    }

    /// Leaves unless `errstate` ignores overflow, or else underflow.
    pub(super) fn require_ignored(&mut self, overflow: bool) {
        self.survey.begin_afresh(&self.graph);
        let which = self.graph.int(overflow.into());
        let is_ignored = self.graph.leaf(self.host, Leaf::Ignores, &[which]);
        self.require(is_ignored, Reason::Changed);
    }

    pub(super) fn is_finite(&mut self, dtype: Dtype, value: Node) -> Node {
        self.graph
            .pure(by_precision(dtype, [Machine::FloatIsFinite, Machine::SingleIsFinite]), &[value])
    }

    /// Gives back the value, and leaves unless it is finite.
    pub(super) fn finite(&mut self, dtype: Dtype, value: Node, reason: Reason) -> Node {
        let is_finite = self.is_finite(dtype, value);
        self.require(is_finite, reason);
        value
    }

    /// Likewise, but once floats have been irregular, `otherwise` decides about one that is not.
    fn regular(&mut self, dtype: Dtype, value: Node, otherwise: impl FnOnce(&mut Self)) -> Node {
        if self.request.daring.expects_finite {
            return self.finite(dtype, value, Reason::Irregular);
        }
        let is_finite = self.is_finite(dtype, value);
        let [usual, rare] = self.graph.branch(is_finite, Hint::True);
        let mut paths = Vec::from_iter(usual.map(|edge| (edge, [])));
        if let Some(edge) = rare {
            self.graph.enter(edge);
            otherwise(self);
            paths.push((self.graph.leave(), []));
        }
        self.graph.merge(paths);
        value
    }

    /// Gives back the result of an operation, and leaves if NumPy would report it.
    fn excused(
        &mut self,
        dtype: Dtype,
        divides: bool,
        [left, right]: [Node; 2],
        result: Node,
    ) -> Node {
        self.regular(dtype, result, |this| {
            // An infinity that is only passed on is too common to make a call for.
            let [first, second, last] = [left, right, result].map(|it| this.is_infinite(dtype, it));
            let either = this.graph.binary(Machine::Or, first, second);
            let is_passed_on = this.graph.binary(Machine::And, either, last);
            let is_suspect = this.graph.equals(is_passed_on, 0);
            let [is_single, divides, zero] =
                [dtype == Dtype::F32, divides, false].map(|it| this.graph.int(it.into()));
            let (arguments, failure) =
                ([is_single, divides, left, right, result], this.retry(Reason::Value));
            this.graph.leaf_if(
                this.host,
                [is_suspect, zero],
                Leaf::Excuse,
                &arguments,
                Some(failure),
            );
        })
    }

    pub(super) fn is_infinite(&mut self, dtype: Dtype, value: Node) -> Node {
        let infinity =
            by_precision(dtype, [f64::INFINITY, f64::from_bits(f32::INFINITY.to_bits().into())]);
        let (size, infinity) = (self.real_size(dtype, value), self.graph.float(infinity));
        self.compare_reals(dtype, FloatComparison::Equal, size, infinity)
    }

    pub(super) fn real_size(&mut self, dtype: Dtype, value: Node) -> Node {
        self.graph
            .pure(by_precision(dtype, [Machine::FloatAbsolute, Machine::SingleAbsolute]), &[value])
    }

    pub(super) fn compare_reals(
        &mut self,
        dtype: Dtype,
        test: FloatComparison,
        left: Node,
        right: Node,
    ) -> Node {
        self.graph.binary(
            by_precision(dtype, [Machine::FloatCompare(test), Machine::SingleCompare(test)]),
            left,
            right,
        )
    }

    pub(super) fn widen(&mut self, single: Node) -> Node {
        let float = self.graph.pure(Machine::SingleToFloat, &[single]);
        self.regular(Dtype::F64, float, |this| this.require_plain_non_finite(Dtype::F32, single))
    }

    /// `is_whole` says that the float has been an integer, and so is neither too large nor too small.
    pub(super) fn narrow(&mut self, float: Node, is_whole: bool) -> Node {
        let single = self.graph.pure(Machine::FloatToSingle, &[float]);
        if is_whole {
            return single;
        }
        self.require_ignored(false);
        self.regular(Dtype::F32, single, |this| this.require_plain_non_finite(Dtype::F64, float))
    }

    /// Leaves if a cast would report it, as it does a signalling NaN.
    pub(super) fn reject_signalling(&mut self, dtype: Dtype, value: Node) {
        self.regular(dtype, value, |this| this.require_plain_non_finite(dtype, value));
    }

    /// Leaves unless it is an infinity or a quiet NaN, which are converted in silence.
    fn require_plain_non_finite(&mut self, dtype: Dtype, value: Node) {
        let quiet_nan = by_precision(dtype, [0x7FF8 << 48, 0x7FC0 << 16]);
        let bits = self.graph.pure(Machine::FloatToBits, &[value]);
        let marks = self.graph.with_constant(Machine::And, bits, quiet_nan);
        let (is_quiet, is_infinite) =
            (self.graph.equals(marks, quiet_nan), self.is_infinite(dtype, value));
        let is_plain = self.graph.binary(Machine::Or, is_quiet, is_infinite);
        self.require(is_plain, Reason::Value);
    }
}
