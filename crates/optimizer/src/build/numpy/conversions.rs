//! Converts numbers from one type to another. What NumPy would not convert in silence leaves.

use pelamis_graph::{FloatComparison, Machine, Node};

use super::Typed;
use super::cases::Case;
use crate::build::FunctionBuilder;
use crate::build::floats::Rounding;
use crate::build::numbers::Raw;
use crate::emit::Emit;
use crate::number::Number;
use crate::{Dtype, Reason, Types};

impl FunctionBuilder<'_> {
    /// Converts an operand to the type in which an operation is done.
    pub(super) fn promote(&mut self, value: Typed, number: Number) -> Typed {
        let (from, to) = (value.number.dtype(), number.dtype());
        let parts = match to {
            _ if from == to => value.parts,
            Dtype::C128 => [self.as_float(value), self.graph.float(0.0)],
            Dtype::F64 => [self.as_float(value); 2],
            Dtype::F32 => {
                let float = self.as_float(value);
                [self.narrow(float, from.is_whole()); 2]
            }
            _ => [self.fitted(value, to); 2],
        };
        Typed { number, parts }
    }

    /// Whether [`Self::cast`] can make that type of all those that an operand has had.
    pub(super) fn can_cast(&self, operand: usize, to: Dtype) -> bool {
        let suits = |case: &Case| {
            case.number().dtype() != Dtype::C128 || matches!(to, Dtype::C128 | Dtype::Bool)
        };
        self.cases(operand).is_some_and(|cases| cases.iter().all(suits))
    }

    /// Converts an operand as a store does, or else as a call of the scalars' class.
    pub(super) fn cast(&mut self, operand: usize, to: Dtype, is_call: bool) -> Typed {
        let (value, cases) = (self.operand(operand), self.cases(operand).expect("it can be cast"));
        let parts = self.each_case(value, &cases, &mut |this, case, value| {
            let from = value.number.dtype();
            match to {
                Dtype::Bool => {
                    for &part in value.parts.iter().filter(|_| !from.is_whole()) {
                        this.reject_signalling(from, part);
                    }
                    [this.nonzero(value); 2]
                }
                _ if to.is_whole() && !from.is_whole() => {
                    let whole = Typed::real(Number::Int, this.truncated(value));
                    [this.fitted(whole, to); 2]
                }
                _ if to.is_whole() && is_call && case.is_scalar() => {
                    [this.wrapped(value.raw(), to); 2]
                }
                // NumPy rounds these once, and we would twice.
                Dtype::F32 if from.is_whole() && from.size() == 8 => {
                    let word = this.fitted(value, Dtype::I64);
                    let float = this.exact_float(Raw::Int(word));
                    [this.narrow(float, true); 2]
                }
                _ => this.promote(value, Number::Scalar(to)).parts,
            }
        });
        Typed { number: Number::Scalar(to), parts }
    }

    /// A whole number, which must lie within the bounds of a type.
    pub(super) fn fitted(&mut self, value: Typed, to: Dtype) -> Node {
        let from = value.number.dtype();
        if !from.casts_safely_to(to) {
            let (low, high) =
                (to.bounds().0.max(from.bounds().0), to.bounds().1.min(i64::MAX.into()));
            let fits = self.graph.within(value.raw(), low as i64, high as i64);
            self.require(fits, Reason::Value);
        }
        value.raw()
    }

    /// A real number, as `float` makes it.
    pub(super) fn as_float(&mut self, value: Typed) -> Node {
        let raw = value.raw();
        match value.number.dtype() {
            Dtype::F64 => raw,
            Dtype::F32 => self.widen(raw),
            Dtype::U64 => {
                // Halving keeps the lowest bit, on which the rounding may depend.
                let half = self.graph.with_constant(Machine::ShiftRightUnsigned, raw, 1);
                let odd = self.graph.with_constant(Machine::And, raw, 1);
                let half = self.graph.binary(Machine::Or, half, odd);
                let [whole, half] =
                    [raw, half].map(|it| self.graph.pure(Machine::IntToFloat, &[it]));
                let (is_large, doubled) =
                    (self.graph.is_negative(raw), self.graph.binary(Machine::FloatAdd, half, half));
                self.graph.select(is_large, doubled, whole)
            }
            _ => self.graph.pure(Machine::IntToFloat, &[raw]),
        }
    }

    /// A real number, as `int` makes it.
    pub(super) fn truncated(&mut self, value: Typed) -> Node {
        if value.number.dtype().is_whole() {
            return self.fitted(value, Dtype::I64);
        }
        let float = self.as_float(value);
        self.round_to_int(float, Rounding::TowardsZero)
    }

    /// Whether a number is true, as zero or one.
    pub(super) fn nonzero(&mut self, value: Typed) -> Node {
        let test = match value.number.dtype() {
            Dtype::Bool => return value.raw(),
            Dtype::F32 => Machine::SingleCompare(FloatComparison::NotEqual),
            Dtype::F64 | Dtype::C128 => Machine::FloatCompare(FloatComparison::NotEqual),
            _ => return self.graph.differs(value.raw(), 0),
        };
        let zero = self.graph.float(0.0);
        let [first, second] = value.parts.map(|part| self.graph.binary(test, part, zero));
        if first == second { first } else { self.graph.binary(Machine::Or, first, second) }
    }

    pub(in crate::build) fn scalar_truth(&mut self) -> Option<Node> {
        let cases = self.cases(0)?;
        let value = self.operand(0);
        Some(self.each_case(value, &cases, &mut |this, _, value| [this.nonzero(value)])[0])
    }

    /// Whether values of these types are all real numbers.
    pub(in crate::build) fn are_real(types: Types) -> bool {
        Case::all(types)
            .is_some_and(|cases| cases.iter().all(|it| it.number().dtype() != Dtype::C128))
    }

    /// Likewise for ints and NumPy's integers, which serve as an index of anything.
    pub(in crate::build) fn are_indices(types: Types) -> bool {
        Case::all(types)
            .is_some_and(|cases| cases.iter().all(|it| it.number().dtype().is_integer()))
    }

    /// The value of one of [those](Self::are_indices).
    pub(in crate::build) fn index_value(&mut self, value: Node, types: Types) -> Node {
        let cases = Case::all(types).expect("they are indices");
        self.each_case(value, &cases, &mut |this, _, value| [this.fitted(value, Dtype::I64)])[0]
    }

    /// That of one of [the others](Self::are_real), as a float.
    pub(in crate::build) fn real_value(&mut self, value: Node, types: Types) -> Node {
        let cases = Case::all(types).expect("they are real");
        self.each_case(value, &cases, &mut |this, _, value| [this.as_float(value)])[0]
    }
}
