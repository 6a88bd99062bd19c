//! Unboxes ints, bools and floats, and sends each operation to the rules for its operands.

use pelamis_graph::{Comparison, FloatComparison, Machine, Node, Rep};
use pelamis_mir::{BinaryOp, CompareOp, UnaryOp};

use super::FunctionBuilder;
use crate::emit::Emit;
use crate::number::Number;
use crate::operators::Python;
use crate::{Reason, Types};

const INT_OR_FLOAT: Types = Types::INT.union(Types::FLOAT);

/// An unboxed number.
#[derive(Clone, Copy)]
pub(super) enum Raw {
    /// An int or a bool.
    Int(Node),
    Float(Node),
}

impl FunctionBuilder<'_> {
    pub(super) fn is_numeric(types: Types) -> bool {
        matches!(types, Types::INT | Types::BOOL | Types::FLOAT | INT_OR_FLOAT)
    }

    pub(super) fn is_integral(&self, operand: usize) -> bool {
        self.types(operand) == Types::BOOL || Self::are_indices(self.types(operand))
    }

    /// A new int or float, as the value's representation says.
    pub(super) fn box_number(&mut self, raw: Node) -> Node {
        let number =
            if self.graph.rep(raw) == Some(Rep::Float) { Number::Float } else { Number::Int };
        self.graph.effect(Python::Box(number, 0), &[raw])
    }

    pub(super) fn unbox(&mut self, value: Node, number: Number) -> Node {
        if matches!(self.graph.op(value), Python::Box(actual, _) if actual == number) {
            return self.graph.values(value)[0];
        }
        let (exit, state) = self.retry(Reason::Type);
        self.graph.effect(Python::Unbox(number, exit), &[value, state])
    }

    pub(super) fn unbox_int(&mut self, value: Node) -> Node {
        self.unbox(value, Number::Int)
    }

    pub(super) fn unbox_bool(&mut self, value: Node) -> Node {
        if self.graph.op(value) == Python::BoxBool {
            return self.graph.values(value)[0];
        }
        self.expect(value, self.layout.bool_type);
        self.is(value, self.layout.true_object)
    }

    /// The value of an operand that [is integral](Self::is_integral).
    pub(super) fn int_operand(&mut self, index: usize) -> Node {
        let value = self.operand(index);
        match self.types(index) {
            Types::BOOL => self.unbox_bool(value),
            types => self.index_value(value, types),
        }
    }

    /// An operand converted as `float` would, if it is real.
    pub(super) fn float_operand(&mut self, index: usize) -> Option<Node> {
        let types = self.types(index);
        Self::are_real(types).then(|| {
            let value = self.operand(index);
            self.real_value(value, types)
        })
    }

    pub(super) fn nearest_float(&mut self, raw: Raw) -> Node {
        match raw {
            Raw::Int(int) => self.graph.pure(Machine::IntToFloat, &[int]),
            Raw::Float(float) => float,
        }
    }

    /// Builds `then` for each kind of number that a value of these numeric types can be.
    fn with_number(
        &mut self,
        value: Node,
        types: Types,
        then: &mut dyn FnMut(&mut Self, Raw) -> Node,
    ) -> Node {
        let raw = match types {
            Types::INT => Raw::Int(self.unbox_int(value)),
            Types::BOOL => Raw::Int(self.unbox_bool(value)),
            Types::FLOAT => Raw::Float(self.unbox(value, Number::Float)),
            _ => {
                let is_float = self.is_number(value, Number::Float);
                let [result] = self.choose(is_float, |this, is_float| {
                    [this.with_number(
                        value,
                        if is_float { Types::FLOAT } else { Types::INT },
                        then,
                    )]
                });
                return result;
            }
        };
        then(self, raw)
    }

    /// Builds `then` for each kind of number that an operand has been, if it is numeric.
    pub(super) fn with_operand(
        &mut self,
        index: usize,
        mut then: impl FnMut(&mut Self, Raw) -> Node,
    ) -> Option<Node> {
        let types = self.types(index);
        Self::is_numeric(types).then(|| {
            let value = self.operand(index);
            self.with_number(value, types, &mut then)
        })
    }

    fn with_operands(
        &mut self,
        indices: [usize; 2],
        mut then: impl FnMut(&mut Self, Raw, Raw) -> Node,
    ) -> Option<Node> {
        let types = self.types(indices[1]);
        let right = Self::is_numeric(types).then(|| self.operand(indices[1]))?;
        self.with_operand(indices[0], |this, left| {
            this.with_number(right, types, &mut |this, right| then(this, left, right))
        })
    }

    pub(super) fn is_nonzero(&mut self, value: Node, types: Types) -> Node {
        self.with_number(value, types, &mut |this, raw| match raw {
            Raw::Int(int) => this.graph.differs(int, 0),
            Raw::Float(float) => {
                let zero = this.graph.float(0.0);
                this.compare_floats(FloatComparison::NotEqual, float, zero)
            }
        })
    }

    pub(super) fn unary(&mut self, op: UnaryOp) -> Option<Node> {
        if self.has_scalars([0]) {
            return self.scalar_unary(op);
        }
        // Inverting a bool may warn.
        if op == UnaryOp::Invert && self.types(0) != Types::INT {
            return None;
        }
        self.with_operand(0, |this, raw| {
            let result = match (op, raw) {
                (UnaryOp::Negative, Raw::Int(int)) => this.negate(int),
                (UnaryOp::Negative, Raw::Float(x)) => this.graph.pure(Machine::FloatNegate, &[x]),
                (UnaryOp::Invert, Raw::Int(int)) => this.graph.with_constant(Machine::Xor, int, -1),
                _ => return this.itself(0, raw),
            };
            this.box_number(result)
        })
    }

    /// An operand as `+x` gives it: the very same object, but an int for a bool.
    pub(super) fn itself(&mut self, index: usize, raw: Raw) -> Node {
        match raw {
            Raw::Int(int) if self.types(index) == Types::BOOL => self.box_number(int),
            _ => self.operand(index),
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp) -> Option<Node> {
        use BinaryOp::{And, MatrixMultiply, Or, Power, ShiftLeft, ShiftRight, Xor};
        if self.has_scalars([0, 1]) {
            return self.scalar_arithmetic(op);
        }
        let integral = self.is_integral(0) && self.is_integral(1);
        let stays_bool = self.types(0) == Types::BOOL && self.types(1) == Types::BOOL;
        match op {
            MatrixMultiply => return None,
            And | Or | Xor | ShiftLeft | ShiftRight if !integral => return None,
            Power if self.goes_negative(1) && self.types(0) != Types::FLOAT => return None,
            _ => {}
        }
        self.with_operands([0, 1], |this, left, right| {
            let result = if let (Raw::Int(left), Raw::Int(right)) = (left, right) {
                this.int_arithmetic(op, left, right)
            } else {
                let [left, right] = [left, right].map(|raw| this.nearest_float(raw));
                this.float_arithmetic(op, left, right)
            };
            if stays_bool && matches!(op, And | Or | Xor) {
                this.box_bool(result, false)
            } else {
                this.box_number(result)
            }
        })
    }

    /// Compares two operands if they are numeric, giving zero or one.
    pub(super) fn compare_numbers(&mut self, op: CompareOp, operands: [usize; 2]) -> Option<Node> {
        if self.has_scalars(operands) {
            return self.compare_scalars(op, operands, false);
        }
        let (on_ints, on_floats, swapped) = tests_for(op);
        self.with_operands(operands, |this, left, right| {
            match if swapped { [right, left] } else { [left, right] } {
                [Raw::Int(left), Raw::Int(right)] => this.graph.compare(on_ints, left, right),
                mixed => {
                    let [left, right] = mixed.map(|raw| this.exact_float(raw));
                    this.compare_floats(on_floats, left, right)
                }
            }
        })
    }
}

/// How words and floats are compared, and whether that is with the operands swapped.
pub(super) fn tests_for(op: CompareOp) -> (Comparison, FloatComparison, bool) {
    let (on_words, on_floats) = match op {
        CompareOp::Equal => (Comparison::Equal, FloatComparison::Equal),
        CompareOp::NotEqual => (Comparison::NotEqual, FloatComparison::NotEqual),
        CompareOp::Less | CompareOp::Greater => (Comparison::Less, FloatComparison::Less),
        CompareOp::LessEqual | CompareOp::GreaterEqual => {
            (Comparison::LessEqual, FloatComparison::LessEqual)
        }
    };
    (on_words, on_floats, matches!(op, CompareOp::Greater | CompareOp::GreaterEqual))
}
