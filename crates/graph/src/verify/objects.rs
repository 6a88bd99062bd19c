//! The invariant of object states: an ObjectId names an object that its frame state describes.

use rustc_hash::FxHashSet;

use super::Verdict;
use crate::{Common, Graph, Node, Operator, Rep};

impl<O: Operator> Graph<O> {
    pub(super) fn verify_object_ids(&self, nodes: &[Node]) -> Verdict {
        if !nodes.iter().any(|&node| matches!(self.common(node), Some(Common::ObjectId(_)))) {
            return Ok(());
        }
        let exits = nodes.iter().filter(|&&node| self.rep(node) != Some(Rep::State));
        let mut seen = FxHashSet::default();
        let mut states =
            exits.filter_map(|&exit| self.frame_state(exit)).filter(|&it| seen.insert(it));
        states.try_for_each(|state| self.verify_ids_within(state))
    }

    fn verify_ids_within(&self, state: Node) -> Verdict {
        let (mut described, mut named) = (FxHashSet::default(), Vec::new());
        let (mut pending, mut seen) = (vec![state], FxHashSet::default());
        while let Some(node) = pending.pop() {
            match self.common(node) {
                Some(Common::ObjectState(id, ..) | Common::TypedObjectState(id, ..)) => {
                    described.insert(id);
                }
                Some(Common::ObjectId(id)) => named.push((node, id)),
                _ => {}
            }
            let parts = self.operands(node).iter().filter(|&&it| self.rep(it) == Some(Rep::State));
            pending.extend(parts.filter(|&&part| seen.insert(part)));
        }
        named.into_iter().try_for_each(|(node, id)| {
            self.require(described.contains(&id), node, "names no object of its frame state")
        })
    }
}
