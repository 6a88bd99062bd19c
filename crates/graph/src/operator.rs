//! What every operator says about itself.

use std::fmt::{self, Display};
use std::hash::Hash;
use std::ops::BitOr;

use crate::linkage::CallDescriptor;
use crate::{Common, Graph, Hint, Node, keywords};

/// The class of a node: an opcode with its static parameters, shared by any number of nodes.
pub trait Operator: Copy + Eq + Hash + Display + From<Common> {
    /// The operator's edges, properties and effects.
    fn info(self) -> Info;

    /// This operator, if it is one of those that every level has.
    fn common(self) -> Option<Common>;

    /// An existing or simpler node that a pure node of this operator would equal.
    fn fold(self, _inputs: &[Node], _graph: &mut Graph<Self>) -> Option<Node> {
        None
    }

    /// The value of an effectful node of this operator, if its inputs make the effect needless.
    fn fold_effect(self, _inputs: &[Node], _graph: &mut Graph<Self>) -> Option<Node> {
        None
    }

    /// The operator without the parameters that only describe its exit, for finding duplicates.
    fn without_exit(self) -> Self {
        self
    }

    /// Which way a node with two control outputs is expected to go.
    fn hint(self) -> Hint {
        match self.common() {
            Some(Common::Branch(hint, _)) => hint,
            _ => Hint::None,
        }
    }

    /// Whether the value input at `index` may be held in this way. The verifier asks.
    fn accepts(self, index: usize, rep: Rep) -> bool {
        self.common().is_none_or(|common| common.accepts(index, rep))
    }

    /// What is wrong with the operator's parameters, if anything. The verifier asks.
    fn flaw(self) -> Option<&'static str> {
        None
    }

    /// How the operator calls, if it does.
    fn descriptor(self) -> Option<&'static CallDescriptor> {
        match self.common()? {
            Common::Call(descriptor) | Common::TailCall(descriptor) => Some(descriptor),
            _ => None,
        }
    }

    /// How [`Graph::dot`] shows the operator's nodes.
    fn drawing(self) -> Drawing {
        Drawing::default()
    }
}

/// How an operator's nodes are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawing {
    /// What to write on the edges of the value inputs.
    pub input_labels: &'static [&'static str],
    /// Whether to draw the node outside every block.
    pub outside_blocks: bool,
    /// Whether the node stands for a missing input, so that neither it nor its edges are drawn.
    pub absent: bool,
}

keywords! {
    /// How a value is held.
    pub enum Rep {
        /// A 64-bit integer or address. A condition is a word, true unless it is zero.
        Word,
        /// A 64-bit float, or a single: the bits of a 32-bit float, with zeros above them.
        Float,
        /// Several [lanes](crate::Lanes). It is never passed, returned or part of a state.
        Vector,
        /// A reference that the source language manages. Lowering turns it into a word.
        Tagged,
        /// A description of values for deoptimization, which makes no code.
        State,
    }
}

impl Rep {
    /// How the value is held once references are words.
    pub(crate) fn untagged(self) -> Self {
        if self == Self::Tagged { Self::Word } else { self }
    }
}

/// A number of value, effect and control edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// Value edges.
    pub values: u32,
    /// Effect edges.
    pub effects: u32,
    /// Control edges.
    pub controls: u32,
}

bitflags::bitflags! {
    /// What passes may assume about an operator.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Properties: u8 {
        /// The two inputs may be swapped.
        const COMMUTATIVE = 1;
        /// Repeating it, with the same inputs and nothing that it reads changed, gains nothing.
        const IDEMPOTENT = 1 << 1;
        /// It has no effect that matters when its value is unused.
        const NO_WRITE = 1 << 2;
        /// It never leaves through a frame state.
        const NO_DEOPT = 1 << 3;
        /// It never throws.
        const NO_THROW = 1 << 4;
        /// `(a . b) . c` is `a . (b . c)`.
        const ASSOCIATIVE = 1 << 5;
        /// It neither deoptimizes nor throws.
        const RETURNS = Self::NO_DEOPT.bits() | Self::NO_THROW.bits();
        /// It may be dropped when unused.
        const ELIMINATABLE = Self::NO_WRITE.bits() | Self::RETURNS.bits();
        /// It depends on its inputs alone.
        const PURE = Self::ELIMINATABLE.bits() | Self::IDEMPOTENT.bits();
    }
}

/// A set of classes of memory. The source language gives the classes their meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AliasSet(u16);

impl AliasSet {
    /// How many classes there are.
    pub const CLASSES: usize = 15;
    /// No class: memory that never changes.
    pub const NONE: Self = Self(0);
    /// Every class.
    pub const ALL: Self = Self((1 << Self::CLASSES) - 1);
    /// Memory that may change unseen, so that no read of it repeats another.
    pub const VOLATILE: Self = Self(1 << Self::CLASSES);

    /// The set of one class, below [`Self::CLASSES`].
    pub const fn class(index: usize) -> Self {
        assert!(index < Self::CLASSES);
        Self(1 << index)
    }

    /// The classes of either set.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the sets share a class.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the set is [`Self::NONE`].
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The indices of the set's classes.
    pub fn classes(self) -> impl Iterator<Item = usize> {
        (0..Self::CLASSES).filter(move |&index| self.intersects(Self::class(index)))
    }
}

impl fmt::Debug for AliasSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut members: Vec<String> = self.classes().map(|class| class.to_string()).collect();
        if members.len() == Self::CLASSES {
            members = vec!["all".into()];
        }
        members.extend(self.intersects(Self::VOLATILE).then(|| "volatile".into()));
        write!(f, "{{{}}}", members.join(" "))
    }
}

impl BitOr for AliasSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// One row of an operator table.
///
/// A node's inputs come in the order values, frame state, effects, controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The edges in, the frame state aside.
    pub inputs: Counts,
    /// Whether a frame state follows the value inputs.
    pub frame_state: bool,
    /// The results, however often each is used.
    pub outputs: Counts,
    /// How the value is held, if there is one.
    pub rep: Option<Rep>,
    /// What passes may assume.
    pub properties: Properties,
    /// The memory that it reads.
    pub reads: AliasSet,
    /// The memory that it writes.
    pub writes: AliasSet,
}

impl Info {
    /// An operator with these `[value, effect, control]` edges, which always returns.
    pub const fn new(inputs: [u32; 3], outputs: [u32; 3]) -> Self {
        Self {
            inputs: Counts { values: inputs[0], effects: inputs[1], controls: inputs[2] },
            frame_state: false,
            outputs: Counts { values: outputs[0], effects: outputs[1], controls: outputs[2] },
            rep: None,
            properties: Properties::RETURNS,
            reads: AliasSet::NONE,
            writes: AliasSet::NONE,
        }
    }

    /// A floating function of its inputs.
    pub const fn pure(values: u32, rep: Rep) -> Self {
        Self::new([values, 0, 0], [0; 3]).yields(rep).with(Properties::PURE)
    }

    /// A link of the effect chain.
    pub const fn effect(values: u32) -> Self {
        Self::new([values, 1, 1], [0, 1, 0])
    }

    /// A link of the effect chain that only inspects, so it can be shared or dropped.
    pub const fn query(values: u32, rep: Rep) -> Self {
        Self::effect(values).yields(rep).with(Properties::PURE)
    }

    /// Adds a value output.
    pub const fn yields(mut self, rep: Rep) -> Self {
        self.outputs.values = 1;
        self.rep = Some(rep);
        self
    }

    /// Adds properties.
    pub const fn with(mut self, properties: Properties) -> Self {
        self.properties = self.properties.union(properties);
        self
    }

    /// Adds a frame state, through which the operator may leave.
    pub const fn exits(mut self) -> Self {
        self.frame_state = true;
        self.properties = self.properties.difference(Properties::NO_DEOPT);
        self
    }

    /// Sets the memory read.
    pub const fn reading(mut self, reads: AliasSet) -> Self {
        self.reads = reads;
        self
    }

    /// Sets the memory written.
    pub const fn writing(mut self, writes: AliasSet) -> Self {
        self.writes = writes;
        self
    }
}
