//! Replaces each phi that can only ever have one value by that value.
//!
//! Loops open with a phi for everything that might change, and many turn out not to.
//! Cost: a sweep over the phis for each level of loop nesting, and one over the edges.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{Common, Graph, Node, Operator};

/// Removes the phis whose inputs are one value and the phi itself.
///
/// A LoopExitValue is such a phi, so peel loops first.
pub fn simplify_phis<O: Operator>(graph: &mut Graph<O>) {
    let mut phis = graph.reachable();
    phis.retain(|&node| {
        matches!(graph.common(node), Some(Common::Phi(..) | Common::LoopExitValue(_)))
    });
    phis.sort_unstable();

    let mut replacements = SecondaryMap::<Node, PackedOption<Node>>::new();
    let resolve = |replacements: &SecondaryMap<Node, PackedOption<Node>>, mut node: Node| {
        while let Some(next) = replacements[node].expand() {
            node = next;
        }
        node
    };
    loop {
        let before = phis.len();
        phis.retain(|&phi| {
            let inputs = graph.values(phi).iter().map(|&input| resolve(&replacements, input));
            let mut others = inputs.filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|input| input == first));
            replacements[phi] = only.into();
            only.is_none()
        });
        if phis.len() == before {
            break;
        }
    }
    graph.redirect(|node| resolve(&replacements, node));
}
