//! Machine operators: arithmetic and memory as any 64-bit processor has them.

use crate::linkage::CallDescriptor;
use crate::{
    AliasSet, Common, Exit, Graph, Info, Node, Operator, Properties, Rep, fold, operators,
};

/// A comparison of words. Swap the inputs for the missing ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// A comparison of floats. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// How a value lies in memory. Loads widen it to a word or a float; stores narrow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
}

impl Memory {
    /// How the value is held once loaded.
    pub const fn rep(self) -> Rep {
        match self {
            Self::F32 | Self::F64 => Rep::Float,
            _ => Rep::Word,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

/// A place in memory, relative to an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What lies there.
    pub memory: Memory,
    /// Bytes from the address.
    pub offset: i32,
    /// The classes that it belongs to.
    pub alias: AliasSet,
}

const WORD: Info = Info::pure(2, Rep::Word);
const FLOAT: Info = Info::pure(2, Rep::Float);
const CHECKED: Info = Info::query(2, Rep::Word).exits();

operators! {
    /// The level that the back end compiles.
    pub enum Machine embeds Common {
        /// Wrapping `+`.
        Add => WORD.with(Properties::COMMUTATIVE),
        /// Wrapping `-`.
        Subtract => WORD,
        /// Wrapping `*`.
        Multiply => WORD.with(Properties::COMMUTATIVE),
        /// Bitwise and.
        And => WORD.with(Properties::COMMUTATIVE),
        /// Bitwise or.
        Or => WORD.with(Properties::COMMUTATIVE),
        /// Bitwise exclusive or.
        Xor => WORD.with(Properties::COMMUTATIVE),
        /// `<<`, by the count modulo 64.
        ShiftLeft => WORD,
        /// Signed `>>`, by the count modulo 64.
        ShiftRight => WORD,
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

        /// Reads at an address.
        Load(access: Access) => Info::query(1, access.memory.rep()).reading(access.alias),
        /// Writes its second input at an address.
        Store(access: Access) => Info::effect(2).writing(access.alias),
        /// Adds a constant to the 64-bit integer at an address.
        Increment(access: Access, amount: i32) => Info::effect(1).writing(access.alias),

        /// A slow path as one node. The inputs are a condition, a word, a target and arguments.
        /// It yields the word if the condition is zero, and else the word that the call returns.
        /// The call is out of line and disturbs no register.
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

    /// [`Operator::fold`] for any level that embeds these operators; `view` finds them in it.
    pub fn fold_in<O: Operator + From<Self>>(
        self,
        inputs: &[Node],
        graph: &mut Graph<O>,
        view: fn(O) -> Option<Self>,
    ) -> Option<Node> {
        fold::machine(self, inputs, graph, view)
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
        self.fold_in(inputs, graph, Some)
    }

    fn fold_effect(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        self.fold_effect_in(inputs, graph)
    }

    fn without_exit(self) -> Self {
        match self {
            Self::CheckedAdd(_) => Self::CheckedAdd(Exit::default()),
            Self::CheckedSubtract(_) => Self::CheckedSubtract(Exit::default()),
            Self::CheckedMultiply(_) => Self::CheckedMultiply(Exit::default()),
            Self::CheckedCallIf(descriptor, _) => Self::CheckedCallIf(descriptor, Exit::default()),
            other => other,
        }
    }
}
