//! The types whose values can do without a box, and the parts in which such values travel.

use pelamis_graph::Rep;

use crate::{Dtype, Types};

/// One such type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Int,
    Float,
    Complex,
    Scalar(Dtype),
}

/// A part of a value that may be any of several kinds of number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// The [code](Number::code) of its type.
    Kind,
    Word,
    /// A float, a single, or a real part.
    Real,
    Imaginary,
}

impl Part {
    pub(crate) const ALL: [Self; 4] = [Self::Kind, Self::Word, Self::Real, Self::Imaginary];

    pub(crate) fn rep(self) -> Rep {
        if matches!(self, Self::Kind | Self::Word) { Rep::Word } else { Rep::Float }
    }
}

impl Number {
    /// Python's own come first.
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        [Self::Int, Self::Float, Self::Complex].into_iter().chain(Dtype::all().map(Self::Scalar))
    }

    /// A number below 32 that no other has.
    pub(crate) const fn code(self) -> u8 {
        match self {
            Self::Scalar(dtype) => dtype as u8,
            Self::Int => 16,
            Self::Float => 17,
            Self::Complex => 18,
        }
    }

    pub(crate) const fn parts(self) -> &'static [Part] {
        match self {
            Self::Complex | Self::Scalar(Dtype::C128) => &[Part::Real, Part::Imaginary],
            Self::Float | Self::Scalar(Dtype::F32 | Dtype::F64) => &[Part::Real],
            Self::Int | Self::Scalar(_) => &[Part::Word],
        }
    }

    /// How its first part is held.
    pub(crate) fn rep(self) -> Rep {
        self.parts()[0].rep()
    }

    pub(crate) fn types(self) -> Types {
        match self {
            Self::Int => Types::INT,
            Self::Float => Types::FLOAT,
            Self::Complex => Types::COMPLEX,
            Self::Scalar(dtype) => dtype.types(),
        }
    }

    /// The type that holds its values alike, and that NumPy makes of it alone.
    pub(crate) fn dtype(self) -> Dtype {
        match self {
            Self::Int => Dtype::I64,
            Self::Float => Dtype::F64,
            Self::Complex => Dtype::C128,
            Self::Scalar(dtype) => dtype,
        }
    }

    pub(crate) fn is_scalar(self) -> bool {
        matches!(self, Self::Scalar(_))
    }
}

/// A set of those types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbers(u32);

impl Numbers {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(number: Number) -> Self {
        Self(1 << number.code())
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn contains(self, number: Number) -> bool {
        self.intersection(Self::of(number)) != Self::NONE
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Number> + Clone {
        Number::all()
            .filter(move |&number| self.contains(number))
            .take(self.0.count_ones() as usize)
    }

    pub(crate) fn only(self) -> Option<Number> {
        self.0.is_power_of_two().then(|| self.iter().next())?
    }

    /// What a value of any of them travels in.
    pub(crate) fn parts(self) -> impl Iterator<Item = Part> {
        Part::ALL.into_iter().filter(move |part| match part {
            Part::Kind => self.0.count_ones() > 1,
            _ => self.iter().any(|number| number.parts().contains(part)),
        })
    }
}

/// A number that has no box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unboxed {
    /// An int.
    Int(i64),
    /// A float, by its bits.
    Float(u64),
    /// A complex, likewise.
    Complex([u64; 2]),
    /// A NumPy scalar. Its value is the first bytes of these words.
    Scalar(Dtype, [u64; 2]),
}

impl Unboxed {
    /// Puts one together from all the parts that compiled code has for it, as bits.
    pub fn new([kind, word, real, imaginary]: [u64; 4]) -> Self {
        let number = Number::all().find(|it| u64::from(it.code()) == kind);
        match number.expect("compiled code gives the code of a number") {
            Number::Int => Self::Int(word as i64),
            Number::Float => Self::Float(real),
            Number::Complex => Self::Complex([real, imaginary]),
            Number::Scalar(dtype) if dtype.is_whole() => Self::Scalar(dtype, [word, 0]),
            Number::Scalar(Dtype::C128) => Self::Scalar(Dtype::C128, [real, imaginary]),
            Number::Scalar(dtype) => Self::Scalar(dtype, [real, 0]),
        }
    }

    /// Whether it differs from itself, so that only its identity can tell it from others.
    pub fn is_nan(self) -> bool {
        match self {
            Self::Float(bits) | Self::Scalar(Dtype::F64, [bits, _]) => {
                f64::from_bits(bits).is_nan()
            }
            Self::Scalar(Dtype::F32, [bits, _]) => f32::from_bits(bits as u32).is_nan(),
            Self::Complex(parts) | Self::Scalar(Dtype::C128, parts) => {
                parts.iter().any(|&it| f64::from_bits(it).is_nan())
            }
            Self::Int(_) | Self::Scalar(..) => false,
        }
    }
}
