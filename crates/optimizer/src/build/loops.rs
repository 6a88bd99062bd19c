//! Opens, goes round and leaves loops.
//!
//! Each back edge polls. One in an inlined function does so only once its loop has run for long,
//! since the loops around the call poll too, and leaving from there costs more.

use pelamis_graph::{AliasSet, Block, Edge, Machine, Node, OpenLoop};
use pelamis_mir::{Action, Kind, Point};

use super::blocks::chain;
use super::{FunctionBuilder, Scope};
use crate::emit::{ACTIVATION, Emit, byte, word};
use crate::{Reason, Resume, alias};

/// After two to the power of this many iterations, a loop has run for long.
const LONG_BITS: usize = 8;
/// It takes this many fewer for each inlined loop around it, since their iterations multiply.
const NESTING_BITS: usize = 2;

/// A loop whose header has been built.
pub(super) struct Loop {
    open: OpenLoop,
    /// Which locals it assigns.
    assigned: Vec<bool>,
    /// How often it has gone round, if it is inlined.
    count: Option<Node>,
    /// How many calls out had been built before it.
    calls_out: usize,
    back_edges: Vec<(Edge, Vec<Node>)>,
}

impl FunctionBuilder<'_> {
    pub(super) fn open_loop(&mut self) {
        self.allocate_virtuals_except(&[]);
        let Scope { unit, ref blocks, block, .. } = self.scope;
        let mut assigned = vec![false; self.frame.locals.len()];
        let body = blocks.flow.body(block);
        for node in body.flat_map(|block| chain(unit.function, blocks.opener(block))) {
            use Action::{DeleteLocal, MakeCell, StoreLocal, TakeLocal};
            if let Kind::Serial {
                action: StoreLocal(index) | TakeLocal(index) | DeleteLocal(index) | MakeCell(index),
                ..
            } = unit.function.nodes[node].kind
            {
                assigned[index as usize] = true;
            }
        }
        self.meter_before_loop();
        let is_inlined = !self.callers.is_empty();
        let mut initial: Vec<Node> = self.frame.varying(&assigned).map(|value| *value).collect();
        initial.extend(is_inlined.then(|| self.graph.int(0)));
        let open = self.graph.open_loop(&initial);
        self.frame.varying(&assigned).zip(open.phis()).for_each(|(old, &phi)| *old = phi);
        let count = open.phis().last().copied().filter(|_| is_inlined);
        self.scope.loops.insert(
            block,
            Loop { open, assigned, count, calls_out: self.calls_out, back_edges: Vec::new() },
        );
    }

    /// Ends the path with a back edge.
    pub(super) fn go_round(&mut self, header: Block, point: &Point) {
        self.allocate_virtuals_except(&[]);
        let Loop { count, calls_out, .. } = self.scope.loops[&header];
        if self.calls_out > calls_out {
            self.meter_steps();
        }
        let count = count.map(|count| self.graph.with_constant(Machine::Add, count, 1));
        let mut wanted = self.load_breaker();
        if let Some(count) = count {
            let inlined = self.callers[1..].iter().map(|caller| &caller.scope);
            let outer: usize = inlined.map(|it| it.blocks.flow.loops(it.block).count()).sum();
            let around = outer + self.scope.blocks.flow.loops(header).skip(1).count();
            let bits = LONG_BITS.saturating_sub(NESTING_BITS * around);
            let is_long = self.graph.with_constant(Machine::ShiftRight, count, bits as i64);
            wanted = self.graph.binary(Machine::Multiply, wanted, is_long);
        }
        let state = self.frame_state(Resume::At(point.offset), &point.stack, &[]);
        self.graph.guard(wanted, false, Reason::Poll.at(self.frame.reached), state);

        let target = self.scope.loops.get_mut(&header).expect("a back edge follows its header");
        let values =
            self.frame.varying(&target.assigned).map(|value| *value).chain(count).collect();
        target.back_edges.push((self.graph.leave(), values));
    }

    /// Nonzero if something wants a turn.
    pub(super) fn load_breaker(&mut self) -> Node {
        let activation = self.graph.parameter(ACTIVATION);
        let breaker = self.graph.load(activation, word(0, alias::FIXED));
        self.graph.load(breaker, byte(0, AliasSet::VOLATILE))
    }

    pub(super) fn close_loops(&mut self) {
        let mut loops: Vec<(Block, Loop)> = self.scope.loops.drain().collect();
        loops.sort_unstable_by_key(|&(header, _)| header);
        for (_, Loop { open, back_edges, .. }) in loops {
            self.graph.close_loop(open, back_edges);
        }
    }

    /// Marks the loops that the path leaves on its way to a block, or out of the innermost function.
    pub(super) fn exit_own_loops(&mut self, to: Option<Block>) {
        self.exit_loops_at(self.callers.len(), to);
    }

    /// Marks those that it leaves on its way out of compiled code.
    pub(super) fn exit_all_loops(&mut self) {
        (0..=self.callers.len()).rev().for_each(|depth| self.exit_loops_at(depth, None));
    }

    fn exit_loops_at(&mut self, depth: usize, to: Option<Block>) {
        let scope = self.callers.get(depth).map_or(&self.scope, |caller| &caller.scope);
        let flow = &scope.blocks.flow;
        let is_left = |&header: &Block| !to.is_some_and(|to| flow.contains(header, to));
        for header in flow.loops(scope.block).take_while(is_left) {
            let mut values = self.frame.read();
            self.graph.exit_loop(scope.loops[&header].open.header(), &mut values);
            self.frame.write(values);
        }
    }
}
