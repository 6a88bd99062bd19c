//! Tests of the graph, its builder and its passes, on graphs of machine operators.

mod flow;
mod folding;
mod passes;
mod rules;
mod sources;
mod support;
mod verifier;
