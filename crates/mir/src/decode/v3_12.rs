//! The bytecode of Python 3.12: inlined comprehensions, intrinsics and type parameters.

use super::common::{self, COMPARE_OPS};
use super::instruction::{Kept, Op, Step, next, send, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use crate::{Action, Constant, Error, TypingOp, UnaryOp};

/// In the order of the argument, which starts at one.
const UNARY_INTRINSICS: [Action; 11] = [
    Action::Display,
    Action::ImportAll,
    Action::ConvertStopIteration,
    Action::WrapAsyncYield,
    Action::Unary(UnaryOp::Positive),
    Action::ListToTuple,
    Action::Typing(TypingOp::TypeVar),
    Action::Typing(TypingOp::ParamSpec),
    Action::Typing(TypingOp::TypeVarTuple),
    Action::Typing(TypingOp::Generic),
    Action::Typing(TypingOp::Alias),
];

const BINARY_INTRINSICS: [Action; 5] = [
    Action::MergeExceptionGroups,
    Action::Typing(TypingOp::BoundTypeVar),
    Action::Typing(TypingOp::ConstrainedTypeVar),
    Action::Typing(TypingOp::SetParameters),
    Action::Typing(TypingOp::SetDefault),
];

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    let argument = code.argument;
    Ok(match code.opcode {
        LOAD_FAST_CHECK => step(LoadLocal(code.local(argument)?), 0, 1),
        LOAD_FAST_AND_CLEAR => step(TakeLocal(code.local(argument)?), 0, 1),
        LOAD_LOCALS => step(LoadNamespace, 0, 1),
        LOAD_FROM_DICT_OR_DEREF => step(LoadEntryOrCell(code.local(argument)?), 1, 1),
        LOAD_FROM_DICT_OR_GLOBALS => step(LoadEntryOrGlobal(argument), 1, 1),

        LOAD_ATTR if argument & 1 == 0 => step(LoadAttribute(argument >> 1), 1, 1),
        LOAD_ATTR => step(LoadMethod(argument >> 1), 1, 2),
        LOAD_SUPER_ATTR => {
            let (name, explicit) = (argument >> 2, argument & 2 != 0);
            step(LoadSuper { name, explicit }, 3, 1 + (argument & 1))
        }
        BINARY_SLICE => step(LoadSlice, 3, 1),
        STORE_SLICE => step(StoreSlice, 4, 0),
        COMPARE_OP => step(Compare(code.pick(&COMPARE_OPS, argument >> 4)?), 2, 1),

        // An exhausted iterator jumps over the END_FOR that its loop names.
        FOR_ITER => next(1, code.forward() + 1),
        END_FOR => Op::Unreachable,
        SEND => send(1, code.forward(), Kept::All),
        END_SEND => step(FinishSend, 2, 1),
        CLEANUP_THROW => step(RecoverThrow, 2, 1),

        // The interpreter carries the names from one opcode to the next.
        KW_NAMES => step(Call { keywords: Some(argument) }, code.expect(CALL)? + 2, 1),
        CALL => step(Call { keywords: None }, argument + 2, 1),
        RETURN_CONST => Op::ReturnConstant(Constant::Pooled(argument)),

        CALL_INTRINSIC_1 => match code.pick(&UNARY_INTRINSICS, argument.wrapping_sub(1))? {
            action @ (Display | ImportAll) => statement(code, Step::new(action, 1, 0))?,
            action => step(action, 1, 1),
        },
        CALL_INTRINSIC_2 => step(code.pick(&BINARY_INTRINSICS, argument.wrapping_sub(1))?, 2, 1),
        _ => common::translate(code)?,
    })
}

/// An intrinsic whose result is only there to be popped.
fn statement(code: &mut Reader, step: Step) -> Result<Op, Error> {
    let offset = code.offset;
    code.expect(POP_TOP)?;
    code.offset = offset;
    Ok(Op::Do(step))
}
