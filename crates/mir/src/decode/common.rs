//! The opcodes that mean what they did in the oldest version, unless a later decoder says otherwise.

use super::instruction::{Op, Step, branch, reading, step};
use super::opcodes::Opcode::*;
use super::reader::Reader;
use crate::{Action, BinaryOp, CompareOp, Constant, Conversion, Error, UnaryOp};

/// In the order of BINARY_OP's argument, which then repeats them in their augmented forms.
const BINARY_OPS: [BinaryOp; 13] = {
    use BinaryOp::*;
    [
        Add,
        And,
        FloorDivide,
        ShiftLeft,
        MatrixMultiply,
        Multiply,
        Remainder,
        Or,
        Power,
        ShiftRight,
        Subtract,
        TrueDivide,
        Xor,
    ]
};

pub(super) const COMPARE_OPS: [CompareOp; 6] = {
    use CompareOp::*;
    [Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual]
};

pub(super) const CONVERSIONS: [Conversion; 4] =
    [Conversion::None, Conversion::Str, Conversion::Repr, Conversion::Ascii];

pub(super) fn translate(code: &mut Reader) -> Result<Op, Error> {
    use Action::*;

    let argument = code.argument;
    let local = code.local(argument);
    Ok(match code.opcode {
        NOP | RESUME => Op::Nothing,
        SWAP => Op::Swap(argument),
        COPY => Op::Copy(argument),
        POP_TOP => step(Discard, 1, 0),
        PUSH_NULL => step(Null, 0, 1),
        LOAD_CONST => step(Literal(Constant::Pooled(argument)), 0, 1),

        LOAD_FAST | LOAD_CLOSURE => step(LoadLocal(local?), 0, 1),
        STORE_FAST => step(StoreLocal(local?), 1, 0),
        DELETE_FAST => step(DeleteLocal(local?), 0, 0),
        MAKE_CELL => step(MakeCell(local?), 0, 0),
        COPY_FREE_VARS => step(CopyFreeVariables(code.local(argument.max(1) - 1)? + 1), 0, 0),
        LOAD_DEREF => step(LoadCell(local?), 0, 1),
        STORE_DEREF => step(StoreCell(local?), 1, 0),
        DELETE_DEREF => step(DeleteCell(local?), 0, 0),
        LOAD_GLOBAL if argument & 1 == 0 => step(LoadGlobal(argument >> 1), 0, 1),
        LOAD_GLOBAL => Op::NullBelow(Step::new(LoadGlobal(argument >> 1), 0, 1)),
        STORE_GLOBAL => step(StoreGlobal(argument), 1, 0),
        DELETE_GLOBAL => step(DeleteGlobal(argument), 0, 0),
        LOAD_NAME => step(LoadName(argument), 0, 1),
        STORE_NAME => step(StoreName(argument), 1, 0),
        DELETE_NAME => step(DeleteName(argument), 0, 0),

        STORE_ATTR => step(StoreAttribute(argument), 2, 0),
        DELETE_ATTR => step(DeleteAttribute(argument), 1, 0),
        BINARY_SUBSCR => step(LoadItem, 2, 1),
        STORE_SUBSCR => step(StoreItem, 3, 0),
        DELETE_SUBSCR => step(DeleteItem, 2, 0),

        UNARY_NEGATIVE => step(Unary(UnaryOp::Negative), 1, 1),
        UNARY_INVERT => step(Unary(UnaryOp::Invert), 1, 1),
        UNARY_NOT => step(Unary(UnaryOp::Not), 1, 1),
        BINARY_OP => match argument.checked_sub(BINARY_OPS.len() as u32) {
            None => step(Binary(code.pick(&BINARY_OPS, argument)?), 2, 1),
            Some(index) => step(InPlace(code.pick(&BINARY_OPS, index)?), 2, 1),
        },
        IS_OP => step(Is { negated: code.below(2)? == 1 }, 2, 1),
        CONTAINS_OP => step(Contains { negated: code.below(2)? == 1 }, 2, 1),

        JUMP_FORWARD => Op::Jump(code.forward()),
        JUMP_BACKWARD | JUMP_BACKWARD_NO_INTERRUPT => Op::Jump(code.backward()?),
        POP_JUMP_IF_TRUE | POP_JUMP_FORWARD_IF_TRUE => branch(Truth, true, code.forward()),
        POP_JUMP_IF_FALSE | POP_JUMP_FORWARD_IF_FALSE => branch(Truth, false, code.forward()),
        POP_JUMP_IF_NONE | POP_JUMP_FORWARD_IF_NONE => branch(IsNone, true, code.forward()),
        POP_JUMP_IF_NOT_NONE | POP_JUMP_FORWARD_IF_NOT_NONE => {
            branch(IsNone, false, code.forward())
        }

        GET_ITER => step(GetIterator, 1, 1),
        UNPACK_SEQUENCE => step(Unpack, 1, argument),
        UNPACK_EX => {
            let (leading, trailing) = (argument & 0xff, argument >> 8);
            step(UnpackStarred { leading }, 1, leading + 1 + trailing)
        }

        CALL_FUNCTION_EX => step(CallUnpacked, 3 + code.below(2)?, 1),
        MAKE_FUNCTION => step(MakeFunction(code.below(16)? as u8), 1 + argument.count_ones(), 1),
        RETURN_VALUE => Op::Leave(Step::new(Return, 1, 0)),

        BUILD_TUPLE => step(BuildTuple, argument, 1),
        BUILD_LIST => step(BuildList, argument, 1),
        BUILD_SET => step(BuildSet, argument, 1),
        BUILD_MAP => step(BuildDict, 2 * argument, 1),
        BUILD_CONST_KEY_MAP => step(BuildKeyedDict, argument + 1, 1),
        BUILD_STRING => step(BuildString, argument, 1),
        BUILD_SLICE => step(BuildSlice, code.pick(&[2, 3], argument.wrapping_sub(2))?, 1),
        FORMAT_VALUE => {
            step(Format(code.pick(&CONVERSIONS, argument & 3)?), 1 + (code.below(8)? >> 2), 1)
        }
        LIST_APPEND => reading(&[argument], ListAppend, 1, 0),
        LIST_EXTEND => reading(&[argument], ListExtend, 1, 0),
        SET_ADD => reading(&[argument], SetAdd, 1, 0),
        SET_UPDATE => reading(&[argument], SetUpdate, 1, 0),
        MAP_ADD => reading(&[argument], DictAdd, 2, 0),
        DICT_UPDATE => reading(&[argument], DictUpdate, 1, 0),
        DICT_MERGE => reading(&[argument + 2, argument], MergeKeywords, 1, 0),

        BEFORE_WITH => step(EnterContext, 1, 2),
        BEFORE_ASYNC_WITH => step(EnterAsyncContext, 1, 2),
        WITH_EXCEPT_START => reading(&[4, 1], ExitContext, 0, 1),
        RAISE_VARARGS => Op::Leave(Step::new(Raise, code.below(3)?, 0)),
        RERAISE if argument == 0 => Op::Leave(Step::new(Reraise, 1, 0)),
        RERAISE => Op::Leave(Step::new(Reraise, 1, 0).reading(&[argument])),
        PUSH_EXC_INFO => step(EnterHandler, 1, 2),
        POP_EXCEPT => step(LeaveHandler, 1, 0),
        CHECK_EXC_MATCH => reading(&[1], ExceptionMatches, 1, 1),
        CHECK_EG_MATCH => step(SplitExceptionGroup, 2, 2),
        LOAD_ASSERTION_ERROR => step(LoadAssertionError, 0, 1),

        RETURN_GENERATOR => step(StartGenerator, 0, 1),
        YIELD_VALUE => step(Yield, 1, 1),
        GET_YIELD_FROM_ITER => step(GetDelegate, 1, 1),
        GET_AWAITABLE => step(GetAwaitable(argument), 1, 1),
        GET_AITER => step(GetAsyncIterator, 1, 1),
        GET_ANEXT => reading(&[1], AsyncNext, 0, 1),
        END_ASYNC_FOR => step(EndAsyncFor, 2, 0),

        IMPORT_NAME => step(Import(argument), 2, 1),
        IMPORT_FROM => reading(&[1], ImportFrom(argument), 0, 1),

        GET_LEN => reading(&[1], Length, 0, 1),
        MATCH_MAPPING => reading(&[1], IsMapping, 0, 1),
        MATCH_SEQUENCE => reading(&[1], IsSequence, 0, 1),
        MATCH_KEYS => reading(&[2, 1], MatchKeys, 0, 1),
        MATCH_CLASS => step(MatchClass(argument), 3, 1),

        LOAD_BUILD_CLASS => step(LoadClassBuilder, 0, 1),
        SETUP_ANNOTATIONS => step(SetUpAnnotations, 0, 0),

        _ => return Err(code.unknown()),
    })
}
