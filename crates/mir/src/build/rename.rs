//! Replaces provisional names, and numbers the names that remain without gaps.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::{Kind, Name, Node, NodeId};

/// The names that turned out to stand for other names.
#[derive(Default)]
pub(super) struct Aliases(SecondaryMap<Name, PackedOption<Name>>);

impl Aliases {
    pub(super) fn insert(&mut self, alias: Name, source: Name) {
        self.0[alias] = source.into();
    }

    /// Follows aliases to their end, and shortens the way for the next time.
    pub(super) fn resolve(&mut self, mut name: Name) -> Name {
        let mut source = name;
        while let Some(next) = self.0[source].expand() {
            source = next;
        }
        while let Some(next) = self.0[name].expand() {
            self.insert(name, source);
            name = next;
        }
        source
    }
}

/// Rewrites every name in `nodes` and returns how many there are.
pub(super) fn apply(nodes: &mut PrimaryMap<NodeId, Node>, mut aliases: Aliases) -> u32 {
    let mut numbers: SecondaryMap<Name, Option<Name>> = SecondaryMap::new();
    let mut count = 0;
    let mut rename = |name: &mut Name| {
        *name = *numbers[aliases.resolve(*name)].get_or_insert_with(|| {
            count += 1;
            Name::from_u32(count - 1)
        });
    };
    for node in nodes.values_mut() {
        node.before.iter_mut().flat_map(|point| &mut point.stack).for_each(&mut rename);
        match &mut node.kind {
            Kind::Join { .. } => {}
            Kind::If { cond, .. } => rename(cond),
            Kind::Serial { operands, results, after, .. } => {
                let stacks = after.points_mut().iter_mut().flat_map(|point| &mut point.stack);
                operands.iter_mut().chain(results).chain(stacks).for_each(&mut rename);
            }
        }
    }
    count
}
