//! Writes a CallIf as one conditional jump, to a path after the blocks that calls through a
//! [stub](super::stubs) and jumps back.

use pelamis_graph::linkage::CallDescriptor;
use regalloc2::Inst;

use super::Emitter;
use super::stubs::{CallStubs, Request};
use crate::x64::buffer::Label;
use crate::x64::condition::{Condition, Outcome};
use crate::x64::operand::Place;
use crate::x64::{X64, index};

/// The out-of-line part of a CallIf.
pub(super) struct SlowPath {
    instruction: Inst,
    descriptor: &'static CallDescriptor,
    start: Label,
    resume: Label,
}

impl Emitter<'_> {
    /// Writes the jump, and leaves the path for [`Self::slow_paths`].
    pub(super) fn call_if(
        &mut self,
        inst: Inst,
        outcome: Outcome,
        descriptor: &'static CallDescriptor,
    ) {
        let (start, resume) = (self.assembler.new_label(), self.assembler.new_label());
        self.assembler.jump_if(outcome, start);
        self.assembler.bind(resume);
        self.slow_paths.push(SlowPath { instruction: inst, descriptor, start, resume });
    }

    pub(super) fn slow_paths(&mut self) {
        if self.slow_paths.is_empty() {
            return;
        }
        self.assembler.note(|| "# slow paths".into());
        let (allocated, mut stubs) = (self.allocated, CallStubs::default());
        for SlowPath { instruction, descriptor, start, resume } in
            std::mem::take(&mut self.slow_paths)
        {
            // A callee without a result neither replaces the word nor fails.
            let returns = !descriptor.results.is_empty();
            let result = self.place(allocated.result(instruction));
            let exit = self.exit_of(instruction).filter(|_| returns);
            let keeps_result = returns && result != Place::Absent;
            let mut live = self.surviving[instruction.index()];
            if let (Place::Register(word), false) = (result, returns) {
                live |= word.into();
            }
            let request = Request { descriptor, keeps_result, checks: exit.is_some() };
            let stub = stubs.find(request, live, &mut self.assembler);

            self.attribute_to(Some(instruction));
            self.assembler.bind(start);
            for value in allocated.inputs(instruction).skip(index::N_CALL_IF_WORD + 1) {
                self.push(value);
            }
            self.assembler.transfer(X64::CallLabel, stub);
            if keeps_result {
                self.assembler.compute(X64::Pop, &[], result);
            }
            if let Some(exit) = exit {
                self.assembler.transfer(X64::JumpIf(Condition::Overflow), exit);
            }
            self.assembler.transfer(X64::Jump, resume);
        }
        self.attribute_to(None);
        self.frame.unwind_as_called(&mut self.assembler);
        stubs.emit(&mut self.assembler);
        self.frame.unwind_as_entered(&mut self.assembler);
    }
}
