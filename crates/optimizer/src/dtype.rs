//! The types of NumPy's scalars and elements that compiled code can hold, and how they promote.

use pelamis_graph::Memory;

use crate::Types;

/// One such type. Its discriminant is NumPy's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Dtype {
    Bool = 0,
    I8 = 1,
    U8 = 2,
    I16 = 3,
    U16 = 4,
    I32 = 5,
    U32 = 6,
    I64 = 7,
    U64 = 8,
    F32 = 11,
    F64 = 12,
    C128 = 15,
}

/// Each type comes before all those that it can be cast to safely. With it are the name of its
/// scalars' class, and how it lies in memory; a complex number lies as two of those.
const TABLE: [(Dtype, &str, Memory); 12] = [
    (Dtype::Bool, "numpy.bool", Memory::U8),
    (Dtype::I8, "numpy.int8", Memory::I8),
    (Dtype::U8, "numpy.uint8", Memory::U8),
    (Dtype::I16, "numpy.int16", Memory::I16),
    (Dtype::U16, "numpy.uint16", Memory::U16),
    (Dtype::I32, "numpy.int32", Memory::I32),
    (Dtype::U32, "numpy.uint32", Memory::U32),
    (Dtype::I64, "numpy.int64", Memory::I64),
    (Dtype::U64, "numpy.uint64", Memory::I64),
    (Dtype::F32, "numpy.float32", Memory::Single),
    (Dtype::F64, "numpy.float64", Memory::F64),
    (Dtype::C128, "numpy.complex128", Memory::F64),
];

impl Dtype {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|&(dtype, ..)| dtype)
    }

    /// The type that NumPy gives this number.
    pub fn numbered(number: u8) -> Option<Self> {
        Self::all().find(|&dtype| dtype as u8 == number)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        TABLE.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The set of just its scalars' type.
    pub const fn types(self) -> Types {
        Types::from_bits_retain(Types::FIRST_SCALAR << self as u8)
    }

    pub(crate) fn memory(self) -> Memory {
        TABLE.iter().find(|row| row.0 == self).expect("the table is whole").2
    }

    /// The bytes of an element.
    pub(crate) fn size(self) -> i64 {
        i64::from(self.memory().size()) * if self == Self::C128 { 2 } else { 1 }
    }

    /// Whether it is an integer or a bool.
    pub(crate) fn is_whole(self) -> bool {
        self as u8 <= Self::U64 as u8
    }

    pub(crate) fn is_integer(self) -> bool {
        self.is_whole() && self != Self::Bool
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The least and the greatest value of a whole type.
    pub(crate) fn bounds(self) -> (i128, i128) {
        let count = if self == Self::Bool { 2 } else { 1 << (8 * self.size()) };
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// As `numpy.can_cast` says.
    pub(crate) fn casts_safely_to(self, other: Self) -> bool {
        match other {
            Self::C128 => true,
            Self::F64 => self != Self::C128,
            Self::F32 => self == Self::F32 || self.size() <= 2,
            _ => {
                self.is_whole()
                    && other.bounds().0 <= self.bounds().0
                    && self.bounds().1 <= other.bounds().1
            }
        }
    }

    /// As `numpy.promote_types` says.
    pub(crate) fn promoted_with(self, other: Self) -> Self {
        let holds_both = |&it: &Self| self.casts_safely_to(it) && other.casts_safely_to(it);
        Self::all().find(holds_both).expect("the last holds all")
    }
}
