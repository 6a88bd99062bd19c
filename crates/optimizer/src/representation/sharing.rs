//! Boxes a frame's locals for a call, so that two names of one number get one object.
//!
//! A loop over buffers can then give a number a second name without boxing it, though a call outside
//! that loop will show both. As at an exit, equal numbers become one object unless they are NaNs.

use pelamis_graph::{Hint, Machine, Node};

use super::{Copier, Selection};
use crate::operators::Python;
use crate::states::all_locals;

impl Selection<'_> {
    pub(super) fn share_boxes(&mut self, copier: &mut Copier<'_>, state: Node) {
        let mut locals: Vec<Node> = all_locals(copier.old, state).collect();
        locals.retain(|&value| self.still_boxless(copier, value).is_some());
        locals.sort_by_key(|&value| (self.analysis.family(value), value));
        locals.dedup();
        let families: Vec<&[Node]> =
            locals.chunk_by(|&a, &b| self.analysis.family(a) == self.analysis.family(b)).collect();
        for family in families.into_iter().filter(|family| family.len() > 1) {
            let lacking: Vec<(Node, Node)> =
                family.iter().map(|&it| (it, self.lacks_box(copier, it))).collect();
            for (place, &(value, lacks_box)) in lacking.iter().enumerate() {
                for &(other, lacked_box) in &lacking[..place] {
                    let both = copier.new.pure(Machine::And, &[lacks_box, lacked_box]);
                    self.borrow_box(copier, [value, other], both);
                }
                self.materialize(copier, value);
            }
        }
    }

    /// Gives a number the box of another, if a condition holds and the two are equal.
    fn borrow_box(&mut self, copier: &mut Copier<'_>, [value, other]: [Node; 2], condition: Node) {
        let (new, numbers) = (&mut copier.new, self.analysis.kinds(value).boxless);
        let is_equal = self.parts[&value].equal(new, self.parts[&other], numbers);
        let shares = new.pure(Machine::And, &[condition, is_equal]);
        let [own, others] = [value, other].map(|it| self.boxes[&it]);
        let [chosen] = new.choose(shares, Hint::None, |new, shares| {
            if shares {
                new.effect(Python::ReleaseQuietly, &[own]);
            }
            [if shares { others } else { own }]
        });
        self.boxes.insert(value, chosen);
        self.states.clear();
    }
}
