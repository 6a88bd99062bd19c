//! The words by which an exit in an object file describes itself to
//! [`DEOPTIMIZE`](pelamis_graph::runtime::DEOPTIMIZE). `docs/library.md` defines them.
//!
//! They spell out the frame's structure, since passes may have changed it.

use pelamis_graph::{Common, Exit, ValueType};

use super::{ExitRecord, ExitTable, Item};
use crate::storage::Value;

/// The tags that follow those of the values, which are in the order of [`ValueType`].
#[derive(Clone, Copy)]
enum Tag {
    Dead = 7,
    SameObject,
    List,
    Object,
    Slice,
    Frame,
}

struct Writer<'a> {
    table: &'a ExitTable,
    record: &'a ExitRecord,
    words: Vec<Value>,
}

impl ExitTable {
    pub(crate) fn describe(&self, index: usize) -> Vec<Value> {
        let record = &self.exits[index];
        let Exit { kind, reason, site } = record.exit;
        let words = [kind as u64, reason.into(), site.into()].map(Value::Literal).into();
        let mut writer = Writer { table: self, record, words };
        writer.state(record.state);
        writer.words
    }
}

impl Writer<'_> {
    fn entry(&mut self, tag: u64, word: u64) {
        self.words.extend([tag, word].map(Value::Literal));
    }

    /// The verifier bounds the depth of the recursion.
    fn state(&mut self, state: Item) {
        let (op, inputs) = self.table.state(state);
        let mut slots: Vec<Option<usize>> = (0..inputs.len()).map(Some).collect();
        let (tag, numbers) = match op {
            Common::ObjectId(id) => return self.entry(Tag::SameObject as u64, id.into()),
            Common::StateValues(_, mask) | Common::TypedStateValues(_, mask) => {
                slots = mask.spread(0..inputs.len());
                (Tag::List, vec![])
            }
            Common::ObjectState(id, shape, _) | Common::TypedObjectState(id, shape, _) => {
                (Tag::Object, vec![id, shape.into()])
            }
            Common::SliceState(skipped, dead) => (Tag::Slice, vec![skipped, dead]),
            Common::FrameState(id, _, function, _) => (Tag::Frame, vec![function, id]),
            _ => unreachable!("{op} is no state that an exit reads"),
        };
        self.entry(tag as u64, (numbers.len() + slots.len()) as u64);
        numbers.into_iter().for_each(|number| self.entry(ValueType::Int64 as u64, number.into()));
        for slot in slots {
            match slot.map(|index| (self.table.input_type(state, index), inputs[index])) {
                None => self.entry(Tag::Dead as u64, 0),
                Some((ValueType::State, inner)) => self.state(inner),
                Some((tag, value)) => {
                    self.words
                        .extend([Value::Literal(tag as u64), self.table.value(self.record, value)]);
                }
            }
        }
    }
}
