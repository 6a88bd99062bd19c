//! Reads opcodes one by one, each with its prefixes and caches.

use super::opcodes::Opcode;
use super::{ARGUMENT_LIMIT, Bytecode};
use crate::Error;

/// The opcode of a number, and how many cache units follow it.
pub(super) type Table = fn(u8) -> Option<(Opcode, u32)>;

/// Stands at the opcode that was read last.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    units: &'a [[u8; 2]],
    table: Table,
    local_count: u32,
    pub(super) opcode: Opcode,
    pub(super) argument: u32,
    pub(super) offset: u32,
    /// Where the next opcode's prefixes start.
    pub(super) end: u32,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytecode: &Bytecode<'a>, table: Table) -> Result<Self, Error> {
        let (units, []) = bytecode.code.as_chunks() else { return Err(Error::Truncated) };
        let local_count = bytecode.local_count;
        Ok(Self { units, table, local_count, opcode: Opcode::NOP, argument: 0, offset: 0, end: 0 })
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.end as usize == self.units.len()
    }

    pub(super) fn advance(&mut self) -> Result<(), Error> {
        self.argument = 0;
        while self.argument < ARGUMENT_LIMIT >> 8 {
            self.offset = self.end;
            let &[number, low] = self.units.get(self.offset as usize).ok_or(Error::Truncated)?;
            let (opcode, caches) = (self.table)(number).ok_or(self.unknown())?;
            self.opcode = opcode;
            self.argument = self.argument << 8 | u32::from(low);
            self.end += 1 + caches;
            if self.end as usize > self.units.len() {
                return Err(Error::Truncated);
            }
            if opcode != Opcode::EXTENDED_ARG {
                return Ok(());
            }
        }
        Err(self.bad_argument())
    }

    /// Reads the next opcode if it is this one.
    pub(super) fn accept(&mut self, opcode: Opcode) -> bool {
        let mut next = *self;
        let is_next = next.advance().is_ok() && next.opcode == opcode;
        if is_next {
            *self = next;
        }
        is_next
    }

    /// Reads the next opcode of a sequence, and returns its argument.
    pub(super) fn expect(&mut self, opcode: Opcode) -> Result<u32, Error> {
        if self.accept(opcode) { Ok(self.argument) } else { Err(self.broken()) }
    }

    pub(super) fn forward(&self) -> u32 {
        self.end + self.argument
    }

    pub(super) fn backward(&self) -> Result<u32, Error> {
        self.end.checked_sub(self.argument).ok_or(self.bad_argument())
    }

    /// The argument, which must be below `limit`.
    pub(super) fn below(&self, limit: u32) -> Result<u32, Error> {
        Some(self.argument).filter(|&argument| argument < limit).ok_or(self.bad_argument())
    }

    pub(super) fn local(&self, index: u32) -> Result<u32, Error> {
        Some(index).filter(|&index| index < self.local_count).ok_or(self.bad_argument())
    }

    pub(super) fn pick<T: Copy>(&self, choices: &[T], index: u32) -> Result<T, Error> {
        choices.get(index as usize).copied().ok_or(self.bad_argument())
    }

    pub(super) fn bad_argument(&self) -> Error {
        Error::BadArgument { offset: self.offset }
    }

    pub(super) fn broken(&self) -> Error {
        Error::BrokenSequence { offset: self.offset }
    }

    pub(super) fn unknown(&self) -> Error {
        Error::UnknownOpcode { offset: self.offset, opcode: self.units[self.offset as usize][0] }
    }
}
