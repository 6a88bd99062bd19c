//! Asks about the classes of objects.

use pelamis_graph::{Access, Machine, Node};
use smallvec::SmallVec;

use super::FunctionBuilder;
use super::virtuals::Form;
use crate::alias::{FIXED, TYPES};
use crate::emit::{Emit, uint32, word};
use crate::number::Number;
use crate::operators::Python;
use crate::{Answer, Leaf, Likeness, Model, Reason, Receiver, Types};

impl FunctionBuilder<'_> {
    /// Whether the object at an address has an immutable type, which no object takes or loses.
    pub(super) fn has_type(&mut self, address: Node, class: i64) -> Node {
        let actual = self.graph.load(address, word(self.layout.object_type, FIXED));
        self.graph.equals(actual, class)
    }

    pub(super) fn require_type(&mut self, address: Node, class: i64) {
        let matches = self.has_type(address, class);
        self.require(matches, Reason::Type);
    }

    /// The address of a value that must have an immutable type.
    pub(super) fn expect(&mut self, value: Node, class: i64) -> Node {
        self.expect_one_of(value, &[class])
    }

    pub(super) fn expect_one_of(&mut self, value: Node, classes: &[i64]) -> Node {
        let address = self.address(value);
        let mut any = self.graph.int(0);
        for &class in classes {
            let matches = self.has_type(address, class);
            any = self.graph.binary(Machine::Or, any, matches);
        }
        self.require(any, Reason::Type);
        address
    }

    /// Leaves unless a field that tells what kind of object this is has a value.
    pub(super) fn require_field(&mut self, object: Node, access: Access, expected: i64) {
        let actual = self.graph.load(object, access);
        let is_same = self.graph.equals(actual, expected);
        self.require(is_same, Reason::Type);
    }

    /// Leaves unless, of the flags that are `asked`, just those that are `wanted` are set.
    pub(super) fn require_flags(&mut self, object: Node, offset: i32, asked: i64, wanted: i64) {
        let flags = self.graph.load(object, uint32(offset, TYPES));
        let set = self.graph.with_constant(Machine::And, flags, asked);
        let as_wanted = self.graph.equals(set, wanted);
        self.require(as_wanted, Reason::Type);
    }

    /// The type of an object whose `__class__` may be assigned.
    pub(super) fn current_type(&mut self, owner: Node) -> Node {
        self.graph.load(owner, word(self.layout.object_type, TYPES))
    }

    pub(super) fn type_has_flag(&mut self, object: Node, flag: i64) -> Node {
        let class = self.current_type(object);
        let flags = self.graph.load(class, word(self.layout.type_flags, TYPES));
        let masked = self.graph.with_constant(Machine::And, flags, flag);
        self.graph.differs(masked, 0)
    }

    fn has_version(&mut self, class: Node, version: u32) -> Node {
        let tag = uint32(self.layout.type_version, TYPES);
        let actual = self.graph.load(class, tag);
        self.graph.equals(actual, version.into())
    }

    /// Whether the object at an address is this kind of receiver.
    pub(super) fn is_receiver(&mut self, owner: Node, receiver: Receiver) -> Node {
        let class = self.current_type(owner);
        match receiver {
            Receiver::Instance(version) => self.has_version(class, version),
            Receiver::Module => self.graph.equals(class, self.layout.module_type),
            Receiver::Class(version) | Receiver::Metaclassed { version, .. } => {
                let is_class = match receiver {
                    Receiver::Metaclassed { metaclass, .. } => self.has_version(class, metaclass),
                    _ => self.graph.equals(class, self.layout.type_type),
                };
                // Only a type has a version to read.
                let readable = self.graph.select(is_class, owner, class);
                let unchanged = self.has_version(readable, version);
                self.graph.binary(Machine::And, is_class, unchanged)
            }
        }
    }

    /// The address of a built-in type that objects can be tested for.
    pub(super) fn class_of(&self, types: Types) -> Option<i64> {
        let layout = self.layout;
        Some(match types {
            Types::INT => layout.int_type,
            Types::FLOAT => layout.float_type,
            Types::BOOL => layout.bool_type,
            Types::STR => layout.str_type,
            Types::BYTES => layout.bytes_type,
            Types::BYTEARRAY => layout.bytearray_type,
            Types::LIST => layout.list_type,
            Types::TUPLE => layout.tuple_type,
            Types::DICT => layout.dict_type,
            Types::SET => layout.set_type,
            Types::FROZENSET => layout.frozenset_type,
            _ => return None,
        })
    }

    /// The address of a value that must have one of some types that can be tested for.
    pub(super) fn expect_types(&mut self, value: Node, types: Types) -> Node {
        let classes: SmallVec<[i64; 2]> = types.iter().filter_map(|it| self.class_of(it)).collect();
        self.expect_one_of(value, &classes)
    }

    /// The model that all the classes which the step has met follow.
    pub(super) fn model(&self) -> Option<Model> {
        let Likeness::Of(model, _) = self.step.site.likeness else { return None };
        Some(model)
    }

    /// The address of a value that must be of one of those classes.
    pub(super) fn expect_model(&mut self, value: Node) -> Node {
        let Likeness::Of(_, versions) = &self.step.site.likeness else {
            unreachable!("the step has a model");
        };
        let (address, mut any) = (self.address(value), self.graph.int(0));
        for &version in versions {
            let matches = self.is_receiver(address, Receiver::Instance(version));
            any = self.graph.binary(Machine::Or, any, matches);
        }
        self.require(any, Reason::Changed);
        address
    }

    /// [`Self::is_receiver`] for a value that may be virtual, and a class that a program has defined.
    pub(super) fn is_of(&mut self, value: Node, receiver: Receiver) -> Node {
        let is_it = match self.virtual_object(value).map(|object| &object.form) {
            Some(&Form::Instance { version, .. }) => receiver == Receiver::Instance(version),
            Some(_) => false,
            None if matches!(self.graph.op(value), Python::Box(..)) => false,
            None => {
                let owner = self.address(value);
                return self.is_receiver(owner, receiver);
            }
        };
        self.graph.int(is_it.into())
    }

    pub(super) fn is_number(&mut self, value: Node, number: Number) -> Node {
        self.graph.effect(Python::IsNumber(number), &[value])
    }

    /// What `isinstance` has said of such an object as this, if its type is known.
    pub(super) fn known_answer(&self, value: Node) -> Option<Answer> {
        let mut answers = self.step.site.answers.iter().copied();
        if let Some(Form::Instance { version, .. }) = self.virtual_object(value).map(|it| &it.form)
        {
            return answers.find(|answer| answer.object == *version);
        }
        let types = self.known_types(value, Types::empty())? - Types::NEGATIVE;
        answers.find(|answer| answer.types == types && types != Types::OTHER)
    }

    /// `isinstance` of the operands from `first` on, as zero or one.
    pub(super) fn is_instance(&mut self, first: usize) -> Node {
        let (object, classes) = (self.value(first), self.operand(first + 1));
        let answers = &self.step.site.answers[..];
        if let Some(answer) = answers.first() {
            let is_same = self.is_of(classes, Receiver::Class(answer.class));
            self.require(is_same, Reason::Changed);
        }
        match self.known_answer(object) {
            Some(answer) => self.graph.int(answer.is_instance.into()),
            None => self.try_answers(object, classes, answers),
        }
    }

    fn try_answers(&mut self, object: Node, classes: Node, answers: &[Answer]) -> Node {
        let Some((answer, rest)) = answers.split_first() else {
            let addresses = [object, classes].map(|value| self.address(value));
            return self.try_leaf(Leaf::IsInstance, &addresses);
        };
        let applies = match answer.types {
            Types::INT => self.is_number(object, Number::Int),
            Types::FLOAT => self.is_number(object, Number::Float),
            _ => {
                let address = self.address(object);
                self.is_receiver(address, Receiver::Instance(answer.object))
            }
        };
        let known = self.graph.int(answer.is_instance.into());
        if rest.is_empty() {
            self.require(applies, Reason::Type);
            return known;
        }
        self.choose(applies, |this, applies| {
            [if applies { known } else { this.try_answers(object, classes, rest) }]
        })[0]
    }
}
