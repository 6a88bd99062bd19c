//! Turns bytecode into instructions that are the same for every Python version.
//!
//! Each version has a decoder, which translates what that version changed and leaves the rest to
//! the one before it, or to `common`.

mod common;
mod exception_table;
mod instruction;
mod reader;
mod v3_11;
mod v3_12;
mod v3_13;
mod v3_14;
mod v3_15;

/// Generated from the tables in `opcodes/`.
#[allow(non_camel_case_types, clippy::upper_case_acronyms)]
mod opcodes {
    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

pub(crate) use exception_table::Protected;
pub(crate) use instruction::{Instruction, Kept, Op, Step};
use reader::Reader;

use crate::Error;

/// The parts of a code object that MIR is made from.
#[derive(Clone, Copy, Debug)]
pub struct Bytecode<'a> {
    /// The major and minor version of the Python that compiled it.
    pub version: (u8, u8),
    /// `co_code`, unquickened.
    pub code: &'a [u8],
    /// `co_exceptiontable`.
    pub exception_table: &'a [u8],
    /// The frame's local slots: variables, then cells, then free variables.
    pub local_count: u32,
}

/// A code object's instructions and protected ranges, both in order of offset.
pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) protected: Vec<Protected>,
}

/// CPython holds arguments in an `int`. This bound also keeps sums of them within a `u32`.
const ARGUMENT_LIMIT: u32 = 1 << 30;

/// Translates the opcode that was just read, and reads any more that belong with it.
type Translate = fn(&mut Reader) -> Result<Op, Error>;

pub(crate) fn decode(bytecode: &Bytecode) -> Result<Program, Error> {
    if bytecode.code.len() >= ARGUMENT_LIMIT as usize {
        return Err(Error::TooLarge);
    }
    let (table, translate): (reader::Table, Translate) = match bytecode.version {
        (3, 11) => (opcodes::v3_11, v3_11::translate),
        (3, 12) => (opcodes::v3_12, v3_12::translate),
        (3, 13) => (opcodes::v3_13, v3_13::translate),
        (3, 14) => (opcodes::v3_14, v3_14::translate),
        (3, 15) => (opcodes::v3_15, v3_15::translate),
        (major, minor) => return Err(Error::UnsupportedVersion { major, minor }),
    };
    let (mut code, mut instructions) = (Reader::new(bytecode, table)?, Vec::new());
    while !code.is_at_end() {
        let start = code.end;
        code.advance()?;
        let op = translate(&mut code)?;
        instructions.push(Instruction { start, offset: code.offset, end: code.end, op });
    }
    Ok(Program { instructions, protected: exception_table::decode(bytecode.exception_table)? })
}
