//! What Python 3.14 changed: borrowed loads, shared constants and template strings.

use super::common::CONVERSIONS;
use super::instruction::{Op, reading, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use super::v3_13;
use crate::{Action, Constant, Error, Special};

const SUBSCRIPT: u32 = 26;
const SPECIALS: [Special; 4] =
    [Special::Enter, Special::Exit, Special::AsyncEnter, Special::AsyncExit];

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    // Whether a slot counts its reference is not part of a program's meaning.
    code.opcode = match code.opcode {
        LOAD_FAST_BORROW => LOAD_FAST,
        LOAD_FAST_BORROW_LOAD_FAST_BORROW => LOAD_FAST_LOAD_FAST,
        other => other,
    };
    let argument = code.argument;
    Ok(match code.opcode {
        NOT_TAKEN => Op::Nothing,
        POP_ITER => step(Discard, 1, 0),
        LOAD_SMALL_INT => step(Literal(Constant::Small(code.below(256)? as u8)), 0, 1),
        LOAD_COMMON_CONSTANT if argument == 0 => step(LoadAssertionError, 0, 1),
        LOAD_COMMON_CONSTANT => common_constant(code, 5)?,
        BINARY_OP if argument == SUBSCRIPT => step(LoadItem, 2, 1),
        CALL_FUNCTION_EX => step(CallUnpacked, 4, 1),

        LOAD_SPECIAL => step(LoadSpecial(code.pick(&SPECIALS, argument)?), 1, 2),
        WITH_EXCEPT_START => reading(&[5, 4, 1], ExitContext, 0, 1),

        BUILD_INTERPOLATION => {
            let conversion = code.pick(&CONVERSIONS, argument >> 2)?;
            step(BuildInterpolation(conversion), 2 + (argument & 1), 1)
        }
        BUILD_TEMPLATE => step(BuildTemplate, 2, 1),
        _ => v3_13::translate(code)?,
    })
}

/// Loads one of the interpreter's own constants, of which it has `count`.
pub(super) fn common_constant(code: &Reader, count: u32) -> Result<Op, Error> {
    Ok(step(Action::Literal(Constant::Common(code.below(count)? as u8)), 0, 1))
}
