//! What the interpreter's frame would hold at the point that is being built.

use pelamis_graph::Node;
use pelamis_mir::Name;

use super::sequences::Sequence;
use crate::exit::Shape;

/// What an operand-stack slot holds.
///
/// A range, slice or iterator that no one else can see stays a handful of values. It is allocated
/// only if something unexpected consumes it, or on deoptimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Object(Node),
    /// Start, stop and step, as words.
    Range {
        bounds: [Node; 3],
        ascending: bool,
    },
    /// Next, stop and step, as words. Stepping past `stop` cannot overflow.
    RangeIterator {
        bounds: [Node; 3],
        ascending: bool,
    },
    /// Start, stop and step, as objects.
    Slice([Node; 3]),
    /// The sequence, and the next index as a word.
    SequenceIterator([Node; 2], Sequence),
}

impl Slot {
    pub(super) fn fields(&mut self) -> &mut [Node] {
        match self {
            Self::Object(object) => std::slice::from_mut(object),
            Self::Range { bounds, .. } | Self::RangeIterator { bounds, .. } => bounds,
            Self::Slice(parts) => parts,
            Self::SequenceIterator(fields, _) => fields,
        }
    }

    /// The objects that it holds.
    pub(super) fn objects(&self) -> &[Node] {
        match self {
            Self::Object(object) => std::slice::from_ref(object),
            Self::Range { .. } | Self::RangeIterator { .. } => &[],
            Self::Slice(parts) => parts,
            Self::SequenceIterator(fields, _) => &fields[..1],
        }
    }

    /// The field that may differ from one iteration of a loop to the next.
    pub(super) fn varying(&mut self) -> &mut Node {
        match self {
            Self::SequenceIterator([_, index], _) => index,
            other => &mut other.fields()[0],
        }
    }

    pub(super) fn shape(&self) -> Option<Shape> {
        match self {
            Self::Object(_) => None,
            Self::Range { .. } => Some(Shape::Range),
            Self::RangeIterator { .. } => Some(Shape::RangeIterator),
            Self::Slice(_) => Some(Shape::Slice),
            Self::SequenceIterator(..) => Some(Shape::SequenceIterator),
        }
    }

    /// Whether the two differ in their fields at most.
    pub(super) fn is_like(mut self, mut other: Self) -> bool {
        if self.shape() != other.shape() {
            return false;
        }
        other.fields().copy_from_slice(self.fields());
        self == other
    }
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    /// Tagged values; the null constant for an unbound local.
    pub(super) locals: Vec<Node>,
    pub(super) names: Vec<(Name, Slot)>,
    /// The instruction in progress, which is the key of its feedback.
    pub(super) site: u32,
    /// The instruction that the path has reached. At the end of a loop's body, that is its jump.
    pub(super) reached: u32,
}

impl Frame {
    pub(super) fn get(&self, name: Name) -> Slot {
        let found = self.names.iter().rfind(|&&(other, _)| other == name);
        found.unwrap_or_else(|| panic!("{name} is not defined")).1
    }

    pub(super) fn set(&mut self, name: Name, slot: Slot) {
        match self.names.iter_mut().rfind(|(other, _)| *other == name) {
            Some(entry) => entry.1 = slot,
            None => self.names.push((name, slot)),
        }
    }

    /// Forgets the names that are not on `stack`, and puts the rest in one order for all paths.
    pub(super) fn narrow(&mut self, stack: &[Name]) {
        self.names.retain(|(name, _)| stack.contains(name));
        self.names.sort_unstable_by_key(|&(name, _)| name);
    }

    /// Whether a local, or a slot of `stack`, holds the value.
    pub(super) fn holds(&self, value: Node, stack: &[Name]) -> bool {
        self.locals.contains(&value)
            || stack.iter().any(|&name| self.get(name).objects().contains(&value))
    }

    pub(super) fn values(&mut self) -> impl Iterator<Item = &mut Node> {
        let fields = self.names.iter_mut().flat_map(|(_, slot)| slot.fields());
        self.locals.iter_mut().chain(fields)
    }

    /// The values that a loop may change, given the locals that it assigns.
    pub(super) fn varying(&mut self, assigned: &[bool]) -> impl Iterator<Item = &mut Node> {
        let locals = self.locals.iter_mut().zip(assigned).filter(|(_, assigned)| **assigned);
        let names = self.names.iter_mut().map(|(_, slot)| slot.varying());
        locals.map(|(local, _)| local).chain(names)
    }
}
