//! What Python 3.13 changed: super-instructions, explicit truth, and a call's null on top.

use super::common::{COMPARE_OPS, CONVERSIONS};
use super::instruction::{Op, Step, next, reading, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use super::v3_12;
use crate::{Action, Conversion, Error};

const AS_BOOL: u32 = 1 << 4;

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    let argument = code.argument;
    let [first, second] = [argument >> 4, argument & 15].map(|index| code.local(index));
    let load = |index| Step::new(LoadLocal(index), 0, 1);
    let store = |index| Step::new(StoreLocal(index), 1, 0);
    let opcode = code.opcode;
    Ok(match opcode {
        LOAD_FAST_LOAD_FAST => Op::Both(load(first?), load(second?)),
        STORE_FAST_LOAD_FAST => Op::Both(store(first?), load(second?)),
        STORE_FAST_STORE_FAST => Op::Both(store(first?), store(second?)),
        LOAD_GLOBAL if argument & 1 == 1 => {
            Op::NullAbove(Step::new(LoadGlobal(argument >> 1), 0, 1))
        }

        TO_BOOL => step(ToBool, 1, 1),
        COMPARE_OP => {
            let compare = if argument & AS_BOOL == 0 { Compare } else { CompareToBool };
            step(compare(code.pick(&COMPARE_OPS, argument >> 5)?), 2, 1)
        }

        // An exhausted iterator jumps over END_FOR and the opcode that would pop it.
        FOR_ITER => next(1, code.forward() + 2),
        END_FOR => code.advance().map(|()| Op::Unreachable)?,

        // The names are always a constant, so they need not be an operand.
        LOAD_CONST if code.accept(CALL_KW) => {
            step(Call { keywords: Some(argument) }, code.argument + 2, 1)
        }
        CALL_KW => return Err(code.broken()),
        DICT_MERGE => reading(&[argument + 3, argument], MergeKeywords, 1, 0),
        MAKE_FUNCTION => step(MakeFunction(0), 1, 1),
        SET_FUNCTION_ATTRIBUTE if argument.is_power_of_two() => {
            step(SetFunctionPart(code.below(32)?.ilog2() as u8), 2, 1)
        }
        SET_FUNCTION_ATTRIBUTE => return Err(code.bad_argument()),

        CONVERT_VALUE => {
            step(Convert(code.pick(&CONVERSIONS[1..], argument.wrapping_sub(1))?), 1, 1)
        }
        FORMAT_SIMPLE => step(Format(Conversion::None), 1, 1),
        FORMAT_WITH_SPEC => step(Format(Conversion::None), 2, 1),
        _ => v3_12::translate(code)?,
    })
}
