//! Captures a frame state from an activation's values.

use rustc_hash::FxHashMap;

use super::values::Values;
use super::{Evaluated, World};
use crate::deoptimization::{self, StateReader};
use crate::{Captured, CapturedFrame, Common, Graph, Machine, Node, Rep, ValueType};

/// All that a frame state reads, gathered first because gathering can fail.
struct Snapshot<'a> {
    graph: &'a Graph<Machine>,
    bits: FxHashMap<Node, u64>,
    /// The states that read memory or the descriptor's count.
    special: FxHashMap<Node, Captured>,
}

pub(super) fn capture(
    values: &mut Values<'_>,
    world: &mut World<'_>,
    state: Node,
) -> Evaluated<CapturedFrame> {
    let graph = values.graph;
    let (bits, special) = Default::default();
    let mut snapshot = Snapshot { graph, bits, special };
    let mut work = vec![state];
    while let Some(node) = work.pop() {
        world.spend(1)?;
        if graph.rep(node) != Some(Rep::State) {
            snapshot.bits.insert(node, values.get(world, node)?);
        } else if let Some(captured) = special_state(values, world, node)? {
            snapshot.special.insert(node, captured);
        } else {
            work.extend(graph.operands(node));
        }
    }
    Ok(snapshot.frame(state))
}

fn special_state(
    values: &mut Values<'_>,
    world: &mut World<'_>,
    node: Node,
) -> Evaluated<Option<Captured>> {
    let (graph, own) = (values.graph, values.graph.descriptor());
    let count = || values.parameter(own.count.unwrap_or_default());
    let (address, count, (skipped, absent)) = match graph.common(node) {
        Some(Common::ArgumentsLengthState) => return Ok(Some(Captured::Word(count()? as i64))),
        Some(Common::ArgumentsElementsState(arguments)) => {
            let first = values.shared_words + 8 * u64::from(own.return_slots);
            (first, count()?, arguments.slice(own.argument_slots()))
        }
        Some(Common::SliceState(skipped, absent)) => {
            let inputs = values.of(world, graph.values(node))?;
            (inputs[0], inputs[1], (skipped, absent))
        }
        _ => return Ok(None),
    };
    let words = world.words(address, count)?;
    world.spend(words.len())?;
    Ok(Some(Captured::slice(words, skipped, absent)))
}

impl StateReader for Snapshot<'_> {
    type Item = Node;

    fn state(&self, node: Node) -> (Common, &[Node]) {
        (self.graph.common(node).expect("every state is common"), self.graph.operands(node))
    }

    fn input_type(&self, state: Node, index: usize) -> ValueType {
        self.graph.input_type(state, index)
    }

    fn bits(&self, value: Node) -> u64 {
        self.bits[&value]
    }

    fn words(&self, _: u64, _: u64) -> Vec<i64> {
        unreachable!("slices were read beforehand")
    }

    fn part(&self, node: Node) -> Captured {
        self.special.get(&node).cloned().unwrap_or_else(|| deoptimization::part(self, node))
    }
}
