//! What is kept about frame states after compilation, and how a taken exit reads one.
//!
//! The states of a function are stored once, as a graph that shares what the originals share.
//! Constants live only there. An exit adds just the places of its distinct values.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use pelamis_graph::linkage::Register;
use pelamis_graph::{Captured, CapturedFrame, Common, Exit, Graph, Node, Operator, Rep};

use crate::target::RegisterSet;

/// A state, or a value in one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Item(u32);
entity_impl!(Item);

enum ItemData {
    Constant(Rep, u64),
    /// A value whose place each exit gives.
    Value(Rep),
    /// A value that is in this slot at every exit.
    Homed(Rep, u32),
    /// A StateValues, ObjectState or FrameState, and its part of [`States::children`].
    State(Common, Range<usize>),
}

/// The frame states of one function.
#[derive(Default)]
pub(crate) struct States {
    items: PrimaryMap<Item, ItemData>,
    children: Vec<Item>,
}

/// Copies frame states out of a graph.
#[derive(Default)]
pub(crate) struct StateCollector {
    pub(crate) states: States,
    items: SecondaryMap<Node, PackedOption<Item>>,
    /// The last frame state in which each node was met.
    met_in: SecondaryMap<Node, PackedOption<Node>>,
    values: Vec<Node>,
    /// Each frame state's part of `values`.
    flattened: SecondaryMap<Node, Option<Range<usize>>>,
}

impl StateCollector {
    /// The distinct values, constants aside, that a frame state holds at any depth.
    pub(crate) fn values<O: Operator>(&mut self, graph: &Graph<O>, frame_state: Node) -> &[Node] {
        let range = match self.flattened[frame_state].clone() {
            Some(range) => range,
            None => self.flatten(graph, frame_state),
        };
        &self.values[range]
    }

    /// The item of a frame state whose values were asked for, or of one of those values.
    pub(crate) fn item(&self, node: Node) -> Item {
        self.items[node].unwrap()
    }

    /// Makes every exit find `value` in `slot`.
    pub(crate) fn set_home(&mut self, value: Node, slot: u32) {
        let item = &mut self.states.items[self.items[value].unwrap()];
        if let ItemData::Value(rep) = *item {
            *item = ItemData::Homed(rep, slot);
        }
    }

    fn flatten<O: Operator>(&mut self, graph: &Graph<O>, root: Node) -> Range<usize> {
        let first = self.values.len();
        self.intern(graph, root);
        let mut work = vec![root];
        while let Some(state) = work.pop() {
            let inputs = graph.operands(state);
            let ItemData::State(_, children) = &self.states.items[self.item(state)] else {
                unreachable!("only states are queued");
            };
            for (index, &input) in children.clone().zip(inputs) {
                let item = self.intern(graph, input);
                self.states.children[index] = item;
                if std::mem::replace(&mut self.met_in[input], root.into()) != root.into() {
                    match self.states.items[item] {
                        ItemData::State(..) => work.push(input),
                        ItemData::Constant(..) => {}
                        ItemData::Value(_) | ItemData::Homed(..) => self.values.push(input),
                    }
                }
            }
        }
        self.flattened[root] = Some(first..self.values.len());
        first..self.values.len()
    }

    /// The node's item. A new state gets room for its children, which `flatten` fills.
    fn intern<O: Operator>(&mut self, graph: &Graph<O>, node: Node) -> Item {
        if let Some(item) = self.items[node].expand() {
            return item;
        }
        let rep = graph.rep(node).expect("a state holds only values");
        let data = match (graph.common(node), constant_bits(graph, node)) {
            (_, Some(bits)) => ItemData::Constant(rep, bits),
            (Some(op), _) if rep == Rep::State => {
                let first = self.states.children.len();
                self.states.children.resize(first + graph.operands(node).len(), Item(0));
                ItemData::State(op, first..self.states.children.len())
            }
            _ => ItemData::Value(rep),
        };
        let item = self.states.items.push(data);
        self.items[node] = item.into();
        item
    }
}

/// The bits of an IntConstant or a FloatConstant.
pub(crate) fn constant_bits<O: Operator>(graph: &Graph<O>, node: Node) -> Option<u64> {
    match graph.common(node)? {
        Common::IntConstant(value) => Some(value as u64),
        Common::FloatConstant(bits) => Some(bits.0),
        _ => None,
    }
}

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
    /// Its part of [`ExitTable::places`].
    pub(crate) places: Range<usize>,
}

/// All that a function's exit stub hands to [`leave`].
pub(crate) struct ExitTable {
    pub(crate) handler: fn(Exit, CapturedFrame) -> i64,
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
}

/// Captures the frame state of the exit at `index` and returns what the handler makes of it.
///
/// A panic cannot unwind out of a C function, so it aborts before it reaches native code.
///
/// # Safety
///
/// `slots` must point to the slots of the frame that took the exit. `registers` must hold each of
/// [`ExitTable::registers`] at its [`RegisterSet::index`].
pub(crate) unsafe extern "C" fn leave(
    table: &ExitTable,
    index: usize,
    registers: *const u64,
    slots: *const u64,
) -> i64 {
    let read = |storage| {
        let (base, index) = match storage {
            Storage::Register(register) => (registers, RegisterSet::index(register)),
            Storage::Slot(slot) => (slots, slot as usize),
        };
        // SAFETY: the storage comes from the table, and the caller vouches for all that it names.
        unsafe { base.add(index).read() }
    };
    let record = &table.exits[index];
    let places = &table.places[record.places.clone()];
    let frame = Capture { states: &table.states, places, read: &read }.frame(record.state);
    (table.handler)(record.exit, frame)
}

struct Capture<'a> {
    states: &'a States,
    places: &'a [(Item, Storage)],
    read: &'a dyn Fn(Storage) -> u64,
}

impl Capture<'_> {
    fn frame(&self, item: Item) -> CapturedFrame {
        let ItemData::State(Common::FrameState(id, _), children) = &self.states.items[item] else {
            unreachable!("an exit's state is a FrameState");
        };
        let children = &self.states.children[children.clone()];
        CapturedFrame {
            id: *id,
            parameters: self.value(children[0]),
            locals: self.value(children[1]),
            stack: self.value(children[2]),
            context: self.value(children[3]),
            closure: self.value(children[4]),
            caller: children.get(5).map(|&caller| Box::new(self.frame(caller))),
        }
    }

    fn value(&self, item: Item) -> Captured {
        let (rep, bits) = match self.states.items[item] {
            ItemData::Constant(rep, bits) => (rep, bits),
            ItemData::Homed(rep, slot) => (rep, (self.read)(Storage::Slot(slot))),
            ItemData::Value(rep) => {
                let place = self.places.iter().find(|(value, _)| *value == item);
                (rep, (self.read)(place.expect("an exit places all its values").1))
            }
            ItemData::State(op, ref children) => {
                let children = self.states.children[children.clone()].iter();
                let fields = children.map(|&child| self.value(child)).collect();
                return match op {
                    Common::ObjectState(id, shape, _) => Captured::Object { id, shape, fields },
                    _ => Captured::List(fields),
                };
            }
        };
        match rep {
            Rep::Float => Captured::Float(f64::from_bits(bits)),
            _ => Captured::Word(bits as i64),
        }
    }
}
