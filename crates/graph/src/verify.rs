//! Checks the invariants that passes rely on.
//!
//! - Every edge leads to a node that has an output of its kind, and frame states are FrameStates.
//! - A phi has one input for each path into its Merge or Loop, each of its own representation.
//! - Loops are reducible, and exactly the Loop nodes head them.
//! - A fork has both its projections.
//! - No effect is skipped: each one follows the last effect on its path.
//! - Every value is made before it is used, on every path.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Block, Cfg, Common, Graph, Node, Operator, Properties, Rep};

/// A broken invariant.
#[derive(Debug, thiserror::Error)]
#[error("{node} ({operator}) {problem}")]
pub struct VerifyError {
    node: Node,
    operator: String,
    problem: &'static str,
}

/// A block, and a position among its effects.
type Place = (Block, usize);

impl<O: Operator> Graph<O> {
    /// Checks the graph's invariants.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.reachable().into_iter().try_for_each(|node| self.verify_edges(node))?;
        let cfg = Cfg::try_new(self).map_err(|_| self.broken(self.end(), "is irreducible"))?;
        self.verify_blocks(&cfg)?;
        self.verify_dominance(&cfg)
    }

    fn broken(&self, node: Node, problem: &'static str) -> VerifyError {
        VerifyError { node, operator: self.op(node).to_string(), problem }
    }

    fn require(&self, holds: bool, node: Node, problem: &'static str) -> Result<(), VerifyError> {
        if holds { Ok(()) } else { Err(self.broken(node, problem)) }
    }

    fn verify_edges(&self, node: Node) -> Result<(), VerifyError> {
        let outputs = |&input: &Node| self.op(input).info().outputs;
        let has_values = self.values(node).iter().all(|input| outputs(input).values > 0);
        self.require(has_values, node, "has a value input that makes no value")?;
        let has_effects = self.effects(node).iter().all(|input| outputs(input).effects > 0);
        self.require(has_effects, node, "has an effect input that makes no effect")?;
        let has_controls = self.controls(node).iter().all(|input| outputs(input).controls > 0);
        self.require(has_controls, node, "has a control input that makes no control")?;
        let is_state = |state| matches!(self.common(state), Some(Common::FrameState(..)));
        self.require(self.frame_state(node).is_none_or(is_state), node, "lacks a FrameState")?;
        if self.rep(node) != Some(Rep::State) {
            let computed = self.values(node).iter().all(|&v| self.rep(v) != Some(Rep::State));
            self.require(computed, node, "uses a state as a value")?;
        }
        if let Some(Common::Phi(_, paths) | Common::EffectPhi(paths)) = self.common(node) {
            let head = self.common(self.controls(node)[0]);
            let fits = head == Some(Common::Merge(paths)) || head == Some(Common::Loop(paths));
            self.require(fits, node, "does not match its Merge or Loop")?;
            let uniform = self.values(node).iter().all(|&v| self.rep(v) == self.rep(node));
            self.require(uniform, node, "has an input of another representation")?;
        }
        Ok(())
    }

    fn verify_blocks(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        // The effect that follows each block, looking through those that may be dropped.
        let required = |mut effect: Node| loop {
            let properties = self.op(effect).info().properties;
            match self.effects(effect) {
                &[earlier] if properties.contains(Properties::ELIMINATABLE) => effect = earlier,
                _ => return effect,
            }
        };
        for block in cfg.blocks() {
            let data = &cfg[block];
            let is_loop = matches!(self.common(data.head), Some(Common::Loop(_)));
            self.require(is_loop == cfg.is_header(block), data.head, "misplaces a back edge")?;
            let forks = data.terminator.map(|node| self.op(node).info().outputs.controls);
            let expected = forks.map_or(1, |outputs| if outputs > 1 { outputs } else { 0 });
            let complete = data.successors.len() == expected as usize;
            self.require(complete, data.head, "opens a block with the wrong successors")?;

            let mut last = None;
            for &node in data.effects.iter().chain(&data.terminator) {
                let Some(&input) = self.effects(node).first() else { continue };
                let earlier = required(input);
                let in_order = match last {
                    Some(last) => earlier == last,
                    None => cfg.block_of(earlier).is_some_and(|from| cfg.dominates(from, block)),
                };
                self.require(in_order, node, "does not follow the last effect on its path")?;
                last = Some(required(node));
            }
        }
        Ok(())
    }

    fn verify_dominance(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        let mut places = SecondaryMap::<Node, Option<Place>>::new();
        for block in cfg.blocks() {
            cfg[block].phis.iter().for_each(|&phi| places[phi] = Some((block, 0)));
            for (index, &node) in cfg[block].effects.iter().enumerate() {
                places[node] = Some((block, index + 1));
            }
        }
        for block in cfg.blocks() {
            let data = &cfg[block];
            let mut check = |user: Node, value: Node, (block, index): Place| {
                let made = self.earliest(value, cfg, &mut places)?;
                let in_time = cfg.dominates(made.0, block) && (made.0 != block || made.1 < index);
                self.require(in_time, user, "uses a value that is not made on every path to it")
            };
            for (index, &node) in data.effects.iter().chain(&data.terminator).enumerate() {
                self.operands(node).iter().try_for_each(|&v| check(node, v, (block, index + 1)))?;
            }
            for &phi in &data.phis {
                for (&value, &from) in self.values(phi).iter().zip(&data.predecessors) {
                    check(phi, value, (from, usize::MAX))?;
                }
            }
        }
        Ok(())
    }

    /// The first place at which all that a value depends on has been made.
    fn earliest(
        &self,
        value: Node,
        cfg: &Cfg,
        places: &mut SecondaryMap<Node, Option<Place>>,
    ) -> Result<Place, VerifyError> {
        let mut stack = vec![value];
        while let Some(&node) = stack.last() {
            self.require(stack.len() <= self.node_count(), node, "depends on itself")?;
            if places[node].is_some() {
                stack.pop();
                continue;
            }
            self.require(self.effects(node).is_empty(), node, "is on no path")?;
            let inputs = self.operands(node);
            if let Some(&unplaced) = inputs.iter().find(|&&input| places[input].is_none()) {
                stack.push(unplaced);
                continue;
            }
            let anchor = (cfg.block_of(node).unwrap_or(Block::new(0)), 0);
            let needs = inputs.iter().filter_map(|&input| places[input]);
            let latest = needs.clone().fold(anchor, Place::max);
            let nested = needs.clone().all(|(block, _)| cfg.dominates(block, latest.0));
            self.require(nested, node, "combines values of different paths")?;
            places[node] = Some(latest);
        }
        Ok(places[value].expect("just placed"))
    }
}
