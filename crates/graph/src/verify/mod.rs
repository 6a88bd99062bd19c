//! Checks the invariants that passes, the evaluator and back ends rely on.
//!
//! It accepts any arrangement of nodes without a panic, so text from anywhere can be trusted once
//! it has passed. Each stage relies on those before it, and lists its invariants.
//!
//! Cost: a few walks over the graph.

mod control;
mod effects;
mod objects;
mod operands;
mod values;

use std::borrow::Cow;

use crate::{Cfg, Graph, Node, Operator};

/// A broken invariant.
#[derive(Debug, thiserror::Error)]
#[error("{operator} {problem}")]
pub struct VerifyError {
    node: Node,
    operator: String,
    problem: Cow<'static, str>,
}

impl VerifyError {
    /// The node at fault.
    pub fn node(&self) -> Node {
        self.node
    }
}

type Verdict = Result<(), VerifyError>;

impl<O: Operator> Graph<O> {
    /// Checks the graph's invariants.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let nodes = self.reachable();
        let cfg = self.verify_shape(&nodes)?;
        self.verify_effects(&nodes, &cfg)?;
        self.verify_values(&nodes, &cfg)?;
        self.verify_object_ids(&nodes)
    }

    /// Checks enough to find the blocks, and returns them with every effect.
    pub(crate) fn verify_shape(&self, nodes: &[Node]) -> Result<Cfg, VerifyError> {
        let described = self.descriptor().check();
        described.map_err(|problem| self.broken_descriptor(self.start(), problem))?;
        nodes.iter().try_for_each(|&node| self.verify_operands(node))?;
        self.verify_control(nodes)
    }

    fn broken(&self, node: Node, problem: impl Into<Cow<'static, str>>) -> VerifyError {
        VerifyError { node, operator: self.op(node).to_string(), problem: problem.into() }
    }

    fn broken_descriptor(&self, node: Node, problem: &str) -> VerifyError {
        self.broken(node, format!("has a descriptor that {problem}"))
    }

    fn require(&self, holds: bool, node: Node, problem: &'static str) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(node, problem)) }
    }
}
