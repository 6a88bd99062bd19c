//! Stack frames. From `rbp` downwards one holds the saved registers, the slots, padding that
//! aligns the stack to 16 bytes, and the words that are shared with callees.
//!
//! Each instruction that moves a caller's register is followed by its rule for unwinders. Between
//! entering and leaving the rules rest on `rbp` alone, so other code can move `rsp` freely.

use pelamis_graph::linkage::Register;
use smallvec::SmallVec;

use super::assembler::Assembler;
use super::operand::{Address, Place};
use super::{RBP, RSP, X64, cfi};
use crate::target::RegisterSet;

/// The stack grows by at most this much between two writes, so that it cannot skip a guard page.
const PAGE: i32 = 4096;

pub(super) struct Frame {
    saved: RegisterSet,
    /// The words from `rbp` down to the lowest slot.
    slot_depth: u32,
    /// The words from `rbp` down to `rsp`.
    depth: u32,
}

impl Frame {
    /// `pushed` is the number of words that the caller pushed onto an aligned stack.
    pub(super) fn new(saved: RegisterSet, slots: u32, outgoing: u32, pushed: u32) -> Self {
        let slot_depth = saved.len() + slots;
        let depth = (pushed + slot_depth + outgoing).next_multiple_of(2) - pushed;
        Self { saved, slot_depth, depth }
    }

    /// The offset from `rbp` of slot 0. The others are above it.
    pub(super) fn slots_offset(&self) -> i32 {
        -bytes(self.slot_depth)
    }

    pub(super) fn slot(&self, slot: u32) -> Place {
        Place::at(RBP, self.slots_offset() + bytes(slot))
    }

    pub(super) fn return_address() -> Place {
        Place::at(RBP, bytes(1))
    }

    /// A word that is shared with the caller, above the saved `rbp` and the return address.
    pub(super) fn incoming(word: u32) -> Place {
        Place::at(RBP, bytes(word + 2))
    }

    /// A word that is shared with callees.
    pub(super) fn outgoing(word: u32) -> Place {
        Place::at(RSP, bytes(word))
    }

    pub(super) fn enter(&self, assembler: &mut Assembler) {
        assembler.push(RBP);
        assembler.unwind(cfi::pushed_link);
        assembler.copy(RSP, RBP);
        assembler.unwind(cfi::linked);
        let pushed = self.pushed();
        for (&register, word) in pushed.iter().zip(1..) {
            assembler.push(register);
            assembler.unwind(|| [cfi::saved(register, word)]);
        }
        Self::grow(assembler, bytes(self.depth - pushed.len() as u32));
        self.stored().for_each(|(register, place)| assembler.copy(register, place));
    }

    /// Lowers `rsp`.
    pub(super) fn grow(assembler: &mut Assembler, mut bytes: i32) {
        while bytes >= PAGE {
            assembler.offset(RSP, -PAGE, RSP);
            let touch = X64::Store32Immediate(Address { shift: 0, offset: 0 }, 0);
            assembler.put(touch, &[RSP.into(), Place::Absent]);
            bytes -= PAGE;
        }
        assembler.offset(RSP, -bytes, RSP);
    }

    /// Puts `rsp` back where [`Self::enter`] left it.
    pub(super) fn reset_stack(&self, assembler: &mut Assembler) {
        assembler.offset(RBP, -bytes(self.depth), RSP);
    }

    /// Undoes [`Self::enter`], wherever `rsp` is, and leaves the flags alone.
    pub(super) fn leave(&self, assembler: &mut Assembler) {
        self.stored().for_each(|(register, place)| assembler.copy(place, register));
        let pushed = self.pushed();
        assembler.offset(RBP, -bytes(pushed.len() as u32), RSP);
        for &register in pushed.iter().rev() {
            assembler.compute(X64::Pop, &[], register);
            assembler.unwind(|| [cfi::restored(register)]);
        }
        Self::unlink(assembler);
    }

    /// As [`Self::leave`], and returns where `value` is afterwards.
    pub(super) fn leave_keeping(&self, assembler: &mut Assembler, value: Place) -> Place {
        if matches!(value, Place::Register(register) if !self.saved.contains(register)) {
            self.leave(assembler);
            return value;
        }
        assembler.push(value);
        for (register, word) in self.saved.iter().zip(1..) {
            assembler.copy(Place::at(RBP, -bytes(word)), register);
        }
        assembler.unwind(|| self.pushed().into_iter().map(cfi::restored));
        // The frame's first word ends up in the red zone, which signal handlers leave alone.
        assembler.put(X64::PopMemory, &[Place::at(RBP, -bytes(1))]);
        assembler.copy(RBP, RSP);
        Self::unlink(assembler);
        Place::at(RSP, -bytes(2))
    }

    /// Tells unwinders that the code which follows runs in this frame, though the code before it
    /// has left the frame.
    pub(super) fn unwind_as_entered(&self, assembler: &mut Assembler) {
        let saved = |(register, word)| cfi::saved(register, word);
        assembler.unwind(cfi::linked);
        assembler.unwind(|| self.pushed().into_iter().zip(1..).map(saved));
    }

    /// Tells unwinders that the code which follows is entered by a call, and has no frame yet.
    pub(super) fn unwind_as_called(&self, assembler: &mut Assembler) {
        assembler.unwind(cfi::unlinked);
        assembler.unwind(|| self.pushed().into_iter().map(cfi::restored));
    }

    fn unlink(assembler: &mut Assembler) {
        assembler.compute(X64::Pop, &[], RBP);
        assembler.unwind(cfi::unlinked);
    }

    fn pushed(&self) -> SmallVec<[Register; 16]> {
        self.saved.iter().filter(|register| matches!(register, Register::General(_))).collect()
    }

    /// The saved float registers, which lie below the pushed ones.
    fn stored(&self) -> impl Iterator<Item = (Register, Place)> {
        let floats = self.saved.iter().zip(1..).filter(|(it, _)| matches!(it, Register::Float(_)));
        floats.map(|(register, word)| (register, Place::at(RBP, -bytes(word))))
    }
}

pub(super) fn bytes(words: u32) -> i32 {
    8 * words as i32
}
