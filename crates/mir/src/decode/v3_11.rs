//! The bytecode of Python 3.11.

use opcode::*;

use super::{ARGUMENT_LIMIT, Bytecode, Instruction, Op, Step};
use crate::{Action, BinaryOp, CompareOp, Conversion, Error, UnaryOp};

pub(super) fn decode(bytecode: &Bytecode) -> Result<Vec<Instruction>, Error> {
    let (units, []) = bytecode.code.as_chunks() else { return Err(Error::Truncated) };
    let mut instructions = Vec::new();
    let mut start = 0;
    while (start as usize) < units.len() {
        let first = read(units, start)?;
        let (last, op) = match first.opcode {
            KW_NAMES | PRECALL | CALL => call(units, first)?,
            _ => (first, translate(first, bytecode.local_count)?),
        };
        instructions.push(Instruction { start, offset: last.offset, end: last.end, op });
        start = last.end;
    }
    Ok(instructions)
}

/// One opcode with its prefixes and caches.
#[derive(Clone, Copy)]
struct Raw {
    opcode: u8,
    argument: u32,
    offset: u32,
    end: u32,
}

fn read(units: &[[u8; 2]], mut offset: u32) -> Result<Raw, Error> {
    let mut argument = 0;
    while argument < ARGUMENT_LIMIT >> 8 {
        let &[opcode, low] = units.get(offset as usize).ok_or(Error::Truncated)?;
        argument = argument << 8 | u32::from(low);
        if opcode != EXTENDED_ARG {
            let end = offset + 1 + cache_units(opcode);
            let fits = end as usize <= units.len();
            return fits.then_some(Raw { opcode, argument, offset, end }).ok_or(Error::Truncated);
        }
        offset += 1;
    }
    Err(Error::BadArgument { offset })
}

fn cache_units(opcode: u8) -> u32 {
    match opcode {
        STORE_SUBSCR | UNPACK_SEQUENCE | BINARY_OP | PRECALL => 1,
        COMPARE_OP => 2,
        BINARY_SUBSCR | STORE_ATTR | LOAD_ATTR | CALL => 4,
        LOAD_GLOBAL => 5,
        LOAD_METHOD => 10,
        _ => 0,
    }
}

/// `[KW_NAMES] PRECALL CALL` is one instruction: the interpreter carries state between its parts.
fn call(units: &[[u8; 2]], first: Raw) -> Result<(Raw, Op), Error> {
    let keywords = (first.opcode == KW_NAMES).then_some(first.argument);
    let precall = if keywords.is_some() { read(units, first.end)? } else { first };
    let call = read(units, precall.end)?;
    if (precall.opcode, call.opcode) != (PRECALL, CALL) || precall.argument != call.argument {
        return Err(Error::BrokenCall { offset: first.offset });
    }
    Ok((call, Op::Do(Step::new(Action::Call { keywords }, call.argument + 2, 1))))
}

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

const COMPARE_OPS: [CompareOp; 6] = {
    use CompareOp::*;
    [Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual]
};

const CONVERSIONS: [Conversion; 4] =
    [Conversion::None, Conversion::Str, Conversion::Repr, Conversion::Ascii];

fn translate(raw: Raw, local_count: u32) -> Result<Op, Error> {
    use Action::*;

    let Raw { opcode, argument, offset, end } = raw;
    let bad = Error::BadArgument { offset };
    let below = |limit| if argument < limit { Ok(argument) } else { Err(bad) };
    let local = below(local_count);
    let forward = end + argument;
    let backward = end.checked_sub(argument).ok_or(bad);
    let step = |action, pops, pushes| Op::Do(Step::new(action, pops, pushes));
    let reading = |depths: &[u32], action, pops, pushes| {
        Op::Do(Step::new(action, pops, pushes).reading(depths))
    };
    let branch = |test, jump_if, target| Op::Branch { test, jump_if, target, keep_on_jump: false };

    Ok(match opcode {
        NOP | RESUME => Op::Nothing,
        SWAP => Op::Swap(argument),
        COPY => Op::Copy(argument),
        POP_TOP => step(Discard, 1, 0),
        PUSH_NULL => step(Null, 0, 1),
        LOAD_CONST => step(Literal(argument), 0, 1),

        LOAD_FAST | LOAD_CLOSURE => step(LoadLocal(local?), 0, 1),
        STORE_FAST => step(StoreLocal(local?), 1, 0),
        DELETE_FAST => step(DeleteLocal(local?), 0, 0),
        MAKE_CELL => step(MakeCell(local?), 0, 0),
        COPY_FREE_VARS => step(CopyFreeVariables(below(local_count.saturating_add(1))?), 0, 0),
        LOAD_DEREF => step(LoadCell(local?), 0, 1),
        LOAD_CLASSDEREF => step(LoadClassCell(local?), 0, 1),
        STORE_DEREF => step(StoreCell(local?), 1, 0),
        DELETE_DEREF => step(DeleteCell(local?), 0, 0),
        LOAD_GLOBAL if argument & 1 == 0 => step(LoadGlobal(argument >> 1), 0, 1),
        LOAD_GLOBAL => Op::NullThen(Step::new(LoadGlobal(argument >> 1), 0, 1)),
        STORE_GLOBAL => step(StoreGlobal(argument), 1, 0),
        DELETE_GLOBAL => step(DeleteGlobal(argument), 0, 0),
        LOAD_NAME => step(LoadName(argument), 0, 1),
        STORE_NAME => step(StoreName(argument), 1, 0),
        DELETE_NAME => step(DeleteName(argument), 0, 0),

        LOAD_ATTR => step(LoadAttribute(argument), 1, 1),
        STORE_ATTR => step(StoreAttribute(argument), 2, 0),
        DELETE_ATTR => step(DeleteAttribute(argument), 1, 0),
        LOAD_METHOD => step(LoadMethod(argument), 1, 2),
        BINARY_SUBSCR => step(LoadItem, 2, 1),
        STORE_SUBSCR => step(StoreItem, 3, 0),
        DELETE_SUBSCR => step(DeleteItem, 2, 0),

        UNARY_POSITIVE => step(Unary(UnaryOp::Positive), 1, 1),
        UNARY_NEGATIVE => step(Unary(UnaryOp::Negative), 1, 1),
        UNARY_INVERT => step(Unary(UnaryOp::Invert), 1, 1),
        UNARY_NOT => step(Unary(UnaryOp::Not), 1, 1),
        BINARY_OP => match (argument as usize).checked_sub(BINARY_OPS.len()) {
            None => step(Binary(BINARY_OPS[argument as usize]), 2, 1),
            Some(index) => step(InPlace(*BINARY_OPS.get(index).ok_or(bad)?), 2, 1),
        },
        COMPARE_OP => step(Compare(*COMPARE_OPS.get(argument as usize).ok_or(bad)?), 2, 1),
        IS_OP => step(Is { negated: below(2)? == 1 }, 2, 1),
        CONTAINS_OP => step(Contains { negated: below(2)? == 1 }, 2, 1),

        JUMP_FORWARD => Op::Jump(forward),
        JUMP_BACKWARD | JUMP_BACKWARD_NO_INTERRUPT => Op::Jump(backward?),
        POP_JUMP_FORWARD_IF_TRUE => branch(Truth, true, forward),
        POP_JUMP_FORWARD_IF_FALSE => branch(Truth, false, forward),
        POP_JUMP_FORWARD_IF_NONE => branch(IsNone, true, forward),
        POP_JUMP_FORWARD_IF_NOT_NONE => branch(IsNone, false, forward),
        POP_JUMP_BACKWARD_IF_TRUE => branch(Truth, true, backward?),
        POP_JUMP_BACKWARD_IF_FALSE => branch(Truth, false, backward?),
        POP_JUMP_BACKWARD_IF_NONE => branch(IsNone, true, backward?),
        POP_JUMP_BACKWARD_IF_NOT_NONE => branch(IsNone, false, backward?),
        JUMP_IF_TRUE_OR_POP | JUMP_IF_FALSE_OR_POP => {
            let jump_if = opcode == JUMP_IF_TRUE_OR_POP;
            Op::Branch { test: Truth, jump_if, target: forward, keep_on_jump: true }
        }

        GET_ITER => step(GetIterator, 1, 1),
        FOR_ITER => {
            let step = Step::new(Next, 0, 1).reading(&[1]);
            Op::Advance { step, test: HasItem, exit: forward, keep_on_exit: false }
        }
        UNPACK_SEQUENCE => step(Unpack, 1, argument),
        UNPACK_EX => {
            let (leading, trailing) = (argument & 0xff, argument >> 8);
            step(UnpackStarred { leading }, 1, leading + 1 + trailing)
        }

        CALL_FUNCTION_EX => step(CallUnpacked, 3 + below(2)?, 1),
        MAKE_FUNCTION => step(MakeFunction(below(16)? as u8), 1 + argument.count_ones(), 1),
        RETURN_VALUE => Op::Leave(Step::new(Return, 1, 0)),

        BUILD_TUPLE => step(BuildTuple, argument, 1),
        BUILD_LIST => step(BuildList, argument, 1),
        BUILD_SET => step(BuildSet, argument, 1),
        BUILD_MAP => step(BuildDict, 2 * argument, 1),
        BUILD_CONST_KEY_MAP => step(BuildKeyedDict, argument + 1, 1),
        BUILD_STRING => step(BuildString, argument, 1),
        BUILD_SLICE if matches!(argument, 2 | 3) => step(BuildSlice, argument, 1),
        BUILD_SLICE => return Err(bad),
        FORMAT_VALUE => step(Format(CONVERSIONS[argument as usize & 3]), 1 + (below(8)? >> 2), 1),
        LIST_APPEND => reading(&[argument], ListAppend, 1, 0),
        LIST_EXTEND => reading(&[argument], ListExtend, 1, 0),
        LIST_TO_TUPLE => step(ListToTuple, 1, 1),
        SET_ADD => reading(&[argument], SetAdd, 1, 0),
        SET_UPDATE => reading(&[argument], SetUpdate, 1, 0),
        MAP_ADD => reading(&[argument], DictAdd, 2, 0),
        DICT_UPDATE => reading(&[argument], DictUpdate, 1, 0),
        DICT_MERGE => reading(&[argument + 2, argument], MergeKeywords, 1, 0),

        BEFORE_WITH => step(EnterContext, 1, 2),
        BEFORE_ASYNC_WITH => step(EnterAsyncContext, 1, 2),
        WITH_EXCEPT_START => reading(&[4, 1], ExitContext, 0, 1),
        RAISE_VARARGS => Op::Leave(Step::new(Raise, below(3)?, 0)),
        RERAISE if argument == 0 => Op::Leave(Step::new(Reraise, 1, 0)),
        RERAISE => Op::Leave(Step::new(Reraise, 1, 0).reading(&[argument])),
        PUSH_EXC_INFO => step(EnterHandler, 1, 2),
        POP_EXCEPT => step(LeaveHandler, 1, 0),
        CHECK_EXC_MATCH => reading(&[1], ExceptionMatches, 1, 1),
        CHECK_EG_MATCH => step(SplitExceptionGroup, 2, 2),
        PREP_RERAISE_STAR => step(MergeExceptionGroups, 2, 1),
        LOAD_ASSERTION_ERROR => step(LoadAssertionError, 0, 1),

        RETURN_GENERATOR => step(StartGenerator, 0, 1),
        YIELD_VALUE => step(Yield, 1, 1),
        GET_YIELD_FROM_ITER => step(GetDelegate, 1, 1),
        GET_AWAITABLE => step(GetAwaitable(argument), 1, 1),
        SEND => {
            let step = Step::new(Send, 1, 1).reading(&[1]);
            Op::Advance { step, test: HasYielded, exit: forward, keep_on_exit: true }
        }
        ASYNC_GEN_WRAP => step(WrapAsyncYield, 1, 1),
        GET_AITER => step(GetAsyncIterator, 1, 1),
        GET_ANEXT => reading(&[1], AsyncNext, 0, 1),
        END_ASYNC_FOR => step(EndAsyncFor, 2, 0),

        IMPORT_NAME => step(Import(argument), 2, 1),
        IMPORT_FROM => reading(&[1], ImportFrom(argument), 0, 1),
        IMPORT_STAR => step(ImportAll, 1, 0),

        GET_LEN => reading(&[1], Length, 0, 1),
        MATCH_MAPPING => reading(&[1], IsMapping, 0, 1),
        MATCH_SEQUENCE => reading(&[1], IsSequence, 0, 1),
        MATCH_KEYS => reading(&[2, 1], MatchKeys, 0, 1),
        MATCH_CLASS => step(MatchClass(argument), 3, 1),

        LOAD_BUILD_CLASS => step(LoadClassBuilder, 0, 1),
        SETUP_ANNOTATIONS => step(SetUpAnnotations, 0, 0),
        PRINT_EXPR => step(Display, 1, 0),

        _ => return Err(Error::UnknownOpcode { offset, opcode }),
    })
}

mod opcode {
    pub(super) const POP_TOP: u8 = 1;
    pub(super) const PUSH_NULL: u8 = 2;
    pub(super) const NOP: u8 = 9;
    pub(super) const UNARY_POSITIVE: u8 = 10;
    pub(super) const UNARY_NEGATIVE: u8 = 11;
    pub(super) const UNARY_NOT: u8 = 12;
    pub(super) const UNARY_INVERT: u8 = 15;
    pub(super) const BINARY_SUBSCR: u8 = 25;
    pub(super) const GET_LEN: u8 = 30;
    pub(super) const MATCH_MAPPING: u8 = 31;
    pub(super) const MATCH_SEQUENCE: u8 = 32;
    pub(super) const MATCH_KEYS: u8 = 33;
    pub(super) const PUSH_EXC_INFO: u8 = 35;
    pub(super) const CHECK_EXC_MATCH: u8 = 36;
    pub(super) const CHECK_EG_MATCH: u8 = 37;
    pub(super) const WITH_EXCEPT_START: u8 = 49;
    pub(super) const GET_AITER: u8 = 50;
    pub(super) const GET_ANEXT: u8 = 51;
    pub(super) const BEFORE_ASYNC_WITH: u8 = 52;
    pub(super) const BEFORE_WITH: u8 = 53;
    pub(super) const END_ASYNC_FOR: u8 = 54;
    pub(super) const STORE_SUBSCR: u8 = 60;
    pub(super) const DELETE_SUBSCR: u8 = 61;
    pub(super) const GET_ITER: u8 = 68;
    pub(super) const GET_YIELD_FROM_ITER: u8 = 69;
    pub(super) const PRINT_EXPR: u8 = 70;
    pub(super) const LOAD_BUILD_CLASS: u8 = 71;
    pub(super) const LOAD_ASSERTION_ERROR: u8 = 74;
    pub(super) const RETURN_GENERATOR: u8 = 75;
    pub(super) const LIST_TO_TUPLE: u8 = 82;
    pub(super) const RETURN_VALUE: u8 = 83;
    pub(super) const IMPORT_STAR: u8 = 84;
    pub(super) const SETUP_ANNOTATIONS: u8 = 85;
    pub(super) const YIELD_VALUE: u8 = 86;
    pub(super) const ASYNC_GEN_WRAP: u8 = 87;
    pub(super) const PREP_RERAISE_STAR: u8 = 88;
    pub(super) const POP_EXCEPT: u8 = 89;
    pub(super) const STORE_NAME: u8 = 90;
    pub(super) const DELETE_NAME: u8 = 91;
    pub(super) const UNPACK_SEQUENCE: u8 = 92;
    pub(super) const FOR_ITER: u8 = 93;
    pub(super) const UNPACK_EX: u8 = 94;
    pub(super) const STORE_ATTR: u8 = 95;
    pub(super) const DELETE_ATTR: u8 = 96;
    pub(super) const STORE_GLOBAL: u8 = 97;
    pub(super) const DELETE_GLOBAL: u8 = 98;
    pub(super) const SWAP: u8 = 99;
    pub(super) const LOAD_CONST: u8 = 100;
    pub(super) const LOAD_NAME: u8 = 101;
    pub(super) const BUILD_TUPLE: u8 = 102;
    pub(super) const BUILD_LIST: u8 = 103;
    pub(super) const BUILD_SET: u8 = 104;
    pub(super) const BUILD_MAP: u8 = 105;
    pub(super) const LOAD_ATTR: u8 = 106;
    pub(super) const COMPARE_OP: u8 = 107;
    pub(super) const IMPORT_NAME: u8 = 108;
    pub(super) const IMPORT_FROM: u8 = 109;
    pub(super) const JUMP_FORWARD: u8 = 110;
    pub(super) const JUMP_IF_FALSE_OR_POP: u8 = 111;
    pub(super) const JUMP_IF_TRUE_OR_POP: u8 = 112;
    pub(super) const POP_JUMP_FORWARD_IF_FALSE: u8 = 114;
    pub(super) const POP_JUMP_FORWARD_IF_TRUE: u8 = 115;
    pub(super) const LOAD_GLOBAL: u8 = 116;
    pub(super) const IS_OP: u8 = 117;
    pub(super) const CONTAINS_OP: u8 = 118;
    pub(super) const RERAISE: u8 = 119;
    pub(super) const COPY: u8 = 120;
    pub(super) const BINARY_OP: u8 = 122;
    pub(super) const SEND: u8 = 123;
    pub(super) const LOAD_FAST: u8 = 124;
    pub(super) const STORE_FAST: u8 = 125;
    pub(super) const DELETE_FAST: u8 = 126;
    pub(super) const POP_JUMP_FORWARD_IF_NOT_NONE: u8 = 128;
    pub(super) const POP_JUMP_FORWARD_IF_NONE: u8 = 129;
    pub(super) const RAISE_VARARGS: u8 = 130;
    pub(super) const GET_AWAITABLE: u8 = 131;
    pub(super) const MAKE_FUNCTION: u8 = 132;
    pub(super) const BUILD_SLICE: u8 = 133;
    pub(super) const JUMP_BACKWARD_NO_INTERRUPT: u8 = 134;
    pub(super) const MAKE_CELL: u8 = 135;
    pub(super) const LOAD_CLOSURE: u8 = 136;
    pub(super) const LOAD_DEREF: u8 = 137;
    pub(super) const STORE_DEREF: u8 = 138;
    pub(super) const DELETE_DEREF: u8 = 139;
    pub(super) const JUMP_BACKWARD: u8 = 140;
    pub(super) const CALL_FUNCTION_EX: u8 = 142;
    pub(super) const EXTENDED_ARG: u8 = 144;
    pub(super) const LIST_APPEND: u8 = 145;
    pub(super) const SET_ADD: u8 = 146;
    pub(super) const MAP_ADD: u8 = 147;
    pub(super) const LOAD_CLASSDEREF: u8 = 148;
    pub(super) const COPY_FREE_VARS: u8 = 149;
    pub(super) const RESUME: u8 = 151;
    pub(super) const MATCH_CLASS: u8 = 152;
    pub(super) const FORMAT_VALUE: u8 = 155;
    pub(super) const BUILD_CONST_KEY_MAP: u8 = 156;
    pub(super) const BUILD_STRING: u8 = 157;
    pub(super) const LOAD_METHOD: u8 = 160;
    pub(super) const LIST_EXTEND: u8 = 162;
    pub(super) const SET_UPDATE: u8 = 163;
    pub(super) const DICT_MERGE: u8 = 164;
    pub(super) const DICT_UPDATE: u8 = 165;
    pub(super) const PRECALL: u8 = 166;
    pub(super) const CALL: u8 = 171;
    pub(super) const KW_NAMES: u8 = 172;
    pub(super) const POP_JUMP_BACKWARD_IF_NOT_NONE: u8 = 173;
    pub(super) const POP_JUMP_BACKWARD_IF_NONE: u8 = 174;
    pub(super) const POP_JUMP_BACKWARD_IF_FALSE: u8 = 175;
    pub(super) const POP_JUMP_BACKWARD_IF_TRUE: u8 = 176;
}
