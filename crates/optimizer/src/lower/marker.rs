//! Has compiled code say which call it is making, if the request has a [`Marker`].

use cranelift_entity::EntityRef;
use pelamis_graph::{AliasSet, Common, Machine, Node};

use super::{Copier, Lowering};
use crate::Marker;
use crate::emit::{Emit, word};
use crate::operators::Python;

impl Lowering<'_> {
    /// Has `lower` copy an effect, and marks the time in it if it is a call.
    pub(super) fn marking_call<T>(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        lower: impl FnOnce(&mut Self, &mut Copier<'_>) -> T,
    ) -> T {
        let is_call = |op| {
            matches!(op, Python::Opaque(..) | Python::Machine(Machine::Common(Common::Call(_))))
        };
        let marker = self.marker.filter(|_| is_call(copier.old.op(old)));
        let Some((marker, source)) = marker.zip(copier.old.source(old)) else {
            return lower(self, copier);
        };
        mark(copier, marker, 1 + source.index());
        let lowered = lower(self, copier);
        self.mark_own_time(copier);
        lowered
    }

    pub(super) fn mark_own_time(&self, copier: &mut Copier<'_>) {
        if let Some(marker) = self.marker.filter(|_| copier.new.is_open()) {
            mark(copier, marker, 0);
        }
    }
}

fn mark(copier: &mut Copier<'_>, marker: Marker, offset: usize) {
    let [address, value] =
        [marker.address, marker.base + offset as i64].map(|it| copier.new.int(it));
    copier.new.store(address, word(0, AliasSet::VOLATILE), value);
}
