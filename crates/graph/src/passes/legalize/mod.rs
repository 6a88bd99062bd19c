//! Rewrites what a processor has no notion of in terms of what it has.
//!
//! Ensures that only these are left for a back end:
//!
//! - Words and floats. A state that listed a reference says so by its types.
//! - Calls of addresses that neither throw nor deoptimize. An exception is one more result.
//! - Exits with their own frame states, and switches that suit a jump table.
//! - Throw, for a point that is never passed. Traps and allocation call the [`runtime`].
//!
//! A Critical check is followed by a SpeculationBarrier. Cost: a copy, if anything must change.

mod calls;
mod states;

use cranelift_entity::EntityRef;

use super::{lower_switches, resolve_checkpoints};
use crate::copy::{Copier as AnyCopier, Rewrite, Sides, rewrite};
use crate::linkage::{Abi, CallDescriptor, Effects};
use crate::runtime::{self, UNREACHABLE};
use crate::{
    Access, AliasSet, Common, Edge, Graph, Hint, Machine, Memory, Node, Operator, Rep, Symbol,
};

type Copier<'a> = AnyCopier<'a, Machine, Machine>;

/// The graph as a back end can take it, or `None` if it already is. The run time is called as `abi`
/// says.
pub fn legalize(graph: &Graph<Machine>, abi: &Abi) -> Option<Graph<Machine>> {
    if graph.descriptor().is_plain() && !graph.has(|op| !is_legal(op)) {
        return None;
    }
    let mut graph = graph.clone();
    resolve_checkpoints(&mut graph);
    lower_switches(&mut graph);
    Some(rewrite(&graph, &graph.cfg(), &mut Legalize { abi, thrown: None }))
}

fn is_legal(op: Machine) -> bool {
    use Common::*;
    let is_abstract = op.common().is_some_and(|op| {
        op.is_critical()
            || matches!(op, RelocatableConstant(_, addend) if addend != 0)
            || matches!(
                op,
                OsrValue(..)
                    | Switch(_)
                    | Throw
                    | TrapIf(_)
                    | TrapUnless(_)
                    | Unreachable
                    | Checkpoint
                    | BeginRegion(_)
                    | ArgumentsElementsState(_)
                    | ArgumentsLengthState
            )
    });
    !is_abstract
        && op.info().rep != Some(Rep::Tagged)
        && op.descriptor().is_none_or(CallDescriptor::is_plain)
}

/// Reads what the compiler knows nothing about.
fn load(copier: &mut Copier<'_>, address: Node, offset: i32, rep: Rep) -> Node {
    let alias = AliasSet::ALL | AliasSet::VOLATILE;
    copier
        .new
        .effect(Machine::Load(Access { memory: Memory::holding(rep), offset, alias }), &[address])
}

fn offset(copier: &mut Copier<'_>, address: Node, bytes: i64) -> Node {
    let bytes = copier.new.int(bytes);
    copier.new.pure(Machine::Add, &[address, bytes])
}

struct Legalize<'a> {
    abi: &'a Abi,
    /// The path on which the last call threw, and the exception, until its handler takes them.
    thrown: Option<(Edge, Node)>,
}

impl Legalize<'_> {
    fn call_runtime(&self, copier: &mut Copier<'_>, function: Symbol, argument: i64) -> Node {
        let effects = Effects::writing(AliasSet::NONE);
        let callee = CallDescriptor::c("runtime", self.abi, &[Rep::Word], Some(Rep::Word), effects);
        let inputs = [copier.new.symbol(function), copier.new.int(argument)];
        copier.new.effect(Common::Call(callee), &inputs)
    }

    fn trap(&self, copier: &mut Copier<'_>, id: u32) {
        self.call_runtime(copier, runtime::TRAP, id.into());
        copier.new.terminate(Common::Throw, &[]);
    }

    fn trap_if(&self, copier: &mut Copier<'_>, condition: Node, truth: bool, id: u32) {
        let [yes, no] = copier.new.branch(condition, if truth { Hint::False } else { Hint::True });
        let (trapped, passed) = if truth { (yes, no) } else { (no, yes) };
        if let Some(edge) = trapped {
            copier.new.enter(edge);
            self.trap(copier, id);
        }
        passed.into_iter().for_each(|edge| copier.new.enter(edge));
    }
}

impl Rewrite<Machine, Machine> for Legalize<'_> {
    fn descriptor(&mut self, old: &'static CallDescriptor) -> &'static CallDescriptor {
        old.plain()
    }

    fn enter(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        copier.define_phis(values);
        let (graph, cfg, block) = (copier.old, copier.cfg, copier.block());
        if let Some(frame) = graph.descriptor().frame.filter(|_| block.index() == 0) {
            let frame = copier.new.parameter(frame);
            for (node, slot) in graph.osr_values(cfg) {
                let value = load(
                    copier,
                    frame,
                    8 * slot as i32,
                    graph.rep(node).map_or(Rep::Word, Rep::untagged),
                );
                copier.define(node, value);
            }
        }
        let fork = cfg[block].predecessors.first().and_then(|&from| cfg[from].terminator);
        if fork.and_then(|fork| graph.common(fork)).is_some_and(Common::is_critical) {
            copier.new.effect(Machine::SpeculationBarrier, &[]);
        }
    }

    fn pure(&mut self, copier: &mut Copier<'_>, old: Node, operands: &[Node]) -> Node {
        use Common::*;
        let op = match copier.old.op(old) {
            Machine::Reinterpret(_) => return operands[0],
            Machine::Common(state) if copier.old.rep(old) == Some(Rep::State) => {
                return states::legal_state(copier, old, state, operands);
            }
            Machine::Common(CompressedConstant(bytes)) => {
                let heap = copier.new.symbol(runtime::HEAP);
                return offset(copier, heap, bytes.into());
            }
            Machine::Common(RelocatableConstant(symbol, addend)) => {
                let address = copier.new.symbol(symbol);
                return offset(copier, address, addend.into());
            }
            Machine::Common(PointerConstant(address)) => IntConstant(address).into(),
            Machine::Common(Parameter(index, rep, name)) => {
                Parameter(index, rep.untagged(), name).into()
            }
            Machine::Common(Projection(index, rep)) => Projection(index, rep.untagged()).into(),
            Machine::Common(Select(rep, hint)) => Select(rep.untagged(), hint).into(),
            op => op,
        };
        copier.keep_pure(op, operands)
    }

    fn effect(&mut self, copier: &mut Copier<'_>, old: Node) -> Option<Node> {
        let operands = copier.operands(self, old);
        let as_word = |access: Access| match access.memory {
            Memory::Reference => Access { memory: Memory::I64, ..access },
            _ => access,
        };
        let op = match copier.old.op(old) {
            Machine::Load(access) => Machine::Load(as_word(access)),
            Machine::Store(access) => Machine::Store(as_word(access)),
            Machine::CallIf(callee) => Machine::CallIf(callee.plain()),
            Machine::CheckedCallIf(callee, exit) => Machine::CheckedCallIf(callee.plain(), exit),
            Machine::Allocate(_, fields) => {
                return Some(self.call_runtime(
                    copier,
                    runtime::ALLOCATE,
                    8 * fields.as_slice().len() as i64,
                ));
            }
            Machine::Common(Common::Call(callee)) => {
                return Some(self.call(copier, old, callee, &operands));
            }
            Machine::Common(trap @ (Common::TrapIf(id) | Common::TrapUnless(id))) => {
                self.trap_if(copier, operands[0], trap == Common::TrapIf(id), id);
                return None;
            }
            Machine::Common(Common::Unreachable) => {
                self.trap(copier, UNREACHABLE);
                return None;
            }
            op => op,
        };
        let value = copier.keep_effect(op, &operands);
        if op.common().is_some_and(Common::is_critical) {
            copier.new.effect(Machine::SpeculationBarrier, &[]);
        }
        value
    }

    fn catch(&mut self, copier: &mut Copier<'_>, _: Node) -> (Edge, Edge, Node) {
        let (thrown, exception) = self.thrown.take().expect("the call was just copied");
        (copier.new.leave(), thrown, exception)
    }

    fn terminator(&mut self, copier: &mut Copier<'_>, old: Node) -> Sides {
        let mut operands = copier.operands(self, old);
        match copier.old.common(old).expect("only common operators end a block") {
            Common::Throw => self.trap(copier, UNREACHABLE),
            Common::TailCall(callee) => {
                let inputs = calls::plain_inputs(copier, callee, &operands);
                copier.new.terminate(Common::TailCall(callee.plain()), &inputs);
            }
            Common::Return(_) => {
                operands.extend(copier.old.descriptor().throws().then(|| copier.new.int(0)));
                copier.new.terminate(Common::Return(operands.len() as u32 - 1), &operands);
            }
            op => return copier.keep_terminator(op.into(), &operands),
        }
        Sides::new()
    }
}
