//! Writes a function's exits. Each pushes what tells it apart and jumps to a stub, which asks how
//! the function is to end and returns so.
//!
//! In memory an exit pushes its index, and [`exits::leave`] reads the frame by a table. In an
//! object file it pushes the record that [`runtime::DEOPTIMIZE`] takes.

use pelamis_graph::linkage::{Location, Register};
use pelamis_graph::runtime;

use super::Emitter;
use crate::exits::{self, ExitTable};
use crate::storage::Value;
use crate::target::RegisterSet;
use crate::x64::buffer::Label;
use crate::x64::frame::{Frame, bytes};
use crate::x64::operand::Place;
use crate::x64::{RBP, RCX, RDI, RDX, RSI, RSP, X64};

impl Emitter<'_> {
    pub(super) fn exits(&mut self, table: &ExitTable) {
        let labels = std::mem::take(&mut self.exits);
        let Some(&last) = labels.last() else { return };
        self.assembler.note(|| "# exits".into());
        let stub = self.assembler.new_label();
        for (index, label) in labels.into_iter().enumerate() {
            self.attribute_to(Some(self.allocated.program.exits[index].instruction));
            self.assembler.bind(label);
            if table.has_handler() {
                self.push(Value::Literal(index as u64));
            } else {
                table.describe(index).into_iter().rev().for_each(|word| self.push(word));
            }
            if label != last {
                self.assembler.transfer(X64::Jump, stub);
            }
        }
        self.attribute_to(None);
        self.assembler.bind(stub);
        if table.has_handler() {
            self.call_handler(table);
        } else {
            self.call_program();
        }
        self.return_words();
    }

    fn call_handler(&mut self, table: &ExitTable) {
        let area = bytes(RegisterSet::CAPACITY as u32);
        let assembler = &mut self.assembler;
        assembler.offset(RSP, -area, RSP);
        for register in table.registers().iter() {
            assembler.copy(register, Place::at(RSP, bytes(RegisterSet::index(register) as u32)));
        }
        assembler.constant(std::ptr::from_ref(table).expose_provenance() as u64, RDI.into());
        assembler.copy(Place::at(RSP, area), RSI);
        assembler.copy(RSP, RDX);
        assembler.offset(RBP, self.frame.slots_offset(), RCX);
        let leave = assembler.literal(exits::leave as *const () as u64);
        self.call_with_room(leave, Register::General(8));
    }

    fn call_program(&mut self) {
        self.assembler.copy(RSP, RDI);
        self.call_with_room(Place::Literal(Label::AddressOf(runtime::DEOPTIMIZE)), RSI);
    }

    /// Calls with `room` pointing at a word for each result, at the top of an aligned stack.
    fn call_with_room(&mut self, function: Place, room: Register) {
        Frame::grow(&mut self.assembler, bytes(self.graph.descriptor().results.len() as u32));
        self.assembler.compute(X64::AndImmediate(-16), &[RSP.into()], RSP);
        self.assembler.copy(RSP, room);
        self.assembler.put(X64::Call, &[function]);
    }

    fn return_words(&mut self) {
        let own = self.graph.descriptor();
        for (index, result) in (0..).zip(&own.results) {
            let to = match (result.location, own.stack_word(result.location)) {
                (Location::Register(register), _) => register.into(),
                (_, word) => Frame::incoming(word.expect("a result has a fixed place")),
            };
            self.assembler.copy(Frame::outgoing(index), to);
        }
        self.frame.leave(&mut self.assembler);
        self.assembler.put(X64::Return, &[]);
    }
}
