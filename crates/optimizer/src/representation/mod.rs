//! Representation selection: keeps numbers out of boxes until something needs one.
//!
//! A number becomes a pair: its raw value, and its box so far, which is [`UNBOXED`] until the first
//! use that needs an object. Pairs flow through phis, so a number remembers its box and is boxed at
//! most once. A phi that is only sometimes a number is a pair too, whose raw half counts only when
//! the other is `UNBOXED`.
//!
//! A phi can give one number a second name, and the two names would then be boxed apart. So on
//! such an edge the number is boxed first if either name escapes. If neither does, only an exit can
//! box them, and it makes equal numbers one object; that leaves NaNs, which are boxed on the edge.
//!
//! Requires: simplified phis. Removes: Box, Paired, AnyBoxless and SurrenderOver.

mod kinds;

use std::ops::RangeInclusive;

use cranelift_entity::EntityRef;
use pelamis_graph::copy::{self, Operands, Rewrite, Sides};
use pelamis_graph::{Block, Common, Edge, Exit, Graph, Hint, Machine, Node, Rep};
use rustc_hash::FxHashMap;

use self::kinds::{Analysis, Kinds, needing_boxes};
use crate::exit::UNBOXED;
use crate::liveness::Liveness;
use crate::operators::{Number, Python};

type Copier<'a> = copy::Copier<'a, Python, Python>;

/// The ints of which CPython keeps one each, so that boxing one again gives the same object.
const SHARED_INTS: RangeInclusive<i64> = -5..=256;

/// Keeps the ids of numbers apart from those that the builder gives its ObjectStates.
const NUMBER_IDS: u32 = 1 << 31;

pub(crate) fn select_representations(graph: &Graph<Python>) -> Graph<Python> {
    let cfg = graph.cfg();
    let mut pass = Selection {
        analysis: Analysis::new(graph, &cfg),
        liveness: Liveness::new(graph, &cfg),
        raw: FxHashMap::default(),
        unboxed: FxHashMap::default(),
        boxes: FxHashMap::default(),
        boxes_at_fork: FxHashMap::default(),
        states: FxHashMap::default(),
    };
    copy::rewrite(graph, &cfg, &mut pass)
}

/// All maps go from values of the original to values of the copy.
struct Selection<'a> {
    analysis: Analysis<'a>,
    liveness: Liveness<'a>,
    /// The raw half of each pair.
    raw: FxHashMap<Node, Node>,
    /// What each Unbox gave, with its block.
    unboxed: FxHashMap<Node, Vec<(Block, Number, Node)>>,
    /// The box so far of each value that may lack one, on the current path.
    boxes: FxHashMap<Node, Node>,
    boxes_at_fork: FxHashMap<Block, FxHashMap<Node, Node>>,
    /// The states copied since `boxes` last changed.
    states: FxHashMap<Node, Node>,
}

fn constant(copier: &mut Copier<'_>, address: i64) -> Node {
    copier.new.pure(Python::Constant(address), &[])
}

impl Selection<'_> {
    fn boxless(&self, value: Node) -> Option<Number> {
        self.analysis.kinds(value).when_boxless()
    }

    /// The copy of any operand; for a pair, its box so far.
    fn copy(&mut self, copier: &mut Copier<'_>, old: Node) -> Node {
        match copier.old.rep(old) {
            Some(Rep::State) => self.copy_state(copier, old),
            Some(Rep::Tagged) if self.boxless(old).is_some() => self.boxes[&old],
            _ => copier.value(self, old),
        }
    }

    fn copy_operands(&mut self, copier: &mut Copier<'_>, old: Node) -> Operands {
        copier.old.operands(old).iter().map(|&operand| self.copy(copier, operand)).collect()
    }

    fn copy_state(&mut self, copier: &mut Copier<'_>, old: Node) -> Node {
        if let Some(&state) = self.states.get(&old) {
            return state;
        }
        let mut inputs = self.copy_operands(copier, old);
        for (input, &value) in inputs.iter_mut().zip(copier.old.operands(old)) {
            if let Some(number) = self.still_boxless(copier, value) {
                let pair =
                    Common::ObjectState(NUMBER_IDS | value.as_u32(), number.shape() as u16, 2);
                *input = copier.new.pure(pair, &[self.raw[&value], *input]);
            }
        }
        let state = copier.new.pure(copier.old.op(old), &inputs);
        self.states.insert(old, state);
        state
    }

    /// The value's type, if it may lack a box on the current path.
    fn still_boxless(&self, copier: &Copier<'_>, value: Node) -> Option<Number> {
        let made = matches!(
            copier.new.op(*self.boxes.get(&value)?),
            Python::Materialize(_) | Python::MaterializeOver
        );
        self.boxless(value).filter(|_| !made)
    }

    /// Replaces a pair's box by what `op` makes of the pair and of `more`.
    fn rebox(&mut self, copier: &mut Copier<'_>, value: Node, op: Python, more: Option<Node>) {
        let inputs: Operands =
            [self.raw[&value], self.boxes[&value]].into_iter().chain(more).collect();
        self.boxes.insert(value, copier.new.effect(op, &inputs));
        self.states.clear();
    }

    fn materialize(&mut self, copier: &mut Copier<'_>, value: Node) {
        if let Some(number) = self.still_boxless(copier, value) {
            self.rebox(copier, value, Python::Materialize(number), None);
        }
    }

    /// What an Unbox on every path to here made of the value.
    fn proven(&self, copier: &Copier<'_>, value: Node) -> Option<(Number, Node)> {
        let mut earlier = self.unboxed.get(&value)?.iter();
        let &(_, number, raw) =
            earlier.find(|(at, ..)| copier.cfg.dominates(*at, copier.block()))?;
        Some((number, raw))
    }

    fn kinds_here(&self, copier: &Copier<'_>, value: Node) -> Kinds {
        let kinds = self.analysis.kinds(value);
        self.proven(copier, value).map_or(kinds, |(number, _)| kinds.narrowed(number))
    }

    /// The raw value, if the value is sure to be this number.
    fn known_raw(&self, copier: &Copier<'_>, value: Node, number: Number) -> Option<Node> {
        if self.analysis.kinds(value).always() == Some(number) {
            return Some(self.raw[&value]);
        }
        self.proven(copier, value).filter(|&(proven, _)| proven == number).map(|(_, raw)| raw)
    }

    /// Copies a question about an object. `if_boxless` is the answer for a pair without a box.
    fn ask(&mut self, copier: &mut Copier<'_>, old: Node, if_boxless: Node) -> Node {
        let (op, value) = (copier.old.op(old), copier.old.values(old)[0]);
        let operands = self.copy_operands(copier, old);
        if self.still_boxless(copier, value).is_none() {
            return copier.new.effect(op, &operands);
        }
        let boxless = copier.new.effect(Python::Is(UNBOXED), &operands[..1]);
        copier.new.choose(boxless, Hint::None, |new, boxless| {
            [if boxless { if_boxless } else { new.effect(op, &operands) }]
        })[0]
    }

    fn unbox(&mut self, copier: &mut Copier<'_>, old: Node, number: Number, exit: Exit) -> Node {
        let value = copier.old.values(old)[0];
        if let Some(raw) = self.known_raw(copier, value, number) {
            return raw;
        }
        let if_boxless = match self.still_boxless(copier, value) {
            Some(carried) if carried == number => self.raw[&value],
            Some(_) => {
                let operands = self.copy_operands(copier, old);
                let boxless = copier.new.effect(Python::Is(UNBOXED), &operands[..1]);
                copier.new.guard(boxless, false, exit, operands[1]);
                zero(copier, number)
            }
            None => zero(copier, number),
        };
        let raw = self.ask(copier, old, if_boxless);
        self.unboxed.entry(value).or_default().push((copier.block(), number, raw));
        raw
    }

    fn any_boxless(&self, copier: &mut Copier<'_>, values: &[Node]) -> Node {
        let mut any = copier.new.int(0);
        for value in values {
            if self.still_boxless(copier, *value).is_some() {
                let boxless = copier.new.effect(Python::Is(UNBOXED), &[self.boxes[value]]);
                any = copier.new.pure(Machine::Or, &[any, boxless]);
            }
        }
        any
    }

    /// The pairs that stay live into a block under their own names.
    fn passing(&self, block: Block) -> Vec<Node> {
        self.liveness.live_in(block).filter(|&value| self.boxless(value).is_some()).collect()
    }

    /// Boxes what the phis of `to` cannot carry, or would give a second name.
    fn prepare_edge(&mut self, copier: &mut Copier<'_>, to: Block, moves: &[(Node, Node)]) {
        for &(phi, input) in moves {
            let Some(number) = self.still_boxless(copier, input) else { continue };
            let phis = moves.iter().filter(|&&(_, other)| other == input).map(|&(phi, _)| phi);
            let names = phis.chain(self.liveness.is_live_in(to, input).then_some(input));
            let aliased = names.clone().count() > 1;
            if self.boxless(phi) != Some(number)
                || (aliased && names.clone().any(|name| self.analysis.escapes(name)))
            {
                self.materialize(copier, input);
            } else if aliased && number == Number::Float && names.clone().next() == Some(phi) {
                self.rebox(copier, input, Python::MaterializeNan, None);
            }
        }
    }

    /// Whether a literal can enter a phi without its box, so that the phi need not count it.
    fn sheds_box(&self, copier: &Copier<'_>, phi: Node, input: Node) -> bool {
        let Python::Box(number, 1..) = copier.old.op(input) else { return false };
        let int = copier.old.int_value(copier.old.values(input)[0]);
        self.boxless(phi) == Some(number) && int.is_some_and(|int| SHARED_INTS.contains(&int))
    }
}

fn zero(copier: &mut Copier<'_>, number: Number) -> Node {
    if number == Number::Int { copier.new.int(0) } else { copier.new.float(0.0) }
}

impl Rewrite<Python, Python> for Selection<'_> {
    fn pure(&mut self, copier: &mut Copier<'_>, old: Node, operands: &[Node]) -> Node {
        copier.keep_pure(copier.old.op(old), operands)
    }

    fn effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        let (mut op, values) = (copier.old.op(old), copier.old.values(old));
        match op {
            Python::Box(_, literal) => {
                let raw = copier.value(self, values[0]);
                self.raw.insert(old, raw);
                if literal == 0 {
                    self.boxes.insert(old, constant(copier, UNBOXED));
                }
                return (literal != 0).then(|| constant(copier, literal));
            }
            Python::Paired(_) => {
                let [raw, so_far] = [0, 1].map(|index| copier.value(self, values[index]));
                self.raw.insert(old, raw);
                self.boxes.insert(old, copier.new.effect(Python::OwnSoFar, &[so_far]));
                return None;
            }
            Python::Unbox(number, exit) => return Some(self.unbox(copier, old, number, exit)),
            Python::IsNumber(number) => {
                let kinds = self.kinds_here(copier, values[0]);
                let possible = kinds.intersects(Kinds::of(number) | Kinds::UNKNOWN);
                if !possible || kinds.always().is_some() {
                    return Some(copier.new.int(possible.into()));
                }
                let if_boxless = copier.new.int((self.boxless(values[0]) == Some(number)).into());
                return Some(self.ask(copier, old, if_boxless));
            }
            Python::AnyBoxless(_) => return Some(self.any_boxless(copier, values)),
            Python::Is(0) if !self.kinds_here(copier, values[0]).contains(Kinds::NULL) => {
                return Some(copier.new.int(0));
            }
            Python::Release(_) if !self.kinds_here(copier, values[0]).contains(Kinds::UNKNOWN) => {
                let object = self.copy(copier, values[0]);
                return Some(copier.new.effect(Python::ReleaseQuietly, &[object]));
            }
            Python::SurrenderOver => {
                if self.still_boxless(copier, values[0]) == Some(Number::Float) {
                    let replaced = copier.value(self, values[1]);
                    self.rebox(copier, values[0], Python::MaterializeOver, Some(replaced));
                }
                op = Python::Surrender;
            }
            _ => {}
        }
        needing_boxes(copier.old, old).for_each(|value| self.materialize(copier, value));
        let mut operands = self.copy_operands(copier, old);
        if op == Python::Surrender {
            operands.truncate(1);
        }
        copier.keep_effect(op, &operands)
    }

    fn terminator(&mut self, copier: &mut Copier<'_>, old: Node) -> Sides {
        needing_boxes(copier.old, old).for_each(|value| self.materialize(copier, value));
        let operands = self.copy_operands(copier, old);
        self.boxes_at_fork.insert(copier.block(), std::mem::take(&mut self.boxes));
        copier.keep_terminator(copier.old.op(old), &operands)
    }

    fn catch(&mut self, copier: &mut Copier<'_>, _: Node) -> (Edge, Edge, Node) {
        self.boxes_at_fork.insert(copier.block(), std::mem::take(&mut self.boxes));
        copier.new.catch()
    }

    /// Passes each phi's raw half and its box, and then the boxes of the pairs that live on.
    fn leave(&mut self, copier: &mut Copier<'_>, to: Block) -> Vec<Node> {
        let (old, edge) = (copier.old, copier.cfg.edge_index(copier.block()));
        let phis = copier.cfg[to].phis.iter();
        let moves: Vec<(Node, Node)> = phis.map(|&phi| (phi, old.values(phi)[edge])).collect();
        self.prepare_edge(copier, to, &moves);

        let mut values = Vec::new();
        for (phi, input) in moves {
            if let Some(number) = self.analysis.kinds(phi).carried() {
                let partial = self.raw.get(&input).filter(|_| self.boxless(input) == Some(number));
                let raw = self.known_raw(copier, input, number).or(partial.copied());
                values.push(raw.unwrap_or_else(|| zero(copier, number)));
            }
            let sheds = self.sheds_box(copier, phi, input);
            values.push(if sheds { constant(copier, UNBOXED) } else { self.copy(copier, input) });
        }
        values.extend(self.passing(to).iter().map(|value| self.boxes[value]));
        values
    }

    fn enter(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        let (cfg, block) = (copier.cfg, copier.block());
        self.states.clear();
        self.boxes.clear();
        let fork = cfg[block].predecessors.first().and_then(|from| self.boxes_at_fork.get(from));
        if let Some(boxes) = fork {
            return self.boxes.extend(self.passing(block).into_iter().map(|v| (v, boxes[&v])));
        }
        let mut values = values.iter().copied();
        let mut next = || values.next().expect("`leave` passes what `enter` takes");
        for &phi in &cfg[block].phis {
            if self.analysis.kinds(phi).carried().is_some() {
                self.raw.insert(phi, next());
            }
            if self.boxless(phi).is_some() {
                self.boxes.insert(phi, next());
            } else {
                copier.define(phi, next());
            }
        }
        if block.index() > 0 {
            self.boxes.extend(self.passing(block).into_iter().map(|value| (value, next())));
        }
    }
}
