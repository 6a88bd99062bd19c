//! What compiled code asks of its surroundings, by symbol, and how a call into it ends.
//!
//! The evaluator and the back end's loader supply these, except that a module defines [`HEAP`] and
//! a callback takes the place of [`DEOPTIMIZE`]. A program that links an object file defines those
//! that the file uses.

use std::borrow::Cow;
use std::fmt;

use crate::{Rep, Symbol};

/// `void *pelamis_allocate(long bytes)`: zeroed memory, aligned to eight bytes.
pub const ALLOCATE: Symbol = Symbol(&Cow::Borrowed("pelamis_allocate"));
/// `void pelamis_trap(long id)`: abandons the computation, and does not return.
pub const TRAP: Symbol = Symbol(&Cow::Borrowed("pelamis_trap"));
/// `void pelamis_deoptimize(const long *exit, long *returned)`: what an exit in an object file calls.
///
/// `exit` describes the exit and its frame, as `docs/library.md` says. The function then returns
/// the words at `returned`, which are its results and, if it may throw, the exception or zero.
pub const DEOPTIMIZE: Symbol = Symbol(&Cow::Borrowed("pelamis_deoptimize"));
/// Throws its argument, which is not zero. It is a throwing C function from a word to a word.
pub const RAISE: Symbol = Symbol(&Cow::Borrowed("pelamis_raise"));
/// A word. While it is not zero, a call with a frame state deoptimizes its caller as it returns.
pub const INVALIDATED: Symbol = Symbol(&Cow::Borrowed("pelamis_invalidated"));
/// The address from which compressed constants are counted.
pub const HEAP: Symbol = Symbol(&Cow::Borrowed("pelamis_heap"));

/// What operators call of themselves, and so no module may define.
pub(crate) const RESERVED: [Symbol; 3] = [ALLOCATE, TRAP, DEOPTIMIZE];
pub(crate) const SYMBOLS: [Symbol; 6] = [ALLOCATE, TRAP, DEOPTIMIZE, RAISE, INVALIDATED, HEAP];

/// The id of the trap that an Unreachable or a Throw raises when it is reached after all.
pub const UNREACHABLE: u32 = u32::MAX;

/// An argument or a result. Floats are equal if their bits are, or if both are NaNs.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A word or a reference.
    Word(i64),
    /// A float.
    Float(f64),
}

impl Value {
    /// The value that these bits stand for.
    pub fn from_bits(rep: Rep, bits: u64) -> Self {
        match rep {
            Rep::Float => Self::Float(f64::from_bits(bits)),
            _ => Self::Word(bits as i64),
        }
    }

    /// The value as a register holds it.
    pub fn bits(self) -> u64 {
        match self {
            Self::Word(word) => word as u64,
            Self::Float(float) => float.to_bits(),
        }
    }

    /// Whether the value can be held in this way.
    pub(crate) fn fits(self, rep: Rep) -> bool {
        matches!(self, Self::Float(_)) == (rep == Rep::Float)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Word(left), Self::Word(right)) => left == right,
            (Self::Float(left), Self::Float(right)) => {
                left.to_bits() == right.to_bits() || (left.is_nan() && right.is_nan())
            }
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "{word}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

/// How a call ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Completion {
    /// With the results that its descriptor lists.
    Return(Vec<Value>),
    /// With an exception, which is not zero.
    Throw(i64),
    /// With a trap, which abandons every activation up to the outermost call.
    Trap(u32),
}

impl fmt::Display for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Return(values) => {
                f.write_str("return")?;
                values.iter().try_for_each(|value| write!(f, " {value}"))
            }
            Self::Throw(exception) => write!(f, "throw {exception}"),
            Self::Trap(UNREACHABLE) => f.write_str("trap unreachable"),
            Self::Trap(id) => write!(f, "trap {id}"),
        }
    }
}
