//! What is kept about frame states after compilation.
//!
//! The states of a function are stored once, as a graph that shares what the originals share.
//! Constants live only there. An exit adds just the places of its distinct values.

mod record;
mod table;
mod taken;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use pelamis_graph::{Common, Graph, Node, Operator, Rep};

use crate::values::constant_bits;
pub(crate) use table::{ExitRecord, ExitTable, Handler};
pub(crate) use taken::leave;

/// A state, or a value in one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item(u32);
entity_impl!(Item);

enum ItemData {
    Constant(Rep, u64),
    /// A value whose place each exit gives.
    Value(Rep),
    /// A value that is in this slot at every exit.
    Homed(Rep, u32),
    /// A state, and its part of [`States::children`].
    State(Common, Range<u32>),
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
    states: States,
    items: SecondaryMap<Node, PackedOption<Item>>,
    /// The last frame state in which each node was met.
    met_in: SecondaryMap<Node, PackedOption<Node>>,
    values: Vec<Node>,
    /// Each frame state's part of `values`.
    flattened: SecondaryMap<Node, Option<Range<usize>>>,
}

impl StateCollector {
    /// The states, which are kept for as long as the code is.
    pub(crate) fn finish(mut self) -> States {
        self.states.items.shrink_to_fit();
        self.states.children.shrink_to_fit();
        self.states
    }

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
        let Some(item) = self.items[value].expand() else { return };
        let item = &mut self.states.items[item];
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
                self.states.children[index as usize] = item;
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
                ItemData::State(op, first as u32..self.states.children.len() as u32)
            }
            _ => ItemData::Value(rep),
        };
        let item = self.states.items.push(data);
        self.items[node] = item.into();
        item
    }
}
