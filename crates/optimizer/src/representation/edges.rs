//! Passes pairs from one block to the next.

use std::ops::RangeInclusive;

use cranelift_entity::EntityRef;
use pelamis_graph::{Block, Node};

use super::parts::Parts;
use super::{Copier, Selection, constant};
use crate::Dtype;
use crate::exit::UNBOXED;
use crate::number::{Number, Numbers};
use crate::operators::Python;

/// The ints of which CPython keeps one each, so that boxing one again gives the same object.
const SHARED_INTS: RangeInclusive<i64> = -5..=256;

impl Selection<'_> {
    /// Gives each phi its parts and its box, and then passes the boxes of the pairs that live on.
    pub(super) fn pass_values(&mut self, copier: &mut Copier<'_>, to: Block) -> Vec<Node> {
        let (old, edge) = (copier.old, copier.cfg.edge_index(copier.block()));
        let phis = copier.cfg[to].phis.iter();
        let moves: Vec<(Node, Node)> = phis.map(|&phi| (phi, old.values(phi)[edge])).collect();
        self.protect_identities(copier, to, &moves);
        let mut values = Vec::new();
        for (phi, input) in moves {
            let carried = self.analysis.kinds(phi).carried();
            if carried != Numbers::NONE {
                let parts = self.parts_here(copier, input);
                values.extend(carried.parts().map(|part| parts.get(&mut copier.new, part)));
            }
            let sheds = self.sheds_box(copier, phi, input);
            values.push(if sheds { constant(copier, UNBOXED) } else { self.copy(copier, input) });
        }
        values.extend(self.passing(to).iter().map(|value| self.boxes[value]));
        values
    }

    pub(super) fn take_values(&mut self, copier: &mut Copier<'_>, values: &[Node]) {
        let (cfg, block) = (copier.cfg, copier.block());
        self.states.clear();
        self.boxes.clear();
        self.regular.clear();
        let fork = cfg[block].predecessors.first().and_then(|from| self.boxes_at_fork.get(from));
        if let Some(boxes) = fork {
            return self.boxes.extend(self.passing(block).into_iter().map(|v| (v, boxes[&v])));
        }
        let mut values = values.iter().copied();
        let mut next = || values.next().expect("each edge passes what its block takes");
        for &phi in &cfg[block].phis {
            let kinds = self.analysis.kinds(phi);
            if kinds.carried() != Numbers::NONE {
                let only = kinds.carried().only();
                let mut parts =
                    only.map_or_else(Parts::default, |it| Parts::of(&mut copier.new, it, &[]));
                kinds.carried().parts().for_each(|part| parts.set(part, next()));
                self.parts.insert(phi, parts);
            }
            if kinds.may_lack_box() {
                self.boxes.insert(phi, next());
            } else {
                copier.define(phi, next());
            }
        }
        if block.index() > 0 {
            self.boxes.extend(self.passing(block).into_iter().map(|value| (value, next())));
        }
    }

    /// The pairs that stay live into a block under their own names.
    fn passing(&self, block: Block) -> Vec<Node> {
        self.liveness
            .live_in(block)
            .filter(|&value| self.analysis.kinds(value).may_lack_box())
            .collect()
    }

    /// Boxes what the phis of `to` would give a second name, if the two could be told apart.
    fn protect_identities(&mut self, copier: &mut Copier<'_>, to: Block, moves: &[(Node, Node)]) {
        for &(phi, input) in moves {
            let Some(numbers) = self.still_boxless(copier, input) else { continue };
            let phis = moves.iter().filter(|&&(_, other)| other == input).map(|&(phi, _)| phi);
            let mut names = phis.chain(self.liveness.is_live_in(to, input).then_some(input));
            let is_shared_anyway = numbers == Numbers::of(Number::Scalar(Dtype::Bool));
            if names.clone().count() == 1 || names.clone().next() != Some(phi) || is_shared_anyway {
                continue;
            }
            if names.any(|name| self.analysis.escapes(name)) {
                self.materialize(copier, input);
            } else if !self.regular.contains(&input) {
                let parts = self.parts[&input];
                let (is_nan, all) =
                    (parts.is_nan(&mut copier.new, numbers), parts.all(&mut copier.new));
                if copier.new.int_value(is_nan) != Some(0) {
                    self.rebox(copier, input, Python::MaterializeIf(false), is_nan, &all);
                }
            }
        }
    }

    /// Whether a literal can enter a phi without its box, so that the phi need not count it.
    fn sheds_box(&self, copier: &Copier<'_>, phi: Node, input: Node) -> bool {
        let Python::Box(Number::Int, 1..) = copier.old.op(input) else { return false };
        let int = copier.old.int_value(copier.old.values(input)[0]);
        self.analysis.kinds(phi).boxless.contains(Number::Int)
            && int.is_some_and(|int| SHARED_INTS.contains(&int))
    }
}
