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
            BinaryOp::Power => self.call_libm(Leaf::Pow, &operands),
            _ => unreachable!("floats have no {op:?}"),
        }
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
