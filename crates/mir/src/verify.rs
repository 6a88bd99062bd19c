//! Checks the invariants that readers of MIR rely on.
//!
//! Links:
//! - Every node and name that is mentioned exists, and every node is reachable.
//! - `prev` and `next` agree.
//! - The entry and each handler are Joins without predecessors.
//! - An If leads to two Joins that have no other predecessor.
//! - Exactly the actions that leave the function end a chain.
//!
//! Names:
//! - A name is assigned once on any acyclic path: by one node, or else by Assigns that all lead
//!   straight into the same Join, so that a second assignment closes a cycle.
//! - A name is assigned on every path to each of its uses, exception edges included.
//! - An If tests the result of the node before it, so a reader may compile the two as one.
//!
//! Points:
//! - The entry, and every Join with several predecessors, has a point.
//! - All points at one offset have stacks of one depth.
//! - A node's operands are on the stack before it, and its handler keeps no more than that stack.
//! - The stack after a node is the bottom of the stack before it, followed by its results.
//!   Both rules pass over a null or a constant that the same instruction has just made.
//!
//! Cost: the total length of the names' live ranges.

use std::collections::HashMap;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{Action, After, Function, Kind, Name, Names, Node, NodeId, Point};

/// An invariant that does not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{node}: {problem}")]
pub struct VerifyError {
    /// The node at fault.
    pub node: NodeId,
    /// What is wrong with it.
    pub problem: String,
}

macro_rules! require {
    ($condition:expr, $node:expr, $($problem:tt)+) => {
        if !$condition {
            return Err(VerifyError { node: $node, problem: format!($($problem)+) });
        }
    };
}

impl Function {
    /// Checks the links between nodes, the assignment and use of names, and the points' stacks.
    ///
    /// # Errors
    ///
    /// The first invariant found not to hold.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.check_references()?;
        self.nodes.keys().try_for_each(|id| self.check_links(id))?;
        self.check_agreement()?;
        self.check_reachability()?;
        self.check_single_assignment()?;
        self.check_uses()?;
        self.check_conditions()?;
        self.check_points()
    }

    fn all_successors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.successors(id).into_iter().chain(self.nodes[id].handler.map(|handler| handler.join))
    }

    fn check_references(&self) -> Result<(), VerifyError> {
        require!(self.nodes.is_valid(self.entry), self.entry, "the entry does not exist");
        for (id, node) in self.nodes.iter() {
            for other in self.all_successors(id).chain(self.predecessors(id).iter().copied()) {
                require!(self.nodes.is_valid(other), id, "{other} does not exist");
            }
            for name in uses(node).chain(results(node).iter().copied()) {
                require!(name.as_u32() < self.name_count, id, "{name} is out of range");
            }
        }
        Ok(())
    }

    fn is_join_from(&self, id: NodeId, sources: &[NodeId]) -> bool {
        matches!(&self.nodes[id].kind, Kind::Join { prev, .. } if prev == sources)
    }

    fn check_links(&self, id: NodeId) -> Result<(), VerifyError> {
        let node = &self.nodes[id];
        for start in node.handler.map(|handler| handler.join).into_iter().chain([self.entry]) {
            require!(self.is_join_from(start, &[]), start, "must be a Join without predecessors");
        }
        match node.kind {
            Kind::Join { .. } => {}
            Kind::If { on_true, on_false, .. } => {
                require!(on_true != on_false, id, "both sides are {on_true}");
                for side in [on_true, on_false] {
                    require!(self.is_join_from(side, &[id]), id, "{side} is not its own Join");
                }
            }
            Kind::Serial { action, next, .. } => {
                let leaves = matches!(action, Action::Return | Action::Raise | Action::Reraise);
                require!(!leaves || next.is_none(), id, "the chain goes on after {action:?}");
                require!(leaves || next.is_some(), id, "the chain ends with {action:?}");
            }
        }
        Ok(())
    }

    fn check_agreement(&self) -> Result<(), VerifyError> {
        let mut sources: SecondaryMap<NodeId, Vec<NodeId>> = SecondaryMap::new();
        for id in self.nodes.keys() {
            self.successors(id).into_iter().for_each(|next| sources[next].push(id));
        }
        for id in self.nodes.keys() {
            let mut prev = self.predecessors(id).to_vec();
            prev.sort_unstable();
            require!(prev == sources[id], id, "prev is {prev:?}, but {:?} lead here", sources[id]);
        }
        Ok(())
    }

    fn check_reachability(&self) -> Result<(), VerifyError> {
        let mut reached = EntitySet::new();
        let mut work = vec![self.entry];
        while let Some(id) = work.pop() {
            if reached.insert(id) {
                work.extend(self.all_successors(id));
            }
        }
        for id in self.nodes.keys() {
            require!(reached.contains(id), id, "is unreachable");
        }
        Ok(())
    }

    /// The Join that an Assign leads into.
    fn assigns_for(&self, id: NodeId) -> Option<NodeId> {
        let Kind::Serial { action: Action::Assign, next, .. } = self.nodes[id].kind else {
            return None;
        };
        next.filter(|&next| matches!(self.nodes[next].kind, Kind::Join { .. }))
    }

    fn check_single_assignment(&self) -> Result<(), VerifyError> {
        let mut assigners: SecondaryMap<Name, Option<NodeId>> = SecondaryMap::new();
        for (id, node) in self.nodes.iter() {
            let join = self.assigns_for(id);
            for &name in results(node) {
                if let Some(other) = assigners[name].replace(id) {
                    let exclusive =
                        other != id && join.is_some() && join == self.assigns_for(other);
                    require!(exclusive, id, "{name} is also assigned by {other}");
                }
            }
        }
        Ok(())
    }

    /// Walks back from the uses of each name. No walk may get past its assignments to the entry.
    fn check_uses(&self) -> Result<(), VerifyError> {
        let mut users: SecondaryMap<Name, Vec<NodeId>> = SecondaryMap::new();
        let mut raisers: SecondaryMap<NodeId, Vec<NodeId>> = SecondaryMap::new();
        for (id, node) in self.nodes.iter() {
            uses(node).for_each(|name| users[name].push(id));
            if let Some(handler) = node.handler {
                raisers[handler.join].push(id);
            }
        }
        let mut needs: SecondaryMap<NodeId, Option<Name>> = SecondaryMap::new();
        for (name, users) in users.iter() {
            for &user in users {
                let mut work = vec![user];
                while let Some(id) = work.pop() {
                    require!(id != self.entry, user, "{name} may be unassigned");
                    if needs[id].replace(name) != Some(name) {
                        let passes = |prev: &&NodeId| !results(&self.nodes[**prev]).contains(&name);
                        // A node that raises assigns nothing.
                        work.extend(
                            self.predecessors(id).iter().filter(passes).chain(&raisers[id]),
                        );
                    }
                }
            }
        }
        Ok(())
    }

    fn check_conditions(&self) -> Result<(), VerifyError> {
        for (id, node) in self.nodes.iter() {
            if let Kind::If { prev, cond, .. } = node.kind {
                require!(results(&self.nodes[prev]) == [cond], id, "{prev} does not make {cond}");
            }
        }
        Ok(())
    }

    fn check_points(&self) -> Result<(), VerifyError> {
        let mut depths = HashMap::new();
        for (id, node) in self.nodes.iter() {
            let needs_point = id == self.entry || self.predecessors(id).len() > 1;
            require!(!needs_point || node.before.is_some(), id, "has no point");
            for point in node.before.iter().chain(points_after(node)) {
                let depth = *depths.entry(point.offset).or_insert(point.stack.len());
                require!(depth == point.stack.len(), id, "{point} has depth {depth} elsewhere");
            }
            if let (Some(before), Some(handler)) = (&node.before, node.handler) {
                let fits = handler.depth as usize <= before.stack.len();
                require!(fits, id, "its handler keeps more than {before}");
            }
            self.check_stack_effect(id)?;
        }
        Ok(())
    }

    fn check_stack_effect(&self, id: NodeId) -> Result<(), VerifyError> {
        let node = &self.nodes[id];
        let Kind::Serial { prev, action, operands, results, after, .. } = &node.kind else {
            return Ok(());
        };
        if *action == Action::Assign {
            require!(self.assigns_for(id).is_some(), id, "does not lead into a Join");
            require!(operands.len() == results.len(), id, "has unpaired names");
        }
        // An instruction may make a null or a constant before its work starts.
        let prepared = match &self.nodes[*prev] {
            Node {
                kind: Kind::Serial { action: Action::Null | Action::Literal(_), results, .. },
                before: None,
                ..
            } => &results[..],
            _ => &[],
        };
        let unprepared = |stack: &[Name]| -> Names {
            stack.iter().copied().filter(|name| !prepared.contains(name)).collect()
        };
        if let After::At(point) = after {
            let ends = unprepared(&point.stack).ends_with(results);
            require!(ends, id, "{point} does not end with the results");
        }
        let Some(before) = &node.before else { return Ok(()) };
        for name in unprepared(operands) {
            require!(before.stack.contains(&name), id, "{name} is not in {before}");
        }
        for point in after.points() {
            let stack = unprepared(&point.stack);
            let kept = stack.strip_suffix(&results[..]).unwrap_or(&stack);
            require!(before.stack.starts_with(kept), id, "{point} does not follow from {before}");
        }
        Ok(())
    }
}

fn results(node: &Node) -> &[Name] {
    match &node.kind {
        Kind::Serial { results, .. } => results,
        Kind::Join { .. } | Kind::If { .. } => &[],
    }
}

fn points_after(node: &Node) -> &[Point] {
    match &node.kind {
        Kind::Serial { after, .. } => after.points(),
        Kind::Join { .. } | Kind::If { .. } => &[],
    }
}

/// The names that must hold a value when `node` starts.
fn uses(node: &Node) -> impl Iterator<Item = Name> {
    let operands = match &node.kind {
        Kind::Join { .. } => &[][..],
        Kind::If { cond, .. } => std::slice::from_ref(cond),
        Kind::Serial { operands, .. } => operands,
    };
    let before = node.before.iter().flat_map(|point| &point.stack);
    let after = points_after(node).iter().flat_map(|point| &point.stack);
    let kept = after.filter(|name| !results(node).contains(name));
    operands.iter().chain(before).chain(kept).copied()
}
