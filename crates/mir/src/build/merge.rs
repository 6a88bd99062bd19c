//! Links the edges into the places where paths meet.
//!
//! A slot that has one name on all edges keeps that name. The others keep their provisional names,
//! and every edge assigns them.
//!
//! An exception edge cannot carry an Assign. It leads to a Join of its own, shared by the edges
//! whose surviving slots have the same names, and from there through a Catch to the handler's code.

use std::collections::BTreeMap;
use std::mem;

use super::rename::Aliases;
use super::{Builder, Path, Site};
use crate::{Action, After, Error, Handler, Kind, Name, Names, NodeId, Point};

/// An instruction that several edges may lead to.
pub(super) struct Merge {
    join: NodeId,
    /// The provisional name of each slot.
    stack: Names,
    pub(super) paths: Vec<Path>,
    /// Indexes into `Builder::raisers`.
    pub(super) raisers: Vec<usize>,
}

/// The exception edge that the nodes of one instruction share.
pub(super) struct Raiser {
    pub(super) surviving: Names,
    pub(super) nodes: Vec<NodeId>,
}

impl Builder<'_> {
    /// The merge at `offset`. The first edge to arrive makes it and queues the code that follows.
    pub(super) fn merge_at(&mut self, offset: u32, depth: usize) -> Result<&mut Merge, Error> {
        if !self.merges.contains_key(&offset) {
            let index = self.instruction_at(offset)?;
            let site = Site::unprotected(self.program.instructions[index].offset);
            let stack = self.fresh_names(depth);
            let join = self.join(site, Some(Point { offset, stack: stack.clone() }));
            self.pending.insert(index, Path { tail: join, stack: stack.clone() });
            self.merges
                .insert(offset, Merge { join, stack, paths: Vec::new(), raisers: Vec::new() });
        }
        let merge = self.merges.get_mut(&offset).filter(|merge| merge.stack.len() == depth);
        merge.ok_or(Error::StackMismatch { offset })
    }

    /// Links every edge that was set aside, and returns what the provisional names stand for.
    pub(super) fn link_merges(&mut self) -> Aliases {
        let mut aliases = self.find_aliases();
        for (offset, mut merge) in mem::take(&mut self.merges) {
            self.add_catches(offset, &mut merge, &mut aliases);
            let site = Site::unprotected(self.nodes[merge.join].offset);
            let varying: Vec<usize> = (0..merge.stack.len())
                .filter(|&slot| aliases.resolve(merge.stack[slot]) == merge.stack[slot])
                .collect();
            let pick = |stack: &Names| varying.iter().map(|&slot| stack[slot]).collect::<Names>();
            for Path { mut tail, stack } in merge.paths {
                if !varying.is_empty() {
                    tail =
                        self.serial(tail, site, Action::Assign, pick(&stack), pick(&merge.stack));
                }
                self.set_next(tail, merge.join);
                if let Kind::Join { prev, .. } = &mut self.nodes[merge.join].kind {
                    prev.push(tail);
                }
            }
        }
        aliases
    }

    /// Finds the slots that need no name of their own.
    ///
    /// A sweep in order of offset settles all but loop headers, so it takes one for each level of
    /// nesting.
    fn find_aliases(&self) -> Aliases {
        let mut aliases = Aliases::default();
        let mut changed = true;
        while mem::take(&mut changed) {
            for merge in self.merges.values() {
                for (slot, &name) in merge.stack.iter().enumerate() {
                    if aliases.resolve(name) == name
                        && let Some(source) = self.sole_source(merge, slot, &mut aliases)
                    {
                        aliases.insert(name, source);
                        changed = true;
                    }
                }
            }
        }
        aliases
    }

    /// The one name, other than its own, that the edges bring to a slot.
    fn sole_source(&self, merge: &Merge, slot: usize, aliases: &mut Aliases) -> Option<Name> {
        let normal = merge.paths.iter().map(|path| &path.stack);
        let raising = merge.raisers.iter().map(|&raiser| &self.raisers[raiser].surviving);
        let mut source = None;
        for stack in normal.chain(raising) {
            // The slots that a Catch fills have no name yet.
            let name = aliases.resolve(*stack.get(slot)?);
            if name != merge.stack[slot] && *source.get_or_insert(name) != name {
                return None;
            }
        }
        source
    }

    /// Turns the exception edges into a merge into ordinary paths.
    fn add_catches(&mut self, offset: u32, merge: &mut Merge, aliases: &mut Aliases) {
        let mut groups: BTreeMap<Names, Vec<NodeId>> = BTreeMap::new();
        for &raiser in &merge.raisers {
            let Raiser { surviving, nodes } = &mut self.raisers[raiser];
            let names = surviving.iter().map(|&name| aliases.resolve(name)).collect();
            groups.entry(names).or_default().append(nodes);
        }
        let is_only_edge = groups.len() == 1 && merge.paths.is_empty();
        let site = Site::unprotected(self.nodes[merge.join].offset);
        for (mut stack, nodes) in groups {
            let depth = stack.len();
            let join = self.join(site, None);
            for node in nodes {
                self.nodes[node].handler = Some(Handler { join, depth: depth as u32 });
            }
            let caught = self.fresh_names(merge.stack.len() - depth);
            if is_only_edge {
                for (&provisional, &name) in merge.stack[depth..].iter().zip(&caught) {
                    aliases.insert(provisional, name);
                }
            }
            stack.extend_from_slice(&caught);
            let tail = self.serial(join, site, Action::Catch, Names::new(), caught);
            self.set_after(tail, After::At(Point { offset, stack: stack.clone() }));
            merge.paths.push(Path { tail, stack });
        }
    }
}
