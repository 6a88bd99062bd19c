//! Lowers Python operators to machine operators, with explicit reference counts.
//!
//! The walk keeps the list of references that compiled code holds. A use that needs a reference of
//! its own takes over the value's if that use is the last, and else adds one. Every exit lists the
//! held references, so that the run time can drop them.
//!
//! Requires: selected representations and simplified phis.

mod boxes;
mod counts;
mod frames;
mod marker;
mod slots;
mod stress;

use cranelift_entity::EntityRef;
use pelamis_graph::copy::{self, Operands, Rewrite, Sides};
use pelamis_graph::{Block, Common, Edge, Graph, Hint, Machine, Node, Rep, Safety};

use self::slots::Slots;
use crate::emit::{Emit, FRAME, frame_slot};
use crate::liveness::Liveness;
use crate::operators::Python;
use crate::ownership::Ownership;
use crate::states::CONTEXT;
use crate::{Host, Layout, Marker, Request};

type Copier<'a> = copy::Copier<'a, Python, Machine>;

pub(crate) fn lower(graph: &Graph<Python>, request: &Request<'_>) -> Graph<Machine> {
    let host = request.unit.host;
    let cfg = graph.cfg();
    let liveness = Liveness::new(graph, &cfg);
    let mut pass = Lowering {
        host,
        layout: host.layout(),
        stress_counter: request.stress_counter,
        stressed_state: None,
        marker: request.marker,
        ownership: &Ownership::new(graph, &cfg, &liveness),
        liveness: &liveness,
        held: Vec::new(),
        slots: Slots::new(request.unit.function.local_count),
        at_end: cfg.blocks().map(|_| None).collect(),
    };
    copy::rewrite(graph, &cfg, &mut pass)
}

struct Lowering<'a> {
    host: &'a dyn Host,
    layout: &'a Layout,
    stress_counter: Option<i64>,
    /// The state that stress can last leave by, if nothing has changed since.
    stressed_state: Option<Node>,
    marker: Option<Marker>,
    liveness: &'a Liveness<'a>,
    ownership: &'a Ownership<'a>,
    /// The owned values of the original that are live, each with one reference.
    held: Vec<Node>,
    slots: Slots,
    /// `held` and `slots` as each block that was reached ended.
    at_end: Vec<Option<(Vec<Node>, Slots)>>,
}

impl Lowering<'_> {
    fn values(&mut self, copier: &mut Copier<'_>, old: Node) -> Operands {
        copier.old.values(old).iter().map(|&value| copier.value(self, value)).collect()
    }

    /// The copies of a machine operator's values and frame state.
    fn operands(&mut self, copier: &mut Copier<'_>, old: Node) -> Operands {
        let mut operands = self.values(copier, old);
        if copier.old.frame_state(old).is_some() {
            operands.push(self.exit_state(copier, old));
        }
        operands
    }

    /// The frame state through which a node leaves, with the references that are held now.
    fn exit_state(&mut self, copier: &mut Copier<'_>, old: Node) -> Node {
        let state = copier.old.frame_state(old).expect("the operator has an exit");
        let parts = copier.old.operands(state).iter().map(|&it| copier.value(self, it)).collect();
        self.state_with(copier, state, parts, self.held.clone())
    }

    fn state_with(
        &mut self,
        copier: &mut Copier<'_>,
        state: Node,
        mut parts: Operands,
        owned: Vec<Node>,
    ) -> Node {
        let owned: Operands = owned.into_iter().map(|value| copier.value(self, value)).collect();
        let owned = copier.new.state_values(&owned);
        parts[CONTEXT] = copier.new.state_values(&[parts[CONTEXT], owned]);
        copier.new.pure(copier.old.common(state).expect("a FrameState is common"), &parts)
    }

    fn lower_effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        let (op, inputs) = (copier.old.op(old), copier.old.values(old));
        if let Python::Machine(op) = op {
            let operands = self.operands(copier, old);
            return copier.keep_effect(op, &operands);
        }
        let values = self.values(copier, old);
        Some(match op {
            Python::Unbox(number, exit) => {
                let state = self.exit_state(copier, old);
                self.unbox(&mut copier.new, values[0], number, exit, state)
            }
            Python::IsNumber(number) => self.is_number(&mut copier.new, values[0], number),
            Python::Imaginary(number) => copier.new.load(values[0], self.part(number, 1)),
            Python::Is(address) => copier.new.equals(values[0], address),
            Python::Address | Python::OwnSoFar => values[0],
            Python::Borrow(_) => {
                if self.ownership.is_owned(old) {
                    self.adjust_count(&mut copier.new, old, values[0], 1);
                }
                values[0]
            }
            Python::Own(nullable) => {
                // A frame is entered with plain nulls, which CPython may not understand.
                if let Some(Common::OsrValue(index, _)) = copier.old.common(inputs[0])
                    && (!nullable || self.layout.empty_slot == 0)
                    && let Some(slot) = self.slots.own.get_mut(index as usize)
                {
                    *slot = Some(values[0]);
                }
                values[0]
            }
            Python::Surrender | Python::SurrenderSoFar => {
                self.hand_over(copier, old, inputs[0]);
                values[0]
            }
            Python::Materialize(_) | Python::MaterializeIf(_) | Python::MaterializeOver => {
                self.hand_over(copier, old, inputs[1]);
                self.materialize(&mut copier.new, op, self.ownership.traits(inputs[1]), &values)
            }
            Python::Release(_) | Python::ReleaseQuietly => {
                self.release(copier, old);
                return None;
            }
            Python::Opaque(_, exit, has_handler) => {
                self.call_opaque(copier, old, &values, exit, has_handler)
            }
            _ => unreachable!("{op} is no effect that reaches lowering"),
        })
    }
}

impl Rewrite<Python, Machine> for Lowering<'_> {
    fn pure(&mut self, copier: &mut Copier<'_>, old: Node, operands: &[Node]) -> Node {
        match copier.old.op(old) {
            Python::Constant(address) => copier.new.int(address),
            Python::BoxBool => {
                let [yes, no] = [self.layout.true_object, self.layout.false_object]
                    .map(|object| copier.new.int(object));
                copier.new.select(operands[0], yes, no)
            }
            // The entry block asks for each of these before anything can write the frame.
            Python::Machine(Machine::Common(Common::OsrValue(index, _))) => {
                let frame = copier.new.parameter(FRAME);
                copier.new.load(frame, frame_slot(self.host, index as usize))
            }
            Python::Machine(op) => copier.keep_pure(op, operands),
            op => unreachable!("{op} does not float"),
        }
    }

    fn effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        self.fail_at_random(copier, old);
        let value = self.marking_call(copier, old, |this, copier| this.lower_effect(copier, old));
        if let Some(value) = value
            && self.ownership.is_owned(old)
        {
            copier.define(old, value);
            self.held.push(old);
        }
        for &dead in self.ownership.deaths(old) {
            self.let_go(copier, dead);
        }
        value
    }

    fn terminator(&mut self, copier: &mut Copier<'_>, old: Node) -> Sides {
        let op = match copier.old.op(old) {
            Python::Machine(op) => op,
            Python::Finish(_, position) => {
                self.finish(copier, old, position);
                return Sides::new();
            }
            Python::Suspend(_, position) => {
                self.suspend(copier, old, position);
                return Sides::new();
            }
            Python::HandBack(_, position, offset) => {
                self.hand_back(copier, old, position, offset);
                return Sides::new();
            }
            op => unreachable!("{op} ends no block"),
        };
        let operands = self.operands(copier, old);
        self.at_end[copier.block().index()] = Some((self.held.clone(), self.slots.clone()));
        copier.keep_terminator(op, &operands)
    }

    /// The copy of an opaque call is its status.
    fn catch(&mut self, copier: &mut Copier<'_>, call: Node) -> (Edge, Edge, Node) {
        self.at_end[copier.block().index()] = Some((self.held.clone(), self.slots.clone()));
        let status = copier.value(self, call);
        let [raised, returned] =
            copier.new.fork(Common::Branch(Hint::False, Safety::Plain), &[status]);
        (returned, raised, status)
    }

    fn leave(&mut self, copier: &mut Copier<'_>, to: Block) -> Vec<Node> {
        let (old, cfg, from) = (copier.old, copier.cfg, copier.block());
        let edge = cfg.edge_index(from);
        for &phi in cfg[to].phis.iter().filter(|&&phi| self.ownership.is_owned(phi)) {
            let input = old.values(phi)[edge];
            self.give_reference(copier, input, !self.liveness.is_live_in(to, input));
        }
        if cfg.is_header(to) && from < to {
            self.prepare_slots_for_loop(copier, to);
        }
        self.at_end[from.index()] = Some((Vec::new(), self.slots.clone()));
        copier.phi_inputs(self, to)
    }

    fn enter(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        copier.define_phis(values);
        self.stressed_state = None;
        let (old, cfg, block) = (copier.old, copier.cfg, copier.block());
        if block.index() == 0 {
            self.mark_own_time(copier);
        }
        let ends =
            cfg[block].predecessors.iter().filter_map(|from| self.at_end[from.index()].as_ref());
        let Some((held, _)) = ends.clone().next() else { return };
        self.held.clone_from(held);
        self.slots = Slots::common(ends.map(|(_, slots)| slots));

        // What is still held here comes from a fork, and only its other side needs it.
        for value in self.held.clone() {
            if !self.liveness.is_live_in(block, value) {
                self.let_go(copier, value);
            }
        }
        let phis = cfg[block].phis.iter().copied().filter(|&phi| old.rep(phi) == Some(Rep::Tagged));
        let live = self.liveness.live_in(block).chain(phis);
        self.held = live.filter(|&value| self.ownership.is_owned(value)).collect();
    }
}
