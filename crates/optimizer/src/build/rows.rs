//! Keeps virtual the row that a loop leaves in a local for its next iteration.
//!
//! As the loop starts the local holds something else. So at the header it becomes a virtual object
//! that is either a row or, if its first index is negative, simply what stands for the array. Only
//! building a loop shows which locals are such, so the function is then built again.

use pelamis_graph::Node;
use rustc_hash::FxHashMap;

use super::FunctionBuilder;
use super::exits::Values;
use super::virtuals::Form;
use crate::Types;
use crate::emit::Emit;

/// What earlier attempts to build a function have found out about its rows.
#[derive(Default, Clone, PartialEq)]
pub(super) struct Rows {
    /// Some loop has needed a row that was virtual as it opened, so all such are allocated first.
    pub(super) are_needed: bool,
    /// How many indices the row has that a loop leaves in a local, by function and local.
    carried: FxHashMap<(usize, usize), usize>,
}

/// A local that carries a row, and how many indices that has.
pub(super) type Carrier = (usize, usize);

impl FunctionBuilder<'_> {
    fn row_key(&self, local: usize) -> (usize, usize) {
        (std::ptr::from_ref(self.scope.unit.function).addr(), local)
    }

    /// Takes the carriers out of the locals that a loop assigns.
    pub(super) fn carriers(&self, assigned: &mut [bool]) -> Vec<Carrier> {
        let known = |local| Some((local, *self.rows.carried.get(&self.row_key(local))?));
        let carriers: Vec<_> =
            (0..assigned.len()).filter(|&it| assigned[it]).filter_map(known).collect();
        carriers.iter().for_each(|&(local, _)| assigned[local] = false);
        carriers
    }

    /// At a back edge, notes the other locals that would do better as carriers.
    pub(super) fn find_carriers(&mut self, assigned: &[bool]) {
        for local in (0..assigned.len()).filter(|&local| assigned[local]) {
            let row = self.virtual_object(self.frame.locals[local]).filter(|it| it.is_row());
            if let Some(indices) = row.map(|row| row.fields.len() - 1) {
                self.rows.carried.entry(self.row_key(local)).or_insert(indices);
            }
        }
    }

    /// Gives each carrier the form that it has at the header. Returns their placeholders.
    pub(super) fn load_carriers(&mut self, carriers: &[Carrier]) -> Values {
        let load = |&(local, indices): &Carrier| {
            let value = self.frame.locals[local];
            let is_alone = self.frame.read().iter().filter(|&&it| it == value).count() == 1;
            let fits = self
                .virtual_object(value)
                .is_some_and(|it| it.is_row() && it.fields.len() == indices + 1);
            let fields = match is_alone && fits {
                true => self.take_virtual(value).expect("it is virtual").fields,
                false => {
                    let (object, none) = (self.allocate(value), self.graph.int(-1));
                    [object].into_iter().chain(std::iter::repeat_n(none, indices)).collect()
                }
            };
            self.frame.locals[local] = self.new_virtual(Form::MaybeRow, fields, Types::empty());
            self.frame.locals[local]
        };
        carriers.iter().map(load).collect()
    }

    /// The fields of those placeholders, in their order.
    pub(super) fn carried_fields(
        &mut self,
        placeholders: &[Node],
    ) -> impl Iterator<Item = &mut Node> {
        let objects = self.frame.virtuals.iter_mut();
        objects.filter(|it| placeholders.contains(&it.placeholder)).flat_map(|it| &mut it.fields)
    }

    /// Allocates a local if it may or may not be a row, which no step can see through.
    pub(super) fn settle_local(&mut self, index: u32) {
        let value = self.frame.locals[index as usize];
        if self.fields_of(value, &Form::MaybeRow).is_some() {
            self.allocate(value);
        }
    }

    pub(super) fn allocate_maybe_row(&mut self, fields: &[Node]) -> Node {
        let is_other = self.graph.is_negative(fields[1]);
        self.choose(is_other, |this, is_other| {
            [if is_other { fields[0] } else { this.allocate_row(fields) }]
        })[0]
    }
}
