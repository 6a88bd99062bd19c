//! What the host asks to have compiled, and what it allows.

use pelamis_mir::Function;
use rustc_hash::FxHashMap;

#[cfg(doc)]
use crate::Reason;
use crate::{CodeId, Feedback, Host, Marker, Signature, Stage};

/// The guesses that span a function, and that its host withdraws once they have failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Daring {
    /// Checks may be made before a loop, or along with others, and leave as [`Reason::Early`].
    pub moves_checks: bool,
    /// NumPy's floats are all finite, and no NaN gets a second name, or else [`Reason::Irregular`].
    pub expects_finite: bool,
}

/// Where compiled code takes over a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Before the first instruction.
    Call,
    /// At a loop's header, with the operand stack in the frame.
    Loop(u32),
    /// Where a generator or a coroutine goes on, with the value that was sent on top of that stack.
    Resume(u32),
    /// Likewise, to offer each item to [`Leaf::Offer`](crate::Leaf) and yield only if that refuses.
    Batch(u32),
    /// Before the first instruction, with arguments in place of a frame.
    Direct(Signature),
}

type Observer<'a> = &'a dyn Fn(&'static str, Stage<'_>);

/// One code object.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// Its MIR.
    pub function: &'a Function,
    /// How many of its locals a call binds.
    pub parameters: u32,
    /// What it has been seen to do.
    pub feedback: &'a Feedback,
    /// Its constants and names, and the interpreter.
    pub host: &'a dyn Host,
    /// What its callers may do with it.
    pub offer: Offer,
}

/// The ways in which a function may be called, besides through its frame.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    /// Whether the host would have it built into its callers.
    pub may_be_inlined: bool,
    /// Whether the host would make a version of it for direct calls.
    pub may_be_direct: bool,
}

/// What to compile, and how.
pub struct Request<'a> {
    /// The function.
    pub unit: Unit<'a>,
    /// The functions that may be inlined into it.
    pub callees: &'a FxHashMap<CodeId, Unit<'a>>,
    /// Where to start.
    pub entry: Entry,
    /// Compile the paths that have no feedback, rather than leave by them.
    pub compile_unseen: bool,
    /// What may be guessed beyond the feedback.
    pub daring: Daring,
    /// The size of the vectors that loops may use, or zero.
    pub vector_bytes: u32,
    /// The address of a word that each guard counts down, to fail when it becomes negative.
    pub stress_counter: Option<i64>,
    /// The address of two words. The code adds to the first about how many instructions it has run.
    /// The second is a flag, which is nonzero where it runs too fast to count them.
    pub meter: i64,
    /// Where the code is to keep saying what it is doing, if anywhere.
    pub marker: Option<Marker>,
    /// Verify the graph after every pass.
    pub verify: bool,
    /// Receives each pass's name and the graph after it.
    pub observer: Option<Observer<'a>>,
}
