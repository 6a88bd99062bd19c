//! Knows which node's value the condition flags still hold.
//!
//! The allocator cannot save the flags, so a user that finds them changed has their node made
//! again, right before it. Only the allocator's moves can come between the two, and a target's
//! moves must leave the flags alone.

use pelamis_graph::Node;

use crate::description::FlagSet;
use crate::program::Action;
use crate::target::TargetNode;

/// The node that last set the flags in this block, and those that it set, until one is modified.
#[derive(Default)]
pub(super) struct HeldFlags(Option<(Node, FlagSet)>);

impl HeldFlags {
    pub(super) fn are_from(&self, node: Node) -> bool {
        self.0.is_some_and(|(holder, _)| holder == node)
    }

    pub(super) fn set_by(&mut self, node: Node, flags: FlagSet) {
        self.0 = Some((node, flags));
    }

    /// Accounts for an instruction. One that has no description may do anything to the flags.
    pub(super) fn follow<O: TargetNode>(&mut self, action: Action<O>) {
        let modified = match action {
            Action::Node(op) => match op.description() {
                Some(description) if !description.interprocedural => description.modified_flags,
                _ => FlagSet::ALL,
            },
            Action::Read(_) | Action::Write(_) => FlagSet::NONE,
            _ => FlagSet::ALL,
        };
        self.0.take_if(|(_, held)| held.intersects(modified));
    }
}
