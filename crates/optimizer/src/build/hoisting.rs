//! Repeats, before a whole nest of loops, the loads and guards that would come out the same in
//! every iteration. Redundancy elimination then removes them from the loops, branches and all.
//!
//! A step protects its loads with its own guards, so no load is copied once a guard of its step has
//! had to stay. Only guards on what kind of thing a value is are copied, since they should hold
//! even where the step would not have run. If one does not, it leaves at the loop's header.

use std::ops::Range;

use cranelift_entity::EntityRef;
use pelamis_graph::{
    AliasSet, Builder, Common, Comparison, Exit, Graph, LoopEntry, Machine, Node, OpenLoop,
    Operator, Properties,
};
use pelamis_mir::Action;
use rustc_hash::FxHashMap;

use super::exits::Values;
use crate::Reason;
use crate::alias::TYPES;
use crate::operators::Python;

/// Where the steps and the loops lie among the nodes, which are numbered as they are made.
#[derive(Default)]
pub(super) struct Survey {
    /// The first node of each step, and what may be done with its guards.
    steps: Vec<(usize, Option<Freedom>)>,
    /// In the order of their headers.
    loops: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    /// Guards on types and identities can move.
    Kinds,
    /// So can those that something is there.
    Presence,
}

struct Span {
    nodes: Range<usize>,
    entry: LoopEntry,
    way_back: (Exit, Node),
    writes: AliasSet,
}

impl Survey {
    pub(super) fn begin_step(&mut self, graph: &Graph<Python>, action: Action) {
        use Action::*;
        let freedom = match action {
            LoadLocal(_) | LoadCell(_) | LoadGlobal(_) | LoadName(_) | LoadAttribute(_)
            | LoadMethod(_) => Some(Freedom::Presence),
            LoadItem | StoreItem | Call { .. } | GetIterator | Binary(_) | InPlace(_) => {
                Some(Freedom::Kinds)
            }
            Compare(_) | CompareToBool(_) => Some(Freedom::Kinds),
            _ => None,
        };
        self.steps.push((graph.node_count(), freedom));
    }

    /// Starts a part of a step that relies on no earlier guard of it.
    pub(super) fn begin_afresh(&mut self, graph: &Graph<Python>) {
        self.steps.push((graph.node_count(), Some(Freedom::Kinds)));
    }

    /// Returns the loop's place. `way_back` is how to leave from just before it.
    pub(super) fn open_loop(&mut self, open: &OpenLoop, way_back: (Exit, Node)) -> usize {
        let first = open.header().index();
        self.steps.push((first, None));
        self.loops.push(Span {
            nodes: first..first,
            entry: open.entry(),
            way_back,
            writes: AliasSet::NONE,
        });
        self.loops.len() - 1
    }

    pub(super) fn close_loop(&mut self, graph: &Graph<Python>, place: usize) {
        self.loops[place].nodes.end = graph.node_count();
    }

    pub(super) fn hoist(mut self, graph: &mut Builder<Python>) {
        for span in &mut self.loops {
            let writes = span.nodes.clone().map(|index| graph.op(Node::new(index)).info().writes);
            span.writes = writes.fold(AliasSet::NONE, AliasSet::union);
        }
        let ends = self.steps.iter().skip(1).map(|&(start, _)| start).chain([graph.node_count()]);
        let mut hoisting = Hoisting {
            graph,
            nest: Vec::new(),
            twins: FxHashMap::default(),
            made: FxHashMap::default(),
        };
        for (&(start, freedom), end) in self.steps.iter().zip(ends) {
            let around = self.loops.iter().filter(|span| span.nodes.contains(&start));
            hoisting.nest = around.filter(|span| !span.writes.intersects(TYPES)).collect();
            if let Some(freedom) = freedom.filter(|_| !hoisting.nest.is_empty()) {
                hoisting.step(start..end, freedom);
            }
        }
        // A copy that nothing used would be gone before redundancy elimination could find it.
        let mut loads = Vec::from_iter(hoisting.twins.iter().map(|(&old, &(_, twin))| (old, twin)));
        loads.retain(|&(old, _)| matches!(graph.op(old), Python::Machine(Machine::Load(_))));
        graph.replace_loads(loads);
    }
}

/// A level is how many loops of the nest lie around a place.
struct Hoisting<'a> {
    graph: &'a mut Builder<Python>,
    /// The loops around the step that run no Python code, outermost first.
    nest: Vec<&'a Span>,
    /// The copy of each node, and the loop that it precedes.
    twins: FxHashMap<Node, (LoopEntry, Node)>,
    made: FxHashMap<(LoopEntry, Python, Values), Node>,
}

impl Hoisting<'_> {
    fn step(&mut self, nodes: Range<usize>, freedom: Freedom) {
        let (mut floor, mut previous) = (0, None);
        for node in nodes.map(Node::new) {
            let op = self.graph.op(node);
            if self.graph.controls(node).is_empty() {
                continue;
            }
            let follows =
                matches!(*self.graph.effects(node), [it] if previous.is_none_or(|last| last == it));
            if !follows || !op.info().writes.is_empty() {
                return;
            }
            previous = Some(node);
            match role(self.graph, node, freedom) {
                // Its exit protects only its own value.
                Role::Conversion => _ = self.copy(node, 0),
                Role::Read => _ = self.copy(node, floor),
                Role::Guard => floor = self.copy(node, floor).unwrap_or(self.nest.len()),
                Role::Barrier => floor = self.nest.len(),
                Role::Inert => {}
            }
        }
    }

    /// Copies an effect as far out as it can go, and returns that level.
    fn copy(&mut self, node: Node, floor: usize) -> Option<usize> {
        let (op, mut level, mut operands) = (self.graph.op(node), floor, Values::new());
        let reads = op.info().reads;
        (!reads.intersects(AliasSet::VOLATILE)).then_some(())?;
        level =
            level.max(self.nest.iter().take_while(|span| span.writes.intersects(reads)).count());
        for input in Values::from_slice(self.graph.values(node)) {
            let (least, twin) = self.outermost(input)?;
            level = level.max(least);
            operands.push(twin);
        }
        let &&Span { entry, way_back: (exit, state), .. } = self.nest.get(level)?;
        let twin =
            *self.made.entry((entry, op.without_exit(), operands.clone())).or_insert_with(|| {
                operands.extend(op.info().frame_state.then_some(state));
                let source = self.graph.source(node);
                self.graph.set_source(source);
                let made = self
                    .graph
                    .before_loop(entry, |graph| Some(graph.effect(op.with_exit(exit), &operands)));
                made.expect("appending one node cannot fail")
            });
        self.twins.insert(node, (entry, twin));
        Some(level)
    }

    /// The lowest level at which a value can be had, and what has it there. `None` if that is here.
    fn outermost(&mut self, value: Node) -> Option<(usize, Node)> {
        let own = self.nest.iter().take_while(|span| span.nodes.contains(&value.index())).count();
        let twin = self.twins.get(&value).and_then(|&(entry, twin)| {
            Some((self.nest.iter().position(|span| span.entry == entry)?, twin))
        });
        if own == 0 || !self.graph.controls(value).is_empty() {
            return twin.or(Some((own, value))).filter(|&(level, _)| level < self.nest.len());
        }
        let (mut level, mut operands) = (0, Values::new());
        for input in Values::from_slice(self.graph.values(value)) {
            let (least, twin) = self.outermost(input)?;
            level = level.max(least);
            operands.push(twin);
        }
        let op = self.graph.op(value);
        let twin = self.graph.pure(op, &operands);
        Some((level, twin))
    }
}

enum Role {
    Read,
    Conversion,
    Guard,
    /// A check that must stay.
    Barrier,
    Inert,
}

fn role(graph: &Graph<Python>, node: Node, freedom: Freedom) -> Role {
    use Common::{DeoptimizeIf, DeoptimizeUnless};
    let op = graph.op(node);
    match op {
        Python::Unbox(..) => Role::Conversion,
        Python::Machine(
            Machine::CheckedAdd(_) | Machine::CheckedSubtract(_) | Machine::CheckedMultiply(_),
        ) => Role::Conversion,
        Python::Box(..) | Python::Imaginary(_) => Role::Inert,
        Python::Machine(
            Machine::Common(DeoptimizeIf(exit, _) | DeoptimizeUnless(exit, _))
            | Machine::CheckedCallIf(_, exit),
        ) => {
            let can_move = match Reason::of(exit) {
                Reason::Missing => freedom == Freedom::Presence || bounds_constant(graph, node),
                reason => matches!(reason, Reason::Type | Reason::Changed),
            };
            let can_repeat =
                op.common().is_some() || op.info().properties.contains(Properties::IDEMPOTENT);
            if can_move && can_repeat { Role::Guard } else { Role::Barrier }
        }
        Python::Machine(Machine::Divide | Machine::Remainder) => Role::Barrier,
        _ if op.info().properties.contains(Properties::PURE) => Role::Read,
        _ => Role::Barrier,
    }
}

/// Whether a guard is on a constant index, which says as much of an array's kind as its rank does.
fn bounds_constant(graph: &Graph<Python>, guard: Node) -> bool {
    let test = graph.values(guard)[0];
    graph.op(test) == Python::Machine(Machine::Compare(Comparison::Below))
        && graph.int_value(graph.values(test)[0]).is_some()
}
