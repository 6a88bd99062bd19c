//! All that the optimizer asks of the running interpreter.

use pelamis_graph::linkage::Abi;
use pelamis_mir::{self as mir, Action};

use crate::{Layout, Leaf, Types};

/// The interpreter, and the code object that is being compiled.
///
/// Addresses that belong to the code object are good for as long as a frame runs it.
pub trait Host {
    /// The target's C convention.
    fn abi(&self) -> &'static Abi;

    /// Where CPython keeps things.
    fn layout(&self) -> &Layout;

    /// NumPy's types, if feedback can have met any.
    fn numpy(&self) -> Option<NumPy>;

    /// The value of a literal.
    fn constant(&self, constant: mir::Constant) -> Constant;

    /// The address of one of the code's names.
    fn name(&self, index: u32) -> i64;

    /// What a frame's position is while the instruction at `offset` runs.
    fn position(&self, offset: u32) -> i64;

    /// The address of a leaf function.
    fn leaf(&self, leaf: Leaf) -> i64;

    /// The function that performs `action` on any operands, giving so many results. Without one,
    /// the interpreter does.
    fn opaque(&self, action: Action, results: usize) -> Option<Opaque>;

    /// A function that does as the one for an [`Action::Call`] without keywords, and is quicker
    /// for a Python callee.
    fn python_call(&self) -> Opaque;

    /// The address of a new word, set to -1, that lasts as long as the compiled code.
    fn new_cache(&self) -> i64;

    /// For inlined code: words in memory, each with the bits that are set while a tool watches it.
    fn tools(&self) -> Vec<(i64, i64)>;
}

/// The addresses of NumPy's types, which the host keeps for ever.
#[derive(Clone, Copy, Debug)]
pub struct NumPy {
    /// `ndarray`
    pub array: i64,
    /// The class of the scalars of each [`Dtype`](crate::Dtype), by its number.
    pub scalars: [i64; 16],
}

/// A constant of the code object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    /// The object.
    pub address: i64,
    /// What it is.
    pub value: ConstantValue,
    /// It outlives the activation. Otherwise only the code object, which is inlined, holds it.
    pub is_lasting: bool,
}

/// What a constant is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantValue {
    /// A [`Types::INT`].
    Int(i64),
    /// An exact float.
    Float(f64),
    /// An exact complex.
    Complex([f64; 2]),
    /// A slice whose start, stop and step are each a [`Types::INT`] or `None`.
    Slice([Option<i64>; 3]),
    /// Anything else.
    Other(Types),
}

/// A run-time function in which anything may happen.
///
/// Its C signature is `(activation, frame, stack, count, argument) -> status`, all words. `frame` is
/// the innermost. Its locals and position are up to date, and its slots own the locals for the
/// length of the call. The same holds for the frames into which it was inlined.
/// `stack` is the bottom of the frame's operand stack, which holds only the action's `count`
/// operands. The function steals every one, those that the action leaves on the stack too, and
/// releases them in the interpreter's order. It writes the action's results, as new references,
/// from `stack` up.
///
/// The status is zero to go on. Anything else makes compiled code leave by
/// [`Resume::AfterOpaque`](crate::Resume::AfterOpaque): with an exception set and no results, or
/// with the results written because a tracer started or the frame's locals were exposed.
///
/// If `count` includes [`Opaque::HAS_HANDLER`], the status may instead be [`Opaque::CAUGHT`].
///
/// [`Action::Truth`] and [`Action::Next`] give null for false and for no item, and Truth gives
/// any object for true. [`Action::Send`] gives such a truth after its reply, for "it yielded".
/// [`Action::Discard`] is how a release runs finalizers. [`Action::Raise`] goes on with its
/// exception in flight. [`Action::Catch`] takes one out of flight, after releasing, last first,
/// operands that may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// The function.
    pub address: i64,
    /// Its last argument.
    pub argument: i64,
}

impl Opaque {
    /// Says that compiled code can catch what the call raises.
    pub const HAS_HANDLER: usize = 1 << 32;
    /// The status that makes compiled code leave.
    pub const LEAVE: i64 = 1;
    /// The status for an exception that compiled code is to catch.
    pub const CAUGHT: i64 = 2;
}
