//! Compares numbers of which some may be NumPy's, which answer with a bool of their own.

use pelamis_graph::{Comparison, Node};
use pelamis_mir::CompareOp;

use super::Typed;
use super::cases::{Case, common_dtype};
use crate::Dtype;
use crate::build::FunctionBuilder;
use crate::build::numbers::{Raw, tests_for};
use crate::emit::Emit;
use crate::number::Number;

impl FunctionBuilder<'_> {
    /// The comparison's truth as zero or one or, if it `is_boxed`, its result.
    pub(in crate::build) fn compare_scalars(
        &mut self,
        op: CompareOp,
        operands: [usize; 2],
        is_boxed: bool,
    ) -> Option<Node> {
        operands.iter().all(|&index| Self::are_real(self.types(index))).then_some(())?;
        let cases = [self.cases(operands[0])?, self.cases(operands[1])?];
        let values = operands.map(|index| self.operand(index));
        let [result] = self.each_case(values[0], &cases[0], &mut |this, left_case, left| {
            this.each_case(values[1], &cases[1], &mut |this, right_case: Case, right| {
                let is_numpy = left_case.is_scalar() || right_case.is_scalar();
                let holds = this.compare_typed(op, [left, right], is_numpy);
                [match (is_boxed, is_numpy) {
                    (false, _) => holds,
                    (true, false) => this.box_bool(holds, false),
                    (true, true) => this.box_typed(Typed::scalar(Dtype::Bool, holds)),
                }]
            })
        });
        Some(result)
    }

    pub(super) fn compare_typed(
        &mut self,
        op: CompareOp,
        mut pair: [Typed; 2],
        is_numpy: bool,
    ) -> Node {
        let (on_words, on_floats, is_swapped) = tests_for(op);
        if is_swapped {
            pair.reverse();
        }
        let dtypes = pair.map(|it| it.number.dtype());
        if dtypes.iter().all(|dtype| dtype.is_whole()) {
            let is_unsigned = dtypes.contains(&Dtype::U64);
            let [left, right] =
                pair.map(|it| if is_unsigned { self.fitted(it, Dtype::U64) } else { it.raw() });
            let test = match on_words {
                Comparison::Less if is_unsigned => Comparison::Below,
                Comparison::LessEqual if is_unsigned => Comparison::BelowEqual,
                test => test,
            };
            return self.graph.compare(test, left, right);
        }
        // NumPy rounds an integer, where Python compares exactly.
        let dtype =
            if is_numpy { common_dtype(pair[0].number, pair[1].number) } else { Dtype::F64 };
        let [left, right] = pair.map(|it| match is_numpy || it.number == Number::Float {
            true => self.promote(it, Number::Scalar(dtype)).raw(),
            false => self.exact_float(Raw::Int(it.raw())),
        });
        self.compare_reals(dtype, on_floats, left, right)
    }
}
