//! Chooses target nodes for machine operators, as a copy of the graph.
//!
//! A rule looks at the original's shape and asks for the copies of only those inputs that it does
//! not absorb. What no rule asks for is dead in the copy.

mod arithmetic;
mod flags;
mod memory;
mod vectors;

use cranelift_entity::SecondaryMap;
use pelamis_graph::copy::{self, Rewrite, Sides};
use pelamis_graph::linkage::CallDescriptor;
use pelamis_graph::{Cfg, Common, Exit, Graph, Hint, Machine, Node, Rep};

use super::{X64, make};
use crate::Error;
use crate::target::TargetNode;

type Copier<'a> = copy::Copier<'a, Machine, X64>;

pub(crate) fn select(graph: &Graph<Machine>) -> Result<Graph<X64>, Error> {
    let cfg = graph.cfg();
    let uses = count_uses(graph, &cfg);
    let mut selector =
        Selector { graph, uses, epoch: 0, loaded_in: SecondaryMap::new(), error: None };
    let selected = copy::rewrite(graph, &cfg, &mut selector);
    selector.error.map_or(Ok(selected), Err)
}

/// How many value edges lead to each node from nodes that are not dead.
fn count_uses(graph: &Graph<Machine>, cfg: &Cfg) -> SecondaryMap<Node, u32> {
    let mut uses = SecondaryMap::with_capacity(graph.node_count());
    let fixed = |block| cfg[block].effects.iter().chain(&cfg[block].terminator);
    let mut work: Vec<Node> = cfg.blocks().flat_map(fixed).copied().collect();
    while let Some(node) = work.pop() {
        for &input in graph.operands(node) {
            uses[input] += 1;
            if uses[input] == 1 && graph.effects(input).is_empty() {
                work.push(input);
            }
        }
    }
    uses
}

/// Unless they are called `copy`, the nodes that its methods take belong to the original.
struct Selector<'a> {
    graph: &'a Graph<Machine>,
    uses: SecondaryMap<Node, u32>,
    /// Advances with each block, and with each node that may write memory.
    epoch: u32,
    /// The epoch of each Load.
    loaded_in: SecondaryMap<Node, u32>,
    error: Option<Error>,
}

impl Rewrite<Machine, X64> for Selector<'_> {
    fn pure(&mut self, copier: &mut Copier<'_>, old: Node, operands: &[Node]) -> Node {
        match self.graph.op(old) {
            Machine::Common(Common::Select(rep, hint)) => {
                let (condition, yes, no) = (self.graph.values(old)[0], operands[1], operands[2]);
                if rep == Rep::Word && hint == Hint::None {
                    let (flags, condition) = self.simple_test(copier, condition);
                    return make::select(&mut copier.new, flags, no, yes, condition);
                }
                let (flags, outcome) = self.test(copier, condition, false);
                let make = if rep == Rep::Word { make::select_by_jump } else { make::float_select };
                make(&mut copier.new, flags, no, yes, outcome)
            }
            Machine::Common(Common::RelocatableConstant(symbol, _)) => {
                make::symbol_address(&mut copier.new, symbol)
            }
            Machine::SharedWords => make::shared_words(&mut copier.new),
            Machine::Common(common) => copier.keep_pure(common.into(), operands),
            op if op.is_test() => self.truth_value(copier, old),
            op if self.graph.rep(old) == Some(Rep::Vector) => {
                vectors::compute(&mut copier.new, op, operands)
            }
            _ => self.arithmetic(copier, old, operands),
        }
    }

    fn effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        let op = self.graph.op(old);
        let copy = match op {
            Machine::Load(access) => {
                self.loaded_in[old] = self.epoch;
                return Some(self.load(copier, old, access));
            }
            Machine::Common(
                guard @ (Common::DeoptimizeIf(exit, _) | Common::DeoptimizeUnless(exit, _)),
            ) => {
                let &[condition, state] = self.graph.operands(old) else { unreachable!() };
                let (flags, outcome) = self.test(copier, condition, true);
                let leaves_if = matches!(guard, Common::DeoptimizeIf(..));
                let outcome = if leaves_if { outcome } else { !outcome };
                let state = copier.value(self, state);
                make::exit_if(&mut copier.new, flags, state, outcome, exit);
                return None;
            }
            Machine::Divide | Machine::Remainder => return Some(self.division(copier, old)),
            Machine::CheckedAdd(exit)
            | Machine::CheckedSubtract(exit)
            | Machine::CheckedMultiply(exit) => return Some(self.checked(copier, old, exit)),
            Machine::Store(access) => self.store(copier, old, access),
            Machine::Increment(access, amount) => {
                let (base, index, address) = self.address_of(copier, old, access);
                make::add_to_memory(&mut copier.new, base, index, address, amount)
            }
            Machine::VectorSplat(_) | Machine::VectorIndices(_) | Machine::VectorLane(..) => {
                let operands = copier.operands(self, old);
                return Some(vectors::compute(&mut copier.new, op, &operands));
            }
            Machine::VectorLoad(lanes, access) => {
                let place = self.address_of(copier, old, access);
                return Some(vectors::load(&mut copier.new, lanes, access.memory.size(), place));
            }
            Machine::VectorStore(lanes, access) => {
                let (place, value) =
                    (self.address_of(copier, old, access), self.graph.values(old)[1]);
                let value = copier.value(self, value);
                vectors::store(&mut copier.new, lanes, access.memory.size(), place, value)
            }
            Machine::SpeculationBarrier => make::fence(&mut copier.new),
            Machine::CallIf(descriptor) => self.call_if(copier, old, descriptor, None),
            Machine::CheckedCallIf(descriptor, exit) => {
                self.call_if(copier, old, descriptor, Some(exit))
            }
            Machine::Common(common) => {
                let operands = copier.operands(self, old);
                copier.new.effect(common, &operands)
            }
            _ => unreachable!("{op} has no effect"),
        };
        self.epoch += 1;
        Some(copy)
    }

    fn terminator(&mut self, copier: &mut Copier<'_>, old: Node) -> Sides {
        match self.graph.common(old).expect("only common operators end a block") {
            Common::Branch(hint, _) => {
                let (flags, outcome) = self.test(copier, self.graph.values(old)[0], true);
                make::branch(&mut copier.new, flags, outcome, hint).map(Some).into()
            }
            common => {
                let operands = copier.operands(self, old);
                copier.keep_terminator(common.into(), &operands)
            }
        }
    }

    fn enter(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        self.epoch += 1;
        copier.define_phis(values);
    }
}

impl Selector<'_> {
    fn call_if(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        descriptor: &'static CallDescriptor,
        exit: Option<Exit>,
    ) -> Node {
        self.error = self.error.take().or(X64::check_descriptor(descriptor).err());
        let values = self.graph.values(old);
        let (flags, outcome) = self.test(copier, values[0], true);
        let word = self.optional(copier, (self.uses[old] > 0).then_some(values[1]));
        let call: copy::Operands = values[2..].iter().map(|&it| copier.value(self, it)).collect();
        match exit.zip(self.graph.frame_state(old)) {
            Some((exit, state)) => {
                let state = copier.value(self, state);
                let new = &mut copier.new;
                make::checked_call_if(new, flags, word, &call, state, outcome, descriptor, exit)
            }
            None => make::call_if(&mut copier.new, flags, word, &call, outcome, descriptor),
        }
    }

    /// The copy of an operand that may be missing.
    fn optional(&mut self, copier: &mut Copier<'_>, node: Option<Node>) -> Node {
        match node {
            Some(node) => copier.value(self, node),
            None => make::no_register(&mut copier.new),
        }
    }

    /// The value of a constant that an instruction can hold.
    fn immediate(&self, node: Node) -> Option<i32> {
        self.graph.int_value(node)?.try_into().ok()
    }

    /// The inputs of a node of two, if it is an `op`.
    fn inputs_of(&self, op: Machine, node: Node) -> Option<(Node, Node)> {
        match *self.graph.values(node) {
            [left, right] if self.graph.op(node) == op => Some((left, right)),
            _ => None,
        }
    }
}
