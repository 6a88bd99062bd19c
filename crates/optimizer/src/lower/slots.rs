//! What the frames' local slots are known to contain, so that a call stores only what changed.

use pelamis_graph::Node;

#[derive(Clone, Default)]
pub(super) struct Slots {
    /// For each local of the frame that the code was entered with.
    pub(super) own: Vec<Option<Node>>,
    /// The address of an inlined call's frame, the index of a slot, and its value.
    inlined: Vec<(Node, usize, Node)>,
}

impl Slots {
    pub(super) fn new(local_count: u32) -> Self {
        Self { own: vec![None; local_count as usize], inlined: Vec::new() }
    }

    pub(super) fn of_locals(locals: impl Iterator<Item = Node>) -> Self {
        Self { own: locals.map(Some).collect(), inlined: Vec::new() }
    }

    /// What the slots contain whichever of some paths was taken.
    pub(super) fn common<'a>(mut paths: impl Iterator<Item = &'a Self>) -> Self {
        let mut common = paths.next().cloned().unwrap_or_default();
        for slots in paths {
            let pairs = common.own.iter_mut().zip(&slots.own);
            pairs.filter(|(known, other)| *known != *other).for_each(|(known, _)| *known = None);
            common.inlined.retain(|known| slots.inlined.contains(known));
        }
        common
    }

    /// Notes what a slot is to contain, and says whether that takes a store.
    pub(super) fn set(&mut self, inlined: Option<Node>, index: usize, value: Node) -> bool {
        let Some(frame) = inlined else {
            return self.own.get_mut(index).is_none_or(|known| known.replace(value) != Some(value));
        };
        match self.inlined.iter_mut().find(|known| (known.0, known.1) == (frame, index)) {
            Some((.., known)) => std::mem::replace(known, value) != value,
            None => {
                self.inlined.push((frame, index, value));
                true
            }
        }
    }

    /// Forgets the inlined frames but these, which keeps the list short.
    pub(super) fn retain_frames(&mut self, frames: &[Option<Node>]) {
        self.inlined.retain(|known| frames.contains(&Some(known.0)));
    }
}
