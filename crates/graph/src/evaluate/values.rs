//! The values of one activation. A floating node is computed when it is first needed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::vectors::{self, Vector};
use super::{Evaluated, EvaluationError, World, arithmetic};
use crate::{Common, Graph, Machine, Node, Rep, runtime};

pub(super) type Bits = SmallVec<[u64; 4]>;

pub(super) struct Values<'a> {
    pub(super) graph: &'a Graph<Machine>,
    /// `None` for a parameter that the caller did not pass.
    pub(super) parameters: Vec<Option<u64>>,
    /// The address of the words that are shared with the caller.
    pub(super) shared_words: u64,
    /// The latest results of each phi and effect.
    pub(super) fixed: FxHashMap<Node, Bits>,
    /// The floating nodes that were computed since a loop last began an iteration.
    pub(super) floating: FxHashMap<Node, u64>,
    /// The latest lanes of each vector. In the other maps, zero stands for them.
    pub(super) vectors: FxHashMap<Node, Vector>,
}

impl Values<'_> {
    pub(super) fn set(&mut self, node: Node, bits: u64) {
        self.fixed.insert(node, Bits::from_slice(&[bits]));
    }

    pub(super) fn set_vector(&mut self, node: Node, vector: Vector) {
        self.vectors.insert(node, vector);
        self.set(node, 0);
    }

    pub(super) fn parameter(&self, index: u32) -> Evaluated<u64> {
        let missing =
            EvaluationError::Meaningless("a callee reads an argument that was not passed");
        self.parameters[index as usize].ok_or(missing)
    }

    fn known(&self, node: Node) -> Option<u64> {
        self.floating.get(&node).or_else(|| self.fixed.get(&node)?.first()).copied()
    }

    pub(super) fn of(&mut self, world: &mut World<'_>, nodes: &[Node]) -> Evaluated<Bits> {
        nodes.iter().map(|&node| self.get(world, node)).collect()
    }

    pub(super) fn get(&mut self, world: &mut World<'_>, root: Node) -> Evaluated<u64> {
        let graph = self.graph;
        let mut stack: SmallVec<[Node; 16]> = SmallVec::new();
        loop {
            let node = stack.last().copied().unwrap_or(root);
            if let Some(bits) = self.known(node) {
                if stack.pop().is_none() {
                    return Ok(bits);
                }
                continue;
            }
            let inputs = match graph.common(node) {
                Some(Common::Parameter(..) | Common::Projection(..)) => &[],
                _ => graph.values(node),
            };
            match inputs.iter().find(|&&input| self.known(input).is_none()) {
                Some(&unknown) => stack.push(unknown),
                None => {
                    world.spend(1)?;
                    let inputs: Bits = inputs.iter().filter_map(|&it| self.known(it)).collect();
                    let bits = self.compute(world, node, &inputs)?;
                    self.floating.insert(node, bits);
                }
            }
        }
    }

    fn compute(&mut self, world: &World<'_>, node: Node, inputs: &[u64]) -> Evaluated<u64> {
        let vectors = || self.graph.values(node).iter().map(|input| self.vectors[input]);
        let op = match self.graph.op(node) {
            Machine::Common(op) => op,
            Machine::SharedWords => return Ok(self.shared_words),
            Machine::VectorAny(lanes) => return Ok(vectors().any(|it| it.any(lanes)).into()),
            op if self.graph.rep(node) == Some(Rep::Vector) => {
                let vector = vectors::transform(op, &vectors().collect::<Vec<_>>());
                self.vectors.insert(node, vector);
                return Ok(0);
            }
            op => return Ok(arithmetic::compute(op, inputs)),
        };
        Ok(match op {
            Common::Parameter(index, ..) => self.parameter(index)?,
            Common::Projection(index, _) => self.fixed[&self.graph.values(node)[0]][index as usize],
            Common::IntConstant(word) | Common::PointerConstant(word) => word as u64,
            Common::FloatConstant(bits) => bits.0,
            Common::CompressedConstant(offset) => world.address(runtime::HEAP)? + u64::from(offset),
            Common::RelocatableConstant(symbol, addend) => {
                world.address(symbol)?.wrapping_add_signed(addend.into())
            }
            Common::Select(..) => inputs[if inputs[0] != 0 { 1 } else { 2 }],
            Common::LoopExitValue(_) => inputs[0],
            _ => unreachable!("the verifier lets no {op} be needed before it is made"),
        })
    }
}
