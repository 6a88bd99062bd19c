//! Opens, goes round and leaves loops.
//!
//! Each back edge polls. One in an inlined function does so only once its loop has run for long,
//! since the loops around the call poll too, and leaving from there costs more. Loops over
//! buffers are too tight to count.

use pelamis_graph::{AliasSet, Block, Edge, Machine, Node, OpenLoop};
use pelamis_mir::{Action, Kind};

use super::blocks::chain;
use super::exits::Values;
use super::rows::Carrier;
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
    /// Which locals it assigns, besides the carriers.
    assigned: Vec<bool>,
    carriers: Vec<Carrier>,
    /// How often it has gone round, if it is inlined.
    count: Option<Node>,
    /// How many calls out had been built before it.
    calls_out: usize,
    /// The rows that stay virtual.
    rows: Values,
    /// Its place in the survey.
    surveyed: Option<usize>,
}

impl FunctionBuilder<'_> {
    pub(super) fn open_loop(&mut self) {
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
        let carriers = self.carriers(&mut assigned);
        let carried = self.load_carriers(&carriers);
        let varying: Vec<Node> = self.frame.varying(&assigned).map(|value| *value).collect();
        let mut rows = if self.rows.are_needed { Values::new() } else { self.virtual_rows() };
        rows.retain(|row| !varying.contains(row) && !carried.contains(row));
        self.allocate_virtuals_except(&[&rows[..], &carried].concat());
        self.meter_before_loop();
        let way_back = self.point_of(block).map(|point| {
            self.reject_aliased_nans(&varying, point);
            (
                Reason::Early.at(point.offset),
                self.frame_state(Resume::At(point.offset), &point.stack, &[]),
            )
        });
        let is_counted = !self.callers.is_empty() && !self.has_buffers;
        let mut initial: Vec<Node> = self.frame.varying(&assigned).map(|value| *value).collect();
        let first_carried = initial.len();
        initial.extend(self.carried_fields(&carried).map(|field| *field));
        initial.extend(is_counted.then(|| self.graph.int(0)));
        let open = self.graph.open_loop(&initial);
        self.frame.varying(&assigned).zip(open.phis()).for_each(|(old, &phi)| *old = phi);
        self.carried_fields(&carried)
            .zip(&open.phis()[first_carried..])
            .for_each(|(old, &phi)| *old = phi);
        let count = open.phis().last().copied().filter(|_| is_counted);
        let surveyed = way_back.map(|way_back| self.survey.open_loop(&open, way_back));
        let calls_out = self.calls_out;
        self.scope
            .loops
            .insert(block, Loop { open, assigned, carriers, count, calls_out, rows, surveyed });
    }

    /// If the loop `goes_round`, the current path is its back edge.
    pub(super) fn close_loop(&mut self, header: Block, goes_round: bool) {
        let it = self.scope.loops.remove(&header).expect("it has been opened");
        let back_edge = goes_round.then(|| self.go_round(header, &it));
        self.graph.close_loop(it.open, Vec::from_iter(back_edge));
        it.surveyed.into_iter().for_each(|place| self.survey.close_loop(&self.graph, place));
    }

    /// Ends the path, and returns it with the values for the loop's phis.
    fn go_round(&mut self, header: Block, it: &Loop) -> (Edge, Vec<Node>) {
        let &Loop { count, calls_out, .. } = it;
        let point = self.point_of(header).expect("the interpreter can go on at a loop's header");
        self.find_carriers(&it.assigned);
        let carried = self.load_carriers(&it.carriers);
        self.allocate_virtuals_except(&[&it.rows[..], &carried].concat());
        self.rows.are_needed |= it.rows.iter().any(|&row| self.virtual_object(row).is_none());
        let varying: Vec<Node> = self.frame.varying(&it.assigned).map(|value| *value).collect();
        self.reject_aliased_nans(&varying, point);
        self.work.is_fine_grained |= self.calls_out == calls_out;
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

        let carried: Values = self.carried_fields(&carried).map(|field| *field).collect();
        (self.graph.leave(), varying.into_iter().chain(carried).chain(count).collect())
    }

    /// Nonzero if something wants a turn.
    pub(super) fn load_breaker(&mut self) -> Node {
        let activation = self.graph.parameter(ACTIVATION);
        let breaker = self.graph.load(activation, word(0, alias::FIXED));
        self.graph.load(breaker, byte(0, AliasSet::VOLATILE))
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
        // A loop that is being unrolled has never been opened.
        for it in flow.loops(scope.block).take_while(is_left).filter_map(|it| scope.loops.get(&it))
        {
            let mut values = self.frame.read();
            self.graph.exit_loop(it.open.header(), &mut values);
            self.frame.write(values);
        }
    }
}
