//! Selects addressing modes, loads and stores.

use pelamis_graph::{Access, Machine, Memory, Node};

use super::{Copier, Selector};
use crate::x64::make;
use crate::x64::operand::Address;

impl Selector<'_> {
    pub(super) fn load(&mut self, copier: &mut Copier<'_>, old: Node, access: Access) -> Node {
        let (base, index, address) = self.address_of(copier, old, access);
        let load = match access.memory {
            Memory::I8 => make::load_i8,
            Memory::U8 => make::load_u8,
            Memory::I16 => make::load_i16,
            Memory::U16 => make::load_u16,
            Memory::I32 => make::load_i32,
            Memory::U32 => make::load_u32,
            Memory::I64 | Memory::Reference => make::load_i64,
            Memory::F32 => make::load_f32,
            Memory::F64 => make::load_f64,
            Memory::Single => make::load_single,
        };
        load(&mut copier.new, base, index, address)
    }

    pub(super) fn store(&mut self, copier: &mut Copier<'_>, old: Node, access: Access) -> Node {
        let (base, index, address) = self.address_of(copier, old, access);
        let value = self.graph.values(old)[1];
        let (constant, mut copy) = (self.graph.int_value(value), copier.value(self, value));
        let new = &mut copier.new;
        let store = match (access.memory, access.memory.size(), constant) {
            (Memory::F32, ..) => {
                copy = make::float_to_single(new, copy);
                make::store_f32
            }
            (Memory::F64, ..) => make::store_f64,
            (Memory::Single, ..) => make::store_f32,
            (_, 1, Some(n)) => return make::store8_immediate(new, base, index, address, n as i8),
            (_, 2, Some(n)) => return make::store16_immediate(new, base, index, address, n as i16),
            (_, 4, Some(n)) => return make::store32_immediate(new, base, index, address, n as i32),
            (_, 1, None) => make::store8,
            (_, 2, None) => make::store16,
            (_, 4, None) => make::store32,
            _ => match self.immediate(value) {
                Some(n) => return make::store64_immediate(new, base, index, address, n),
                None => make::store64,
            },
        };
        store(new, base, index, copy, address)
    }

    /// The base, index and constant part of the place that a Load, Store or Increment touches.
    pub(super) fn address_of(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        access: Access,
    ) -> (Node, Node, Address) {
        self.address(copier, self.graph.values(old)[0], access.offset)
    }

    /// Splits `sum + offset` into the copies of a base and an index, and a constant part.
    ///
    /// Sums below the top are absorbed only if nothing else needs them, lest their inputs stay
    /// live beside them.
    pub(super) fn address(
        &mut self,
        copier: &mut Copier<'_>,
        sum: Node,
        mut offset: i32,
    ) -> (Node, Node, Address) {
        let rest = self.absorb_constant(sum, 0, &mut offset);
        let terms =
            self.inputs_of(Machine::Add, rest).filter(|_| rest == sum || self.uses[rest] == 1);
        let (mut base, mut index) = match terms {
            Some((left, right)) if self.scaled(left).is_some() => (Some(right), Some(left)),
            Some((left, right)) => (Some(left), Some(right)),
            None if self.scaled(rest).is_some() => (None, Some(rest)),
            None => (Some(rest), None),
        };
        let mut shift = 0;
        if let Some(scaled) = index.and_then(|index| self.scaled(index)) {
            (index, shift) = (Some(scaled.0), scaled.1);
        }
        for (term, shift) in [(&mut base, 0), (&mut index, shift)] {
            let Some(node) = *term else { continue };
            if let Some(sum) = self.immediate(node).and_then(|n| displaced(offset, n.into(), shift))
            {
                (*term, offset) = (None, sum);
            } else if self.uses[node] == 1 {
                *term = Some(self.absorb_constant(node, shift, &mut offset));
            }
        }
        (self.optional(copier, base), self.optional(copier, index), Address { shift, offset })
    }

    /// For `x + c` or `x - c`, moves `c << shift` into `offset` if it fits, and returns `x`.
    pub(super) fn absorb_constant(&self, node: Node, shift: u8, offset: &mut i32) -> Node {
        let term = |op, sign: i64| {
            let (rest, constant) = self.inputs_of(op, node)?;
            Some((rest, displaced(*offset, sign * i64::from(self.immediate(constant)?), shift)?))
        };
        let Some((rest, sum)) = term(Machine::Add, 1).or_else(|| term(Machine::Subtract, -1))
        else {
            return node;
        };
        *offset = sum;
        rest
    }

    /// The parts of `x << k`, if an address can scale by it.
    fn scaled(&self, node: Node) -> Option<(Node, u8)> {
        let (index, count) = self.inputs_of(Machine::ShiftLeft, node)?;
        let count = self.immediate(count).filter(|count| (0..=3).contains(count))?;
        Some((index, count as u8))
    }
}

fn displaced(offset: i32, constant: i64, shift: u8) -> Option<i32> {
    (i64::from(offset) + (constant << shift)).try_into().ok()
}
