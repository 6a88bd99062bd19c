//! Attributes and methods of instances, classes and modules, for each receiver that was seen.

use pelamis_graph::Node;
use smallvec::smallvec;

use super::FunctionBuilder;
use super::actions::Results;
use super::frame::Slot;
use super::mappings::KeysOf;
use super::virtuals::Form;
use crate::alias::{ATTRIBUTES, FIXED, TYPES};
use crate::emit::{Emit, word};
use crate::operators::Lender;
use crate::{Attribute, Leaf, Place, Reason, Receiver, Shadow, Types};

fn lender(place: Place) -> Lender {
    if let Place::Class { .. } | Place::Wrapped { .. } | Place::Mutable(_) = place {
        Lender::Class
    } else {
        Lender::Heap
    }
}

impl FunctionBuilder<'_> {
    pub(super) fn load_attribute(&mut self, name: u32) -> Option<Node> {
        let places = self.step.site.attributes.iter().map(|it| it.place);
        let methods = places.filter(|it| matches!(it, Place::Class { method: true, .. })).count();
        (methods == 0 || methods == self.step.site.attributes.len()).then_some(())?;
        let [found] = self.for_each_receiver(0, |this, owner, attribute| {
            [this.read_attribute(owner, attribute, name)]
        })?;
        let lenders = self.step.site.attributes.iter().map(|it| lender(it.place));
        let lender = lenders.reduce(|one, other| if one == other { one } else { Lender::Heap })?;
        let found = self.borrow_from(lender, found);
        if methods == 0 {
            return Some(found);
        }
        let parts = smallvec![found, self.operand(0)];
        Some(self.new_virtual(Form::Method, parts, Types::OTHER))
    }

    pub(super) fn load_method(&mut self, name: u32) -> Option<Results> {
        let receiver = self.operand(0);
        let slots = self.for_each_receiver(0, |this, owner, attribute| {
            let found = this.read_attribute(owner, attribute, name);
            let found = this.borrow_from(lender(attribute.place), found);
            let implicit = match (attribute.place, attribute.receiver) {
                (Place::Class { method: true, .. }, _) => Some(receiver),
                (Place::Wrapped { binds_class: true, .. }, Receiver::Instance(_)) => {
                    let class = this.current_type(owner);
                    Some(this.borrow(class))
                }
                (Place::Wrapped { binds_class: true, .. }, _) => Some(receiver),
                _ => None,
            };
            this.callee(found, implicit)
        })?;
        Some(slots.map(Slot::Object).into())
    }

    /// The two slots of a callee.
    pub(super) fn callee(&mut self, found: Node, implicit: Option<Node>) -> [Node; 2] {
        match implicit {
            Some(implicit) => [found, implicit],
            _ if self.layout.null_above_callable => [found, self.null()],
            _ => [self.null(), found],
        }
    }

    pub(super) fn store_attribute(&mut self, name: u32) -> Option<Results> {
        let value = self.operand(0);
        let [old] = self.for_each_receiver(1, |this, owner, attribute| {
            [this.write_attribute(owner, attribute, name, value)]
        })?;
        self.displaced = Some(old);
        Some(Results::new())
    }

    /// Builds `access` once for each kind of receiver that an operand has been.
    fn for_each_receiver<const N: usize>(
        &mut self,
        operand: usize,
        mut access: impl FnMut(&mut Self, Node, Attribute) -> [Node; N],
    ) -> Option<[Node; N]> {
        let attributes = &self.step.site.attributes[..];
        (!attributes.is_empty()).then(|| {
            let owner = self.operand_address(operand);
            self.dispatch(owner, attributes, &mut access)
        })
    }

    fn dispatch<const N: usize>(
        &mut self,
        owner: Node,
        attributes: &[Attribute],
        access: &mut impl FnMut(&mut Self, Node, Attribute) -> [Node; N],
    ) -> [Node; N] {
        let (first, rest) = (attributes[0], &attributes[1..]);
        let matches = self.is_receiver(owner, first.receiver);
        if rest.is_empty() {
            self.require(matches, Reason::Changed);
            return access(self, owner, first);
        }
        self.choose(matches, |this, matches| {
            if matches { access(this, owner, first) } else { this.dispatch(owner, rest, access) }
        })
    }

    fn read_attribute(&mut self, owner: Node, attribute: Attribute, name: u32) -> Node {
        match attribute.place {
            Place::Value(index) => {
                let values = self.instance_values(owner, attribute);
                self.load_present(values, self.value_at(index))
            }
            Place::Slot(offset) => self.load_present(owner, word(offset, ATTRIBUTES)),
            Place::Entry(entry) => {
                let dict = self.dict_of(owner, attribute.receiver);
                self.read_variable(dict, entry, name)
            }
            Place::Class { value, shadow, .. } => {
                self.require_unshadowed(owner, attribute, shadow, name);
                self.graph.int(value)
            }
            Place::Mutable(value) => {
                let value = self.graph.int(value);
                let class = self.current_type(value);
                let binds = self.graph.load(class, word(self.layout.type_descriptor_get, TYPES));
                self.reject(binds, Reason::Changed);
                value
            }
            Place::Wrapped { wrapper, shadow, .. } => {
                self.require_unshadowed(owner, attribute, shadow, name);
                let wrapper = self.graph.int(wrapper);
                let function =
                    self.load_present(wrapper, word(self.layout.wrapper_callable, TYPES));
                self.require_type(function, self.layout.function_type);
                function
            }
        }
    }

    fn require_unshadowed(&mut self, owner: Node, attribute: Attribute, shadow: Shadow, name: u32) {
        match (shadow, attribute.receiver) {
            (Shadow::Values, Receiver::Instance(version)) => {
                self.instance_values(owner, attribute);
                let class = self.current_type(owner);
                let keys = self.graph.load(class, word(self.layout.type_shared_keys, TYPES));
                self.require_absent(keys, name, KeysOf::Instances(version));
            }
            (Shadow::Dict { offset, may_have_values }, _) => {
                if may_have_values {
                    let (has_values, _) = self.find_values(owner, attribute);
                    self.reject(has_values, Reason::Changed);
                }
                let dict = self.graph.load(owner, word(offset, TYPES));
                let [none, name] = [0, self.host.name(name)].map(|word| self.graph.int(word));
                let [own] = self.choose(dict, |this, has_dict| match has_dict {
                    true => [this.graph.leaf(this.host, Leaf::DictLookup, &[dict, name])],
                    false => [none],
                });
                self.reject(own, Reason::Changed);
            }
            _ => {}
        }
    }

    /// Stores an attribute and returns the old value, which may be null.
    fn write_attribute(
        &mut self,
        owner: Node,
        attribute: Attribute,
        name: u32,
        value: Node,
    ) -> Node {
        match attribute.place {
            Place::Value(index) => self.write_value(owner, attribute, index, value),
            Place::Slot(offset) => self.exchange(owner, word(offset, ATTRIBUTES), value, true)[0],
            Place::Entry(entry) => {
                let dict = self.dict_of(owner, attribute.receiver);
                self.replace_entry(dict, entry, name, value)
            }
            Place::Class { .. } | Place::Wrapped { .. } | Place::Mutable(_) => {
                unreachable!("feedback places no store in a class")
            }
        }
    }

    fn dict_of(&mut self, owner: Node, receiver: Receiver) -> Node {
        match receiver {
            Receiver::Module => self.graph.load(owner, word(self.layout.module_dict, FIXED)),
            _ => self.instance_dict(owner),
        }
    }
}
