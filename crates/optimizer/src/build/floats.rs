//! Python's float rules. Whatever raises, or might, leaves.

use pelamis_graph::{FloatComparison, Machine, Node};
use pelamis_mir::BinaryOp;

use super::FunctionBuilder;
use super::numbers::Raw;
use crate::emit::Emit;
use crate::intrinsic::FloatClass;
use crate::{Leaf, Reason};

/// Every int up to this size is a float.
const EXACT: i64 = 1 << f64::MANTISSA_DIGITS;

/// The most that glibc's and musl's `pow` err by, in units of the last place, for a result between
/// these bounds. The excess over one half is stated with room to spare.
const POW_ERROR: f64 = 0.52;
const MODERATE: [f64; 2] = [1e-30, 1e30];

/// Which way a float is made whole.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    TowardsZero,
    Down,
    Up,
}

impl FunctionBuilder<'_> {
    pub(super) fn float_arithmetic(&mut self, op: BinaryOp, left: Node, right: Node) -> Node {
        if let BinaryOp::TrueDivide | BinaryOp::FloorDivide | BinaryOp::Remainder = op {
            let zero = self.graph.float(0.0);
            let by_zero = self.compare_floats(FloatComparison::Equal, right, zero);
            self.reject(by_zero, Reason::Value);
        }
        let operands = [left, right];
        match op {
            BinaryOp::Add => self.graph.pure(Machine::FloatAdd, &operands),
            BinaryOp::Subtract => self.graph.pure(Machine::FloatSubtract, &operands),
            BinaryOp::Multiply => self.graph.pure(Machine::FloatMultiply, &operands),
            BinaryOp::TrueDivide => self.graph.pure(Machine::FloatDivide, &operands),
            BinaryOp::FloorDivide => self.graph.leaf(self.host, Leaf::FloatFloorDivide, &operands),
            BinaryOp::Remainder => self.graph.leaf(self.host, Leaf::FloatRemainder, &operands),
            BinaryOp::Power => self.power(left, right),
            _ => unreachable!("floats have no {op:?}"),
        }
    }

    /// What C's `pow` gives, if that is finite.
    pub(super) fn power(&mut self, base: Node, exponent: Node) -> Node {
        if self.graph.float_value(exponent) != Some(2.0) {
            return self.call_libm(Leaf::Pow, &[base, exponent]);
        }
        let square = self.square(base);
        let finite = self.classify(square, FloatClass::Finite);
        self.require(finite, Reason::Value);
        square
    }

    /// `pow(x, 2)` is not always `x * x`. It errs by under 0.52 of the last place, so the two agree
    /// unless the exact square lies nearly halfway between two floats.
    fn square(&mut self, x: Node) -> Node {
        use Machine::{FloatAdd, FloatMultiply, FloatSubtract};
        let graph = &mut self.graph;
        let bits = graph.pure(Machine::FloatToBits, &[x]);
        let top_bits =
            graph.with_constant(Machine::And, bits, -1 << (f64::MANTISSA_DIGITS / 2 + 1));
        let high = graph.pure(Machine::BitsToFloat, &[top_bits]);
        let (low, sum) = (graph.binary(FloatSubtract, x, high), graph.binary(FloatAdd, x, high));
        let [product, exact, rest] =
            [(x, x), (high, high), (low, sum)].map(|(a, b)| graph.binary(FloatMultiply, a, b));
        let error = graph.binary(FloatSubtract, exact, product);
        let (error, margin) = (graph.binary(FloatAdd, error, rest), graph.float(POW_ERROR / 0.5));
        let error = graph.binary(FloatMultiply, error, margin);
        let nudged = graph.binary(FloatAdd, product, error);

        let [product, nudged] = [product, nudged].map(|it| graph.pure(Machine::FloatToBits, &[it]));
        let [least, most] = MODERATE.map(|bound| bound.to_bits() as i64);
        let is_moderate = graph.within(product, least, most);
        let (moves, one) = (graph.binary(Machine::Xor, product, nudged), graph.int(1));
        let is_doubtful = graph.select(is_moderate, moves, one);
        let bits = graph.leaf_if(self.host, [is_doubtful, product], Leaf::Square, &[x], None);
        graph.pure(Machine::BitsToFloat, &[bits])
    }

    pub(super) fn compare_floats(&mut self, op: FloatComparison, left: Node, right: Node) -> Node {
        self.graph.binary(Machine::FloatCompare(op), left, right)
    }

    /// Converts without rounding, or leaves.
    pub(super) fn exact_float(&mut self, raw: Raw) -> Node {
        if let Raw::Int(int) = raw {
            let exact = self.graph.within(int, -EXACT, EXACT);
            self.require(exact, Reason::Value);
        }
        self.nearest_float(raw)
    }

    /// Every error that Python makes of a C function's result has a result that is not finite.
    pub(super) fn call_libm(&mut self, leaf: Leaf, arguments: &[Node]) -> Node {
        let result = self.graph.leaf(self.host, leaf, arguments);
        let finite = self.classify(result, FloatClass::Finite);
        self.require(finite, Reason::Value);
        result
    }

    /// Whether a float is of a class, as zero or one.
    pub(super) fn classify(&mut self, value: Node, class: FloatClass) -> Node {
        let size = self.graph.pure(Machine::FloatAbsolute, &[value]);
        let infinity = self.graph.float(f64::INFINITY);
        match class {
            FloatClass::Finite => self.compare_floats(FloatComparison::Less, size, infinity),
            FloatClass::Infinite => self.compare_floats(FloatComparison::Equal, size, infinity),
            FloatClass::Nan => self.compare_floats(FloatComparison::NotEqual, value, value),
        }
    }

    pub(super) fn square_root(&mut self, value: Node) -> Node {
        let zero = self.graph.float(0.0);
        let defined = self.compare_floats(FloatComparison::LessEqual, zero, value);
        self.require(defined, Reason::Value);
        self.graph.pure(Machine::FloatSquareRoot, &[value])
    }

    pub(super) fn round_to_int(&mut self, value: Node, rounding: Rounding) -> Node {
        let truncated = self.graph.pure(Machine::FloatToInt, &[value]);
        let out_of_range = self.graph.equals(truncated, i64::MIN);
        self.reject(out_of_range, Reason::Overflow);
        let whole = self.nearest_float(Raw::Int(truncated));
        let (correct, [low, high]) = match rounding {
            Rounding::TowardsZero => return truncated,
            Rounding::Down => (Machine::Subtract, [value, whole]),
            Rounding::Up => (Machine::Add, [whole, value]),
        };
        let missed = self.compare_floats(FloatComparison::Less, low, high);
        self.graph.binary(correct, truncated, missed)
    }
}
