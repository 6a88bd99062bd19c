//! Lowers what a call descriptor governs: the function's entry and return, and its calls.

use pelamis_graph::linkage::{CallDescriptor, Located, Location, Register};
use pelamis_graph::{Node, Rep};
use regalloc2::Operand;
use smallvec::SmallVec;

use super::{Draft, Lowering, class, fixed};
use crate::Error;
use crate::description::{Input, Requirement};
use crate::program::{Action, Argument, StackWord, to_physical};
use crate::target::{RegisterSet, TargetNode};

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
        let own = self.graph.descriptor();
        match own.stack_word(own.parameters[index as usize].location) {
            Some(word) => {
                let value = self.new_value(node);
                self.read_stack(StackWord::Incoming(word), value);
            }
            None => self.registers[node] = self.parameters[index as usize],
        }
    }

    /// The instruction's first input is the count of words to pop, if that may not be zero.
    pub(super) fn return_values(&mut self, node: Node) -> Result<(), Error> {
        let (own, values) = (self.graph.descriptor(), self.graph.values(node));
        let mut draft = Draft::default();
        if self.graph.int_value(values[0]) == Some(0) {
            draft.arguments.push(Argument::Absent);
        } else {
            self.read_fixed(&mut draft, values[0], self.spare_register(&own.results)?, node)?;
        }
        self.pass(&mut draft, &values[1..], own, &own.results, StackWord::Incoming, node)?;
        self.push_node(node, draft);
        Ok(())
    }

    /// The instruction's first input is the target.
    pub(super) fn call(&mut self, node: Node, callee: &CallDescriptor) -> Result<(), Error> {
        self.program.outgoing = self.program.outgoing.max(callee.stack_words());
        let mut draft = self.transfer(node, callee, None, StackWord::Outgoing)?;
        let in_registers = RegisterSet::at(callee.results.iter().map(|result| result.location));
        draft.clobbers = O::clobbered_by(callee) - O::saved_by_caller(callee) - in_registers;
        let results: SmallVec<_> =
            callee.results.iter().map(|it| self.fresh(class(it.rep))).collect();
        for (&value, result) in results.iter().zip(&callee.results) {
            if let Location::Register(register) = result.location {
                draft.define(value, fixed(register));
            }
        }
        self.push_node(node, draft);
        for (&value, result) in results.iter().zip(&callee.results) {
            if let Some(word) = callee.stack_word(result.location) {
                self.read_stack(StackWord::Outgoing(word), value);
            }
        }
        self.registers[node] = results.first().copied();
        if results.len() > 1 {
            self.tuples.insert(node, results);
        }
        Ok(())
    }

    /// The callee's stack arguments take the place of the function's own, which have been read.
    pub(super) fn tail_call(&mut self, node: Node, callee: &CallDescriptor) -> Result<(), Error> {
        let spare = match callee.target {
            Location::Register(_) => None,
            _ => self.spare_register(&callee.parameters).ok(),
        };
        let draft = self.transfer(node, callee, spare, StackWord::Incoming)?;
        self.push_node(node, draft);
        Ok(())
    }

    /// Passes a call's target and arguments. A target without a register of its own takes `spare`.
    fn transfer(
        &mut self,
        node: Node,
        callee: &CallDescriptor,
        spare: Option<Register>,
        word: fn(u32) -> StackWord,
    ) -> Result<Draft, Error> {
        O::check_descriptor(callee)?;
        let (values, mut draft) = (self.graph.values(node), Draft::default());
        if let Some(register) = spare {
            self.read_fixed(&mut draft, values[0], register, node)?;
        } else if !matches!(callee.target, Location::Register(_)) {
            let input =
                Input { requirement: Requirement::RegisterOrMemory(Rep::Word), late: false };
            self.read(&mut draft, values[0], input, node)?;
        }
        let mut places = SmallVec::<[Located; 8]>::from_slice(&callee.parameters);
        places.insert(0, Located { rep: Rep::Word, location: callee.target });
        self.pass(&mut draft, values, callee, &places, word, node)?;
        Ok(draft)
    }

    /// A general register that is none of `busy`, and that leaving the frame does not restore.
    fn spare_register(&self, busy: &[Located]) -> Result<Register, Error> {
        let own = self.graph.descriptor();
        let spare = O::clobbered_by(own) - RegisterSet::at(busy.iter().map(|it| it.location));
        let lacking =
            || format!("a way out of `{}`, which leaves no general register free", own.name);
        (spare & RegisterSet::GENERAL).iter().next().ok_or_else(|| Error::Unsupported(lacking()))
    }

    pub(super) fn read_fixed(
        &mut self,
        draft: &mut Draft,
        value: Node,
        register: Register,
        user: Node,
    ) -> Result<(), Error> {
        self.read(
            draft,
            value,
            Input { requirement: Requirement::Fixed(register), late: false },
            user,
        )
    }

    /// Puts values in their places: stack words first, so that fewer registers are busy.
    fn pass(
        &mut self,
        draft: &mut Draft,
        values: &[Node],
        descriptor: &CallDescriptor,
        places: &[Located],
        word: fn(u32) -> StackWord,
        user: Node,
    ) -> Result<(), Error> {
        for (&value, place) in values.iter().zip(places) {
            if let Some(index) = descriptor.stack_word(place.location) {
                let value = self.in_register(value, class(place.rep), user)?;
                self.write_stack(word(index), value);
            }
        }
        for (&value, place) in values.iter().zip(places) {
            if let Location::Register(register) = place.location {
                self.read_fixed(draft, value, register, user)?;
            }
        }
        Ok(())
    }
}
