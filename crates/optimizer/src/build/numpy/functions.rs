//! Built-in functions, NumPy's classes and its ufuncs, called on numbers.

use pelamis_graph::{Comparison, FloatComparison, Hint, Machine, Node};
use pelamis_mir::CompareOp;

use super::Typed;
use super::cases::{Case, common_dtype};
use crate::build::FunctionBuilder;
use crate::build::floats::Rounding;
use crate::build::intrinsics::FIRST;
use crate::emit::Emit;
use crate::intrinsic::{Builtin, FloatClass, Ufunc};
use crate::number::Number;
use crate::{Dtype, Field, Identity, Leaf, Reason};

impl FunctionBuilder<'_> {
    /// Whether the call is one for [`Self::call_on_scalars`].
    pub(in crate::build) fn suits_scalars(&self, builtin: Builtin) -> bool {
        let arguments = FIRST..self.step.operands.len();
        let all = |suits: &dyn Fn(Case) -> bool| {
            arguments
                .clone()
                .all(|index| self.cases(index).is_some_and(|it| it.into_iter().all(suits)))
        };
        let is_real = |case: Case| case.number().dtype() != Dtype::C128;
        let is_unary = arguments.len() == 1 && self.has_scalars([FIRST]);
        match builtin {
            Builtin::Abs => is_unary && all(&|case| case.number().dtype() != Dtype::Bool),
            Builtin::Float | Builtin::Int => is_unary && all(&is_real),
            // Of NumPy's scalars, only the one that is a float has these methods in every release.
            Builtin::Ceil | Builtin::Floor | Builtin::Truncate => {
                is_unary && all(&|case| case.number().dtype() == Dtype::F64)
            }
            Builtin::Complex => arguments.len() == 2 && all(&is_real),
            Builtin::Cast(dtype) => {
                self.host.numpy().is_some() && arguments.len() == 1 && self.can_cast(FIRST, dtype)
            }
            Builtin::Ufunc(ufunc) => {
                let last = self.step.operands.len() - 1;
                let takes = |one| {
                    self.cases(last).is_some_and(|it| {
                        it.into_iter().all(|other| ufunc_rule(ufunc, one, other).is_some())
                    })
                };
                let has_loops = self.step.site.loops.is_some() || matches!(ufunc, Ufunc::Is(_));
                has_loops
                    && arguments.len() == ufunc.arity()
                    && match ufunc.arity() {
                        1 => all(&|case| ufunc_rule(ufunc, case, case).is_some()),
                        _ => self.cases(FIRST).is_some_and(|it| it.into_iter().all(takes)),
                    }
            }
            _ => false,
        }
    }

    pub(in crate::build) fn call_on_scalars(&mut self, builtin: Builtin) -> Node {
        let (value, cases) = (self.operand(FIRST), self.cases(FIRST).expect("the call suits"));
        let result = match builtin {
            Builtin::Complex => {
                let parts = [FIRST, FIRST + 1]
                    .map(|index| self.float_operand(index).expect("the call suits"));
                Typed { number: Number::Complex, parts }
            }
            Builtin::Cast(dtype) => self.cast(FIRST, dtype, true),
            Builtin::Ufunc(ufunc) if ufunc.arity() == 2 => {
                let rule = |left, right| ufunc_rule(ufunc, left, right).map(Number::Scalar);
                let result = self.each_pair([FIRST, FIRST + 1], &rule, &mut |this, x, y| {
                    this.apply(ufunc, [x, y])
                });
                return result.expect("the call suits");
            }
            _ => {
                return self.each_case(value, &cases, &mut |this, case, it| {
                    [this.call_on_one(builtin, case, it)]
                })[0];
            }
        };
        self.box_typed(result)
    }

    fn call_on_one(&mut self, builtin: Builtin, case: Case, value: Typed) -> Node {
        let raw = match (builtin, case) {
            (Builtin::Abs, _) => return self.size_of(value),
            (Builtin::Ufunc(ufunc), _) => {
                let dtype = ufunc_rule(ufunc, case, case).expect("the call suits");
                let value = self.promote(value, Number::Scalar(dtype));
                return self.apply(ufunc, [value; 2]);
            }
            (Builtin::Float, Case::Of(Number::Float)) | (Builtin::Int, Case::Of(Number::Int)) => {
                return self.operand(FIRST);
            }
            (Builtin::Float, _) => self.as_float(value),
            (Builtin::Ceil, _) => self.round_to_int(value.raw(), Rounding::Up),
            (Builtin::Floor, _) => self.round_to_int(value.raw(), Rounding::Down),
            _ => self.truncated(value),
        };
        self.box_number(raw)
    }

    fn apply(&mut self, ufunc: Ufunc, [x, y]: [Typed; 2]) -> Node {
        let dtype = x.number.dtype();
        let raw = match ufunc {
            Ufunc::Absolute => return self.size_of(x),
            Ufunc::Is(class) => {
                let belongs = match class {
                    FloatClass::Finite => self.is_finite(dtype, x.raw()),
                    FloatClass::Infinite => self.is_infinite(dtype, x.raw()),
                    FloatClass::Nan => {
                        self.compare_reals(dtype, FloatComparison::NotEqual, x.raw(), x.raw())
                    }
                };
                return self.box_typed(Typed::scalar(Dtype::Bool, belongs));
            }
            Ufunc::Maximum => self.extreme_of(CompareOp::Greater, [x, y]),
            Ufunc::Minimum => self.extreme_of(CompareOp::Less, [x, y]),
            Ufunc::SquareRoot => self.real_square_root(dtype, x.raw()),
            Ufunc::Looped(_) => {
                self.require_ignored(false);
                // What NumPy makes of a signalling NaN may be finite, and reported.
                let operands = [x, y].map(|it| self.finite(dtype, it.raw(), Reason::Value));
                let result = self.run_loop(dtype, operands);
                self.finite(dtype, result, Reason::Value)
            }
        };
        self.box_typed(Typed::scalar(dtype, raw))
    }

    fn extreme_of(&mut self, beats: CompareOp, [x, y]: [Typed; 2]) -> Node {
        let (dtype, wins) = (x.number.dtype(), self.compare_typed(beats, [y, x], true));
        let winner = self.graph.select(wins, y.raw(), x.raw());
        if dtype.is_whole() {
            return winner;
        }
        // Which of two zeros or NaNs wins depends on the processor.
        let loses = self.compare_typed(beats, [x, y], true);
        let bits = [x, y].map(|it| self.graph.pure(Machine::FloatToBits, &[it.raw()]));
        let are_same = self.graph.compare(Comparison::Equal, bits[0], bits[1]);
        let is_ordered = self.graph.binary(Machine::Or, wins, loses);
        let is_settled = self.graph.binary(Machine::Or, is_ordered, are_same);
        let [settled, open] = self.graph.branch(is_settled, Hint::True);
        let mut paths = Vec::from_iter(settled.map(|edge| (edge, [winner])));
        if let Some(edge) = open {
            self.graph.enter(edge);
            let result = self.run_loop(dtype, [x.raw(), y.raw()]);
            paths.push((self.graph.leave(), [result]));
        }
        self.graph.merge(paths)[0]
    }

    fn run_loop(&mut self, dtype: Dtype, [x, y]: [Node; 2]) -> Node {
        let site = self.step.site;
        let (Some(Identity::Type(ufunc)), Some(loops)) =
            (site.callee.map(|it| it.identity), site.loops)
        else {
            unreachable!("the call suits");
        };
        let [ufunc, index] =
            [ufunc, loops[usize::from(dtype == Dtype::F64)].into()].map(|it| self.graph.int(it));
        self.graph.leaf(self.host, Leaf::Ufunc, &[ufunc, index, x, y])
    }

    /// `.real` or `.imag` of a complex number.
    pub(super) fn complex_part(&mut self, field: Field) -> Option<Node> {
        let cases = self
            .cases(0)
            .filter(|it| it.iter().all(|case| case.number().dtype() == Dtype::C128))?;
        let value = self.operand(0);
        let [part] = self.each_case(value, &cases, &mut |this, case, value| {
            let number = if case.is_scalar() { Number::Scalar(Dtype::F64) } else { Number::Float };
            [this.box_typed(Typed::real(
                number,
                value.parts[usize::from(field == Field::Imaginary)],
            ))]
        });
        Some(part)
    }
}

/// The type in which a ufunc works, where we can do as it does.
fn ufunc_rule(ufunc: Ufunc, left: Case, right: Case) -> Option<Dtype> {
    let dtype = common_dtype(left.number(), right.number());
    match (ufunc, dtype) {
        (_, Dtype::F32 | Dtype::F64) => Some(dtype),
        (Ufunc::Absolute | Ufunc::Maximum | Ufunc::Minimum, _) => {
            dtype.is_integer().then_some(dtype)
        }
        // The narrower integers would become narrower floats, and some of the others keep integers.
        (Ufunc::SquareRoot | Ufunc::Is(_), _) => {
            (dtype.is_integer() && dtype.size() >= 4).then_some(Dtype::F64)
        }
        (Ufunc::Looped(_), _) => None,
    }
}
