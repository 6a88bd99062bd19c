//! Where each exit of a function finds its values, and how a taken one reads them.

use std::ops::Range;
use std::sync::Arc;

use pelamis_graph::linkage::{CallDescriptor, Register};
use pelamis_graph::runtime::Completion;
use pelamis_graph::{CapturedFrame, Common, Exit, StateReader, ValueType};

use super::{Item, ItemData, States};
use crate::allocate::Value;
use crate::library::services;
use crate::target::RegisterSet;

pub(crate) type Handler = Arc<dyn Fn(Exit, CapturedFrame) -> Completion + Send + Sync>;

/// Where the allocator put a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Register(Register),
    /// A word of the frame, counted upwards.
    Slot(u32),
}

pub(crate) struct ExitRecord {
    pub(crate) exit: Exit,
    pub(crate) state: Item,
    /// Its part of [`ExitTable::places`], in the order of the items.
    pub(crate) places: Range<usize>,
}

/// All that a function's exit stub hands to [`leave`].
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
        self.places.iter().fold(RegisterSet::default(), |set, &(_, storage)| match storage {
            Storage::Register(register) => set | register.into(),
            Storage::Slot(_) => set,
        })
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

/// Captures the frame state of the exit at `index`, and writes how the handler ends the function.
///
/// A panic cannot unwind out of a C function, so it aborts before it reaches native code.
///
/// # Safety
///
/// `slots` must point to the slots of the frame that took the exit. `registers` must hold each of
/// [`ExitTable::registers`] at its [`RegisterSet::index`]. `returned` must have room for each of
/// [`CallDescriptor::returned`].
pub(crate) unsafe extern "C" fn leave(
    table: &ExitTable,
    index: usize,
    registers: *const u64,
    slots: *const u64,
    returned: *mut u64,
) {
    let (record, handler) =
        (&table.exits[index], table.handler.as_ref().expect("the stub calls one"));
    let frame = Taken { table, record, registers, slots }.frame(record.state);
    let completion = handler(record.exit, frame);
    if let Completion::Trap(id) = completion {
        // SAFETY: this frame owns nothing now, and those below it are compiled ones.
        unsafe { services::trap(id) }
    }
    let words =
        table.descriptor.encode(&completion).expect("the handler ends as the descriptor allows");
    // SAFETY: there is a word for each of `returned`, for which the caller made room.
    unsafe { returned.copy_from(words.as_ptr(), words.len()) }
}

/// An exit that is being taken. Only [`leave`] makes one, from what its caller vouches for.
struct Taken<'a> {
    table: &'a ExitTable,
    record: &'a ExitRecord,
    registers: *const u64,
    slots: *const u64,
}

impl StateReader for Taken<'_> {
    type Item = Item;

    fn state(&self, item: Item) -> (Common, &[Item]) {
        self.table.state(item)
    }

    fn input_type(&self, state: Item, index: usize) -> ValueType {
        self.table.input_type(state, index)
    }

    fn bits(&self, value: Item) -> u64 {
        let (base, index) = match self.table.value(self.record, value) {
            Value::Stored(Storage::Register(register)) => {
                (self.registers, RegisterSet::index(register))
            }
            Value::Stored(Storage::Slot(slot)) => (self.slots, slot as usize),
            Value::Literal(bits) => return bits,
            Value::Absent => unreachable!("a captured value is somewhere"),
        };
        // SAFETY: the storage comes from the table, and the exit stub saved all that it names.
        unsafe { base.add(index).read() }
    }

    fn words(&self, address: u64, count: u64) -> Vec<i64> {
        let first = std::ptr::with_exposed_provenance::<i64>(address as usize);
        // SAFETY: a SliceState reads as a Load does, and whoever runs the code vouches for those.
        (0..count as usize).map(|index| unsafe { first.add(index).read_unaligned() }).collect()
    }
}
