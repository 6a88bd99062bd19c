//! What only the bytecode of Python 3.11 has.

use super::common::{self, COMPARE_OPS};
use super::instruction::{Kept, Op, branch, next, send, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use crate::{Action, Error, UnaryOp};

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    let argument = code.argument;
    Ok(match code.opcode {
        LOAD_CLASSDEREF => step(LoadClassCell(code.local(argument)?), 0, 1),
        LOAD_ATTR => step(LoadAttribute(argument), 1, 1),
        LOAD_METHOD => step(LoadMethod(argument), 1, 2),
        UNARY_POSITIVE => step(Unary(UnaryOp::Positive), 1, 1),
        COMPARE_OP => step(Compare(code.pick(&COMPARE_OPS, argument)?), 2, 1),

        POP_JUMP_BACKWARD_IF_TRUE => branch(Truth, true, code.backward()?),
        POP_JUMP_BACKWARD_IF_FALSE => branch(Truth, false, code.backward()?),
        POP_JUMP_BACKWARD_IF_NONE => branch(IsNone, true, code.backward()?),
        POP_JUMP_BACKWARD_IF_NOT_NONE => branch(IsNone, false, code.backward()?),
        JUMP_IF_TRUE_OR_POP | JUMP_IF_FALSE_OR_POP => {
            let jump_if = code.opcode == JUMP_IF_TRUE_OR_POP;
            Op::Branch { test: Truth, jump_if, target: code.forward(), keep_on_jump: true }
        }
        FOR_ITER => next(1, code.forward()),
        SEND => send(1, code.forward(), Kept::Answer),

        // The interpreter carries state between the parts of a call, so they are one instruction.
        KW_NAMES => code.expect(PRECALL).and_then(|_| call(code, Some(argument)))?,
        PRECALL => call(code, None)?,
        CALL => return Err(code.broken()),

        LIST_TO_TUPLE => step(ListToTuple, 1, 1),
        PREP_RERAISE_STAR => step(MergeExceptionGroups, 2, 1),
        ASYNC_GEN_WRAP => step(WrapAsyncYield, 1, 1),
        IMPORT_STAR => step(ImportAll, 1, 0),
        PRINT_EXPR => step(Display, 1, 0),
        _ => common::translate(code)?,
    })
}

fn call(code: &mut Reader, keywords: Option<u32>) -> Result<Op, Error> {
    let count = code.argument;
    if code.expect(CALL)? != count {
        return Err(code.broken());
    }
    Ok(step(Action::Call { keywords }, count + 2, 1))
}
