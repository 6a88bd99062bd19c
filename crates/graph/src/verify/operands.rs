//! What can be checked of one node and its inputs.
//!
//! - Every edge leads to a node that has an output of its kind.
//! - Each value is held as its user wants it, and only states and exits use states.
//! - A node's parameters agree with its inputs and with the function's descriptor.

use super::Verdict;
use crate::linkage::{CallDescriptor, Flags};
use crate::{Combine, Common, Graph, Mask, Node, Operator, Rep};

/// The most slots that an interpreter's frame can have.
const OSR_SLOT_LIMIT: u32 = 1 << 24;

impl<O: Operator> Graph<O> {
    pub(crate) fn verify_operands(&self, node: Node) -> Verdict {
        let op = self.op(node);
        let outputs = |&input: &Node| self.op(input).info().outputs;
        let has_effects = self.effects(node).iter().all(|input| outputs(input).effects > 0);
        self.require(has_effects, node, "has an effect input that makes no effect")?;
        let has_controls = self.controls(node).iter().all(|input| outputs(input).controls > 0);
        self.require(has_controls, node, "has a control input that makes no control")?;
        let is_frame = |state| matches!(self.common(state), Some(Common::FrameState(..)));
        self.require(self.frame_state(node).is_none_or(is_frame), node, "lacks a FrameState")?;
        if let Some(flaw) = op.flaw() {
            return Err(self.broken(node, flaw));
        }

        if !matches!(op.common(), Some(Common::Parameter(..) | Common::DeadValue(_))) {
            for (index, &value) in self.values(node).iter().enumerate() {
                let Some(rep) = self.rep(value) else {
                    return Err(self.broken(node, "has a value input that makes no value"));
                };
                let is_state = self.rep(node) == Some(Rep::State);
                self.require(rep != Rep::State || is_state, node, "uses a state as a value")?;
                self.require(rep != Rep::Vector || !is_state, node, "is a state with a vector")?;
                self.require(!is_frame(value), node, "uses a FrameState as a value")?;
                if !op.accepts(index, rep) {
                    return Err(
                        self.broken(node, format!("cannot take a {rep:?} as input {index}"))
                    );
                }
            }
        }
        if let Some(callee) = op.descriptor() {
            self.verify_call(node, callee)?;
        }
        op.common().map_or(Ok(()), |common| self.verify_common(node, common))
    }

    fn verify_common(&self, node: Node, op: Common) -> Verdict {
        use Common::*;
        let (own, values) = (self.descriptor(), self.values(node));
        let anchor = self.controls(node).last().and_then(|&control| self.common(control));
        let source = values.first().and_then(|&value| self.common(value));
        let require = |holds, problem| self.require(holds, node, problem);
        if let Parameter(_, rep, _)
        | OsrValue(_, rep)
        | LoopExitValue(rep)
        | DeadValue(rep)
        | Phi(rep, _)
        | Select(rep, _)
        | FinishRegion(rep) = op
        {
            require(rep != Rep::State, "cannot make a state")?;
            require(rep != Rep::Vector || matches!(op, Phi(..)), "cannot make a vector")?;
        }
        match op {
            Start(parameters) => {
                let matches = node == self.start() && parameters as usize == own.parameters.len();
                require(matches, "is not the one Start, with the descriptor's count")
            }
            Parameter(index, rep, _) => {
                require(values[0] == self.start(), "must take Start")?;
                match own.parameter(index).map(|place| place.rep) {
                    Some(wanted) if wanted != rep => {
                        Err(self.broken(node, format!("is a {wanted:?} in the descriptor")))
                    }
                    wanted => require(wanted.is_some(), "is not among the descriptor's parameters"),
                }
            }
            OsrValue(index, _) => {
                require(self.controls(node) == [self.start()], "must belong to Start")?;
                require(index < OSR_SLOT_LIMIT, "is past the last slot that a frame can have")?;
                require(own.frame.is_some(), "needs a descriptor with a frame")
            }
            Return(_) => {
                let reps = [Rep::Word].into_iter().chain(own.results.iter().map(|it| it.rep));
                let matches = values.iter().filter_map(|&value| self.rep(value)).eq(reps);
                require(matches, "must take a pop count and then the descriptor's results")?;
                let may_pop = own.count.is_some() && own.return_slots == 0;
                require(
                    may_pop || self.int_value(values[0]) == Some(0),
                    "may pop only under a descriptor with a count and no return slots",
                )
            }
            Switch(sides) => require(sides > 1, "needs a case and a default"),
            Merge(paths) | Loop(paths) => require(paths > 0, "joins no path"),
            Phi(_, paths) | EffectPhi(paths) => require(
                anchor == Some(Merge(paths)) || anchor == Some(Loop(paths)),
                "does not match its Merge or Loop",
            ),
            InductionVariablePhi(count) => {
                require(anchor == Some(Loop(2)), "must belong to a Loop with one back edge")?;
                let has_step =
                    count >= 4 && self.int_value(values[2]).is_some_and(|step| step != 0);
                require(has_step, "needs an entry, a back edge, a constant step and a bound")
            }
            LoopExit | Terminate => require(matches!(anchor, Some(Loop(_))), "must name a Loop"),
            LoopExitValue(_) | LoopExitEffect => {
                require(anchor == Some(LoopExit), "must belong to a LoopExit")
            }
            DeadValue(_) => require(
                matches!(source, Some(Dead | Unreachable | DeadValue(_))),
                "must take a Dead, an Unreachable or a DeadValue",
            ),
            Projection(index, rep) => {
                let exists = matches!(source, Some(Call(callee))
                    if callee.results.get(index as usize).is_some_and(|result| result.rep == rep));
                require(exists, "is not among the results of a Call")
            }
            StateValues(_, mask) | TypedStateValues(_, mask) => {
                require(mask.fits(values.len()), "has a mask for another number of inputs")
            }
            ArgumentsElementsState(_) | ArgumentsLengthState => {
                require(own.count.is_some(), "needs a descriptor with a count")
            }
            _ => Ok(()),
        }
    }

    fn verify_call(&self, node: Node, callee: &CallDescriptor) -> Verdict {
        callee.check().map_err(|problem| self.broken_descriptor(node, problem))?;
        match (self.common(node), self.frame_state(node)) {
            (Some(Common::TailCall(_)), _) => {
                return self
                    .descriptor()
                    .check_tail_call(callee)
                    .map_err(|it| self.broken(node, it));
            }
            (Some(_), Some(state)) => self.verify_combine(node, state)?,
            _ => {}
        }
        self.require(!callee.flags.contains(Flags::TIER_UP), node, "must be a tail call to tier up")
    }

    fn verify_combine(&self, call: Node, state: Node) -> Verdict {
        let Some(Common::FrameState(_, combine, ..)) = self.common(state) else { return Ok(()) };
        let has_room = self.slots(self.values(state)[2]).is_some_and(|stack| match combine {
            Combine::Poke(depth) => usize::from(depth) < stack.len(),
            _ => stack.len() < Mask::CAPACITY || !stack.contains(&None),
        });
        self.require(
            combine == Combine::Ignore || (has_room && self.rep(call).is_some()),
            call,
            "has no result for its frame state's stack, or that has no place for one",
        )
    }
}
