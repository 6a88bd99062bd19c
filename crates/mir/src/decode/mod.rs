//! Turns bytecode into instructions that are the same for every Python version.
//!
//! Each version has one submodule, which alone knows its opcodes, prefixes and caches.

mod exception_table;
mod v3_11;

use smallvec::SmallVec;

pub(crate) use exception_table::Protected;

use crate::{Action, Error};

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

/// Code that the interpreter can be started at but not within.
#[derive(Debug)]
pub(crate) struct Instruction {
    /// The first code unit, prefixes included.
    pub(crate) start: u32,
    /// The code unit that tracebacks and the exception table go by.
    pub(crate) offset: u32,
    /// The next instruction's `start`.
    pub(crate) end: u32,
    pub(crate) op: Op,
}

/// What an instruction does to the operand stack and to control. Depth 1 is the top slot.
#[derive(Debug)]
pub(crate) enum Op {
    Nothing,
    /// Exchanges the top slot with the one at this depth.
    Swap(u32),
    /// Pushes the slot at this depth.
    Copy(u32),
    Do(Step),
    /// Pushes a null, then takes the step.
    NullThen(Step),
    /// Takes a step that ends the chain.
    Leave(Step),
    Jump(u32),
    /// Tests the top slot and pops it, unless the jump is taken and `keep_on_jump` is set.
    Branch {
        test: Action,
        jump_if: bool,
        target: u32,
        keep_on_jump: bool,
    },
    /// Takes a step that asks the slot it reads for a value. If `test` fails on the answer,
    /// discards that slot and jumps to `exit`, with the answer only if `keep_on_exit` is set.
    Advance {
        step: Step,
        test: Action,
        exit: u32,
        keep_on_exit: bool,
    },
}

/// An action and its use of the operand stack.
#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) action: Action,
    /// The operands that stay on the stack, deepest first, by their depth after the pops.
    pub(crate) reads: SmallVec<[u32; 2]>,
    pub(crate) pops: u32,
    pub(crate) pushes: u32,
}

impl Step {
    fn new(action: Action, pops: u32, pushes: u32) -> Self {
        Self { action, reads: SmallVec::new(), pops, pushes }
    }

    fn reading(self, depths: &[u32]) -> Self {
        Self { reads: depths.into(), ..self }
    }
}

impl Op {
    pub(crate) fn jump_target(&self) -> Option<u32> {
        match *self {
            Op::Jump(target) | Op::Branch { target, .. } | Op::Advance { exit: target, .. } => {
                Some(target)
            }
            _ => None,
        }
    }

    pub(crate) fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump(_) | Op::Leave(_))
    }

    /// How many slots at the top of the stack the instruction may remove or replace.
    pub(crate) fn disturbs(&self) -> u32 {
        match self {
            Op::Nothing | Op::Copy(_) | Op::Jump(_) => 0,
            Op::Swap(depth) => *depth,
            Op::Branch { .. } => 1,
            Op::Do(step) | Op::NullThen(step) | Op::Leave(step) | Op::Advance { step, .. } => {
                step.pops
            }
        }
    }
}

/// A code object's instructions and protected ranges, both in order of offset.
pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) protected: Vec<Protected>,
}

/// CPython holds arguments in an `int`. This bound also keeps sums of them within a `u32`.
const ARGUMENT_LIMIT: u32 = 1 << 30;

pub(crate) fn decode(bytecode: &Bytecode) -> Result<Program, Error> {
    if bytecode.code.len() >= ARGUMENT_LIMIT as usize {
        return Err(Error::TooLarge);
    }
    let instructions = match bytecode.version {
        (3, 11) => v3_11::decode(bytecode)?,
        (major, minor) => return Err(Error::UnsupportedVersion { major, minor }),
    };
    Ok(Program { instructions, protected: exception_table::decode(bytecode.exception_table)? })
}
