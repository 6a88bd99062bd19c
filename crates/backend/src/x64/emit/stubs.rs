//! The code that a function's slow paths share.
//!
//! A slow path pushes its target and arguments and calls a stub. The stub saves the live registers
//! that the callee may change, makes the real call, and pops what was pushed, except that a wanted
//! result takes the target's place.

use pelamis_graph::linkage::{CallDescriptor, Location};

use crate::target::{RegisterSet, TargetNode};
use crate::x64::X64;
use crate::x64::assembler::Assembler;
use crate::x64::buffer::Label;
use crate::x64::frame::{Frame, bytes};

/// How many needless registers a slow path may save for the sake of sharing a stub.
const SHARING_SLACK: u32 = 4;

/// What a slow path asks of its stub, registers aside.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) descriptor: &'static CallDescriptor,
    /// Whether to leave the result on the stack.
    pub(super) keeps_result: bool,
    /// Whether to return with the overflow flag telling that the callee failed.
    pub(super) checks: bool,
}

impl Request {
    fn matches(self, other: Self) -> bool {
        std::ptr::eq(self.descriptor, other.descriptor)
            && (self.keeps_result, self.checks) == (other.keeps_result, other.checks)
    }
}

/// The registers that a stub and its callee may change, unless the stub saves them.
pub(super) fn disturbed_by(descriptor: &CallDescriptor) -> RegisterSet {
    let parameters = descriptor.parameters.iter().map(|parameter| parameter.location);
    X64::clobbered_by(descriptor) | RegisterSet::at(parameters.chain([descriptor.target]))
}

struct CallStub {
    label: Label,
    request: Request,
    saved: RegisterSet,
    /// The fewest registers that one of its users needs saved.
    least_needed: u32,
}

#[derive(Default)]
pub(super) struct CallStubs(Vec<CallStub>);

impl CallStubs {
    /// A stub that keeps the `live` registers as they are.
    pub(super) fn find(
        &mut self,
        request: Request,
        live: RegisterSet,
        assembler: &mut Assembler,
    ) -> Label {
        let needed = live & disturbed_by(request.descriptor);
        // Neighbouring paths have much the same registers live, so try the newest stub first.
        for stub in self.0.iter_mut().rev().filter(|stub| stub.request.matches(request)) {
            let (saved, least_needed) = (stub.saved | needed, stub.least_needed.min(needed.len()));
            if saved.len() <= least_needed + SHARING_SLACK {
                (stub.saved, stub.least_needed) = (saved, least_needed);
                return stub.label;
            }
        }
        let label = assembler.new_label();
        self.0.push(CallStub { label, request, saved: needed, least_needed: needed.len() });
        label
    }

    pub(super) fn emit(&self, assembler: &mut Assembler) {
        self.0.iter().for_each(|stub| stub.emit(assembler));
    }
}

impl CallStub {
    fn emit(&self, assembler: &mut Assembler) {
        let Request { descriptor, keeps_result, checks } = self.request;
        let place = |location| match location {
            Location::Register(register) => Some(register.into()),
            _ => descriptor.stack_word(location).map(Frame::outgoing),
        };
        let arguments = descriptor.parameters.len() as u32;
        let target = Frame::incoming(arguments);
        let frame = Frame::new(self.saved, 0, descriptor.stack_words(), arguments + 1);

        assembler.note(|| format!("# calls {}", descriptor.name));
        assembler.bind(self.label);
        frame.enter(assembler);
        let parameters = descriptor.parameters.iter().map(|parameter| parameter.location);
        for (word, location) in (0..).zip(parameters.rev().chain([descriptor.target])) {
            if let Some(to) = place(location) {
                assembler.copy(Frame::incoming(word), to);
            }
        }
        assembler.put(X64::Call, &[target]);
        if let Some(result) = descriptor.results.first().and_then(|result| place(result.location)) {
            if keeps_result || checks {
                assembler.copy(result, target);
            }
            if checks {
                // Of all words, only `Machine::FAILURE` overflows when one is taken from it.
                assembler.put(X64::CompareImmediate(1), &[target]);
            }
        }
        frame.leave(assembler);
        let popped = arguments + u32::from(!keeps_result);
        assembler.put(X64::ReturnAndPop(bytes(popped) as u16), &[]);
    }
}
