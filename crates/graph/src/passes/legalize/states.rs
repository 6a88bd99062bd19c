//! Makes states say all that an exit needs to know, once references are words.

use super::{Copier, offset};
use crate::{Combine, Common, Graph, Machine, Mask, Node, Rep, ValueType};

/// The copy of the state `old`, whose operator is `op`.
pub(super) fn legal_state(
    copier: &mut Copier<'_>,
    old: Node,
    op: Common,
    operands: &[Node],
) -> Node {
    let (graph, own) = (copier.old, copier.old.descriptor());
    let has_references =
        graph.values(old).iter().any(|&value| graph.rep(value) == Some(Rep::Tagged));
    let types = || (0..operands.len()).map(|index| graph.input_type(old, index)).collect();
    let op = match (op, own.count) {
        (Common::StateValues(_, mask), _) if has_references => {
            Common::TypedStateValues(types(), mask)
        }
        (Common::ObjectState(id, shape, _), _) if has_references => {
            Common::TypedObjectState(id, shape, types())
        }
        (Common::ArgumentsLengthState, Some(count)) => return copier.new.parameter(count),
        (Common::ArgumentsElementsState(arguments), Some(count)) => {
            let shared = copier.new.pure(Machine::SharedWords, &[]);
            let inputs = [
                offset(copier, shared, 8 * i64::from(own.return_slots)),
                copier.new.parameter(count),
            ];
            let (skipped, absent) = arguments.slice(own.argument_slots());
            return copier.new.pure(Common::SliceState(skipped, absent), &inputs);
        }
        _ => op,
    };
    copier.new.retyped_state(op, operands)
}

/// A call's frame state, with the call's result where the state wants it.
pub(super) fn with_result(
    graph: &mut Graph<Machine>,
    state: Node,
    result: (Node, ValueType),
) -> Node {
    let Some(Common::FrameState(
        id,
        combine @ (Combine::Push | Combine::Poke(_)),
        function,
        inlined,
    )) = graph.common(state)
    else {
        return state;
    };
    let mut parts = graph.operands(state).to_vec();
    let mut slots = graph.slots(parts[2]).expect("the verifier found a list");
    combine.apply(&mut slots, Some(result));
    let mask = Mask::new(slots.iter().map(Option::is_some)).expect("the verifier found room");
    let (values, types): (Vec<Node>, Vec<ValueType>) = slots.into_iter().flatten().unzip();
    parts[2] = graph.pure(Common::TypedStateValues(types.into_iter().collect(), mask), &values);
    graph.pure(Common::FrameState(id, Combine::Ignore, function, inlined), &parts)
}
