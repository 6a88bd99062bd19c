//! Puts before each suitable loop one that does several of its iterations at once.
//!
//! The new loop has no exits. Each round computes all its lanes before it stores anything, and if
//! any lane would fail a check or take a rare path, it hands the round over to the old loop. That
//! also runs the last few iterations, and all of them if the memory that the loop touches overlaps.
//!
//! A loop suits if it counts up by one, touches consecutive memory, and carries nothing from one
//! iteration to the next but integer reductions. Branches become selects. Floats are combined
//! just as the old loop would combine them, so every bit of every result is the same.
//!
//! Helped by: every other pass. Cost: up to two walks over each innermost loop.

mod body;
mod linear;
mod memory;
mod phis;
mod values;

use rustc_hash::FxHashMap;

use self::linear::Linear;
use self::memory::{Store, Touch};
use self::values::Wide;
use super::counted::Counted;
use crate::{Builder, Comparison, Edge, Graph, Hint, Lanes, LoopEntry, Machine, Node, Operator};

/// The most effects that a vectorized loop has.
const EFFECT_LIMIT: usize = 400;

/// What the vectorizer may use and assume.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vectorization {
    /// The size of a vector: 16 or 32. With any other, nothing is vectorized.
    pub bytes: u32,
    /// Whether a load is safe is never decided by what the loop has loaded, so one may be made
    /// ahead of a check or a branch on that.
    pub loads_ahead: bool,
}

impl Vectorization {
    /// Vectors of this size, and no assumption.
    pub const fn new(bytes: u32) -> Self {
        Self { bytes, loads_ahead: false }
    }
}

/// Vectorizes the loops that suit, and says how many did.
pub fn vectorize(graph: &mut Graph<Machine>, options: Vectorization) -> usize {
    let choices = match options.bytes {
        16 => [Lanes::Four32, Lanes::Two64],
        32 => [Lanes::Eight32, Lanes::Four64],
        _ => return 0,
    };
    let cfg = graph.cfg();
    let mut loops = Counted::all(graph, &cfg);
    loops.retain(|counted| is_promising(graph, counted));
    if loops.is_empty() {
        return 0;
    }
    let effect_phis: FxHashMap<Node, Node> = graph.effect_phis().collect();

    let mut builder = Builder::reopen(std::mem::replace(graph, Graph::new(graph.descriptor())));
    let mut attempt = |counted: &Counted<'_>, lanes| {
        let header = cfg[counted.header].head;
        let source = builder.source(header);
        builder.set_source(source);
        let entry = LoopEntry { header, effect: *effect_phis.get(&header)? };
        builder.before_loop(entry, |graph| build(graph, counted, lanes, options))
    };
    let count =
        loops.iter().filter(|it| choices.iter().any(|&lanes| attempt(it, lanes).is_some())).count();
    *graph = builder.finish();
    count
}

/// A quick test, which spares most loops an attempt.
fn is_promising(graph: &Graph<Machine>, counted: &Counted<'_>) -> bool {
    let cfg = counted.cfg;
    let hot = || cfg.body(counted.header).filter(|&block| !cfg[block].cold);
    let effects = || hot().flat_map(|block| &cfg[block].effects);
    counted.ascends
        && !cfg[counted.latch].cold
        && hot().count() <= EFFECT_LIMIT
        && graph.int_value(counted.step) == Some(1)
        && effects().count() <= EFFECT_LIMIT
        && effects().all(|&node| graph.op(node).descriptor().is_none())
}

/// Builds the new loop on the path into the old one, whose phis then start where it has stopped.
fn build(
    graph: &mut Builder<Machine>,
    counted: &Counted<'_>,
    lanes: Lanes,
    options: Vectorization,
) -> Option<()> {
    let old_phis = &counted.cfg[counted.header].phis;
    let initial: Vec<Node> = old_phis.iter().map(|&phi| graph.values(phi)[0]).collect();
    let (first, stop) = (graph.values(counted.counter)[0], counted.stop);
    let [count, slack] = [0, 1].map(|less| graph.int(i64::from(lanes.count() - less)));
    let test = Machine::Compare(counted.comparison);
    let trips = graph.pure(Machine::Subtract, &[stop, first]);
    let is_long = graph.pure(Machine::Compare(Comparison::BelowEqual), &[count, trips]);
    let mut ends = Vec::new();
    for condition in [graph.pure(test, &[first, stop]), is_long] {
        let [taken, skipped] = graph.branch(condition, Hint::None);
        ends.extend(skipped.map(|edge| (edge, initial.clone())));
        graph.enter(taken?);
    }

    let (roles, seeds) = phis::classify(graph, counted, lanes)?;
    let open = graph.open_loop(&[&[first], &seeds[..]].concat());
    let (counter, carried) = (open.phis()[0], &open.phis()[1..]);
    let limit = graph.pure(Machine::Subtract, &[stop, slack]);
    let mut round =
        Round::new(graph, counted, lanes, options, open.entry(), [first, counter, trips]);
    let goes_on = round.graph.pure(test, &[counter, limit]);
    round.hand_over_unless(goes_on, true, Hint::None)?;
    let stores = round.follow_body()?;
    let mut next = round.next_values(&roles, carried)?;
    round.finish(stores)?;
    next.insert(0, round.graph.pure(Machine::Add, &[counter, count]));
    let back_edge = round.graph.leave();

    round.graph.merge(std::mem::take(&mut round.handovers));
    let values = round.final_values(&roles, carried)?;
    let requirements = round.requirements;
    ends.push((graph.leave(), values));
    graph.before_loop(open.entry(), |graph| {
        for condition in requirements {
            let [met, unmet] = graph.branch(condition, Hint::True);
            ends.extend(unmet.map(|edge| (edge, initial.clone())));
            graph.enter(met?);
        }
        Some(())
    })?;
    graph.close_loop(open, vec![(back_edge, next)]);
    let values = graph.merge(ends);
    old_phis.iter().zip(values).for_each(|(&phi, value)| graph.set_first_input(phi, value));
    Some(())
}

/// One round of the new loop, as it is being built. Nodes named `old` belong to the old loop.
///
/// A method gives `None` if the loop does not suit.
struct Round<'a> {
    graph: &'a mut Builder<Machine>,
    counted: &'a Counted<'a>,
    lanes: Lanes,
    options: Vectorization,
    entry: LoopEntry,
    /// The counter as the loop starts, and in the round's first lane.
    first: Node,
    counter: Node,
    /// How many iterations the old loop would make.
    trips: Node,
    /// What must hold for the new loop to run at all.
    requirements: Vec<Node>,
    handovers: Vec<(Edge, [Node; 0])>,
    /// Any bit of this sends the round to the old loop.
    trouble: Option<Node>,
    /// The lanes that reach the block that is being followed, unless all do.
    mask: Option<Node>,
    /// Whether a load may be made for the lanes that do not.
    may_load: bool,
    linears: FxHashMap<Node, Option<Linear>>,
    /// The copies of words that are the same in all lanes, though not in all rounds.
    uniforms: FxHashMap<Node, Node>,
    vectors: FxHashMap<Node, Option<Wide>>,
    splats: FxHashMap<Node, Node>,
    /// The mask of each way into each merge, with its place among the phis' inputs.
    arrivals: FxHashMap<Node, Vec<(usize, Option<Node>)>>,
    /// Checked arithmetic that only a reduction could account for.
    unaccounted: Vec<Node>,
    touched: Vec<Touch>,
    /// What the path has stored so far.
    stores: Vec<Store>,
    depth: u32,
}

impl<'a> Round<'a> {
    fn new(
        graph: &'a mut Builder<Machine>,
        counted: &'a Counted<'a>,
        lanes: Lanes,
        options: Vectorization,
        entry: LoopEntry,
        [first, counter, trips]: [Node; 3],
    ) -> Self {
        let (requirements, handovers, linears, uniforms, vectors, splats) = Default::default();
        let (arrivals, unaccounted, touched, stores) = Default::default();
        Self {
            graph,
            counted,
            lanes,
            options,
            entry,
            first,
            counter,
            trips,
            requirements,
            handovers,
            trouble: None,
            mask: None,
            may_load: true,
            linears,
            uniforms,
            vectors,
            splats,
            arrivals,
            unaccounted,
            touched,
            stores,
            depth: 0,
        }
    }

    fn hand_over_unless(&mut self, condition: Node, expected: bool, hint: Hint) -> Option<()> {
        let [yes, no] = self.graph.branch(condition, hint);
        let (stays, leaves) = if expected { (yes, no) } else { (no, yes) };
        self.handovers.extend(leaves.map(|edge| (edge, [])));
        self.graph.enter(stays?);
        Some(())
    }

    /// Has the old loop run instead, unless a condition holds as it starts.
    fn require(&mut self, condition: Node) -> Option<()> {
        if !self.requirements.contains(&condition) {
            self.requirements.push(condition);
        }
        (self.graph.int_value(condition) != Some(0)).then_some(())
    }

    /// Makes the round's stores, if no lane is in trouble.
    fn finish(&mut self, stores: Vec<Store>) -> Option<()> {
        let streams = self.touched.iter().any(Touch::streams);
        let may_skip_ahead = self.options.loads_ahead || self.trouble.is_none();
        (streams && may_skip_ahead && self.unaccounted.is_empty()).then_some(())?;
        if let Some(trouble) = self.trouble {
            let any = self.graph.pure(Machine::VectorAny(self.lanes), &[trouble]);
            self.hand_over_unless(any, false, Hint::False)?;
        }
        stores.into_iter().for_each(|store| self.commit(store));
        Some(())
    }
}
