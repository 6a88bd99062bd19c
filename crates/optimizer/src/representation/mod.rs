//! Representation selection: keeps numbers out of boxes until something needs one.
//!
//! A number becomes a pair: its parts, and its box so far, which is [`UNBOXED`] until the first use
//! that needs an object. Pairs flow through phis, so a number remembers its box and is boxed at most
//! once. Where numbers of several types meet, one part says which it is, and none is converted. A phi
//! that is only sometimes a number is a pair too, whose parts count only when it has no box.
//!
//! A phi can give one number a second name, and the two names would then be boxed apart. So on
//! such an edge the number is boxed first if either name escapes. If neither does, only an exit can
//! box them, and it makes equal numbers one object; that leaves NaNs, which are boxed on the edge
//! unless a RejectNan has ruled them out.
//!
//! Requires: simplified phis. Removes: Box, Paired, RejectNan, AnyBoxless and SurrenderOver.

mod edges;
mod kinds;
mod parts;
mod questions;
mod sharing;

use pelamis_graph::copy::{self, Operands, Rewrite, Sides};
use pelamis_graph::{Block, Common, Edge, Graph, Node, Rep};
use rustc_hash::FxHashMap;

use self::kinds::{Analysis, Kinds, Others, needing_boxes};
use self::parts::Parts;
use crate::exit::{Shape, UNBOXED};
use crate::liveness::Liveness;
use crate::number::{Number, Numbers};
use crate::operators::Python;

type Copier<'a> = copy::Copier<'a, Python, Python>;

/// Keeps the ids of numbers apart from those that the builder gives its ObjectStates.
const NUMBER_IDS: u32 = 1 << 31;

/// If it `shares`, being a local at an opaque call is no escape. See [`sharing`].
pub(crate) fn select_representations(graph: &Graph<Python>, shares: bool) -> Graph<Python> {
    let cfg = graph.cfg();
    let mut pass = Selection {
        analysis: Analysis::new(graph, &cfg, shares),
        liveness: Liveness::new(graph, &cfg),
        parts: FxHashMap::default(),
        unboxed: FxHashMap::default(),
        asked: FxHashMap::default(),
        boxes: FxHashMap::default(),
        boxes_at_fork: FxHashMap::default(),
        states: FxHashMap::default(),
        regular: Vec::new(),
    };
    copy::rewrite(graph, &cfg, &mut pass)
}

/// All maps go from values of the original to values of the copy.
struct Selection<'a> {
    analysis: Analysis<'a>,
    liveness: Liveness<'a>,
    /// The parts of each pair.
    parts: FxHashMap<Node, Parts>,
    /// What each Unbox gave, with its block.
    unboxed: FxHashMap<Node, Vec<(Block, Number, Parts)>>,
    /// The type that the latest IsNumber has tested each value for.
    asked: FxHashMap<Node, Number>,
    /// The box so far of each value that may lack one, on the current path.
    boxes: FxHashMap<Node, Node>,
    boxes_at_fork: FxHashMap<Block, FxHashMap<Node, Node>>,
    /// The states copied since `boxes` last changed.
    states: FxHashMap<Node, Node>,
    /// The values that the current block has shown to be no NaN without a box.
    regular: Vec<Node>,
}

fn constant(copier: &mut Copier<'_>, address: i64) -> Node {
    copier.new.pure(Python::Constant(address), &[])
}

impl Selection<'_> {
    /// The copy of any operand; for a pair, its box so far.
    fn copy(&mut self, copier: &mut Copier<'_>, old: Node) -> Node {
        match copier.old.rep(old) {
            Some(Rep::State) => self.copy_state(copier, old),
            Some(Rep::Tagged) if self.analysis.kinds(old).may_lack_box() => self.boxes[&old],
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
            if let Some(numbers) = self.still_boxless(copier, value) {
                *input = self.describe(copier, value, numbers, *input);
            }
        }
        let state = copier.new.pure(copier.old.op(old), &inputs);
        self.states.insert(old, state);
        state
    }

    fn describe(
        &self,
        copier: &mut Copier<'_>,
        value: Node,
        numbers: Numbers,
        so_far: Node,
    ) -> Node {
        let (new, parts) = (&mut copier.new, self.parts[&value]);
        let (shape, fields) = match numbers.only() {
            Some(number @ (Number::Int | Number::Float)) => {
                let shape = if number == Number::Int { Shape::Int } else { Shape::Float };
                (shape, Operands::from_slice(&[parts.get(new, number.parts()[0]), so_far]))
            }
            _ => (Shape::Number, [so_far].into_iter().chain(parts.all(new)).collect()),
        };
        new.pure(
            Common::ObjectState(NUMBER_IDS | value.as_u32(), shape as u16, fields.len() as u32),
            &fields,
        )
    }

    /// The types that the value can have without a box, if it may lack one on the current path.
    fn still_boxless(&self, copier: &Copier<'_>, value: Node) -> Option<Numbers> {
        let made = matches!(
            copier.new.op(*self.boxes.get(&value)?),
            Python::Materialize(_) | Python::MaterializeOver | Python::MaterializeIf(true)
        );
        (!made).then(|| self.analysis.kinds(value).boxless)
    }

    /// Replaces a pair's box by what `op` makes of `first`, that box and `rest`.
    fn rebox(
        &mut self,
        copier: &mut Copier<'_>,
        value: Node,
        op: Python,
        first: Node,
        rest: &[Node],
    ) {
        let inputs: Operands = [first, self.boxes[&value]].iter().chain(rest).copied().collect();
        self.boxes.insert(value, copier.new.effect(op, &inputs));
        self.states.clear();
    }

    fn materialize(&mut self, copier: &mut Copier<'_>, value: Node) {
        let Some(numbers) = self.still_boxless(copier, value) else { return };
        let parts = self.parts[&value];
        if let Some(number @ (Number::Int | Number::Float)) = numbers.only() {
            let raw = parts.get(&mut copier.new, number.parts()[0]);
            return self.rebox(copier, value, Python::Materialize(number), raw, &[]);
        }
        let (always, parts) = (copier.new.int(1), parts.all(&mut copier.new));
        self.rebox(copier, value, Python::MaterializeIf(true), always, &parts);
    }

    /// What an Unbox on every path to here made of the value.
    fn proven(&self, copier: &Copier<'_>, value: Node) -> Option<(Number, Parts)> {
        let mut earlier = self.unboxed.get(&value)?.iter();
        let &(_, number, parts) =
            earlier.find(|(at, ..)| copier.cfg.dominates(*at, copier.block()))?;
        Some((number, parts))
    }

    fn kinds_here(&self, copier: &Copier<'_>, value: Node) -> Kinds {
        let kinds = self.analysis.kinds(value);
        self.proven(copier, value).map_or(kinds, |(number, _)| kinds.narrowed(number))
    }

    /// The parts that go with [`Self::kinds_here`].
    fn parts_here(&self, copier: &Copier<'_>, value: Node) -> Parts {
        let proven = self.proven(copier, value).map(|(_, parts)| parts);
        proven.or_else(|| self.parts.get(&value).copied()).unwrap_or_default()
    }

    /// Notes the parts of a number that has just been made.
    fn begin(&mut self, copier: &mut Copier<'_>, old: Node, number: Number) {
        let raw = &copier.old.values(old)[..number.parts().len()];
        let raw: Operands = raw.iter().map(|&part| copier.value(self, part)).collect();
        self.parts.insert(old, Parts::of(&mut copier.new, number, &raw));
    }
}

impl Rewrite<Python, Python> for Selection<'_> {
    fn pure(&mut self, copier: &mut Copier<'_>, old: Node, operands: &[Node]) -> Node {
        copier.keep_pure(copier.old.op(old), operands)
    }

    fn effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        let (mut op, values) = (copier.old.op(old), copier.old.values(old));
        let may_be =
            |this: &Self, others| this.kinds_here(copier, values[0]).others.contains(others);
        match op {
            Python::Box(number, literal) => {
                self.begin(copier, old, number);
                if literal == 0 {
                    self.boxes.insert(old, constant(copier, UNBOXED));
                }
                return (literal != 0).then(|| constant(copier, literal));
            }
            Python::Paired(number) => {
                self.begin(copier, old, number);
                let so_far = copier.value(self, values[1]);
                self.boxes.insert(old, copier.new.effect(Python::OwnSoFar, &[so_far]));
                return None;
            }
            Python::Unbox(number, exit) => return Some(self.unbox(copier, old, number, exit)),
            Python::Imaginary(number) => {
                return Some(
                    self.parts_here(copier, values[0]).get(&mut copier.new, number.parts()[1]),
                );
            }
            Python::IsNumber(number) => return Some(self.is_number(copier, old, number)),
            Python::RejectNan(exit) => {
                self.reject_nan(copier, old, exit);
                return None;
            }
            Python::AnyBoxless(_) => return Some(self.any_boxless(copier, values)),
            Python::Is(0) if !may_be(self, Others::NULL) => return Some(copier.new.int(0)),
            Python::Release(_) if !may_be(self, Others::UNKNOWN) => {
                let object = self.copy(copier, values[0]);
                return Some(copier.new.effect(Python::ReleaseQuietly, &[object]));
            }
            Python::Opaque(..) if self.analysis.shares => {
                self.share_boxes(copier, copier.old.frame_state(old).expect("it has an exit"));
            }
            Python::SurrenderOver => {
                if self.still_boxless(copier, values[0]) == Some(Numbers::of(Number::Float)) {
                    let replaced = copier.value(self, values[1]);
                    let raw = self.parts[&values[0]].get(&mut copier.new, Number::Float.parts()[0]);
                    self.rebox(copier, values[0], Python::MaterializeOver, raw, &[replaced]);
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

    fn leave(&mut self, copier: &mut Copier<'_>, to: Block) -> Vec<Node> {
        self.pass_values(copier, to)
    }

    fn enter(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        self.take_values(copier, values);
    }
}
