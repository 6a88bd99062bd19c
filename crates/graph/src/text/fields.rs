//! Reads the parameters of the operators that this crate defines.

use super::line::Token;
use super::{Field, Line, ParseError};
use crate::linkage::CallDescriptor;
use crate::{Access, AliasSet, Combine, Exit, FloatBits, Mask, Symbol, Types, ValueType};

/// A decimal, or a hexadecimal that may stand for the bits of a negative word.
pub(super) fn integer(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => text.parse().ok(),
    }
}

/// A number with a point or an exponent, `+inf`, `-inf`, or `+nan:` and the bits of a NaN.
pub(super) fn float(text: &str) -> Option<FloatBits> {
    if let Some(bits) = text.strip_prefix("+nan:") {
        return Some(FloatBits(integer(bits)? as u64)).filter(|bits| bits.value().is_nan());
    }
    let is_float = text.contains(['.', 'e']) || text.ends_with("inf");
    text.parse::<f64>().ok().filter(|_| is_float).map(FloatBits::from)
}

pub(super) fn symbol(token: Token<'_>, name: &str) -> Result<Symbol, ParseError> {
    Symbol::checked(name).ok_or_else(|| token.is_not("a name of letters, digits and `_`"))
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Field for $type {
            fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
                let token = line.next();
                let wanted = || format!("an integer from {} to {}", Self::MIN, Self::MAX);
                let value = integer(token.text).and_then(|value| value.try_into().ok());
                value.ok_or_else(|| token.is_not(&wanted()))
            }
        }
    )+};
}

integers!(u16, u32, i32, i64);

impl Field for bool {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        line.keyword(&[("false", false), ("true", true)])
    }
}

impl Field for FloatBits {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        let token = line.next();
        float(token.text).ok_or_else(|| token.is_not("a float, such as `1.0`"))
    }
}

impl Field for Symbol {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        let token = line.next();
        symbol(token, token.text)
    }
}

impl Field for &'static CallDescriptor {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        line.descriptor()
    }
}

impl Field for Exit {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        Ok(Self {
            kind: Field::parse(line)?,
            reason: Field::parse(line)?,
            site: Field::parse(line)?,
        })
    }
}

impl Field for Access {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        let (memory, offset) = (Field::parse(line)?, Field::parse(line)?);
        Ok(Self { memory, offset, alias: Field::parse(line)? })
    }
}

impl Field for AliasSet {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        line.expect("{")?;
        let mut set = Self::NONE;
        loop {
            let token = line.next();
            set = set
                | match (token.text, token.text.parse()) {
                    ("}", _) => return Ok(set),
                    ("all", _) => Self::ALL,
                    ("volatile", _) => Self::VOLATILE,
                    (_, Ok(class @ ..Self::CLASSES)) => Self::class(class),
                    _ => return Err(token.is_not("a class below 15, `all`, `volatile` or `}`")),
                };
        }
    }
}

impl Field for Combine {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        match line.keyword(&[
            ("Ignore", Self::Ignore),
            ("Push", Self::Push),
            ("Poke", Self::Poke(0)),
        ])? {
            Self::Poke(_) => Field::parse(line).map(Self::Poke),
            other => Ok(other),
        }
    }
}

impl Field for Mask {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        if line.keyword(&[("Dense", true), ("Sparse", false)])? {
            return Ok(Self::DENSE);
        }
        let token = line.next();
        let is_binary = !token.text.is_empty() && token.text.bytes().all(|it| b"01".contains(&it));
        if is_binary && !token.text.contains('0') {
            return Err(token.error("a mask without a 0 is written `Dense`"));
        }
        let mask = Self::new(token.text.bytes().map(|digit| digit == b'1')).filter(|_| is_binary);
        mask.ok_or_else(|| token.is_not("a 0 or a 1 for each of up to 63 slots"))
    }
}

impl Field for Types {
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError> {
        line.expect("(")?;
        std::iter::from_fn(|| (!line.accept(")")).then(|| ValueType::parse(line))).collect()
    }
}
