//! The parameters of the operators that work on several lanes at once.

use crate::keywords;

keywords! {
    /// How many lanes a vector has, and how many bits each.
    #[allow(missing_docs)]
    pub enum Lanes {
        Two64,
        Four32,
        Four64,
        Eight32,
    }
}

impl Lanes {
    /// The bits of one lane.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Four32 | Self::Eight32 => 32,
            Self::Two64 | Self::Four64 => 64,
        }
    }

    /// The bytes of all the lanes.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Two64 | Self::Four32 => 16,
            Self::Four64 | Self::Eight32 => 32,
        }
    }

    /// How many there are.
    pub const fn count(self) -> u32 {
        8 * self.bytes() / self.bits()
    }
}

keywords! {
    /// What is done to each pair of lanes. A float is as wide as its lane. A comparison gives all
    /// ones if it holds, and else zero.
    pub enum Lanewise {
        /// Wrapping `+`.
        Add,
        /// Wrapping `-`.
        Subtract,
        /// Wrapping `*` of the low 32 bits of each, unsigned.
        Multiply,
        /// Bitwise and.
        And,
        /// The bits of the second that the first lacks.
        AndNot,
        /// Bitwise or.
        Or,
        /// Bitwise exclusive or.
        Xor,
        /// `==`
        Equal,
        /// Signed `<`.
        Less,
        /// `+`
        FloatAdd,
        /// `-`
        FloatSubtract,
        /// `*`
        FloatMultiply,
        /// `/`
        FloatDivide,
        /// `==`
        FloatEqual,
        /// `<`
        FloatLess,
        /// `<=`
        FloatLessEqual,
    }
}

keywords! {
    /// What is done to each lane. All but the first need lanes of 64 bits.
    pub enum LanewiseUnary {
        /// The square root.
        SquareRoot,
        /// A single as a float.
        SingleToFloat,
        /// The nearest single to a float.
        FloatToSingle,
        /// Truncates a float to 32 bits, with zeros above. They are those of `i32::MIN` for a NaN or
        /// a float out of range.
        FloatToInt32,
    }
}
