//! Operands, their types, and moving objects between the frame and the heap.

use pelamis_graph::{Access, Common, Node};
use pelamis_mir::{Constant, Name};

use super::FunctionBuilder;
use super::exits::Values;
use super::frame::Slot;
use crate::alias::{DETACHES, FIXED};
use crate::emit::{Emit, word};
use crate::number::Number;
use crate::operators::{Lender, Python};
use crate::{ConstantValue, Leaf, Reason, Types};

/// Through how many phis a value's origin is sought.
const ORIGIN_DEPTH: u32 = 4;

impl FunctionBuilder<'_> {
    pub(super) fn operand(&mut self, index: usize) -> Node {
        self.object(self.step.operands[index])
    }

    pub(super) fn operand_address(&mut self, index: usize) -> Node {
        let value = self.operand(index);
        self.address(value)
    }

    /// An operand, which may be virtual.
    pub(super) fn value(&mut self, index: usize) -> Node {
        match self.frame.get(self.step.operands[index]) {
            Slot::Object(value) => value,
            _ => self.operand(index),
        }
    }

    /// All the operands.
    pub(super) fn operands(&mut self) -> Values {
        (0..self.step.operands.len()).map(|index| self.operand(index)).collect()
    }

    /// All the operands, which may be virtual.
    pub(super) fn values(&mut self) -> Values {
        (0..self.step.operands.len()).map(|index| self.value(index)).collect()
    }

    /// The object that a name stands for, allocated now if it had been done without.
    pub(super) fn object(&mut self, name: Name) -> Node {
        self.frame.get(name).objects().into_iter().for_each(|part| _ = self.allocate(part));
        let mut slot = self.frame.get(name);
        let leaf = match slot {
            Slot::Object(object) => return object,
            Slot::Range { .. } => Leaf::NewRange,
            Slot::RangeIterator { .. } => Leaf::NewRangeIterator,
            Slot::Slice(_) => Leaf::NewSlice,
            Slot::SequenceIterator(..) => Leaf::NewSequenceIterator,
            Slot::Enumerate(..) => Leaf::NewEnumerate,
            Slot::Zip(..) => Leaf::NewZip,
        };
        let (held, places) = (slot.objects(), slot.held());
        for field in &mut slot.fields()[places] {
            *field = self.address(*field);
        }
        let address = self.graph.leaf(self.host, leaf, slot.fields());
        let object = self.own(address, false);
        // The new object holds its parts, so none of these releases is the last.
        for part in held {
            self.release_quietly(part);
        }
        self.frame.set(name, Slot::Object(object));
        object
    }

    /// What an operand is known to be, or else has been. Empty if there is no telling.
    pub(super) fn types(&self, index: usize) -> Types {
        self.signed_types(index) - Types::NEGATIVE
    }

    /// Whether an operand has been a negative int.
    pub(super) fn goes_negative(&self, index: usize) -> bool {
        self.signed_types(index).contains(Types::NEGATIVE)
    }

    pub(super) fn signed_types(&self, index: usize) -> Types {
        let seen = self.step.site.operands.get(index).copied().unwrap_or_default();
        match self.frame.get(self.step.operands[index]) {
            Slot::Object(value) => self.refined(value, seen),
            _ => Types::OTHER,
        }
    }

    /// What a value can be, given what was seen in its place.
    pub(super) fn refined(&self, value: Node, seen: Types) -> Types {
        let unseen = || {
            if seen.intersects(Types::SCALARS) {
                self.initial_types(value, ORIGIN_DEPTH)
            } else {
                Types::empty()
            }
        };
        self.known_types(value, seen).unwrap_or_else(|| seen | unseen())
    }

    /// The types of the literals that reach a value through phis. An accumulator starts as one of
    /// Python's numbers, which a short profile is likely to miss.
    fn initial_types(&self, value: Node, depth: u32) -> Types {
        match (self.graph.op(value), self.graph.common(value)) {
            (Python::Box(number, 1..), _) => number.types(),
            (_, Some(Common::Phi(..) | Common::LoopExitValue(_))) if depth > 0 => self
                .graph
                .values(value)
                .iter()
                .map(|&input| self.initial_types(input, depth - 1))
                .collect(),
            _ => Types::empty(),
        }
    }

    pub(super) fn known_types(&self, value: Node, seen: Types) -> Option<Types> {
        Some(match self.graph.op(value) {
            Python::Box(Number::Int, _) => {
                match self.graph.int_value(self.graph.values(value)[0]) {
                    Some(..0) => Types::INT | Types::NEGATIVE,
                    Some(_) => Types::INT,
                    None => Types::INT | (seen & Types::NEGATIVE),
                }
            }
            Python::Box(number, _) => number.types() | (seen & Types::NEGATIVE),
            Python::BoxBool => Types::BOOL,
            _ => *self.known.get(&value)?,
        })
    }

    pub(super) fn null(&mut self) -> Node {
        self.graph.pure(Python::Constant(0), &[])
    }

    pub(super) fn none(&mut self) -> Node {
        self.constant(self.layout.none, Types::NONE)
    }

    fn constant(&mut self, address: i64, types: Types) -> Node {
        let node = self.graph.pure(Python::Constant(address), &[]);
        self.known.insert(node, types);
        node
    }

    pub(super) fn literal(&mut self, constant: Constant) -> Node {
        let constant = self.host.constant(constant);
        let (number, raw) = match constant.value {
            _ if !constant.is_lasting => {
                let address = self.graph.int(constant.address);
                return self.borrow(address);
            }
            ConstantValue::Int(value) => (Number::Int, self.graph.int(value)),
            ConstantValue::Float(value) => (Number::Float, self.graph.float(value)),
            ConstantValue::Complex(parts) => {
                let parts = parts.map(|part| self.graph.float(part));
                return self.graph.effect(Python::Box(Number::Complex, constant.address), &parts);
            }
            ConstantValue::Other(Types::BOOL) => {
                let truth = self.graph.int((constant.address == self.layout.true_object).into());
                return self.box_bool(truth, false);
            }
            ConstantValue::Slice(bounds) => {
                let slice = self.constant(constant.address, Types::OTHER);
                self.constant_slices.insert(slice, bounds);
                return slice;
            }
            ConstantValue::Other(types) => return self.constant(constant.address, types),
        };
        self.graph.effect(Python::Box(number, constant.address), &[raw])
    }

    /// The bool for a condition that is zero or one.
    pub(super) fn box_bool(&mut self, condition: Node, negated: bool) -> Node {
        let condition = if negated { self.graph.equals(condition, 0) } else { condition };
        self.graph.pure(Python::BoxBool, &[condition])
    }

    pub(super) fn is(&mut self, value: Node, address: i64) -> Node {
        self.graph.effect(Python::Is(address), &[value])
    }

    pub(super) fn address(&mut self, value: Node) -> Node {
        self.graph.effect(Python::Address, &[value])
    }

    pub(super) fn borrow(&mut self, address: Node) -> Node {
        self.borrow_from(Lender::Heap, address)
    }

    pub(super) fn borrow_from(&mut self, lender: Lender, address: Node) -> Node {
        self.graph.effect(Python::Borrow(lender), &[address])
    }

    pub(super) fn own(&mut self, address: Node, nullable: bool) -> Node {
        self.graph.effect(Python::Own(nullable), &[address])
    }

    /// Takes over a new object of a known type.
    pub(super) fn own_new(&mut self, address: Node, types: Types) -> Node {
        let object = self.own(address, false);
        self.known.insert(object, types);
        object
    }

    /// The address of a value, with a reference for whoever stores it.
    pub(super) fn surrender(&mut self, value: Node) -> Node {
        self.graph.effect(Python::Surrender, &[value])
    }

    /// Releases a value that is a number, or else is not losing its last reference.
    pub(super) fn release_quietly(&mut self, value: Node) {
        self.graph.effect(Python::ReleaseQuietly, &[value]);
    }

    /// Reads a reference that must be there.
    pub(super) fn load_present(&mut self, base: Node, access: Access) -> Node {
        let address = self.graph.load(base, access);
        self.require(address, Reason::Missing);
        address
    }

    /// Stores a value into a new object. Nothing has read that yet, so no class of memory changes.
    pub(super) fn fill(&mut self, base: Node, offset: i32, value: Node) {
        let address = self.surrender(value);
        self.graph.store(base, word(offset, FIXED), address);
    }

    /// Stores a value where there was nothing.
    pub(super) fn initialize(&mut self, base: Node, access: Access, value: Node) {
        let address = self.surrender(value);
        self.graph.store(base, access, address);
        self.handed_over.push(value);
    }

    /// Stores a value over another, which may be null if `nullable`. Returns the old object, now
    /// owned, and the new one's address.
    pub(super) fn exchange(
        &mut self,
        base: Node,
        access: Access,
        value: Node,
        nullable: bool,
    ) -> [Node; 2] {
        let old = self.graph.load(base, access);
        let none = self.graph.int(self.layout.none);
        let reusable = if nullable { self.graph.select(old, old, none) } else { old };
        let new = self.graph.effect(Python::SurrenderOver, &[value, reusable]);
        self.graph.store(base, Access { alias: access.alias | DETACHES, ..access }, new);
        self.handed_over.push(value);
        [self.own(old, nullable), new]
    }
}
