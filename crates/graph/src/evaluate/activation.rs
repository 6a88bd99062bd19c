//! Runs one function, block by block, until it calls or ends.

use cranelift_entity::EntityRef;

use super::values::{Bits, Values};
use super::vectors::{Vector, bits_of};
use super::{Evaluated, EvaluationError, World, arithmetic, states};
use crate::linkage::CallDescriptor;
use crate::runtime::{self, Completion, UNREACHABLE, Value};
use crate::{
    Access, Block, Captured, CapturedFrame, Cfg, Common, Exit, ExitKind, Lanes, Machine, Memory,
    Node, ValueType,
};

/// Why an activation stopped.
pub(super) enum Pause {
    /// The values are the target and the arguments.
    Call(&'static CallDescriptor, Bits),
    TailCall(&'static CallDescriptor, Bits),
    End(Completion),
}

pub(super) struct Activation<'a> {
    pub(super) values: Values<'a>,
    cfg: &'a Cfg,
    block: Block,
    /// How many of the block's effects have begun.
    position: usize,
    checkpoint: Option<Node>,
}

impl<'a> Activation<'a> {
    pub(super) fn new(
        mut values: Values<'a>,
        cfg: &'a Cfg,
        world: &mut World<'_>,
    ) -> Evaluated<Self> {
        let graph = values.graph;
        if let Some(frame) = graph.descriptor().frame {
            world.spend(graph.node_count())?;
            for (node, index) in graph.osr_values(cfg) {
                let address = values.parameter(frame)?.wrapping_add(8 * u64::from(index));
                values.set(node, world.memory.load(address, Memory::I64)?);
            }
        }
        Ok(Self { values, cfg, block: Block::new(0), position: 0, checkpoint: None })
    }

    pub(super) fn run(&mut self, world: &mut World<'_>) -> Evaluated<Pause> {
        loop {
            world.spend(1)?;
            let data = &self.cfg[self.block];
            let pause = if let Some(&node) = data.effects.get(self.position) {
                self.position += 1;
                self.effect(world, node)?
            } else if let Some(node) = data.terminator {
                self.terminator(world, node)?
            } else {
                self.go(world, 0).map(|()| None)?
            };
            if let Some(pause) = pause {
                return Ok(pause);
            }
        }
    }

    /// Takes the results of the call at which it paused, or else the exception.
    pub(super) fn resume(
        &mut self,
        world: &mut World<'_>,
        outcome: Result<Bits, i64>,
    ) -> Evaluated<Pause> {
        let (graph, data) = (self.values.graph, &self.cfg[self.block]);
        let call = data.effects[self.position - 1];
        let pause = match (outcome, graph.op(call)) {
            (Err(exception), _) if self.cfg.caught_call(self.block) == Some(call) => {
                self.values.set(self.cfg[data.successors[1]].head, exception as u64);
                self.go(world, 1).map(|()| None)?
            }
            (Err(exception), _) => Some(Pause::End(Completion::Throw(exception))),
            (Ok(results), Machine::CheckedCallIf(_, exit))
                if results.first() == Some(&(Machine::FAILURE as u64)) =>
            {
                Some(self.leave(world, call, exit)?)
            }
            (Ok(results), op) => {
                let first = results.first().copied();
                // A slow path whose callee has no result still yields its word.
                if first.is_some() {
                    self.values.fixed.insert(call, results);
                }
                let is_lazy = matches!(op, Machine::Common(_)) && graph.frame_state(call).is_some();
                if is_lazy { self.leave_if_invalidated(world, call, first)? } else { None }
            }
        };
        pause.map_or_else(|| self.run(world), Ok)
    }

    fn effect(&mut self, world: &mut World<'_>, node: Node) -> Evaluated<Option<Pause>> {
        let (graph, op) = (self.values.graph, self.values.graph.op(node));
        let inputs = self.values.of(world, graph.values(node))?;
        let at = |offset: i32| inputs[0].wrapping_add_signed(offset.into());
        let value = match op {
            Machine::Common(op) => return self.common_effect(world, node, op, inputs),
            Machine::Load(access) => world.memory.load(at(access.offset), access.memory)?,
            Machine::Store(access) => {
                return world
                    .memory
                    .store(at(access.offset), access.memory, inputs[1])
                    .map(|()| None);
            }
            Machine::Increment(access, amount) => {
                let address = at(access.offset);
                let sum =
                    world.memory.load(address, Memory::I64)?.wrapping_add_signed(amount.into());
                return world.memory.store(address, Memory::I64, sum).map(|()| None);
            }
            Machine::Allocate(_, fields) => world.memory.allocate(8 * fields.as_slice().len())?,
            Machine::SpeculationBarrier => return Ok(None),
            Machine::VectorLane(lanes, index) => {
                self.values.vectors[&graph.values(node)[0]].lane(lanes, index.into())
            }
            Machine::VectorSplat(_)
            | Machine::VectorIndices(_)
            | Machine::VectorLoad(..)
            | Machine::VectorStore(..) => {
                return self.vector_effect(world, node, &inputs).map(|()| None);
            }
            Machine::CallIf(descriptor) | Machine::CheckedCallIf(descriptor, _) => {
                self.values.set(node, inputs[1]);
                return Ok((inputs[0] != 0).then(|| Pause::Call(descriptor, inputs[2..].into())));
            }
            _ => match (arithmetic::try_compute(op, inputs[0] as i64, inputs[1] as i64), op) {
                (Some(value), _) => value as u64,
                (
                    None,
                    Machine::CheckedAdd(exit)
                    | Machine::CheckedSubtract(exit)
                    | Machine::CheckedMultiply(exit),
                ) => return self.leave(world, node, exit).map(Some),
                (None, _) => {
                    return Err(EvaluationError::Meaningless(
                        "a division is by zero, or overflows",
                    ));
                }
            },
        };
        self.values.set(node, value);
        Ok(None)
    }

    fn vector_effect(
        &mut self,
        world: &mut World<'_>,
        node: Node,
        inputs: &[u64],
    ) -> Evaluated<()> {
        let graph = self.values.graph;
        let places = |lanes: Lanes, access: Access| {
            let first = inputs[0].wrapping_add_signed(access.offset.into());
            (0..lanes.count()).map(move |it| first.wrapping_add((it * access.memory.size()).into()))
        };
        let vector = match graph.op(node) {
            Machine::VectorSplat(lanes) => Vector::new(lanes, |_| inputs[0]),
            Machine::VectorIndices(lanes) => Vector::new(lanes, |index| index as u64),
            Machine::VectorLoad(lanes, access) => {
                let load = |place| world.memory.load(place, bits_of(access.memory));
                let loaded: Bits = places(lanes, access).map(load).collect::<Evaluated<_>>()?;
                Vector::new(lanes, |index| loaded[index])
            }
            Machine::VectorStore(lanes, access) => {
                let vector = self.values.vectors[&graph.values(node)[1]];
                return places(lanes, access).enumerate().try_for_each(|(index, place)| {
                    world.memory.store(place, bits_of(access.memory), vector.lane(lanes, index))
                });
            }
            op => unreachable!("{op} is no such effect"),
        };
        self.values.set_vector(node, vector);
        Ok(())
    }

    fn common_effect(
        &mut self,
        world: &mut World<'_>,
        node: Node,
        op: Common,
        inputs: Bits,
    ) -> Evaluated<Option<Pause>> {
        if op.requires().is_some_and(|truth| truth == (inputs[0] != 0)) {
            return Ok(None);
        }
        match op {
            Common::Call(descriptor) => return Ok(Some(Pause::Call(descriptor, inputs))),
            Common::TrapIf(id) | Common::TrapUnless(id) => return Ok(Some(trap(id))),
            Common::Unreachable => return Ok(Some(trap(UNREACHABLE))),
            Common::DeoptimizeIf(exit, _) | Common::DeoptimizeUnless(exit, _) => {
                return self.leave(world, node, exit).map(Some);
            }
            Common::Require(exit) => {
                let checkpoint = self.checkpoint.expect("the verifier found one in force");
                return self.leave(world, checkpoint, exit).map(Some);
            }
            Common::Checkpoint => self.checkpoint = Some(node),
            Common::FinishRegion(_) => self.values.set(node, inputs[0]),
            _ => {}
        }
        Ok(None)
    }

    fn terminator(&mut self, world: &mut World<'_>, node: Node) -> Evaluated<Option<Pause>> {
        let (graph, cfg) = (self.values.graph, self.cfg);
        let inputs = self.values.of(world, graph.values(node))?;
        let side = match graph.common(node).expect("only common operators end a block") {
            Common::Branch(..) => usize::from(inputs[0] == 0),
            Common::Switch(_) => {
                let sides = &cfg[self.block].successors;
                world.spend(sides.len())?;
                let matches = |&to: &Block| match graph.common(cfg[to].head) {
                    Some(Common::IfValue(value, ..)) => value as u64 == inputs[0],
                    _ => true,
                };
                sides.iter().position(matches).expect("the default is last")
            }
            Common::Return(_) => {
                let results = graph.descriptor().results.iter().zip(&inputs[1..]);
                let values = results.map(|(place, &bits)| Value::from_bits(place.rep, bits));
                return Ok(Some(Pause::End(Completion::Return(values.collect()))));
            }
            Common::TailCall(descriptor) => return Ok(Some(Pause::TailCall(descriptor, inputs))),
            Common::Deoptimize(exit) => return self.leave(world, node, exit).map(Some),
            _ => return Ok(Some(trap(UNREACHABLE))),
        };
        self.go(world, side).map(|()| None)
    }

    /// Moves to one of the current block's successors.
    fn go(&mut self, world: &mut World<'_>, side: usize) -> Evaluated<()> {
        let (graph, cfg) = (self.values.graph, self.cfg);
        let (to, edge) = (cfg[self.block].successors[side], cfg.edge_index(self.block));
        let phis = &cfg[to].phis;
        world.spend(phis.len())?;
        let inputs: Vec<Node> = phis.iter().map(|&phi| graph.values(phi)[edge]).collect();
        let passed = self.values.of(world, &inputs)?;
        if to <= self.block {
            phis.iter().try_for_each(|&phi| self.check_counter(world, phi))?;
        }
        if cfg.is_header(to) {
            self.values.floating = Default::default();
        }
        let vector = |(&phi, input)| Some((phi, *self.values.vectors.get(input)?));
        let vectors: Vec<_> = phis.iter().zip(&inputs).filter_map(vector).collect();
        self.values.vectors.extend(vectors);
        phis.iter().zip(passed).for_each(|(&phi, bits)| self.values.set(phi, bits));
        (self.block, self.position) = (to, 0);
        Ok(())
    }

    /// Holds an InductionVariablePhi to what it claims, since passes believe it.
    fn check_counter(&mut self, world: &mut World<'_>, phi: Node) -> Evaluated<()> {
        let graph = self.values.graph;
        let Some(Common::InductionVariablePhi(_)) = graph.common(phi) else { return Ok(()) };
        let counter = self.values.get(world, phi)? as i64;
        let inputs = self.values.of(world, &graph.values(phi)[1..])?;
        let (next, step) = (inputs[0] as i64, inputs[1] as i64);
        let is_short = |&bound: &u64| (bound as i64).cmp(&counter) == step.cmp(&0);
        let holds = next == counter.wrapping_add(step) && inputs[2..].iter().all(is_short);
        let broken = EvaluationError::Meaningless("a counter breaks its step or its bounds");
        if holds { Ok(()) } else { Err(broken) }
    }

    fn capture(&mut self, world: &mut World<'_>, node: Node) -> Evaluated<CapturedFrame> {
        let state = self.values.graph.frame_state(node).expect("the node has an exit");
        states::capture(&mut self.values, world, state)
    }

    fn leave(&mut self, world: &mut World<'_>, node: Node, exit: Exit) -> Evaluated<Pause> {
        let frame = self.capture(world, node)?;
        Ok(Pause::End((world.on_deoptimize)(exit, frame)))
    }

    fn leave_if_invalidated(
        &mut self,
        world: &mut World<'_>,
        call: Node,
        result: Option<u64>,
    ) -> Evaluated<Option<Pause>> {
        let graph = self.values.graph;
        if world.memory.load(world.address(runtime::INVALIDATED)?, Memory::I64)? == 0 {
            return Ok(None);
        }
        let mut frame = self.capture(world, call)?;
        if let Some(Common::FrameState(_, combine, ..)) =
            graph.frame_state(call).and_then(|it| graph.common(it))
            && let (Some(bits), Some(rep), Captured::List(stack)) =
                (result, graph.rep(call), &mut frame.stack)
        {
            combine.apply(stack, Captured::scalar(ValueType::of(rep), bits));
        }
        let exit = Exit { kind: ExitKind::Lazy, ..Exit::default() };
        Ok(Some(Pause::End((world.on_deoptimize)(exit, frame))))
    }
}

fn trap(id: u32) -> Pause {
    Pause::End(Completion::Trap(id))
}
