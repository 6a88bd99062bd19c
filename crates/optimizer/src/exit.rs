//! How compiled code hands a frame back: why, where to resume, and how objects are described.

use pelamis_graph::Exit;
use pelamis_mir::{BinaryOp, CompareOp};

/// What stands in place of the box of a number that has none yet.
pub(crate) const UNBOXED: i64 = 1;

macro_rules! numbered {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name { $($(#[$doc])* $variant,)+ }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];
        }
    };
}

numbered! {
    /// Why compiled code left.
    pub enum Reason {
        /// An operand had another type.
        Type,
        /// A global, a builtin, a class or a callee was not the one expected.
        Changed,
        /// An index was out of range, or a key, an attribute or a variable was missing.
        Missing,
        /// An int did not fit 64 bits.
        Overflow,
        /// An operand's value needs the general rules, or is an error.
        Value,
        /// A float was infinite or a NaN, in code that [expects none](crate::Daring::expects_finite).
        Irregular,
        /// A check failed that had been [moved](crate::Daring::moves_checks) from its instruction.
        Early,
        /// A leaf function failed.
        Declined,
        /// A release may run Python code.
        Finalizer,
        /// The path had never run when the function was compiled.
        Unseen,
        /// The action is left to the interpreter.
        Unsupported,
        /// An opaque call asked for it.
        Opaque,
        /// A direct call has left by an exit of its own.
        Callee,
        /// The callee of a direct call has no version for it.
        Unlinked,
        /// A signal, a thread or the collector wants a turn, as a loop goes round or a direct call starts.
        Poll,
        /// The function returns or yields, and the interpreter is to do that.
        Return,
        /// The stress counter ran out.
        Stress,
    }
}

impl Reason {
    /// The reason for an exit of compiled code. Its site is a key of the code's feedback.
    pub fn of(exit: Exit) -> Self {
        Self::ALL[usize::from(exit.reason)]
    }

    /// Whether the instruction may well raise, once the interpreter has it.
    pub fn may_be_error(self) -> bool {
        matches!(self, Self::Missing | Self::Value)
    }

    pub(crate) fn at(self, site: u32) -> Exit {
        Exit::eager(self as u16, site)
    }
}

numbered! {
    /// The objects that compiled code does without, as frame states describe them.
    pub(crate) enum Shape {
        Int,
        Float,
        /// Any number, by its box so far and all its parts.
        Number,
        Row,
        Range,
        Slice,
        RangeIterator,
        SequenceIterator,
        Enumerate,
        Zip,
        Tuple,
        Method,
        Cell,
        Instance,
    }
}

/// An offset, and what is on the operand stack there. All else is released, top first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The next instruction.
    pub offset: u32,
    /// How many slots come from the snapshot's stack.
    pub kept: u32,
    /// How many come after those, from the call's results.
    pub results: u32,
    /// How many there are in all. The rest are null.
    pub depth: u32,
}

/// Where the interpreter takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resume {
    /// At this offset.
    At(u32),
    /// After an [`Opaque`](crate::Opaque) call. The frame already owns its locals and has the
    /// call's position, at which any exception is raised. If there is none, the results at the
    /// bottom of the frame's operand stack complete the snapshot's stack.
    AfterOpaque {
        /// How many results there are.
        results: u32,
        /// Where to go on.
        next: Target,
        /// Where to go on instead, if the last result is null.
        if_null: Option<Target>,
    },
    /// Once the interpreter has finished the inlined or direct call that this frame is making.
    AfterCall {
        /// The instruction that makes the call.
        offset: u32,
        /// The key of its feedback.
        site: u32,
        /// The next instruction.
        next: u32,
        /// What becomes of the callee's result.
        completion: Completion,
        /// As in [`Call`](crate::Call).
        toll: u8,
    },
}

/// What an instruction does with the result of the function that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Completion {
    /// Pushes it.
    Push,
    /// Releases it.
    Discard,
    /// Pushes what a generator yields. If that ends instead, goes on at the target.
    Iterate(Target),
    /// Requires `None`, and pushes the instance, which is the first of the frame's releases.
    Construct,
    /// Pushes it, unless it is `NotImplemented`. The frame's releases are the operands.
    Operate {
        /// The operator.
        op: BinaryOp,
        /// It is an augmented assignment.
        in_place: bool,
        /// The right operand is asked next, in case it has gained the reflected method meanwhile.
        has_rival: bool,
    },
    /// Likewise for a comparison.
    Compare {
        /// The comparison.
        op: CompareOp,
        /// Only the truth of its result is pushed.
        to_bool: bool,
    },
    /// Pushes its truth, for `in`.
    Contain {
        /// It is `not in`.
        negated: bool,
    },
    /// Pushes it as a length.
    Measure,
}
