//! Makes every call one of an address, with the checks for an exception and for invalidation
//! spelt out after it.

use super::{Copier, Legalize, load, states};
use crate::copy::Operands;
use crate::linkage::{CallDescriptor, Kind};
use crate::{Common, Exit, ExitKind, Hint, Node, Rep, Safety, ValueType, runtime};

/// The inputs of a call of [`CallDescriptor::plain`], given those of a call of `callee`.
pub(super) fn plain_inputs(
    copier: &mut Copier<'_>,
    callee: &CallDescriptor,
    operands: &[Node],
) -> Operands {
    let mut inputs = Operands::from_slice(&operands[..=callee.parameters.len()]);
    inputs.extend((callee.kind == Kind::Function).then_some(operands[0]));
    if callee.kind != Kind::Address {
        inputs[0] = load(copier, operands[0], 0, Rep::Word);
    }
    inputs
}

impl Legalize<'_> {
    pub(super) fn call(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        callee: &'static CallDescriptor,
        operands: &[Node],
    ) -> Node {
        let inputs = plain_inputs(copier, callee, operands);
        let call = copier.new.effect(Common::Call(callee.plain()), &inputs);
        if callee.throws() {
            let exception = copier
                .new
                .pure(Common::Projection(callee.results.len() as u32, Rep::Word), &[call]);
            let [thrown, returned] =
                copier.new.fork(Common::Branch(Hint::False, Safety::Plain), &[exception]);
            if copier.cfg.caught_call(copier.block()) == Some(old) {
                self.thrown = Some((thrown, exception));
            } else {
                copier.new.enter(thrown);
                pass_on(copier, exception);
            }
            copier.new.enter(returned);
        }
        if let Some(&state) = operands.get(callee.parameters.len() + 1) {
            let result = copier.old.rep(old).map(|rep| (call, ValueType::of(rep)));
            let state =
                result.map_or(state, |result| states::with_result(&mut copier.new, state, result));
            let flag = copier.new.symbol(runtime::INVALIDATED);
            let invalidated = load(copier, flag, 0, Rep::Word);
            copier.new.guard(
                invalidated,
                false,
                Exit { kind: ExitKind::Lazy, ..Exit::default() },
                state,
            );
        }
        call
    }
}

/// Returns an exception to the caller.
fn pass_on(copier: &mut Copier<'_>, exception: Node) {
    let results = copier.old.descriptor().results.iter();
    let mut values: Vec<Node> =
        results.map(|result| copier.new.zero(result.rep.untagged())).collect();
    values.push(exception);
    copier.new.return_values(&values);
}
