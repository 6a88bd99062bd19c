//! Writes calls, and the ways out of a frame: returns and tail calls.

use pelamis_graph::Common;
use pelamis_graph::linkage::CallDescriptor;
use regalloc2::Inst;

use super::Emitter;
use crate::allocate::Allocated;
use crate::program::Action;
use crate::target::{RegisterSet, TargetNode};
use crate::x64::frame::Frame;
use crate::x64::operand::{Address, Place};
use crate::x64::{RBP, RSP, X64};

/// The live registers that an instruction saves and restores itself, if it is such a call.
pub(super) fn saved_around(
    allocated: &Allocated<X64>,
    surviving: &[RegisterSet],
    index: usize,
) -> RegisterSet {
    match allocated.program.instructions[index].action {
        Action::Node(X64::Common(Common::Call(callee))) => {
            surviving[index] & X64::saved_by_caller(callee)
        }
        _ => RegisterSet::default(),
    }
}

impl Emitter<'_> {
    pub(super) fn call(&mut self, inst: Inst, callee: &CallDescriptor) {
        let saved = saved_around(self.allocated, self.surviving, inst.index());
        let slots = (self.allocated.slots()..).map(|slot| self.frame.slot(slot));
        let homes: Vec<_> = saved.iter().zip(slots).collect();
        let target = self.inputs(inst)[0];
        homes.iter().for_each(|&(register, home)| self.assembler.copy(register, home));
        self.assembler.put(X64::Call, &[target]);
        if callee.count.is_some() {
            // The callee may have popped its arguments.
            self.frame.reset_stack(&mut self.assembler);
        }
        homes.iter().for_each(|&(register, home)| self.assembler.copy(home, register));
    }

    pub(super) fn tail_call(&mut self, inst: Inst) {
        let target = self.inputs(inst)[0];
        let target = self.frame.leave_keeping(&mut self.assembler, target);
        self.assembler.put(X64::JumpIndirect, &[target]);
        self.frame.unwind_as_entered(&mut self.assembler);
    }

    pub(super) fn return_values(&mut self, inst: Inst) {
        let popped = self.inputs(inst)[0];
        let past = |offset| Address { shift: 3, offset };
        if popped != Place::Absent {
            self.assembler.copy(Frame::return_address(), past(8).with(RBP.into(), popped));
        }
        self.frame.leave(&mut self.assembler);
        if popped != Place::Absent {
            self.assembler.compute(X64::LoadAddress(past(0)), &[RSP.into(), popped], RSP);
        }
        self.assembler.put(X64::Return, &[]);
        self.frame.unwind_as_entered(&mut self.assembler);
    }
}
