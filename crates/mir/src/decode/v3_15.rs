//! What Python 3.15 changed: lazy imports, and a second slot for every iterator.
//!
//! The interpreter may keep a sequence in the first slot and an index in the second. In MIR the
//! first is always an iterator and the second null, which the interpreter accepts too.

use super::instruction::{Kept, Op, Step, next, send, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use super::v3_14;
use crate::{Action, Error};

const LAZY: u32 = 1;

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    let argument = code.argument;
    Ok(match code.opcode {
        LOAD_COMMON_CONSTANT if argument > 0 => v3_14::common_constant(code, 12)?,

        GET_ITER if argument == 0 => Op::NullAbove(Step::new(GetIterator, 1, 1)),
        GET_ITER => Op::NullAbove(Step::new(GetDelegate, 1, 1)),
        FOR_ITER => next(2, code.forward() + 2),
        POP_ITER => Op::Do(Step { ignores: Some(1), ..Step::new(Discard, 2, 0) }),
        SEND => send(2, code.forward(), Kept::All),
        END_SEND => Op::Do(Step { ignores: Some(2), ..Step::new(FinishSend, 3, 1) }),

        IMPORT_NAME if argument & LAZY == 0 => step(Import(argument >> 2), 2, 1),
        IMPORT_NAME => step(ImportLazily(argument >> 2), 2, 1),
        _ => v3_14::translate(code)?,
    })
}
