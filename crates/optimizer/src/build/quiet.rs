//! Has a run-time function perform an action without a frame, where feedback has found one that can.

use pelamis_graph::{Common, Machine, Node};
use pelamis_mir::{Action, UnaryOp};

use super::FunctionBuilder;
use super::actions::{Results, one};
use super::exits::Values;
use super::frame::Slot;
use crate::alias::FIXED;
use crate::emit::{Emit, WORD, word};
use crate::{Gives, Quiet, Reason, Types};

impl FunctionBuilder<'_> {
    /// The step's function, if it has one.
    pub(super) fn quiet(&self) -> Option<Quiet> {
        self.step.site.quiet.filter(|_| !self.step.site.raises && self.owns_site())
    }

    /// Calls it, and leaves if it declines. Returns its result as it is.
    pub(super) fn call_quietly(&mut self, quiet: Quiet) -> Node {
        let mut operands: Values =
            (0..self.step.operands.len()).map(|index| self.operand_address(index)).collect();
        if let Action::MakeFunction(_) = self.step.action {
            operands.push(self.globals());
        }
        self.calls_out += 1;
        let array = self.graph.int(self.layout.operands);
        for (offset, &operand) in (0..).step_by(WORD as usize).zip(&operands) {
            self.graph.store(array, word(offset, FIXED), operand);
        }
        let inputs =
            [quiet.address, operands.len() as i64, quiet.argument].map(|it| self.graph.int(it));
        let result = self.graph.effect(Common::Call(quiet.descriptor(self.host.abi())), &inputs);
        let declined = self.graph.equals(result, Machine::FAILURE);
        self.reject(declined, Reason::Declined);
        result
    }

    pub(super) fn build_quietly(&mut self) -> Option<Results> {
        let quiet = self.quiet()?;
        let result = self.call_quietly(quiet);
        Some(match quiet.gives {
            Gives::Object | Gives::Optional => one(self.own(result, false)),
            Gives::Str => one(self.own_new(result, Types::STR)),
            Gives::Int => one(self.box_number(result)),
            Gives::Flag => {
                let is_negated = matches!(
                    self.step.action,
                    Action::Contains { negated: true } | Action::Unary(UnaryOp::Not)
                );
                one(self.box_bool(result, is_negated))
            }
            Gives::Displaced => {
                self.displaced = Some(self.own(result, true));
                Results::new()
            }
            Gives::Callee => {
                let is_method = self.graph.with_constant(Machine::And, result, 1);
                let address = self.graph.binary(Machine::Subtract, result, is_method);
                let (found, owner) = (self.own(address, false), self.operand(0));
                let slots = self.choose(is_method, |this, is_method| {
                    this.callee(found, is_method.then_some(owner))
                });
                slots.map(Slot::Object).into()
            }
        })
    }
}
