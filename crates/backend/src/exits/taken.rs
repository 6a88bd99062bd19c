//! What runs when compiled code takes an exit: it reads the frame's values and calls the handler.

use pelamis_graph::runtime::Completion;
use pelamis_graph::{Common, StateReader, ValueType};

use super::{ExitRecord, ExitTable, Item};
use crate::library::services;
use crate::storage::{Storage, Value};
use crate::target::RegisterSet;

/// Captures the frame state of the exit at `index`, and writes how the handler ends the function.
///
/// A panic cannot unwind out of a C function, so it aborts before it reaches native code.
///
/// # Safety
///
/// `slots` must point to the slots of the frame that took the exit. `registers` must hold each of
/// [`ExitTable::registers`] at its [`RegisterSet::index`]. `returned` must have room for each of
/// [`CallDescriptor::returned`](pelamis_graph::linkage::CallDescriptor::returned).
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
