//! What the interpreter's frame would hold at the point that is being built.

use std::ops::Range;

use pelamis_graph::Node;
use pelamis_mir::Name;

use super::exits::Values;
use super::meter::Unmetered;
use super::sequences::Sequence;
use super::virtuals::Virtual;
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
    /// The first number as a word, the sequence, the item given last, and the next index.
    Enumerate([Node; 4], Sequence),
    /// The second sequence and the first, the items given last likewise, and the next index.
    Zip([Node; 5], [Sequence; 2]),
}

impl Slot {
    pub(super) fn fields(&mut self) -> &mut [Node] {
        match self {
            Self::Object(object) => std::slice::from_mut(object),
            Self::Range { bounds, .. } | Self::RangeIterator { bounds, .. } => bounds,
            Self::Slice(parts) => parts,
            Self::SequenceIterator(fields, _) => fields,
            Self::Enumerate(fields, _) => fields,
            Self::Zip(fields, _) => fields,
        }
    }

    /// Which of its fields are objects that it holds, in the order in which its death releases them.
    pub(super) fn held(&self) -> Range<usize> {
        match self {
            Self::Range { .. } | Self::RangeIterator { .. } => 0..0,
            Self::Object(_) | Self::SequenceIterator(..) => 0..1,
            Self::Slice(_) => 0..3,
            Self::Enumerate(..) => 1..3,
            Self::Zip(..) => 0..4,
        }
    }

    pub(super) fn objects(mut self) -> Values {
        let held = self.held();
        self.fields()[held].into()
    }

    /// The fields that may differ from one iteration of a loop to the next.
    pub(super) fn varying(&mut self) -> &mut [Node] {
        match self {
            Self::SequenceIterator(fields, _) => &mut fields[1..],
            Self::Enumerate(fields, _) => &mut fields[2..],
            Self::Zip(fields, _) => &mut fields[2..],
            other => &mut other.fields()[..1],
        }
    }

    pub(super) fn shape(&self) -> Option<Shape> {
        match self {
            Self::Object(_) => None,
            Self::Range { .. } => Some(Shape::Range),
            Self::RangeIterator { .. } => Some(Shape::RangeIterator),
            Self::Slice(_) => Some(Shape::Slice),
            Self::SequenceIterator(..) => Some(Shape::SequenceIterator),
            Self::Enumerate(..) => Some(Shape::Enumerate),
            Self::Zip(..) => Some(Shape::Zip),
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

#[derive(Clone)]
pub(super) struct Frame {
    /// Where the real frame is. For an inlined call, null until something needs one.
    pub(super) address: Node,
    /// The function of an inlined or a direct call.
    pub(super) function: Option<Node>,
    /// Tagged values; the null constant for an unbound local.
    pub(super) locals: Vec<Node>,
    pub(super) names: Vec<(Name, Slot)>,
    /// The instruction in progress, which is the key of its feedback.
    pub(super) site: u32,
    /// The instruction that the path has reached. At the end of a loop's body, that is its jump.
    pub(super) reached: u32,
    /// What it releases once the inlined call that it is making has ended.
    pub(super) outliving: Values,
    /// Only the innermost frame has this and the fields below.
    pub(super) unmetered: Unmetered,
    /// The outermost comes first.
    pub(super) callers: Vec<Frame>,
    pub(super) virtuals: Vec<Virtual>,
}

impl Frame {
    pub(super) fn new(address: Node, function: Option<Node>) -> Self {
        Self {
            address,
            function,
            locals: Vec::new(),
            names: Vec::new(),
            site: 0,
            reached: 0,
            outliving: Values::new(),
            unmetered: Unmetered::default(),
            callers: Vec::new(),
            virtuals: Vec::new(),
        }
    }

    /// Makes `callee` the innermost frame.
    pub(super) fn enter(&mut self, callee: Self) {
        let mut caller = std::mem::replace(self, callee);
        self.callers = std::mem::take(&mut caller.callers);
        self.virtuals = std::mem::take(&mut caller.virtuals);
        self.unmetered = caller.unmetered;
        self.callers.push(caller);
    }

    /// Undoes that, and returns the callee.
    pub(super) fn leave(&mut self) -> Self {
        let caller = self.callers.pop().expect("the frame is inlined");
        let mut callee = std::mem::replace(self, caller);
        self.callers = std::mem::take(&mut callee.callers);
        self.virtuals = std::mem::take(&mut callee.virtuals);
        self.unmetered = callee.unmetered;
        callee
    }

    /// The frame that has this many callers.
    pub(super) fn at_depth(&mut self, depth: usize) -> &mut Self {
        if depth == self.callers.len() { self } else { &mut self.callers[depth] }
    }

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

    /// Whether anything holds the value. Of this frame's operand stack, only `stack` counts.
    pub(super) fn holds(&self, value: Node, stack: &[Name]) -> bool {
        let keeps = |frame: &Self| frame.locals.contains(&value) || frame.function == Some(value);
        keeps(self)
            || stack.iter().any(|&name| self.get(name).objects().contains(&value))
            || self.virtuals.iter().any(|object| object.fields.contains(&value))
            || self.callers.iter().any(|caller| {
                keeps(caller)
                    || caller.outliving.contains(&value)
                    || caller.names.iter().any(|(_, slot)| slot.objects().contains(&value))
            })
    }

    /// The values in all the frames, in an order that is the same for all paths.
    pub(super) fn slots(&mut self) -> Vec<&mut Node> {
        self.split().0
    }

    /// Those, and then the fields of the virtual objects.
    pub(super) fn values(&mut self) -> Vec<&mut Node> {
        let (mut values, virtuals) = self.split();
        values.extend(virtuals.iter_mut().flat_map(|object| &mut object.fields));
        values
    }

    fn split(&mut self) -> (Vec<&mut Node>, &mut [Virtual]) {
        let mut values: Vec<_> = self.callers.iter_mut().flat_map(Self::slots).collect();
        values.push(&mut self.address);
        values.extend(self.function.iter_mut().chain(&mut self.locals).chain(&mut self.outliving));
        values.extend(self.names.iter_mut().flat_map(|(_, slot)| slot.fields()));
        (values, &mut self.virtuals)
    }

    pub(super) fn read(&mut self) -> Vec<Node> {
        self.values().into_iter().map(|value| *value).collect()
    }

    /// Replaces what [`Frame::read`] gave.
    pub(super) fn write(&mut self, values: Vec<Node>) {
        self.values().into_iter().zip(values).for_each(|(old, new)| *old = new);
    }

    /// The values that a loop may change, given the locals that it assigns.
    pub(super) fn varying(&mut self, assigned: &[bool]) -> impl Iterator<Item = &mut Node> {
        let locals = self.locals.iter_mut().zip(assigned).filter(|(_, assigned)| **assigned);
        let names = self.names.iter_mut().flat_map(|(_, slot)| slot.varying());
        let inlined = self.function.is_some().then_some(&mut self.address);
        let addresses = self.callers.iter_mut().skip(1).map(|it| &mut it.address).chain(inlined);
        locals.map(|(local, _)| local).chain(names).chain(addresses)
    }
}
