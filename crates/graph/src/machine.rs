//! Machine operators: arithmetic and memory as any 64-bit processor has them.

use std::fmt;

use crate::linkage::{CallDescriptor, Flags, Kind, Located};
use crate::{
    AliasSet, Common, Exit, Graph, Info, Lanes, Lanewise, LanewiseUnary, Node, Operator,
    Properties, Rep, Types, ValueType, fold, keywords, operators,
};

keywords! {
    /// A comparison of words. Swap the inputs for the missing ones.
    pub enum Comparison {
        /// `==`
        Equal,
        /// `!=`
        NotEqual,
        /// Signed `<`.
        Less,
        /// Signed `<=`.
        LessEqual,
        /// Unsigned `<`.
        Below,
        /// Unsigned `<=`.
        BelowEqual,
    }
}

keywords! {
    /// A comparison of floats. With a NaN, only `NotEqual` holds.
    pub enum FloatComparison {
        /// `==`
        Equal,
        /// `!=`
        NotEqual,
        /// `<`
        Less,
        /// `<=`
        LessEqual,
    }
}

keywords! {
    /// How a value lies in memory. Loads widen it to a word or a float; stores narrow it. A
    /// `Single` is an `F32` that stays a single.
    #[allow(missing_docs)]
    pub enum Memory {
        I8,
        U8,
        I16,
        U16,
        I32,
        U32,
        I64,
        F32,
        F64,
        Single,
        Reference,
    }
}

impl Memory {
    /// The eight bytes that keep all of a value that is held so.
    pub const fn holding(rep: Rep) -> Self {
        match rep {
            Rep::Float => Self::F64,
            Rep::Tagged => Self::Reference,
            Rep::Word | Rep::Vector | Rep::State => Self::I64,
        }
    }

    /// How the value is held once loaded.
    pub const fn rep(self) -> Rep {
        match self {
            Self::F32 | Self::F64 | Self::Single => Rep::Float,
            Self::Reference => Rep::Tagged,
            _ => Rep::Word,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 | Self::Single => 4,
            Self::I64 | Self::F64 | Self::Reference => 8,
        }
    }
}

/// A place in memory, relative to an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    /// What lies there.
    pub memory: Memory,
    /// Bytes from the address.
    pub offset: i32,
    /// The classes that it belongs to.
    pub alias: AliasSet,
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {:?}", self.memory, self.offset, self.alias)
    }
}

const WORD: Info = Info::pure(2, Rep::Word);
const ANY_ORDER: Info = WORD.with(Properties::COMMUTATIVE).with(Properties::ASSOCIATIVE);
const FLOAT: Info = Info::pure(2, Rep::Float);
const PINNED_VECTOR: Info = Info::effect(1).yields(Rep::Vector).with(Properties::ELIMINATABLE);
const CHECKED: Info = Info::query(2, Rep::Word).exits();

operators! {
    parsed;
    /// The level that the back end compiles.
    #[non_exhaustive]
    pub enum Machine embeds Common {
        /// Wrapping `+`.
        Add => ANY_ORDER,
        /// Wrapping `-`.
        Subtract => WORD,
        /// Wrapping `*`.
        Multiply => ANY_ORDER,
        /// Bitwise and.
        And => ANY_ORDER,
        /// Bitwise or.
        Or => ANY_ORDER,
        /// Bitwise exclusive or.
        Xor => ANY_ORDER,
        /// `<<`, by the count modulo 64.
        ShiftLeft => WORD,
        /// Signed `>>`, by the count modulo 64.
        ShiftRight => WORD,
        /// Unsigned `>>`, by the count modulo 64.
        ShiftRightUnsigned => WORD,
        /// One if the comparison holds, else zero.
        Compare(comparison: Comparison) => WORD,
        /// The signed quotient, truncated. It stays behind the checks that keep it from trapping.
        Divide => Info::query(2, Rep::Word),
        /// The remainder that goes with [`Machine::Divide`].
        Remainder => Info::query(2, Rep::Word),
        /// Signed `+`; leaves through the frame state on overflow.
        CheckedAdd(exit: Exit) => CHECKED,
        /// Signed `-`; leaves through the frame state on overflow.
        CheckedSubtract(exit: Exit) => CHECKED,
        /// Signed `*`; leaves through the frame state on overflow.
        CheckedMultiply(exit: Exit) => CHECKED,

        /// `+`
        FloatAdd => FLOAT,
        /// `-`
        FloatSubtract => FLOAT,
        /// `*`
        FloatMultiply => FLOAT,
        /// `/`
        FloatDivide => FLOAT,
        /// Flips the sign bit.
        FloatNegate => Info::pure(1, Rep::Float),
        /// Clears the sign bit.
        FloatAbsolute => Info::pure(1, Rep::Float),
        /// The square root.
        FloatSquareRoot => Info::pure(1, Rep::Float),
        /// One if the comparison holds, else zero.
        FloatCompare(comparison: FloatComparison) => WORD,
        /// The nearest float to a signed word.
        IntToFloat => Info::pure(1, Rep::Float),
        /// Truncates; `i64::MIN` for a NaN or a float out of range.
        FloatToInt => Info::pure(1, Rep::Word),
        /// One unless it is infinite or a NaN, else zero.
        FloatIsFinite => Info::pure(1, Rep::Word),
        /// The bits of a float or a single.
        FloatToBits => Info::pure(1, Rep::Word),
        /// The float or the single that has these bits.
        BitsToFloat => Info::pure(1, Rep::Float),

        /// `+`
        SingleAdd => FLOAT,
        /// `-`
        SingleSubtract => FLOAT,
        /// `*`
        SingleMultiply => FLOAT,
        /// `/`
        SingleDivide => FLOAT,
        /// Flips the sign bit.
        SingleNegate => Info::pure(1, Rep::Float),
        /// Clears the sign bit.
        SingleAbsolute => Info::pure(1, Rep::Float),
        /// The square root.
        SingleSquareRoot => Info::pure(1, Rep::Float),
        /// One if the comparison holds, else zero.
        SingleCompare(comparison: FloatComparison) => WORD,
        /// One unless it is infinite or a NaN, else zero.
        SingleIsFinite => Info::pure(1, Rep::Word),
        /// The same number as a float.
        SingleToFloat => Info::pure(1, Rep::Float),
        /// The nearest single.
        FloatToSingle => Info::pure(1, Rep::Float),

        /// Each lane is the low bits of a word or a float. Like the next two it stays in its place,
        /// so that no vector lives longer than it was made to.
        VectorSplat(lanes: Lanes) => PINNED_VECTOR,
        /// Each lane is its own index.
        VectorIndices(lanes: Lanes) =>
            Info::effect(0).yields(Rep::Vector).with(Properties::ELIMINATABLE),
        /// The bits of one lane, with zeros above.
        VectorLane(lanes: Lanes, index: u16) => PINNED_VECTOR.yields(Rep::Word),
        /// One if any bit is set, else zero.
        VectorAny(lanes: Lanes) => Info::pure(1, Rep::Word),
        /// Combines each pair of lanes.
        Vector(lanes: Lanes, op: Lanewise) => Info::pure(2, Rep::Vector),
        /// Transforms each lane.
        VectorUnary(lanes: Lanes, op: LanewiseUnary) => Info::pure(1, Rep::Vector),
        /// `<<` in each lane.
        VectorShiftLeft(lanes: Lanes, count: u16) => Info::pure(1, Rep::Vector),
        /// Unsigned `>>` in each lane.
        VectorShiftRight(lanes: Lanes, count: u16) => Info::pure(1, Rep::Vector),
        /// Reads the bits of consecutive values into the lanes, with zeros above.
        VectorLoad(lanes: Lanes, access: Access) => PINNED_VECTOR.reading(access.alias),
        /// Writes the low bits of its second input's lanes as consecutive values.
        VectorStore(lanes: Lanes, access: Access) => Info::effect(2).writing(access.alias),

        /// The bits of a word as a reference, or those of a reference as a word.
        Reinterpret(rep: Rep) => Info::pure(1, rep),

        /// A new object of zeroed eight-byte fields. The shape tells the language what to build,
        /// should the object be wanted only after an exit.
        Allocate(shape: u16, fields: Types) =>
            Info::effect(0).yields(Rep::Tagged).with(Properties::ELIMINATABLE),
        /// The address of the lowest word of stack that the caller shares with this function.
        SharedWords => Info::pure(0, Rep::Word),
        /// Keeps the processor from running what follows before it has settled what precedes.
        SpeculationBarrier => Info::effect(0),
        /// Reads at an address.
        Load(access: Access) => Info::query(1, access.memory.rep()).reading(access.alias),
        /// Writes its second input at an address.
        Store(access: Access) => Info::effect(2).writing(access.alias),
        /// Adds a constant to the 64-bit integer at an address.
        Increment(access: Access, amount: i32) => Info::effect(1).writing(access.alias),

        /// A slow path as one node. The inputs are a condition, a word, a target and arguments.
        /// It yields the word if the condition is zero, and else the word that the call returns.
        /// The call is out of line and disturbs no register. It can neither throw nor deoptimize.
        CallIf(descriptor: &'static CallDescriptor) => descriptor.info(3).yields(Rep::Word),
        /// As [`Machine::CallIf`], and leaves through the frame state if the call returns
        /// [`Machine::FAILURE`].
        CheckedCallIf(descriptor: &'static CallDescriptor, exit: Exit) =>
            descriptor.info(3).yields(Rep::Word).exits(),
    }
}

impl Machine {
    /// What the callee of a [`Machine::CheckedCallIf`] returns to make its caller deoptimize.
    pub const FAILURE: i64 = i64::MIN;

    /// The wrapping form of checked arithmetic.
    pub(crate) fn unchecked(self) -> Option<Self> {
        Some(match self {
            Self::CheckedAdd(_) => Self::Add,
            Self::CheckedSubtract(_) => Self::Subtract,
            Self::CheckedMultiply(_) => Self::Multiply,
            _ => return None,
        })
    }

    /// A guard, or checked arithmetic or a checked call, with another exit. Any other operator, a
    /// Require or a Deoptimize included, stays as it is.
    pub fn with_exit(self, exit: Exit) -> Self {
        match self {
            Self::CheckedAdd(_) => Self::CheckedAdd(exit),
            Self::CheckedSubtract(_) => Self::CheckedSubtract(exit),
            Self::CheckedMultiply(_) => Self::CheckedMultiply(exit),
            Self::CheckedCallIf(descriptor, _) => Self::CheckedCallIf(descriptor, exit),
            Self::Common(Common::DeoptimizeIf(_, it)) => Common::DeoptimizeIf(exit, it).into(),
            Self::Common(Common::DeoptimizeUnless(_, it)) => {
                Common::DeoptimizeUnless(exit, it).into()
            }
            other => other,
        }
    }

    /// The exit by which it may leave, if any.
    pub fn exit(self) -> Option<Exit> {
        match self {
            Self::CheckedAdd(exit)
            | Self::CheckedSubtract(exit)
            | Self::CheckedMultiply(exit)
            | Self::CheckedCallIf(_, exit)
            | Self::Common(
                Common::Require(exit)
                | Common::Deoptimize(exit)
                | Common::DeoptimizeIf(exit, _)
                | Common::DeoptimizeUnless(exit, _),
            ) => Some(exit),
            _ => None,
        }
    }

    /// Whether its value is always one or zero.
    pub fn is_test(self) -> bool {
        use Machine::*;
        matches!(self, Compare(_) | FloatCompare(_) | SingleCompare(_))
            || matches!(self, FloatIsFinite | SingleIsFinite | VectorAny(_))
    }

    /// [`Operator::fold`] for any level that embeds these operators.
    pub fn fold_in<O: EmbedsMachine>(self, inputs: &[Node], graph: &mut Graph<O>) -> Option<Node> {
        fold::machine(self, inputs, graph)
    }

    /// [`Operator::fold_effect`] for any level that embeds these operators.
    pub fn fold_effect_in<O: Operator>(
        self,
        inputs: &[Node],
        graph: &mut Graph<O>,
    ) -> Option<Node> {
        fold::machine_effect(self, inputs, graph)
    }
}

/// A level that has the [`Machine`] operators among its own, so that passes can reason about them.
pub trait EmbedsMachine: Operator + From<Machine> {
    /// This operator, if it is a machine operator.
    fn machine(self) -> Option<Machine>;
}

impl EmbedsMachine for Machine {
    fn machine(self) -> Option<Machine> {
        Some(self)
    }
}

impl Operator for Machine {
    #[inline]
    fn info(self) -> Info {
        self.row()
    }

    fn common(self) -> Option<Common> {
        match self {
            Self::Common(common) => Some(common),
            _ => None,
        }
    }

    fn fold(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        self.fold_in(inputs, graph)
    }

    fn fold_effect(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        self.fold_effect_in(inputs, graph)
    }

    fn accepts(self, index: usize, rep: Rep) -> bool {
        use Machine::*;
        match (self, index) {
            (Common(common), _) => common.accepts(index, rep),
            (FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatCompare(_), _)
            | (FloatNegate | FloatAbsolute | FloatSquareRoot | FloatToInt, _) => rep == Rep::Float,
            (SingleAdd | SingleSubtract | SingleMultiply | SingleDivide | SingleCompare(_), _)
            | (SingleNegate | SingleAbsolute | SingleSquareRoot | SingleIsFinite, _)
            | (SingleToFloat | FloatToSingle | FloatIsFinite | FloatToBits, _) => rep == Rep::Float,
            (Vector(..) | VectorUnary(..) | VectorShiftLeft(..) | VectorShiftRight(..), _)
            | (VectorLane(..) | VectorAny(_), _)
            | (VectorStore(..), 1) => rep == Rep::Vector,
            (VectorSplat(_), _) => matches!(rep, Rep::Word | Rep::Float),
            (Reinterpret(to), _) => {
                matches!((rep, to), (Rep::Word, Rep::Tagged) | (Rep::Tagged, Rep::Word))
            }
            (Compare(_), _) | (Load(_) | Store(_) | Increment(..), 0) => {
                matches!(rep, Rep::Word | Rep::Tagged)
            }
            (Store(access), _) => rep == access.memory.rep(),
            (CallIf(descriptor) | CheckedCallIf(descriptor, _), 2..) => {
                descriptor.accepts(index - 2, rep)
            }
            _ => rep == Rep::Word,
        }
    }

    fn flaw(self) -> Option<&'static str> {
        match self {
            Self::Allocate(_, fields) => {
                use ValueType::{Float64, Int64, Reference};
                let fit =
                    fields.as_slice().iter().all(|it| matches!(it, Int64 | Float64 | Reference));
                (!fit).then_some("has a field that is not Int64, Float64 or Reference")
            }
            Self::Increment(access, _) => (access.memory != Memory::I64).then_some("needs an I64"),
            Self::VectorLane(lanes, index) => {
                (u32::from(index) >= lanes.count()).then_some("names no lane")
            }
            Self::VectorShiftLeft(lanes, count) | Self::VectorShiftRight(lanes, count) => {
                (u32::from(count) >= lanes.bits()).then_some("shifts by a whole lane or more")
            }
            Self::VectorUnary(lanes, op) => (op != LanewiseUnary::SquareRoot && lanes.bits() != 64)
                .then_some("needs lanes of 64 bits"),
            Self::VectorLoad(lanes, access) | Self::VectorStore(lanes, access) => {
                (8 * access.memory.size() > lanes.bits()).then_some("is wider than its lanes")
            }
            Self::CallIf(callee) | Self::CheckedCallIf(callee, _) => {
                let is_plain = callee.kind == Kind::Address
                    && callee.effects.properties.contains(Properties::RETURNS)
                    && !callee.flags.contains(Flags::NEEDS_FRAME_STATE)
                    && callee.count.is_none()
                    && matches!(callee.results[..], [] | [Located { rep: Rep::Word, .. }]);
                (!is_plain)
                    .then_some("needs a plain call of an address, with at most one Word result")
            }
            _ => None,
        }
    }

    fn descriptor(self) -> Option<&'static CallDescriptor> {
        match self {
            Self::CallIf(descriptor) | Self::CheckedCallIf(descriptor, _) => Some(descriptor),
            _ => self.common()?.descriptor(),
        }
    }

    fn without_exit(self) -> Self {
        self.with_exit(Exit::default())
    }
}
