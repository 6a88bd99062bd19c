//! Tuples, instances, bound methods, cells and rows that are not allocated until something needs them.
//!
//! A placeholder stands for such an object in the frames, and its fields are values that the frames
//! hold. It is allocated on each path where it escapes: into an action that cannot see through it,
//! an opaque call, a loop, or a merge with a path that differs. An exit allocates it too. If none of
//! that happens, its death releases its fields. No field is itself virtual, but for a row in the
//! pair that a loop is about to unpack.

use pelamis_graph::{Builder, Common, Edge, Node};
use pelamis_mir::{Action, Name};
use smallvec::SmallVec;

use super::FunctionBuilder;
use super::actions::{Results, one};
use super::exits::Values;
use super::frame::{Frame, Slot};
use super::intrinsics::FIRST;
use super::sequences::Sequence;
use crate::emit::Emit;
use crate::exit::Shape;
use crate::intrinsic::Builtin;
use crate::number::Number;
use crate::operators::{Lender, Python};
use crate::{Attribute, Leaf, NdArray, Place, Receiver, Types};

/// Every exit would have to list the fields of a larger object.
const FIELD_LIMIT: usize = 12;
/// Keeps the ids of these objects apart from the others in a state.
const VIRTUAL_IDS: u32 = 1 << 30;

#[derive(Clone)]
pub(super) struct Virtual {
    pub(super) placeholder: Node,
    pub(super) form: Form,
    /// A tuple's items. An instance's class, and then its attributes. A method's function
    /// and receiver. What a cell holds, which may be null. A row's array, and its indices as words.
    pub(super) fields: Values,
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Tuple,
    Method,
    Cell,
    /// Of an array of this kind.
    Row(NdArray),
    /// See [`rows`](super::rows).
    MaybeRow,
    Instance {
        version: u32,
        /// The address of each attribute's name, and where it belongs. The oldest comes first.
        attributes: Vec<(i64, Attribute)>,
    },
}

impl Virtual {
    pub(super) fn is_row(&self) -> bool {
        matches!(self.form, Form::Row(_) | Form::MaybeRow)
    }

    /// Its fields, in the order in which its death releases them.
    fn remains(&self) -> Values {
        let attributes = match &self.form {
            Form::Tuple => return self.fields.iter().rev().copied().collect(),
            Form::Method | Form::Cell => return self.fields.clone(),
            Form::Row(_) | Form::MaybeRow => return self.fields[..1].into(),
            Form::Instance { attributes, .. } => attributes,
        };
        let mut placed: Vec<_> = attributes.iter().zip(&self.fields[1..]).collect();
        placed.sort_by_key(|((_, attribute), _)| match attribute.place {
            Place::Slot(offset) => (0, offset),
            Place::Value(index) => (1, index.into()),
            _ => unreachable!("a virtual instance has no dict"),
        });
        placed.into_iter().map(|(_, &value)| value).chain([self.fields[0]]).collect()
    }

    fn state(&self, graph: &mut Builder<Python>, virtuals: &[Self]) -> Node {
        let mut fields: Values =
            self.fields.iter().map(|&it| state_of(graph, virtuals, it)).collect();
        let shape = match &self.form {
            Form::Tuple => Shape::Tuple,
            Form::Method => Shape::Method,
            Form::Cell => Shape::Cell,
            Form::Row(_) | Form::MaybeRow => Shape::Row,
            Form::Instance { attributes, .. } => {
                fields.truncate(1);
                for (&(name, _), &value) in attributes.iter().zip(&self.fields[1..]) {
                    fields.extend([graph.int(name), value]);
                }
                Shape::Instance
            }
        };
        let id = VIRTUAL_IDS | self.placeholder.as_u32();
        graph.pure(Common::ObjectState(id, shape as u16, fields.len() as u32), &fields)
    }
}

/// The list of `values` for a frame state.
pub(super) fn describe(graph: &mut Builder<Python>, virtuals: &[Virtual], values: &[Node]) -> Node {
    if virtuals.is_empty() {
        return graph.state_values(values);
    }
    let values: SmallVec<[Node; 16]> =
        values.iter().map(|&it| state_of(graph, virtuals, it)).collect();
    graph.state_values(&values)
}

/// What stands for a value in a frame state.
pub(super) fn state_of(graph: &mut Builder<Python>, virtuals: &[Virtual], value: Node) -> Node {
    let object = virtuals.iter().find(|it| it.placeholder == value);
    object.map_or(value, |object| object.state(graph, virtuals))
}

/// The objects that can stay virtual across a merge: all paths have one alike, in the same slots.
/// Each path comes to know them by the first path's placeholders, and in its order.
pub(super) fn reconcile(paths: &mut [(Edge, Frame)]) -> Vec<Node> {
    let [(_, first), others @ ..] = paths else { return Vec::new() };
    let mut agreed = Vec::new();
    for object in first.virtuals.clone() {
        let placeholder = object.placeholder;
        let holders = first.holders(placeholder);
        let twins = others.iter_mut().map(|(_, frame)| frame.twin(&object, &holders));
        let Some(twins) = twins.collect::<Option<Values>>() else { continue };
        for ((_, frame), twin) in others.iter_mut().zip(twins) {
            frame.rename_virtual(twin, placeholder);
        }
        agreed.push(placeholder);
    }
    for (_, frame) in others {
        frame.virtuals.sort_by_key(|object| agreed.iter().position(|&it| it == object.placeholder));
    }
    agreed
}

impl Frame {
    /// For each slot, whether it holds the value.
    fn holders(&mut self, value: Node) -> Vec<bool> {
        self.slots().into_iter().map(|held| *held == value).collect()
    }

    /// What corresponds to another path's virtual object, if it can take that one's placeholder.
    fn twin(&mut self, other: &Virtual, holders: &[bool]) -> Option<Node> {
        let twin = match self.virtuals.iter().any(|it| it.placeholder == other.placeholder) {
            true => other.placeholder,
            false => **self.slots().get(holders.iter().position(|&holds| holds)?)?,
        };
        let own = self.virtuals.iter().find(|it| it.placeholder == twin)?;
        let is_alike = own.form == other.form && own.fields.len() == other.fields.len();
        (is_alike && self.holders(twin) == holders).then_some(twin)
    }

    fn rename_virtual(&mut self, old: Node, new: Node) {
        self.slots().into_iter().filter(|held| **held == old).for_each(|held| *held = new);
        let placeholders = self.virtuals.iter_mut().map(|object| &mut object.placeholder);
        placeholders.filter(|it| **it == old).for_each(|it| *it = new);
    }
}

impl FunctionBuilder<'_> {
    pub(super) fn is_virtual(&self, value: Node) -> bool {
        matches!(self.graph.op(value), Python::Virtual(_))
    }

    pub(super) fn virtual_object(&self, value: Node) -> Option<&Virtual> {
        self.frame.virtuals.iter().find(|object| object.placeholder == value)
    }

    /// The fields of a value, if it is a virtual object of this form.
    pub(super) fn fields_of(&mut self, value: Node, form: &Form) -> Option<&mut Values> {
        let object = self.frame.virtuals.iter_mut().find(|object| object.placeholder == value)?;
        (object.form == *form).then_some(&mut object.fields)
    }

    pub(super) fn virtual_rows(&self) -> Values {
        let rows = self.frame.virtuals.iter().filter(|object| object.is_row());
        rows.map(|row| row.placeholder).collect()
    }

    pub(super) fn take_virtual(&mut self, value: Node) -> Option<Virtual> {
        let index = self.frame.virtuals.iter().position(|object| object.placeholder == value)?;
        Some(self.frame.virtuals.remove(index))
    }

    pub(super) fn new_virtual(&mut self, form: Form, fields: Values, types: Types) -> Node {
        let may_nest =
            |field| form == Form::Tuple && self.virtual_object(field).is_some_and(Virtual::is_row);
        assert!(
            fields.iter().all(|&it| !self.is_virtual(it) || may_nest(it)),
            "a field is virtual"
        );
        self.virtual_count += 1;
        let placeholder = self.graph.pure(Python::Virtual(self.virtual_count), &[]);
        self.known.insert(placeholder, types);
        self.frame.virtuals.push(Virtual { placeholder, form, fields });
        placeholder
    }

    /// A tuple of the operands.
    pub(super) fn build_tuple(&mut self) -> Node {
        let items = self.operands();
        self.handed_over.extend(&items);
        self.new_tuple(items)
    }

    /// None of the items may be virtual.
    pub(super) fn new_tuple(&mut self, items: Values) -> Node {
        // There is only one empty tuple, which no placeholder's identity could say.
        if items.is_empty() || items.len() > FIELD_LIMIT {
            return self.new_sequence(Sequence::Tuple, &items);
        }
        self.new_virtual(Form::Tuple, items, Types::TUPLE)
    }

    pub(super) fn new_instance(&mut self, class: Node, version: u32) -> Node {
        let form = Form::Instance { version, attributes: Vec::new() };
        self.new_virtual(form, Values::from_slice(&[class]), Types::OTHER)
    }

    /// The value itself, or the object that now replaces it everywhere.
    pub(super) fn allocate(&mut self, value: Node) -> Node {
        let Some(nested) = self.virtual_object(value).map(|it| it.fields.clone()) else {
            return value;
        };
        nested.into_iter().for_each(|field| _ = self.allocate(field));
        let Virtual { form, fields, .. } =
            self.take_virtual(value).expect("it has just been found");
        let object = match form {
            Form::Tuple => self.new_sequence(Sequence::Tuple, &fields),
            Form::Method => {
                let parts = [fields[0], fields[1]];
                let addresses = parts.map(|part| self.address(part));
                let method = self.graph.leaf(self.host, Leaf::NewMethod, &addresses);
                parts.iter().for_each(|&part| self.release_quietly(part));
                self.own(method, false)
            }
            Form::Row(_) => self.allocate_row(&fields),
            Form::MaybeRow => self.allocate_maybe_row(&fields),
            Form::Cell => {
                let empty = self.graph.int(0);
                let cell = self.graph.leaf(self.host, Leaf::NewCell, &[empty]);
                self.fill(cell, self.layout.cell_value, fields[0]);
                self.own(cell, false)
            }
            Form::Instance { attributes, .. } => {
                let class = self.address(fields[0]);
                let instance = self.graph.leaf(self.host, Leaf::NewInstance, &[class]);
                let places = attributes.iter().map(|&(_, attribute)| attribute);
                self.fill_instance(instance, places.zip(fields[1..].iter().copied()));
                // The instance holds its class, so this release is not the last.
                self.release_quietly(fields[0]);
                self.own(instance, false)
            }
        };
        let pending = self.postponed.iter_mut().chain(&mut self.displaced);
        let holders = self.frame.values().into_iter().chain(pending);
        holders.filter(|holder| **holder == value).for_each(|holder| *holder = object);
        object
    }

    pub(super) fn allocate_virtuals_except(&mut self, kept: &[Node]) {
        let all: Values = self.frame.virtuals.iter().map(|object| object.placeholder).collect();
        for placeholder in all.into_iter().filter(|placeholder| !kept.contains(placeholder)) {
            self.allocate(placeholder);
        }
    }

    /// Allocates the virtual operands that the step needs, since no branch within it may.
    pub(super) fn allocate_operands(&mut self) {
        use Action::{Assign, Discard, Is, IsNone, Return, StoreLocal, Yield};
        let spared = match self.step.action {
            Assign | Discard | Is { .. } | IsNone | Return | StoreLocal(_) => return,
            Yield if self.is_in_turn() => return,
            _ => self.operand_of_known_class(),
        };
        let walks = self.walks_operands();
        for (index, &name) in self.step.operands.iter().enumerate() {
            if let (Slot::Object(value), false) = (self.frame.get(name), spared == Some(index))
                && !(walks && self.virtual_object(value).is_some_and(Virtual::is_row))
            {
                self.allocate(value);
            }
        }
    }

    /// Whether the step is sure to make an iterator that can go through a virtual row.
    fn walks_operands(&self) -> bool {
        let (site, arguments) = (self.step.site, FIRST..self.step.operands.len());
        !self.frame.virtuals.is_empty()
            && !site.generic
            && match (self.step.action, site.callee.map(|it| it.intrinsic.0)) {
                (Action::GetIterator, _) => self.iterable_kind(0).is_some(),
                (
                    Action::Call { keywords: None },
                    Some(it @ (Builtin::Enumerate | Builtin::Zip)),
                ) => self.suits(it, arguments),
                _ => false,
            }
    }

    /// The first argument of an `isinstance` that need not look at it.
    fn operand_of_known_class(&mut self) -> Option<usize> {
        let site = self.step.site;
        let asks = !site.generic && site.callee?.intrinsic.0 == Builtin::IsInstance;
        let object = (asks && self.step.operands.len() == FIRST + 2).then(|| self.value(FIRST))?;
        self.known_answer(object).map(|_| FIRST)
    }

    /// Replaces each virtual object that dies among `values` by what it releases.
    pub(super) fn dissolve_virtuals(&mut self, values: &[Node], stack: &[Name]) -> Values {
        let mut released = Values::new();
        for (index, &value) in values.iter().enumerate() {
            if !self.is_virtual(value) {
                released.push(value);
            } else if !self.frame.holds(value, stack) && !values[index + 1..].contains(&value) {
                let remains = self.take_virtual(value).map_or_else(Values::new, |it| it.remains());
                released.extend(self.dissolve_virtuals(&remains, stack));
            }
        }
        released
    }

    /// Builds the step if it only looks into a virtual object, or stores into one.
    pub(super) fn without_allocating(&mut self) -> Option<Results> {
        let owner = usize::from(matches!(self.step.action, Action::StoreAttribute(_)));
        let Slot::Object(owner) = self.frame.get(*self.step.operands.get(owner)?) else {
            return None;
        };
        let Virtual { form, fields, .. } = self.virtual_object(owner)?.clone();
        match form {
            Form::Tuple => self.look_into_tuple(&fields),
            Form::Method | Form::Cell | Form::Row(_) | Form::MaybeRow => None,
            Form::Instance { version, attributes } => {
                let mut seen = self.step.site.attributes.iter();
                let attribute = *seen.find(|it| it.receiver == Receiver::Instance(version))?;
                self.use_attribute(owner, attribute, &attributes, &fields[1..])
            }
        }
    }

    fn look_into_tuple(&mut self, items: &[Node]) -> Option<Results> {
        match self.step.action {
            Action::Unpack if items.len() == self.step.results.len() => {
                Some(items.iter().rev().map(|&item| Slot::Object(item)).collect())
            }
            Action::LoadItem => {
                let Slot::Object(key) = self.frame.get(self.step.operands[1]) else { return None };
                let Python::Box(Number::Int, _) = self.graph.op(key) else { return None };
                let index = self.graph.int_value(self.graph.values(key)[0])?;
                let index = if index < 0 { index + items.len() as i64 } else { index };
                items.get(index as usize).map(|&item| one(item))
            }
            _ => None,
        }
    }

    fn use_attribute(
        &mut self,
        owner: Node,
        attribute: Attribute,
        attributes: &[(i64, Attribute)],
        values: &[Node],
    ) -> Option<Results> {
        use Action::{LoadAttribute, LoadMethod, StoreAttribute};
        let (LoadAttribute(name) | LoadMethod(name) | StoreAttribute(name)) = self.step.action
        else {
            return None;
        };
        let name = self.host.name(name);
        let index = attributes.iter().position(|&(other, _)| other == name);
        let found = match (self.step.action, attribute.place, index) {
            (StoreAttribute(_), Place::Value(_) | Place::Slot(_), _) => {
                return self.set_attribute(owner, (name, attribute), index);
            }
            (StoreAttribute(_), ..) | (LoadAttribute(_), Place::Class { method: true, .. }, _) => {
                return None;
            }
            (_, Place::Value(_) | Place::Slot(_), Some(index)) => values[index],
            (_, Place::Class { value, .. }, None) => {
                let address = self.graph.int(value);
                self.borrow_from(Lender::Class, address)
            }
            _ => return None,
        };
        Some(match self.step.action {
            LoadMethod(_) => {
                let is_method = matches!(attribute.place, Place::Class { method: true, .. });
                self.callee(found, is_method.then_some(owner)).map(Slot::Object).into()
            }
            _ => one(found),
        })
    }

    fn set_attribute(
        &mut self,
        owner: Node,
        attribute: (i64, Attribute),
        index: Option<usize>,
    ) -> Option<Results> {
        let value = self.operand(0);
        let object = self.frame.virtuals.iter_mut().find(|it| it.placeholder == owner)?;
        match (index, &mut object.form) {
            (Some(index), _) => {
                self.displaced = Some(std::mem::replace(&mut object.fields[1 + index], value));
            }
            // One slot can have two names.
            (None, Form::Instance { attributes, .. })
                if attributes.len() < FIELD_LIMIT
                    && attributes.iter().all(|(_, it)| it.place != attribute.1.place) =>
            {
                attributes.push(attribute);
                object.fields.push(value);
            }
            _ => return None,
        }
        Some(Results::new())
    }
}
