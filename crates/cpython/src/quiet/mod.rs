//! Instructions as functions that run no Python code, for the operands that allow it.
//!
//! Each first plans, which changes nothing and may decline, and only then acts. Operands are
//! borrowed. An error also counts as declining, so whatever can raise must be safe to repeat.
//! Nothing here may reach `PyErr_CheckSignals`, which `str`, `repr` and long products do, or
//! let go of the GIL.

/// Makes a [`Quiet`] of a function from the operands and the argument to a closure that acts.
macro_rules! quiet {
    ($gives:ident, $changes:ident, $argument:expr, |$operands:pat_param, $it:pat_param| $plan:expr) => {{
        use $crate::quiet::{Changes, Gives, Quiet, Word};
        #[inline(always)]
        fn plan<'a>(
            operands: &'a [Option<$crate::Object>],
            argument: usize,
        ) -> Option<impl FnOnce() -> Option<i64> + 'a> {
            let ($operands, $it) = (operands, argument);
            let act = $plan;
            // Even raising allocates.
            Some(move || $crate::allocate::without_collection(act).map(Word::word))
        }
        extern "C" fn run(count: usize, argument: usize) -> i64 {
            $crate::quiet::finish(plan($crate::quiet::given(count), argument).map(|act| act()))
        }
        Quiet {
            accepts: |operands, argument| plan(operands, argument).is_some(),
            function: run,
            argument: $argument,
            gives: Gives::$gives,
            changes: Changes::$changes,
        }
    }};
}

pub mod attributes;
pub mod calls;
pub mod displays;
pub mod iterators;
pub(crate) mod library;
pub mod operators;
mod strings;

use std::cell::Cell;

pub(crate) use self::iterators::knows_iterators;
use crate::{GilBound, Object, Owned, ffi};

/// How many operands there is room for.
pub const OPERAND_LIMIT: usize = 16;
/// What a function returns when it declines.
pub const DECLINED: i64 = i64::MIN;

/// Where native code leaves the operands. Nothing else can run before they have been used.
static OPERANDS: GilBound<Cell<[Option<Object>; OPERAND_LIMIT]>> =
    GilBound::new(Cell::new([None; OPERAND_LIMIT]));

/// One such function.
#[derive(Clone, Copy)]
pub struct Quiet {
    accepts: fn(&[Option<Object>], usize) -> bool,
    /// It takes the count of the operands, and `argument`.
    pub function: extern "C" fn(usize, usize) -> i64,
    /// What it needs to know of its instruction.
    pub argument: usize,
    /// What it returns.
    pub gives: Gives,
    /// What it may change.
    pub changes: Changes,
}

/// What a function's result is.
#[derive(Clone, Copy)]
pub enum Gives {
    /// A new reference.
    Object,
    /// A new reference to an exact str.
    Str,
    /// A new reference or null.
    Optional,
    /// A new reference, plus one if it is a method that takes the owner as its first argument.
    Callee,
    /// The reference that a store has displaced, or null.
    Displaced,
    /// One or zero.
    Flag,
    /// The value of an int.
    Int,
}

/// What a function may change.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Changes {
    Nothing,
    Iterators,
    Containers,
    Instances,
}

impl Quiet {
    /// The function, if it would take these operands.
    pub fn accepting(self, operands: &[Option<Object>]) -> Option<Self> {
        (operands.len() <= OPERAND_LIMIT && (self.accepts)(operands, self.argument)).then_some(self)
    }
}

pub(crate) fn operands() -> i64 {
    OPERANDS.as_ptr() as i64
}

#[inline(always)]
fn given<'a>(count: usize) -> &'a [Option<Object>] {
    // SAFETY: native code has just stored that many there.
    unsafe { std::slice::from_raw_parts(OPERANDS.as_ptr().cast(), count) }
}

/// The operands of an instruction that takes no null.
#[inline(always)]
fn objects(operands: &[Option<Object>]) -> &[Object] {
    // SAFETY: it takes none, and both are pointers.
    unsafe { std::slice::from_raw_parts(operands.as_ptr().cast(), operands.len()) }
}

#[inline(always)]
fn exactly<const N: usize>(operands: &[Option<Object>]) -> Option<[Object; N]> {
    objects(operands).try_into().ok()
}

/// The object that a function was given as its argument.
#[inline(always)]
fn constant(argument: usize) -> Option<Object> {
    // SAFETY: it belongs to the code that is running.
    unsafe { Object::at(argument as i64) }
}

#[inline(always)]
fn finish(outcome: Option<Option<i64>>) -> i64 {
    match outcome {
        Some(Some(word)) => word,
        Some(None) => {
            ffi::PyErr_Clear();
            DECLINED
        }
        None => DECLINED,
    }
}

/// A result as native code reads it.
trait Word {
    fn word(self) -> i64;
}

impl Word for i64 {
    #[inline(always)]
    fn word(self) -> i64 {
        self
    }
}

impl Word for bool {
    #[inline(always)]
    fn word(self) -> i64 {
        self.into()
    }
}

impl Word for Option<Owned> {
    #[inline(always)]
    fn word(self) -> i64 {
        self.map_or(0, Word::word)
    }
}

impl Word for Owned {
    #[inline(always)]
    fn word(self) -> i64 {
        self.surrender().address()
    }
}
