//! How compiled code hands a frame back: why, where to resume, and what the frame holds.

use pelamis_graph::{Captured, CapturedFrame, Exit};

/// What stands in place of the box of a number that has none yet.
pub(crate) const UNBOXED: i64 = 1;

macro_rules! numbered {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name { $($(#[$doc])* $variant,)+ }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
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
        /// A signal, a thread or the collector wants a turn. The resume point heads a loop.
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
        Range,
        Slice,
        RangeIterator,
        SequenceIterator,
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
}

/// What a slot holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An object, borrowed; zero for an empty slot.
    Object(i64),
    /// An int without a box. Equal ones in a snapshot are one object.
    Int(i64),
    /// A float without a box. Those with the same bits in a snapshot are one object, but NaNs
    /// only if they have the same id.
    Float {
        /// Tells NaNs apart.
        id: u32,
        /// The float.
        value: f64,
    },
    /// `range(start, stop, step)`
    Range([i64; 3]),
    /// `slice(start, stop, step)`
    Slice(Box<[Value; 3]>),
    /// `iter(range(next, stop, step))`
    RangeIterator([i64; 3]),
    /// The iterator of a list or tuple, which is borrowed.
    SequenceIterator {
        /// The list or tuple.
        sequence: i64,
        /// The next index.
        index: i64,
    },
}

/// A frame as compiled code left it.
///
/// To restore it: give every slot and every entry of `releases` a reference of its own,
/// overwriting the slots without releasing what they held; release `owned`; then, with the frame
/// whole and positioned at the exit's site, release `releases` in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The first argument with which the code was entered.
    pub activation: i64,
    /// The index of its [`Resume`] in [`Optimized::resumes`](crate::Optimized::resumes).
    pub resume: usize,
    /// Every local slot. Meaningless after an opaque call.
    pub locals: Vec<Value>,
    /// The operand stack, bottom first.
    pub stack: Vec<Value>,
    /// What the last instruction has still to release.
    pub releases: Vec<Value>,
    /// The references that compiled code held. Some may be null.
    pub owned: Vec<i64>,
}

impl Snapshot {
    /// Reads a frame state that the optimizer made.
    pub fn new(frame: &CapturedFrame) -> Self {
        let values = |captured| list(captured).iter().map(value);
        let [releases, owned] = list(&frame.context) else { malformed(&frame.context) };
        Self {
            activation: word(&frame.closure),
            resume: frame.id as usize,
            locals: values(&frame.parameters).chain(values(&frame.locals)).collect(),
            stack: values(&frame.stack).collect(),
            releases: values(releases).collect(),
            owned: list(owned).iter().map(word).filter(|&object| object != UNBOXED).collect(),
        }
    }
}

fn value(captured: &Captured) -> Value {
    let &Captured::Object { id, shape, ref fields } = captured else {
        return Value::Object(word(captured));
    };
    match (Shape::ALL[usize::from(shape)], &fields[..]) {
        (Shape::Int | Shape::Float, [_, boxed]) if word(boxed) != UNBOXED => value(boxed),
        (Shape::Int, [raw, _]) => Value::Int(word(raw)),
        (Shape::Float, &[Captured::Float(value), _]) => Value::Float { id, value },
        (Shape::Range, [start, stop, step]) => Value::Range([start, stop, step].map(word)),
        (Shape::Slice, [start, stop, step]) => Value::Slice([start, stop, step].map(value).into()),
        (Shape::RangeIterator, [next, stop, step]) => {
            Value::RangeIterator([next, stop, step].map(word))
        }
        (Shape::SequenceIterator, [sequence, index]) => {
            Value::SequenceIterator { sequence: word(sequence), index: word(index) }
        }
        _ => malformed(captured),
    }
}

fn word(captured: &Captured) -> i64 {
    let &Captured::Word(word) = captured else { malformed(captured) };
    word
}

fn list(captured: &Captured) -> &[Captured] {
    let Captured::List(items) = captured else { malformed(captured) };
    items
}

fn malformed(captured: &Captured) -> ! {
    panic!("the optimizer makes no frame state that holds {captured:?} here")
}
