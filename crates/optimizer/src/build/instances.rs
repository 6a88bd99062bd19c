//! Where an instance keeps its attributes: in values that share its class's keys, or in a dict.
//!
//! The values are inline, or else behind a pointer that may share its place with the dict.

use pelamis_graph::{Access, Machine, Memory, Node};

use super::FunctionBuilder;
use crate::alias::{ATTRIBUTES, FIXED, ORDER, TYPES};
use crate::emit::{Emit, WORD, byte, word};
use crate::{Attribute, Place, Reason};

impl FunctionBuilder<'_> {
    /// Leaves unless the instance has values.
    pub(super) fn instance_values(&mut self, owner: Node, attribute: Attribute) -> Node {
        let (has_values, values) = self.find_values(owner, attribute);
        self.require(has_values, Reason::Changed);
        values
    }

    /// Whether the instance has values, and where they would be.
    pub(super) fn find_values(&mut self, owner: Node, attribute: Attribute) -> (Node, Node) {
        if let Some(valid) = self.layout.values_valid {
            let values =
                self.graph.with_constant(Machine::Add, owner, attribute.inline_values.into());
            return (self.graph.load(values, byte(valid, TYPES)), values);
        }
        let pointer = self.graph.load(owner, word(self.layout.instance_values, TYPES));
        if !self.values_share_a_place() {
            return (pointer, pointer);
        }
        [Machine::And, Machine::Add].map(|op| self.graph.with_constant(op, pointer, 1)).into()
    }

    /// Leaves unless the instance has a dict.
    pub(super) fn instance_dict(&mut self, owner: Node) -> Node {
        let dict = self.graph.load(owner, word(self.layout.instance_dict, TYPES));
        self.require(dict, Reason::Changed);
        if self.values_share_a_place() {
            let is_values = self.graph.with_constant(Machine::And, dict, 1);
            self.reject(is_values, Reason::Changed);
        }
        dict
    }

    fn values_share_a_place(&self) -> bool {
        self.layout.instance_values == self.layout.instance_dict
    }

    pub(super) fn value_at(&self, index: u8) -> Access {
        word(self.layout.values_first + WORD * i32::from(index), ATTRIBUTES)
    }

    /// Stores one of the values and returns the old one, which may be null.
    pub(super) fn write_value(
        &mut self,
        owner: Node,
        attribute: Attribute,
        index: u8,
        value: Node,
    ) -> Node {
        let (values, place) = (self.instance_values(owner, attribute), self.value_at(index));
        if self.layout.values_valid.is_some() {
            // A dict over the same values has a length of its own.
            let dict = self.graph.load(owner, word(self.layout.instance_dict, TYPES));
            self.reject(dict, Reason::Changed);
        }
        let old = self.graph.load(values, place);
        let [old] = self.choose(old, |this, was_set| {
            if was_set {
                return [this.exchange(values, place, value, false)[0]];
            }
            this.initialize(values, place, value);
            let length = this.graph.load(values, byte(this.layout.values_length, ORDER));
            this.note_insertion(values, index, length);
            [this.null()]
        });
        old
    }

    /// Gives a new instance its attributes, oldest first.
    pub(super) fn fill_instance(
        &mut self,
        instance: Node,
        attributes: impl Iterator<Item = (Attribute, Node)>,
    ) {
        let mut count = 0;
        for (attribute, value) in attributes {
            match attribute.place {
                Place::Slot(offset) => self.fill(instance, offset, value),
                Place::Value(index) => {
                    let values = self.values_of_new(instance, attribute);
                    self.fill(values, self.value_at(index).offset, value);
                    let length = self.graph.int(count);
                    self.note_insertion(values, index, length);
                    count += 1;
                }
                _ => unreachable!("a new instance has no dict"),
            }
        }
    }

    fn values_of_new(&mut self, instance: Node, attribute: Attribute) -> Node {
        if self.layout.values_valid.is_some() {
            let offset = attribute.inline_values.into();
            return self.graph.with_constant(Machine::Add, instance, offset);
        }
        let pointer = self.graph.load(instance, word(self.layout.instance_values, TYPES));
        self.graph.with_constant(Machine::Add, pointer, self.values_share_a_place().into())
    }

    /// Appends to the order in which `vars` will list the values, of which there were `length`.
    fn note_insertion(&mut self, values: Node, index: u8, length: Node) {
        let count = byte(self.layout.values_length, ORDER);
        let longer = self.graph.with_constant(Machine::Add, length, 1);
        self.graph.store(values, count, longer);
        let (place, offset) = match self.layout.values_capacity {
            Some(capacity) => {
                let capacity = self.graph.load(values, byte(capacity, FIXED));
                let order = self.graph.element(values, capacity, Memory::I64);
                (self.graph.binary(Machine::Add, order, length), self.layout.values_first)
            }
            None => (self.graph.binary(Machine::Subtract, values, longer), count.offset),
        };
        let index = self.graph.int(index.into());
        self.graph.store(place, byte(offset, ORDER), index);
    }
}
