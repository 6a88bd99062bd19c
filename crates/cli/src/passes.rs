//! The passes by the names that `--passes` takes.

use clap::builder::PossibleValuesParser;
use pelamis_backend::host_abi;
use pelamis_graph::passes::{self, Pass};
use pelamis_graph::{Graph, Machine};

fn known() -> impl Iterator<Item = Pass<Machine>> {
    let others: [Pass<Machine>; 3] =
        [("legalize", legalize), ("all", passes::optimize), ("none", |_| ())];
    passes::pipeline().into_iter().chain(others)
}

fn legalize(graph: &mut Graph<Machine>) {
    if let Some(legal) = passes::legalize(graph, host_abi()) {
        *graph = legal;
    }
}

pub(crate) fn names() -> PossibleValuesParser {
    let mut names: Vec<&str> = known().map(|(name, _)| name).collect();
    names.sort_unstable();
    names.dedup();
    PossibleValuesParser::new(names)
}

pub(crate) fn run(name: &str, graph: &mut Graph<Machine>) {
    let (_, pass) = known().find(|&(known, _)| known == name).expect("it is one of `names`");
    pass(graph);
}
