//! Builds an operation once for each type of number that its operands can have.

use pelamis_graph::Node;
use smallvec::SmallVec;

use super::Typed;
use crate::build::FunctionBuilder;
use crate::number::Number;
use crate::operators::Python;
use crate::{Dtype, Types};

/// An operand with more types than this is left to a call.
const CASE_LIMIT: usize = 4;

/// One of those types.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Case {
    Of(Number),
    /// Python's `bool`.
    Bool,
}

pub(super) type Cases = SmallVec<[Case; CASE_LIMIT]>;

impl Case {
    /// What it is unboxed as. Beside one of NumPy's scalars, a bool acts as NumPy's own does.
    pub(super) fn number(self) -> Number {
        match self {
            Self::Of(number) => number,
            Self::Bool => Number::Scalar(Dtype::Bool),
        }
    }

    pub(super) fn is_scalar(self) -> bool {
        matches!(self, Self::Of(Number::Scalar(_)))
    }

    /// `None` unless all the types are numbers. A bool comes last, since it cannot be tested for.
    pub(super) fn all(types: Types) -> Option<Cases> {
        let numbers = Number::all().filter(|number| types.contains(number.types()));
        let cases: Cases = numbers
            .map(Self::Of)
            .chain(types.contains(Types::BOOL).then_some(Self::Bool))
            .collect();
        let count = (types - Types::NEGATIVE).bits().count_ones() as usize;
        (cases.len() == count && (1..=CASE_LIMIT).contains(&count)).then_some(cases)
    }
}

impl FunctionBuilder<'_> {
    /// Whether any of these operands has been a number that only this module knows.
    pub(in crate::build) fn has_scalars(&self, operands: impl IntoIterator<Item = usize>) -> bool {
        operands
            .into_iter()
            .any(|index| self.types(index).intersects(Types::SCALARS | Types::COMPLEX))
    }

    pub(super) fn cases(&self, operand: usize) -> Option<Cases> {
        Case::all(self.types(operand))
    }

    pub(super) fn each_case<const N: usize>(
        &mut self,
        value: Node,
        cases: &[Case],
        then: &mut dyn FnMut(&mut Self, Case, Typed) -> [Node; N],
    ) -> [Node; N] {
        let (&case, rest) = cases.split_first().expect("there is a case");
        if rest.is_empty() {
            let typed = self.unbox_case(value, case);
            return then(self, case, typed);
        }
        let applies = self.is_number(value, case.number());
        self.choose(applies, |this, applies| {
            this.each_case(value, if applies { &cases[..1] } else { rest }, then)
        })
    }

    fn unbox_case(&mut self, value: Node, case: Case) -> Typed {
        let Case::Of(number) = case else {
            return Typed::real(case.number(), self.unbox_bool(value));
        };
        let first = self.unbox(value, number);
        match number.parts() {
            [_] => Typed::real(number, first),
            _ => Typed {
                number,
                parts: [first, self.graph.effect(Python::Imaginary(number), &[value])],
            },
        }
    }

    /// Applies `compute` to two operands, each converted to the type that `rule` gives for their
    /// cases. `None`, with nothing built, if it gives none for some pair.
    pub(super) fn each_pair(
        &mut self,
        operands: [usize; 2],
        rule: &dyn Fn(Case, Case) -> Option<Number>,
        compute: &mut dyn FnMut(&mut Self, Typed, Typed) -> Node,
    ) -> Option<Node> {
        let cases = [self.cases(operands[0])?, self.cases(operands[1])?];
        let pairs =
            cases[0].iter().flat_map(|&left| cases[1].iter().map(move |&right| (left, right)));
        let rules: Vec<Number> =
            pairs.map(|(left, right)| rule(left, right)).collect::<Option<_>>()?;
        let values = operands.map(|index| self.operand(index));
        if rules.iter().all(|&it| it == rules[0]) {
            let [left, right] = [0, 1].map(|side| {
                let parts = self.each_case(values[side], &cases[side], &mut |this, _, it| {
                    this.promote(it, rules[0]).parts
                });
                Typed { number: rules[0], parts }
            });
            return Some(compute(self, left, right));
        }
        let [result] = self.each_case(values[0], &cases[0], &mut |this, left_case, left| {
            this.each_case(values[1], &cases[1], &mut |this, right_case, right| {
                let common = rule(left_case, right_case).expect("every pair has one");
                let [left, right] = [left, right].map(|it| this.promote(it, common));
                [compute(this, left, right)]
            })
        });
        Some(result)
    }
}

/// The type in which NumPy combines two numbers. Python's own take the other's type if they can.
pub(super) fn common_dtype(left: Number, right: Number) -> Dtype {
    let (dtype, weak) = match (left, right) {
        (Number::Scalar(left), Number::Scalar(right)) => return left.promoted_with(right),
        (Number::Scalar(dtype), weak) | (weak, Number::Scalar(dtype)) => (dtype, weak),
        _ => return left.dtype().promoted_with(right.dtype()),
    };
    let is_own_kind = match weak {
        Number::Int => dtype != Dtype::Bool,
        Number::Float => !dtype.is_whole(),
        _ => false,
    };
    if is_own_kind { dtype } else { weak.dtype() }
}
