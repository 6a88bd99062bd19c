//! The parameters of frame states and exits, and the building of states.

use std::fmt;

use crate::intern::Interner;
use crate::{Common, Graph, Node, Operator, Rep, keywords};

keywords! {
    /// Why native code gives up.
    #[derive(Default)]
    pub enum ExitKind {
        /// A check failed, and the interpreter repeats the operation.
        #[default]
        Eager,
        /// A path that had never run was reached. Nothing was guessed wrongly.
        Soft,
        /// The code was invalidated during a call, and the interpreter goes on after it.
        Lazy,
    }
}

/// What a language is told about an exit. The compiler only hands it back.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Exit {
    /// How it came about.
    pub kind: ExitKind,
    /// The kind of speculation that failed.
    pub reason: u16,
    /// The place whose feedback led to the speculation.
    pub site: u32,
}

impl Exit {
    /// The exit of a failed check.
    pub const fn eager(reason: u16, site: u32) -> Self {
        Self { kind: ExitKind::Eager, reason, site }
    }
}

impl fmt::Debug for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {}", self.kind, self.reason, self.site)
    }
}

/// Where a lazy exit puts the first result of the call after which it leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Combine {
    /// Nowhere.
    Ignore,
    /// On top of the operand stack.
    Push,
    /// In place of the stack's entry that is this far below the top.
    Poke(u16),
}

impl fmt::Debug for Combine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ignore => f.write_str("Ignore"),
            Self::Push => f.write_str("Push"),
            Self::Poke(depth) => write!(f, "Poke {depth}"),
        }
    }
}

impl Combine {
    /// Puts `result` among `stack`, whose top is last.
    pub(crate) fn apply<T>(self, stack: &mut Vec<T>, result: T) {
        match self {
            Self::Ignore => {}
            Self::Push => stack.push(result),
            Self::Poke(depth) => {
                let index = stack.len() - 1 - usize::from(depth);
                stack[index] = result;
            }
        }
    }
}

/// Which slots of a list of values have an input. The others are dead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mask(
    /// A bit for each slot, from the lowest, and then a one that ends them. Zero is dense.
    u64,
);

impl Mask {
    /// Every slot has an input, however many there are.
    pub const DENSE: Self = Self(0);
    /// The most slots that any other mask can have.
    pub const CAPACITY: usize = 63;

    /// The mask of these slots, unless they are too many.
    pub fn new(present: impl IntoIterator<Item = bool>) -> Option<Self> {
        let present: Vec<bool> = present.into_iter().collect();
        if !present.contains(&false) {
            return Some(Self::DENSE);
        }
        let bits = || present.iter().rev().fold(1, |bits, &bit| bits << 1 | u64::from(bit));
        (present.len() <= Self::CAPACITY).then(|| Self(bits()))
    }

    /// Deals `inputs` out to the slots.
    pub fn spread<T>(self, inputs: impl IntoIterator<Item = T>) -> Vec<Option<T>> {
        let mut inputs = inputs.into_iter();
        match self.0.checked_ilog2() {
            None => inputs.map(Some).collect(),
            Some(slots) => {
                (0..slots).map(|slot| (self.0 >> slot & 1 == 1).then(|| inputs.next())?).collect()
            }
        }
    }

    /// Whether the mask has a slot for each of this many inputs, and no more.
    pub(crate) fn fits(self, inputs: usize) -> bool {
        self == Self::DENSE || self.0.count_ones() as usize == inputs + 1
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(slots) = self.0.checked_ilog2() else { return f.write_str("Dense") };
        f.write_str("Sparse ")?;
        (0..slots).try_for_each(|slot| write!(f, "{}", self.0 >> slot & 1))
    }
}

keywords! {
    /// How an exit reads an input of a typed state.
    pub enum ValueType {
        /// A word, as whether it is not zero.
        Bit,
        /// The low half of a word, signed.
        Int32,
        /// The low half of a word, unsigned.
        Uint32,
        /// A word.
        Int64,
        /// A word that refers to an object of the language.
        Reference,
        /// A float, rounded to single precision.
        Float32,
        /// A float.
        Float64,
        /// Another state.
        State,
    }
}

impl ValueType {
    /// The type that loses nothing of a value that is held so.
    pub fn of(rep: Rep) -> Self {
        match rep {
            Rep::Word | Rep::Vector => Self::Int64,
            Rep::Float => Self::Float64,
            Rep::Tagged => Self::Reference,
            Rep::State => Self::State,
        }
    }

    /// How a value of this type is held before lowering.
    pub(crate) fn rep(self) -> Rep {
        match self {
            Self::Bit | Self::Int32 | Self::Uint32 | Self::Int64 => Rep::Word,
            Self::Reference => Rep::Tagged,
            Self::Float32 | Self::Float64 => Rep::Float,
            Self::State => Rep::State,
        }
    }

    /// Whether an input of this type may be held so.
    pub(crate) fn accepts(self, rep: Rep) -> bool {
        rep == self.rep() || rep == self.rep().untagged()
    }
}

/// A list that is small and `Copy`, whatever its length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Types(&'static Vec<ValueType>);

impl FromIterator<ValueType> for Types {
    fn from_iter<I: IntoIterator<Item = ValueType>>(types: I) -> Self {
        static LISTS: Interner<Vec<ValueType>> = Interner::new();
        Self(LISTS.intern(types.into_iter().collect()))
    }
}

impl Types {
    /// The types.
    pub fn as_slice(self) -> &'static [ValueType] {
        self.0
    }
}

impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.0.iter().map(|it| format!("{it:?}")).collect();
        write!(f, "({})", names.join(" "))
    }
}

keywords! {
    /// Which of the stack arguments that a function was really given make up a list.
    pub enum Arguments {
        /// All of them, but those that the function names are absent: its variables stand for them.
        Mapped,
        /// All of them, as they were passed.
        Unmapped,
        /// Those beyond the ones that the function names.
        Rest,
    }
}

impl Arguments {
    /// The parameters of the SliceState that lists them, in a function that names `named`.
    pub(crate) fn slice(self, named: u32) -> (u32, u32) {
        match self {
            Self::Mapped => (0, named),
            Self::Unmapped => (0, 0),
            Self::Rest => (named, 0),
        }
    }
}

impl<O: Operator> Graph<O> {
    /// A StateValues without dead slots.
    pub fn state_values(&mut self, values: &[Node]) -> Node {
        self.pure(Common::StateValues(values.len() as u32, Mask::DENSE), values)
    }

    /// The FrameState of a function that was not inlined, with nothing to do with a call's result.
    /// `parts` are its parameters, locals, stack, context and closure.
    pub fn frame(&mut self, id: u32, parts: [Node; 5]) -> Node {
        self.pure(Common::FrameState(id, Combine::Ignore, 0, false), &parts)
    }

    /// A state of `op`, with the types of any inputs that are now held otherwise put right.
    pub(crate) fn retyped_state(&mut self, mut op: Common, operands: &[Node]) -> Node {
        if let Common::TypedStateValues(types, _) | Common::TypedObjectState(_, _, types) = &mut op
        {
            let reps = operands.iter().filter_map(|&operand| self.rep(operand));
            let fitting = |(&old, rep): (&ValueType, Rep)| {
                if old.accepts(rep) { old } else { ValueType::of(rep) }
            };
            *types = types.as_slice().iter().zip(reps).map(fitting).collect();
        }
        self.pure(op, operands)
    }

    /// The slots of a StateValues or a TypedStateValues, each with its type.
    pub(crate) fn slots(&self, list: Node) -> Option<Vec<Option<(Node, ValueType)>>> {
        let (Common::StateValues(_, mask) | Common::TypedStateValues(_, mask)) =
            self.common(list)?
        else {
            return None;
        };
        let values = self.values(list).iter().copied().enumerate();
        Some(mask.spread(values.map(|(index, value)| (value, self.input_type(list, index)))))
    }

    /// How an exit reads the operand of `state` at `index`.
    pub fn input_type(&self, state: Node, index: usize) -> ValueType {
        match self.common(state) {
            Some(Common::TypedStateValues(types, _) | Common::TypedObjectState(_, _, types)) => {
                types.as_slice()[index]
            }
            op => match self.rep(self.operands(state)[index]) {
                // A frame has no typed form, and the language knows what its own parts are.
                Some(Rep::Tagged) if matches!(op, Some(Common::FrameState(..))) => ValueType::Int64,
                rep => ValueType::of(rep.unwrap_or(Rep::Word)),
            },
        }
    }
}
