//! Lowers what a call descriptor governs: the function's entry and return, and its calls.

use pelamis_graph::linkage::{CallDescriptor, Located, Location};
use pelamis_graph::{Node, Rep};
use regalloc2::Operand;

use super::{Draft, Lowering, class, fixed};
use crate::Error;
use crate::program::{Action, StackWord, to_physical};
use crate::target::{Input, Requirement, TargetNode, stack_words};

impl<O: TargetNode> Lowering<'_, O> {
    pub(super) fn enter(&mut self) -> Result<(), Error> {
        let descriptor = self.graph.descriptor();
        O::check_descriptor(descriptor)?;
        let mut draft = Draft::default();
        for parameter in &descriptor.parameters {
            let Location::Register(register) = parameter.location else {
                self.parameters.push(None);
                continue;
            };
            let value = self.fresh(class(parameter.rep));
            draft.operands.push(Operand::reg_fixed_def(value, to_physical(register)));
            self.parameters.push(Some(value));
        }
        self.push(Action::Enter, draft);
        Ok(())
    }

    pub(super) fn parameter(&mut self, node: Node, index: u32) {
        match self.graph.descriptor().parameters[index as usize].location {
            Location::CallerSlot(slot) => self.read_stack(StackWord::Incoming(slot), node),
            _ => self.registers[node] = self.parameters[index as usize],
        }
    }

    pub(super) fn return_values(&mut self, node: Node) -> Result<(), Error> {
        let (values, results) = (self.graph.values(node), &self.graph.descriptor().results);
        if values.len() != results.len() {
            let (op, count) = (self.graph.op(node), results.len());
            return Err(Error::Unsupported(format!("{op} in a function with {count} results")));
        }
        let mut draft = Draft::default();
        self.pass(&mut draft, values.iter().zip(results), StackWord::Incoming, node)?;
        self.push_node(node, draft);
        Ok(())
    }

    /// The instruction's first input is the target.
    pub(super) fn call(&mut self, node: Node, descriptor: &CallDescriptor) -> Result<(), Error> {
        O::check_descriptor(descriptor)?;
        self.program.outgoing = self.program.outgoing.max(stack_words(descriptor));
        let values = self.graph.values(node);
        let target = Located { rep: Rep::Word, location: descriptor.target };
        let mut draft = Draft { clobbers: O::clobbered_by(descriptor), ..Draft::default() };
        if !matches!(target.location, Location::Register(_)) {
            let input =
                Input { requirement: Requirement::RegisterOrMemory(Rep::Word), late: false };
            self.read(&mut draft, values[0], input, node)?;
        }
        let places = std::iter::once(&target).chain(&descriptor.parameters);
        self.pass(&mut draft, values.iter().zip(places), StackWord::Outgoing, node)?;

        let result = descriptor.results.first().map(|result| result.location);
        if let Some(Location::Register(register)) = result {
            draft.clobbers = draft.clobbers - register.into();
            draft.define(self.new_value(node), fixed(register));
        }
        self.push_node(node, draft);
        if let Some(Location::CallerSlot(slot)) = result {
            self.read_stack(StackWord::Outgoing(slot), node);
        }
        Ok(())
    }

    /// Puts values in their places: stack words first, so that fewer registers are busy.
    fn pass<'a>(
        &mut self,
        draft: &mut Draft,
        values: impl Iterator<Item = (&'a Node, &'a Located)> + Clone,
        word: fn(u32) -> StackWord,
        user: Node,
    ) -> Result<(), Error> {
        for (&value, place) in values.clone() {
            if let Location::CallerSlot(slot) = place.location {
                let value = self.in_register(value, class(place.rep), user)?;
                self.write_stack(word(slot), value);
            }
        }
        for (&value, place) in values {
            if let Location::Register(register) = place.location {
                let input = Input { requirement: Requirement::Fixed(register), late: false };
                self.read(draft, value, input, user)?;
            }
        }
        Ok(())
    }
}
