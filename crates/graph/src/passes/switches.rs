//! Turns each Switch that would make a poor jump table into comparisons.
//!
//! A few cases are tried in their order. Of many, the expected ones are tried first, and the rest
//! are searched by halves.
//!
//! Ensures: a Switch has at least four cases, and they fill a quarter of their span or more.
//! Cost: one copy, if there is a Switch.

use super::edit::Edit;
use crate::copy::{Copier, Sides};
use crate::{Builder, Common, Comparison, Edge, EmbedsMachine, Graph, Hint, Machine, Node, Safety};

/// The most cases that are compared one by one, and the most that a table does not pay for.
const CHAIN_LIMIT: usize = 3;
/// The most entries that a table has for each case.
const SPARSENESS_LIMIT: u64 = 4;

/// Leaves only the switches that suit a jump table.
pub fn lower_switches<O: EmbedsMachine>(graph: &mut Graph<O>) {
    if graph.has(|op| matches!(op.common(), Some(Common::Switch(_)))) {
        Switches.apply(graph, &graph.cfg());
    }
}

struct Switches;

/// A case, and its place among the sides.
type Case = (usize, (i64, Hint));

impl<O: EmbedsMachine> Edit<O> for Switches {
    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        let (op, operands) = (copier.old.op(old), copier.operands(self, old));
        let (cases, default) = copier.cases();
        if cases.is_empty() || suits_table(&cases) || copier.new.int_value(operands[0]).is_some() {
            return copier.keep_terminator(op, &operands);
        }
        let sides = cases.iter().map(|_| None).collect();
        let mut search = Search {
            builder: &mut copier.new,
            value: operands[0],
            default,
            sides,
            misses: Vec::new(),
        };
        let is_short = cases.len() <= CHAIN_LIMIT;
        let (first, mut rest): (Vec<Case>, Vec<Case>) = cases
            .into_iter()
            .enumerate()
            .partition(|(_, (_, hint))| is_short || *hint == Hint::True);
        rest.sort_unstable_by_key(|&(_, (value, _))| value);
        search.chain(&first, rest.is_empty());
        search.halve(&rest);

        let Search { builder, mut sides, misses, .. } = search;
        builder.merge(misses);
        sides.push(Some(builder.leave()));
        sides
    }
}

fn suits_table(cases: &[(i64, Hint)]) -> bool {
    let (min, max) =
        cases.iter().fold((i64::MAX, i64::MIN), |(min, max), &(it, _)| (it.min(min), it.max(max)));
    cases.len() > CHAIN_LIMIT && max.abs_diff(min) < SPARSENESS_LIMIT * cases.len() as u64
}

struct Search<'a, O> {
    builder: &'a mut Builder<O>,
    value: Node,
    default: Hint,
    sides: Sides,
    /// The paths on which no case matched.
    misses: Vec<(Edge, [Node; 0])>,
}

impl<O: EmbedsMachine> Search<'_, O> {
    fn compare(&mut self, comparison: Comparison, constant: i64, hint: Hint) -> [Edge; 2] {
        let constant = self.builder.int(constant);
        let condition = self.builder.pure(Machine::Compare(comparison), &[self.value, constant]);
        self.builder.fork(Common::Branch(hint, Safety::Plain), &[condition])
    }

    /// Tries each case, and leaves open the path on which none matched.
    fn chain(&mut self, cases: &[Case], default_follows: bool) {
        for (index, &(side, (value, hint))) in cases.iter().enumerate() {
            let is_last_hope =
                default_follows && self.default == Hint::False && index + 1 == cases.len();
            // An expected case does not make the others cold.
            let hint = match hint {
                Hint::False => Hint::False,
                _ if is_last_hope => Hint::True,
                _ => Hint::None,
            };
            let [hit, miss] = self.compare(Comparison::Equal, value, hint);
            self.sides[side] = Some(hit);
            self.builder.enter(miss);
        }
    }

    fn halve(&mut self, sorted: &[Case]) {
        if sorted.len() <= CHAIN_LIMIT {
            self.chain(sorted, true);
            return self.misses.push((self.builder.leave(), []));
        }
        let (lower, upper) = sorted.split_at(sorted.len() / 2);
        let edges = self.compare(Comparison::Less, upper[0].1.0, Hint::None);
        for (edge, half) in edges.into_iter().zip([lower, upper]) {
            self.builder.enter(edge);
            self.halve(half);
        }
    }
}
