//! Replaces the bounds checks of a counted loop by checks, before it, of its first and last index.
//!
//! An index that is linear in the counter lies between those two, and computing it cannot overflow
//! if computing them did not. Only checks that every iteration makes are moved, and only from loops
//! that end by counting or by an exit, so one that fails early would nearly always have failed later.
//! The language then runs the loop itself, up to the iteration that fails.
//!
//! Helped by: peeling and redundancy elimination, which leave the lengths outside the loop and a
//! guard just before it. Cost: one copy, if there is such a check.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::Counted;
use super::edit::Edit;
use crate::copy::Copier;
use crate::{Common, Comparison, EmbedsMachine, Exit, Graph, Hint, Machine, Node, Rep, Safety};

/// The most operations between a counter and an index.
const INDEX_DEPTH: usize = 4;

/// Moves bounds checks out of loops. They leave through the state of the last guard before the
/// loop, with the exit that `early` makes of that guard's, if it makes one.
pub fn predicate_loops<O: EmbedsMachine>(graph: &mut Graph<O>, early: fn(Exit) -> Option<Exit>) {
    let cfg = graph.cfg();
    let mut pass = Predication::default();
    for counted in Counted::all(graph, &cfg) {
        pass.plan(graph, counted, early);
    }
    if !pass.plans.is_empty() {
        pass.apply(graph, &cfg);
    }
}

#[derive(Default)]
struct Predication<'a> {
    /// By the guard that the new checks follow.
    plans: FxHashMap<Node, Plan<'a>>,
    /// The checks that go, and the checked arithmetic that cannot overflow.
    settled: FxHashSet<Node>,
}

struct Plan<'a> {
    counted: Counted<'a>,
    exit: Exit,
    /// The operations from the counter to each index, and its limit.
    checks: Vec<(Vec<Node>, Node)>,
}

impl<'a> Predication<'a> {
    fn plan<O: EmbedsMachine>(
        &mut self,
        graph: &Graph<O>,
        counted: Counted<'a>,
        early: fn(Exit) -> Option<Exit>,
    ) -> Option<()> {
        let (anchor, exit) =
            last_guard_before(graph, &counted).filter(|_| ends_by_counting(graph, &counted))?;
        let (cfg, exit, mut checks) = (counted.cfg, early(exit)?, Vec::new());
        // The header also runs once the counter is past its stop.
        let blocks = cfg.body(counted.header).skip(1).filter(|&block| counted.always_runs(block));
        for &guard in blocks.flat_map(|block| &cfg[block].effects) {
            if let Some((path, limit)) = bounds_check(graph, &counted, guard) {
                let is_past_header = |it: &&Node| cfg.block_of(**it) != Some(counted.header);
                self.settled.extend(path.iter().filter(is_past_header).chain([&guard]));
                checks.push((path, limit));
            }
        }
        (!checks.is_empty()).then(|| _ = self.plans.insert(anchor, Plan { counted, exit, checks }))
    }
}

fn ends_by_counting<O: EmbedsMachine>(graph: &Graph<O>, counted: &Counted<'_>) -> bool {
    let cfg = counted.cfg;
    let sides = cfg.body(counted.header).skip(1).flat_map(|block| &cfg[block].successors);
    sides.filter(|&&to| !counted.contains(to)).all(|&to| {
        matches!(cfg[to].terminator.and_then(|it| graph.common(it)), Some(Common::Deoptimize(_)))
    })
}

/// A guard after which no word is made that the loop could need.
fn last_guard_before<O: EmbedsMachine>(
    graph: &Graph<O>,
    counted: &Counted<'_>,
) -> Option<(Node, Exit)> {
    let before = &counted.cfg[counted.cfg[counted.header].predecessors[0]];
    let last = before.effects.iter().rev().take_while(|&&it| graph.rep(it) != Some(Rep::Word));
    last.copied().find_map(|node| match graph.common(node)? {
        Common::DeoptimizeIf(exit, _) | Common::DeoptimizeUnless(exit, _) => Some((node, exit)),
        _ => None,
    })
}

fn bounds_check<O: EmbedsMachine>(
    graph: &Graph<O>,
    counted: &Counted<'_>,
    guard: Node,
) -> Option<(Vec<Node>, Node)> {
    let Common::DeoptimizeUnless(_, Safety::Plain) = graph.common(guard)? else { return None };
    let test = graph.values(guard)[0];
    let (Machine::Compare(Comparison::Below), &[mut index, limit]) =
        (graph.op(test).machine()?, graph.values(test))
    else {
        return None;
    };
    let mut path = Vec::new();
    while index != counted.counter {
        checked(graph.op(index).machine()?).filter(|_| path.len() < INDEX_DEPTH)?;
        path.insert(0, index);
        index = match [0, 1].map(|it| graph.values(index)[it]) {
            [left, right] if counted.is_invariant(graph, right) => left,
            [left, right] if counted.is_invariant(graph, left) => right,
            _ => return None,
        };
    }
    // With a longer step the last value is only bounded, and an offset could fail for nothing.
    let is_exact = graph.int_value(counted.step) == Some(if counted.ascends { 1 } else { -1 });
    ((is_exact || path.is_empty()) && counted.is_invariant(graph, limit)).then_some((path, limit))
}

/// The checked form of a linear operation.
fn checked(op: Machine) -> Option<fn(Exit) -> Machine> {
    Some(match op {
        Machine::Add | Machine::CheckedAdd(_) => Machine::CheckedAdd,
        Machine::Subtract | Machine::CheckedSubtract(_) => Machine::CheckedSubtract,
        Machine::Multiply | Machine::CheckedMultiply(_) => Machine::CheckedMultiply,
        _ => return None,
    })
}

impl<O: EmbedsMachine> Edit<O> for Predication<'_> {
    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let (op, operands) = (copier.old.op(old), copier.operands(self, old));
        if self.settled.contains(&old) {
            return Some(copier.new.pure(op.machine()?.unchecked()?, &operands[..2]));
        }
        let copy = copier.keep_effect(op, &operands);
        if let Some(plan) = self.plans.remove(&old) {
            self.check_ends(copier, &plan, operands[1]);
        }
        copy
    }
}

impl Predication<'_> {
    fn check_ends<O: EmbedsMachine>(
        &mut self,
        copier: &mut Copier<'_, O, O>,
        plan: &Plan<'_>,
        state: Node,
    ) {
        let (graph, &Plan { ref counted, exit, .. }) = (copier.old, plan);
        let [first, step, stop] = [graph.values(counted.counter)[0], counted.step, counted.stop]
            .map(|it| copier.value(self, it));
        let order = |pair: [Node; 2]| if counted.ascends { pair } else { [pair[1], pair[0]] };
        let runs = copier.new.pure(Machine::Compare(counted.comparison), &order([first, stop]));
        let [entered, skipped] = copier.new.branch(runs, Hint::None);
        let mut paths = Vec::from_iter(skipped.map(|edge| (edge, [])));
        if let Some(edge) = entered {
            copier.new.enter(edge);
            let [zero, back] =
                [0, if counted.ascends { -1 } else { 1 }].map(|it| copier.new.int(it));
            let last = copier.new.pure(Machine::Add, &[stop, back]);
            // The counter must go the way of its test, and not wrap.
            let goes_on = copier.new.pure(Machine::Compare(Comparison::Less), &order([zero, step]));
            copier.new.guard(goes_on, true, exit, state);
            if !matches!(copier.new.int_value(step), Some(-1 | 1)) {
                copier.new.effect(Machine::CheckedAdd(exit), &[last, step, state]);
            }
            let (mut made, mut tested) = (FxHashMap::default(), FxHashSet::default());
            for ((path, limit), end) in plan.checks.iter().flat_map(|it| [(it, first), (it, last)])
            {
                let (mut old, mut index) = (counted.counter, end);
                for &next in path {
                    let op = graph.op(next).machine().and_then(checked).expect("it is linear");
                    let [left, right] = [0, 1].map(|side| match graph.values(next)[side] {
                        input if input == old => index,
                        input => copier.value(self, input),
                    });
                    let make = || copier.new.effect(op(exit), &[left, right, state]);
                    (old, index) = (next, *made.entry((next, end)).or_insert_with(make));
                }
                // Below a negative limit, the indices would not form one stretch.
                let limit = copier.value(self, *limit);
                for (test, inputs) in
                    [(Comparison::LessEqual, [zero, limit]), (Comparison::Below, [index, limit])]
                {
                    let holds = copier.new.pure(Machine::Compare(test), &inputs);
                    if tested.insert(holds) {
                        copier.new.guard(holds, true, exit, state);
                    }
                }
            }
            paths.push((copier.new.leave(), []));
        }
        copier.new.merge(paths);
    }
}
