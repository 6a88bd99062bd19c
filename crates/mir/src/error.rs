//! The reasons why bytecode has no MIR.

/// Why [`build`](crate::build()) failed. Offsets count code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("there is no decoder for the bytecode of Python {major}.{minor}")]
    UnsupportedVersion { major: u8, minor: u8 },
    #[error("the code ends where an instruction is expected")]
    Truncated,
    #[error("unknown opcode {opcode} at offset {offset}")]
    UnknownOpcode { offset: u32, opcode: u8 },
    #[error("the argument of the instruction at offset {offset} is out of range")]
    BadArgument { offset: u32 },
    #[error("the opcode at offset {offset} lacks one that must go with it")]
    BrokenSequence { offset: u32 },
    #[error("control goes to offset {target}, where no instruction starts")]
    BadTarget { target: u32 },
    #[error("control reaches offset {offset}, which the interpreter only jumps over")]
    Unreachable { offset: u32 },
    #[error("the exception table is malformed")]
    BadExceptionTable,
    #[error("the instruction at offset {offset} needs more than the operand stack holds")]
    StackUnderflow { offset: u32 },
    #[error("paths reach offset {offset} with operand stacks of different depths")]
    StackMismatch { offset: u32 },
    #[error("the code is too long, or its operand stack too deep")]
    TooLarge,
}
