//! Drops the checks that a float is finite which a later check would make up for.
//!
//! What is not finite stays so through most arithmetic, so an expression needs only its result
//! checked. From the first check that is dropped up to the one that stands in for it, nothing may be
//! written, and every exit goes back to the first one's frame state. The language then repeats the
//! whole stretch.
//!
//! Cost: one walk and one copy, if there is such a check.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Edit;
use crate::copy::Copier;
use crate::{Common, Comparison, Exit, Graph, Machine, Node, Operator, Properties, Safety};

/// Leaves one check for each expression. Other exits that move take what `early` makes of the
/// exit of the check that they go back to.
pub fn defer_float_checks(graph: &mut Graph<Machine>, early: fn(Exit) -> Exit) {
    if !graph.has(|op| matches!(op, Machine::FloatIsFinite | Machine::SingleIsFinite)) {
        return;
    }
    let (cfg, mut dropped) = (graph.cfg(), FxHashSet::default());
    for block in cfg.blocks() {
        let stretches: Vec<_> =
            cfg[block].effects.split(|&node| !only_looks(graph.op(node))).collect();
        for stretch in stretches {
            let stand_ins = stand_ins(graph, stretch);
            // The check that exits go back to, and the place of the last that does.
            let mut anchor: Option<(Exit, Node, usize)> = None;
            for (place, (&node, stand_in)) in stretch.iter().zip(stand_ins).enumerate() {
                anchor = anchor.filter(|&(.., end)| place <= end);
                match (check(graph, node), graph.frame_state(node), stand_in) {
                    (Some((_, exit)), Some(state), Some(later)) => {
                        let (.., end) = anchor.get_or_insert((exit, state, later));
                        *end = later.max(*end);
                        dropped.insert(node);
                    }
                    (check, Some(_), _) => {
                        let Some((exit, state, _)) = anchor else { continue };
                        let exit = if check.is_some() { exit } else { early(exit) };
                        let mut inputs = graph.inputs(node).to_vec();
                        inputs[graph.values(node).len()] = state;
                        graph.change(node, graph.op(node).with_exit(exit), &inputs);
                    }
                    _ => {}
                }
            }
        }
    }
    if !dropped.is_empty() {
        Dropped(dropped).apply(graph, &cfg);
    }
}

struct Dropped(FxHashSet<Node>);

impl Edit<Machine> for Dropped {
    fn effect(&mut self, copier: &mut Copier<'_, Machine, Machine>, old: Node) -> Option<Node> {
        let operands = (!self.0.contains(&old)).then(|| copier.operands(self, old))?;
        copier.keep_effect(copier.old.op(old), &operands)
    }
}

/// Whether leaving before it is as good as leaving after it, and any exit of its own can move.
fn only_looks(op: Machine) -> bool {
    match op.common() {
        Some(Common::DeoptimizeIf(_, safety) | Common::DeoptimizeUnless(_, safety)) => {
            safety == Safety::Plain
        }
        Some(_) => op.info().properties.contains(Properties::ELIMINATABLE),
        None => op.info().properties.contains(Properties::NO_WRITE),
    }
}

/// The value that a node requires to be finite, and its exit.
fn check(graph: &Graph<Machine>, node: Node) -> Option<(Node, Exit)> {
    let Common::DeoptimizeUnless(exit, _) = graph.common(node)? else { return None };
    let test = graph.values(node)[0];
    matches!(graph.op(test), Machine::FloatIsFinite | Machine::SingleIsFinite)
        .then(|| (graph.values(test)[0], exit))
}

/// The float that a node requires to fit a word.
fn truncation(graph: &Graph<Machine>, node: Node) -> Option<Node> {
    let Common::DeoptimizeIf(..) = graph.common(node)? else { return None };
    let test = graph.values(node)[0];
    let &[word, failure] = graph.values(test) else { return None };
    (graph.op(test) == Machine::Compare(Comparison::Equal)
        && graph.op(word) == Machine::FloatToInt
        && graph.int_value(failure) == Some(i64::MIN))
    .then(|| graph.values(word)[0])
}

/// For each check that can go, the place of a later one that fails whenever it would.
fn stand_ins(graph: &Graph<Machine>, stretch: &[Node]) -> Vec<Option<usize>> {
    use Machine::*;
    let (mut covered, mut stand_ins) = (FxHashMap::default(), vec![None; stretch.len()]);
    for (place, &node) in stretch.iter().enumerate().rev() {
        if let Some(value) = truncation(graph, node) {
            covered.entry(value).or_insert(place);
        }
        let Some((value, _)) = check(graph, node) else { continue };
        stand_ins[place] = covered.get(&value).copied();
        // Each check looks only as far as the signs and conversions around one operation.
        let (catcher, mut work) = (stand_ins[place].unwrap_or(place), vec![(value, true)]);
        while let Some((value, is_first)) = work.pop() {
            covered.entry(value).or_insert(catcher);
            let carriers = match graph.op(value) {
                FloatAdd | FloatSubtract | FloatMultiply if is_first => 2,
                SingleAdd | SingleSubtract | SingleMultiply if is_first => 2,
                FloatDivide | SingleDivide | FloatSquareRoot | SingleSquareRoot if is_first => 1,
                FloatNegate | FloatAbsolute | SingleNegate | SingleAbsolute => 1,
                FloatToSingle | SingleToFloat => 1,
                _ => 0,
            };
            let inputs = graph.values(value)[..carriers].iter();
            work.extend(inputs.filter(|it| !covered.contains_key(it)).map(|&it| (it, false)));
        }
    }
    stand_ins
}
