//! Orders each block so that other work fills the wait for a slow result.
//!
//! The model is a processor that starts one instruction a cycle, in order. The block is taken as
//! the graph's schedule has it, which makes each value just before its first use. When the next
//! node would wait for an input, the slowest of the next few nodes that can start goes first.
//!
//! Preserves:
//! - what each node's `state` demands, and the place of every call and exit;
//! - the order of the readers of each value, so each dies where it did and needs no new copy;
//! - register pressure, to within [`MOST_AHEAD`] values, none of which crosses a call or an exit.
//!
//! Cost: linear, since a node is compared only with those in a window of fixed size.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use pelamis_graph::{Cfg, Graph, Node, Schedule};
use smallvec::SmallVec;

use crate::description::{FlagSet, State};
use crate::target::TargetNode;
use crate::values::{is_part_of_users, values_read};

/// How many nodes are looked at.
const WINDOW: usize = 8;
/// How many nodes may have passed the oldest one that waits.
const MOST_AHEAD: usize = 2;

/// Each block's instructions in order, without the nodes that are a part of their users.
pub(crate) fn hide_latencies<O: TargetNode>(
    graph: &Graph<O>,
    cfg: &Cfg,
    schedule: &Schedule,
) -> Vec<Vec<Node>> {
    let ready = SecondaryMap::with_capacity(graph.node_count());
    let mut processor = Processor { clock: 0.0, ready, window: VecDeque::new() };
    let order = |block| {
        let body = schedule.body(block).iter().filter(|&&node| !is_part_of_users(graph, node));
        processor.run(body.map(|&node| Job::new(graph, node)))
    };
    cfg.blocks().map(order).collect()
}

/// A node that has not started.
struct Job {
    node: Node,
    reads: SmallVec<[Node; 4]>,
    state: State,
    latency: f32,
    /// Whether it neither passes nor is passed.
    is_barrier: bool,
    reads_flags: bool,
    modifies_flags: bool,
    passed_by: usize,
}

impl Job {
    fn new<O: TargetNode>(graph: &Graph<O>, node: Node) -> Self {
        let description = graph.op(node).description();
        let is_flags =
            |&value: &Node| graph.op(value).description().is_some_and(|it| it.yields_flags());
        let reads_flags = graph.values(node).iter().any(is_flags);
        Self {
            node,
            reads: values_read(graph, node).collect(),
            state: description.map_or(State::Floats, |it| it.state),
            latency: description.map_or(0.0, |it| it.latency),
            is_barrier: match description {
                Some(it) => it.interprocedural || graph.frame_state(node).is_some(),
                None => !graph.controls(node).is_empty(),
            },
            reads_flags,
            modifies_flags: reads_flags
                || description.is_some_and(|it| it.modified_flags != FlagSet::NONE),
            passed_by: 0,
        }
    }

    fn may_pass(&self, earlier: &Self) -> bool {
        let held = match (self.state, earlier.state) {
            (State::Floats, _) | (_, State::Floats) => false,
            (State::Pinned, _) | (_, State::Pinned) => true,
            (State::MemoryPinned, _) | (_, State::MemoryPinned) => false,
            (State::ExceptionPinned, State::ExceptionPinned) => true,
        };
        // Passing a reader of the flags could make it compare again.
        !(held || (self.modifies_flags && earlier.reads_flags))
            && self
                .reads
                .iter()
                .all(|value| *value != earlier.node && !earlier.reads.contains(value))
    }
}

struct Processor {
    clock: f64,
    /// When each started node's value can be used.
    ready: SecondaryMap<Node, f64>,
    window: VecDeque<Job>,
}

impl Processor {
    fn run(&mut self, mut jobs: impl Iterator<Item = Job>) -> Vec<Node> {
        let mut order = Vec::new();
        loop {
            self.window.extend(jobs.by_ref().take(WINDOW - self.window.len()));
            let index = self.filler().unwrap_or(0);
            let Some(job) = self.window.remove(index) else { return order };
            self.window.iter_mut().take(index).for_each(|passed| passed.passed_by += 1);
            let start = self.earliest_start(&job);
            self.ready[job.node] = start + f64::from(job.latency);
            // What takes no time is no instruction.
            self.clock = start + f64::from(job.latency > 0.0);
            order.push(job.node);
        }
    }

    fn earliest_start(&self, job: &Job) -> f64 {
        job.reads.iter().map(|&value| self.ready[value]).fold(self.clock, f64::max)
    }

    /// If the first job would wait, the place of the one to start in the meantime.
    fn filler(&self) -> Option<usize> {
        let can_start = |job: &Job| self.earliest_start(job) <= self.clock;
        self.window.front().filter(|first| !can_start(first) && first.passed_by < MOST_AHEAD)?;
        let open = self.window.iter().take_while(|job| !job.is_barrier).enumerate().skip(1);
        let free = open.filter(|&(index, job)| {
            job.reads.len() <= WINDOW
                && can_start(job)
                && self.window.range(..index).all(|earlier| job.may_pass(earlier))
        });
        free.min_by(|(_, a), (_, b)| b.latency.total_cmp(&a.latency)).map(|(index, _)| index)
    }
}
