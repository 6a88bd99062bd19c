//! The invariants of value edges.
//!
//! - Every value is made before it is used, on every path, and only phis close cycles.
//! - A frame state is of limited depth and, with what it shares counted each time, of limited size.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Verdict, VerifyError};
use crate::{Block, Cfg, Common, Graph, Node, Operator, Rep};

const STATE_DEPTH_LIMIT: u32 = 128;
const STATE_SIZE_LIMIT: u32 = 100_000;

/// A block, and a position among its effects.
type Place = (Block, usize);

#[derive(Clone, Copy, Default)]
enum Status {
    #[default]
    Unseen,
    Open,
    /// The first place at which all that it depends on has been made.
    Made(Place),
}

struct Values<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    status: SecondaryMap<Node, Status>,
    /// The depth and the size of each state.
    extents: SecondaryMap<Node, (u32, u32)>,
}

impl<O: Operator> Graph<O> {
    pub(super) fn verify_values(&self, nodes: &[Node], cfg: &Cfg) -> Verdict {
        let mut values =
            Values { graph: self, cfg, status: SecondaryMap::new(), extents: SecondaryMap::new() };
        let is_phi = |node: &&Node| self.common(**node).is_some_and(Common::is_phi);
        let with_block = |&phi: &Node| Some((phi, cfg.block_of(self.controls(phi)[0])?));
        let phis: Vec<(Node, Block)> = nodes.iter().filter(is_phi).filter_map(with_block).collect();
        phis.iter().for_each(|&(phi, block)| values.status[phi] = Status::Made((block, 0)));
        for block in cfg.blocks() {
            let data = &cfg[block];
            for (index, &node) in [data.head].iter().chain(&data.effects).enumerate() {
                values.status[node] = Status::Made((block, index));
            }
            if let Some(call) = cfg.caught_call(block) {
                values.status[call] = Status::Made((data.successors[0], 0));
            }
        }

        for block in cfg.blocks() {
            for (index, &node) in
                cfg[block].effects.iter().chain(&cfg[block].terminator).enumerate()
            {
                let mut operands = self.operands(node).iter();
                operands.try_for_each(|&value| values.check(node, value, (block, index + 1)))?;
            }
        }
        for (phi, block) in phis {
            let inputs = self.values(phi);
            for &from in &cfg[block].predecessors {
                let edge = cfg.edge_index(from);
                // A counter's step and bounds go with its back edge.
                let is_last = edge + 1 == self.controls(cfg[block].head).len();
                let used = if is_last { &inputs[edge..] } else { &inputs[edge..=edge] };
                used.iter().try_for_each(|&value| values.check(phi, value, (from, usize::MAX)))?;
            }
        }
        Ok(())
    }
}

impl<O: Operator> Values<'_, O> {
    fn check(&mut self, user: Node, value: Node, (block, index): Place) -> Verdict {
        let made = self.earliest(value)?;
        let in_time = self.cfg.dominates(made.0, block) && (made.0 != block || made.1 < index);
        self.graph.require(in_time, user, "uses a value that is not made on every path to it")
    }

    fn earliest(&mut self, value: Node) -> Result<Place, VerifyError> {
        let graph = self.graph;
        let mut stack = vec![(value, false)];
        while let Some((node, inputs_done)) = stack.pop() {
            match self.status[node] {
                Status::Made(_) => {}
                Status::Open if inputs_done => self.status[node] = Status::Made(self.place(node)?),
                Status::Open => return Err(graph.broken(node, "depends on itself")),
                Status::Unseen => {
                    let is_fixed = graph.op(node).info().outputs.effects > 0
                        || graph.common(node).is_some_and(Common::is_phi);
                    graph.require(!is_fixed, node, "is used on a path that it is not on")?;
                    self.status[node] = Status::Open;
                    stack.push((node, true));
                    stack.extend(graph.operands(node).iter().map(|&input| (input, false)));
                }
            }
        }
        Ok(self.made(value))
    }

    fn made(&self, node: Node) -> Place {
        let Status::Made(place) = self.status[node] else { unreachable!("{node} was placed") };
        place
    }

    /// The place of a floating node whose inputs have theirs.
    fn place(&mut self, node: Node) -> Result<Place, VerifyError> {
        let (graph, cfg) = (self.graph, self.cfg);
        let inputs = graph.operands(node);
        if graph.rep(node) == Some(Rep::State) {
            let extents = inputs.iter().map(|&input| self.extents[input]);
            let (depth, size) = extents.fold((1, 1), |(depth, size), (inner_depth, inner_size)| {
                (u32::max(depth, inner_depth + 1), u32::saturating_add(size, inner_size.max(1)))
            });
            graph.require(depth <= STATE_DEPTH_LIMIT, node, "nests over 128 states")?;
            graph.require(size <= STATE_SIZE_LIMIT, node, "describes over 100,000 values")?;
            self.extents[node] = (depth, size);
        }
        let anchor = graph.controls(node).first().map_or(Some(Block::new(0)), |&c| cfg.block_of(c));
        let anchor =
            anchor.ok_or_else(|| graph.broken(node, "is used on a path that it is not on"))?;
        let needs = inputs.iter().map(|&input| self.made(input)).chain([(anchor, 0)]);
        let latest = needs.clone().max().expect("the anchor is among them");
        let nested = needs.clone().all(|(block, _)| cfg.dominates(block, latest.0));
        graph.require(nested, node, "combines values of different paths")?;
        let is_ready = graph.controls(node).is_empty() || latest.0 == anchor;
        graph.require(is_ready, node, "takes a value that is made after its control")?;
        Ok(latest)
    }
}
