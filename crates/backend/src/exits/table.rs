//! Where each exit of a function finds its values.

use std::ops::Range;
use std::sync::Arc;

use pelamis_graph::linkage::CallDescriptor;
use pelamis_graph::runtime::Completion;
use pelamis_graph::{CapturedFrame, Common, Exit, ValueType};

use super::{Item, ItemData, States};
use crate::storage::{Storage, Value};
use crate::target::RegisterSet;

pub(crate) type Handler = Arc<dyn Fn(Exit, CapturedFrame) -> Completion + Send + Sync>;

pub(crate) struct ExitRecord {
    pub(crate) exit: Exit,
    pub(crate) state: Item,
    /// Its part of [`ExitTable::places`], in the order of the items.
    pub(crate) places: Range<usize>,
}

/// All that a function's exit stub hands to [`leave`](super::leave).
pub(crate) struct ExitTable {
    /// The function's own, from before it was legalized.
    pub(crate) descriptor: &'static CallDescriptor,
    /// `None` in an object file.
    pub(crate) handler: Option<Handler>,
    pub(crate) states: States,
    pub(crate) exits: Vec<ExitRecord>,
    pub(crate) places: Vec<(Item, Storage)>,
}

impl ExitTable {
    /// The registers that some exit reads.
    pub(crate) fn registers(&self) -> RegisterSet {
        self.places.iter().fold(RegisterSet::default(), |set, (_, it)| set | it.registers())
    }

    pub(crate) fn has_handler(&self) -> bool {
        self.handler.is_some()
    }

    pub(super) fn state(&self, item: Item) -> (Common, &[Item]) {
        let ItemData::State(op, children) = &self.states.items[item] else {
            unreachable!("it is a state")
        };
        (*op, &self.states.children[children.start as usize..children.end as usize])
    }

    pub(super) fn input_type(&self, state: Item, index: usize) -> ValueType {
        match self.state(state) {
            (Common::TypedStateValues(types, _) | Common::TypedObjectState(_, _, types), _) => {
                types.as_slice()[index]
            }
            (_, children) => match self.states.items[children[index]] {
                ItemData::Constant(rep, _) | ItemData::Value(rep) | ItemData::Homed(rep, _) => {
                    ValueType::of(rep)
                }
                ItemData::State(..) => ValueType::State,
            },
        }
    }

    pub(super) fn value(&self, record: &ExitRecord, item: Item) -> Value {
        match self.states.items[item] {
            ItemData::Constant(_, bits) => Value::Literal(bits),
            ItemData::Homed(_, slot) => Value::Stored(Storage::Slot(slot)),
            _ => {
                let places = &self.places[record.places.clone()];
                let found = places.binary_search_by_key(&item, |&(value, _)| value);
                Value::Stored(places[found.expect("an exit places all its values")].1)
            }
        }
    }
}
