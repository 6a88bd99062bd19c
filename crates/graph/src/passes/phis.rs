//! Replaces each phi that can only ever have one value by that value.
//!
//! Loops open with a phi for everything that might change, and many turn out not to.
//! Cost: a sweep over the phis for each level of loop nesting, and one over the edges.

use cranelift_entity::SecondaryMap;

use crate::graph::follow;
use crate::{Common, Graph, Operator};

/// A sweep settles one level of loop nesting. What is left after these is merely not simplified.
const SWEEP_LIMIT: usize = 32;

/// Removes the phis whose inputs are one value and the phi itself.
///
/// A LoopExitValue is such a phi, so peel loops first.
pub fn simplify_phis<O: Operator>(graph: &mut Graph<O>) {
    let mut phis = graph.reachable();
    phis.retain(|&node| {
        matches!(graph.common(node), Some(Common::Phi(..) | Common::LoopExitValue(_)))
    });

    let (count, mut replacements) = (phis.len(), SecondaryMap::new());
    for _ in 0..SWEEP_LIMIT {
        let before = phis.len();
        phis.retain(|&phi| {
            let inputs = graph.values(phi).iter().map(|&input| follow(&mut replacements, input));
            let mut others = inputs.filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|input| input == first));
            replacements[phi] = only;
            only.is_none()
        });
        if phis.len() == before {
            break;
        }
    }
    if phis.len() < count {
        graph.redirect(|node| follow(&mut replacements, node));
    }
}
