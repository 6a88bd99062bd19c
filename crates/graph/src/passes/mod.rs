//! Optimizations that know no source language. They ask operators about their properties.
//!
//! Each takes a graph that passes [`Graph::verify`], and leaves an equivalent one that passes too.
//! They can run in any order, and each says what helps it.
//!
//! Two are not in the [`pipeline`], since they move exits, which only some languages allow:
//! [`predicate_loops`] and [`defer_float_checks`]. Nor are [`vectorize()`] and [`legalize()`], which
//! must be told about the processor.

mod checkpoints;
mod counted;
mod dead_ends;
mod dead_paths;
mod deferral;
mod edit;
mod escape;
mod facts;
mod induction;
mod interval;
mod legalize;
mod ordering;
mod peel;
mod phis;
mod predication;
mod ranges;
mod redundancy;
mod selects;
mod switches;
mod vectorize;

pub use checkpoints::resolve_checkpoints;
pub use dead_ends::cut_dead_ends;
pub use dead_paths::remove_dead_paths;
pub use deferral::defer_float_checks;
pub use escape::remove_allocations;
pub use induction::find_induction_variables;
pub use legalize::legalize;
pub use peel::peel_loops;
pub use phis::simplify_phis;
pub use predication::predicate_loops;
pub use ranges::remove_checks_by_range;
pub use redundancy::eliminate_redundancy;
pub use selects::form_selects;
pub use switches::lower_switches;
pub use vectorize::{Vectorization, vectorize};

use crate::{EmbedsMachine, Graph};

/// A pass, and the name by which tools know it.
pub type Pass<O> = (&'static str, fn(&mut Graph<O>));

/// The passes that [`optimize`] runs, in order. Some run more than once.
pub fn pipeline<O: EmbedsMachine>() -> Vec<Pass<O>> {
    vec![
        ("dead-paths", remove_dead_paths),
        ("checkpoints", resolve_checkpoints),
        ("peel", peel_loops),
        ("phis", simplify_phis),
        ("redundancy", eliminate_redundancy),
        ("escape", remove_allocations),
        ("phis", simplify_phis),
        ("induction", find_induction_variables),
        ("ranges", remove_checks_by_range),
        ("redundancy", eliminate_redundancy),
        ("dead-ends", cut_dead_ends),
        ("switches", lower_switches),
        ("selects", form_selects),
        ("phis", simplify_phis),
    ]
}

/// Runs the [`pipeline`].
pub fn optimize<O: EmbedsMachine>(graph: &mut Graph<O>) {
    pipeline().into_iter().for_each(|(_, pass)| pass(graph));
}
