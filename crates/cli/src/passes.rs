//! The passes by the names that `--passes` takes.

use clap::builder::PossibleValuesParser;
use pelamis_backend::{host_abi, host_vector_bytes};
use pelamis_graph::passes::{self, Pass, Vectorization};
use pelamis_graph::{Graph, Machine};

fn known() -> impl Iterator<Item = Pass<Machine>> {
    let others: [Pass<Machine>; 4] = [
        ("legalize", legalize),
        ("vectorize", |graph| vectorize(graph, host_vector_bytes())),
        ("vectorize-16", |graph| vectorize(graph, 16)),
        ("vectorize-32", |graph| vectorize(graph, 32)),
    ];
    passes::pipeline().into_iter().chain(others)
}

fn vectorize(graph: &mut Graph<Machine>, bytes: u32) {
    passes::vectorize(graph, Vectorization::new(bytes));
}

fn legalize(graph: &mut Graph<Machine>) {
    if let Some(legal) = passes::legalize(graph, host_abi()) {
        *graph = legal;
    }
}

pub(crate) fn names() -> PossibleValuesParser {
    let mut names: Vec<&str> = known().map(|(name, _)| name).chain(["all", "none"]).collect();
    names.sort_unstable();
    names.dedup();
    PossibleValuesParser::new(names)
}

/// The passes that some of the [`names`] stand for, in order.
pub(crate) fn named(names: &[String]) -> impl Iterator<Item = Pass<Machine>> {
    names.iter().flat_map(|name| match name.as_str() {
        "all" => passes::pipeline(),
        "none" => Vec::new(),
        _ => Vec::from_iter(known().find(|(known, _)| known == name)),
    })
}
