//! The invariants of control edges.
//!
//! - Every path from Start goes on in exactly one way, until a node ends it and End collects that.
//! - A fork has all its sides, once each. An exception is caught, or the function may throw.
//! - Loops are reducible and nested within a limit. A Loop's later inputs are the back edges.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Verdict, VerifyError};
use crate::cfg::{ends_path, forks, opens_block};
use crate::{Cfg, Common, Graph, Node, Operator};

const LOOP_DEPTH_LIMIT: u32 = 256;
/// How many of a fork's sides an error lists.
const SIDES_SHOWN: usize = 8;

impl<O: Operator> Graph<O> {
    pub(super) fn verify_control(&self, nodes: &[Node]) -> Result<Cfg, VerifyError> {
        let mut followers = SecondaryMap::<Node, u32>::with_capacity(self.node_count());
        let mut sides: FxHashMap<Node, Vec<Common>> = FxHashMap::default();
        for &node in nodes {
            let side = self.common(node).filter(|op| op.side().is_some());
            for &control in self.controls(node) {
                let from = self.op(control);
                let collects = node == self.end();
                self.require(collects || !ends_path(from), node, "follows the end of a path")?;
                self.require(!collects || ends_path(from), control, "does not end its path")?;
                self.require(side.is_some() || !forks(from), node, "follows a fork, not a side")?;
            }
            match side {
                Some(side) => sides.entry(self.controls(node)[0]).or_default().push(side),
                None => self.continued(node).iter().for_each(|&control| followers[control] += 1),
            }
        }
        self.require(followers[self.start()] > 0, self.start(), "leads nowhere")?;
        for &node in nodes {
            let sides = sides.get(&node).map_or(&[][..], Vec::as_slice);
            self.verify_successors(node, followers[node], sides)?;
        }
        self.verify_no_headless_cycle(nodes)?;
        let irreducible = |_| self.broken(self.end(), "closes a loop with more than one entry");
        let cfg = Cfg::with_every_effect(self).map_err(irreducible)?;
        self.verify_loops(&cfg)?;
        Ok(cfg)
    }

    /// The control inputs whose paths a node takes over, rather than only belongs to.
    fn continued(&self, node: Node) -> &[Node] {
        match self.common(node) {
            Some(Common::End(_)) => self.controls(node),
            Some(Common::LoopExit) => &self.controls(node)[..1],
            Some(Common::Terminate) => &[],
            _ if self.op(node).info().outputs.controls == 0 => &[],
            _ => self.controls(node),
        }
    }

    fn verify_successors(&self, node: Node, followers: u32, sides: &[Common]) -> Verdict {
        use Common::{Dead, IfDefault, IfException, IfFalse, IfSuccess, IfTrue, IfValue, Switch};
        let op = self.op(node);
        let outputs = op.info().outputs.controls;
        let is_pair =
            |pair: [Common; 2]| sides.len() == 2 && pair.iter().all(|s| sides.contains(s));
        let complete = match op.common() {
            Some(Switch(count)) => {
                let (mut values, mut orders) = (FxHashSet::default(), FxHashSet::default());
                let is_distinct = |side: &Common| match *side {
                    IfValue(value, order, _) => {
                        order < count - 1 && values.insert(value) && orders.insert(order)
                    }
                    IfDefault(_) => orders.insert(count),
                    _ => false,
                };
                sides.len() == count as usize && sides.iter().all(is_distinct)
            }
            Some(Dead) => sides.is_empty(),
            _ if forks(op) => is_pair([IfTrue, IfFalse]),
            _ if outputs == 2 && !sides.is_empty() => {
                followers == 0 && is_pair([IfSuccess, IfException])
            }
            _ => {
                let escapes = outputs == 2 && !self.descriptor().throws();
                self.require(!escapes, node, "may throw, with no handler, where nothing may")?;
                sides.is_empty() && followers == outputs.min(1)
            }
        };
        if complete {
            return Ok(());
        }
        let wanted = match op.common() {
            Some(Switch(_)) => "one IfDefault, and IfValues whose values and orders all differ",
            _ if forks(op) => "one IfTrue and one IfFalse",
            _ if outputs == 2 && !sides.is_empty() => "one IfSuccess and one IfException",
            _ if outputs == 0 => "none",
            _ => "one",
        };
        let found = match sides {
            [] => followers.to_string(),
            _ => Vec::from_iter(sides.iter().take(SIDES_SHOWN).map(Common::to_string)).join(", "),
        };
        Err(self.broken(node, format!("has the wrong successors: it needs {wanted}, not {found}")))
    }

    fn verify_no_headless_cycle(&self, nodes: &[Node]) -> Verdict {
        let mut walked_from = SecondaryMap::<Node, Option<Node>>::with_capacity(self.node_count());
        for &first in nodes.iter().filter(|&&node| self.op(node).info().outputs.controls > 0) {
            let mut node = first;
            while !self.common(node).is_some_and(opens_block) {
                if let Some(walk) = walked_from[node] {
                    self.require(walk != first, node, "is its own control, with no Loop between")?;
                    break;
                }
                walked_from[node] = Some(first);
                node = self.controls(node)[0];
            }
        }
        Ok(())
    }

    fn verify_loops(&self, cfg: &Cfg) -> Verdict {
        for block in cfg.blocks() {
            let head = cfg[block].head;
            let is_loop = matches!(self.common(head), Some(Common::Loop(_)));
            for &from in &cfg[block].predecessors {
                let may_go_back = is_loop && cfg.edge_index(from) > 0;
                self.require((from >= block) == may_go_back, head, "misplaces a back edge")?;
            }
            self.require(cfg.depth(block) <= LOOP_DEPTH_LIMIT, head, "is inside over 256 loops")?;
        }
        Ok(())
    }
}
