//! Lowers a target's own nodes, as their descriptions say.

use pelamis_graph::{Node, Rep};
use regalloc2::OperandConstraint;

use super::{Draft, Lowering, class, fixed};
use crate::Error;
use crate::description::{Description, Input, Requirement};
use crate::program::{Argument, to_physical};
use crate::target::TargetNode;

impl<O: TargetNode> Lowering<'_, O> {
    pub(super) fn described_node(
        &mut self,
        node: Node,
        description: &Description,
    ) -> Result<(), Error> {
        if description.high_level {
            let first = self.graph.values(node)[0];
            self.registers[node] = Some(self.in_register(first, self.class_of(node), node)?);
            return Ok(());
        }
        let mut draft = self.read_inputs(node, description)?;
        if description.interprocedural {
            draft.clobbers = O::CALLER_SAVED;
        }
        self.define_outputs(&mut draft, node, description)?;
        self.push_node(node, draft);
        if description.yields_flags() {
            self.flags.set_by(node, description.modified_flags);
        }
        Ok(())
    }

    /// Repeats a node that has the flag `R`.
    pub(super) fn make_again(&mut self, node: Node) -> Result<(), Error> {
        let description = self.graph.op(node).description();
        self.described_node(node, description.expect("only a description gives the flag"))
    }

    pub(super) fn project(&mut self, node: Node, index: Option<usize>) -> Result<(), Error> {
        let tuple = self.graph.values(node)[0];
        let output = index.and_then(|index| self.tuples.get(&tuple)?.get(index).copied());
        self.registers[node] = Some(output.ok_or_else(|| self.mismatch(tuple, node))?);
        Ok(())
    }

    fn read_inputs(&mut self, node: Node, description: &Description) -> Result<Draft, Error> {
        let graph = self.graph;
        let (mut draft, mut flags) = (Draft::default(), None);
        for (index, &value) in graph.values(node).iter().enumerate() {
            let anywhere = || {
                let rep = graph.rep(value).unwrap_or(Rep::Word);
                Input { requirement: Requirement::RegisterOrMemory(rep), late: true }
            };
            let input = description.inputs.get(index).copied().unwrap_or_else(anywhere);
            match graph.op(value).description().filter(|made| made.is_unallocated()) {
                Some(made) if made.yields_flags() != (input.requirement == Requirement::Manual) => {
                    return Err(self.mismatch(value, node));
                }
                Some(made) => {
                    flags = flags.or(made.yields_flags().then_some(value));
                    draft.arguments.push(Argument::Absent);
                }
                None => self.read(&mut draft, value, input, node)?,
            }
        }
        // Last, because making a constant may change the flags.
        if let Some(value) = flags.filter(|&value| !self.flags.are_from(value)) {
            self.make_again(value)?;
        }
        Ok(draft)
    }

    fn define_outputs(
        &mut self,
        draft: &mut Draft,
        node: Node,
        description: &Description,
    ) -> Result<(), Error> {
        for (index, &output) in description.outputs.iter().enumerate() {
            let (constraint, held_in) = match output {
                Requirement::Fixed(register) if index > 0 && !description.is_tuple => {
                    draft.clobbers |= register.into();
                    continue;
                }
                Requirement::Fixed(register) => {
                    draft.clobbers = draft.clobbers - register.into();
                    (fixed(register), to_physical(register).class())
                }
                Requirement::AnyRegister => (OperandConstraint::Reg, self.class_of(node)),
                Requirement::Register(rep) | Requirement::RegisterOrMemory(rep) => {
                    (OperandConstraint::Reg, class(rep))
                }
                Requirement::Reuse(input) => match draft.arguments[input] {
                    Argument::Operand(operand) => {
                        let operand = operand as usize;
                        (OperandConstraint::Reuse(operand), draft.operands[operand].class())
                    }
                    Argument::Literal(_) | Argument::Absent => continue,
                },
                Requirement::Nowhere | Requirement::Manual => continue,
            };
            let value = if index == 0 { self.new_value(node) } else { self.fresh(held_in) };
            if value.class() != held_in {
                let op = self.graph.op(node);
                return Err(Error::Unsupported(format!("{op}, whose mode its output cannot hold")));
            }
            draft.define(value, constraint);
            self.unspillable.extend(description.unspillable.then_some(value));
            if description.is_tuple {
                self.tuples.entry(node).or_default().push(value);
            }
        }
        Ok(())
    }
}
