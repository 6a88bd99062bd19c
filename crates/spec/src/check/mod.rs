//! Checks a description that holds Rust against every rule of the format.

mod constructor;
mod node;
mod operands;
mod output;
mod registers;
mod requirement;
mod rules;
mod rust;

use std::collections::HashSet;

pub(crate) use constructor::{Constructor, Payload};
pub(crate) use node::{NodeSpec, State};
pub(crate) use operands::{Arity, Yield};
pub(crate) use output::{Code, Field, Line};
pub(crate) use registers::{Mode, RegisterClass, Role};
pub(crate) use requirement::Requirement;
pub(crate) use rust::Parameter;

use crate::diagnostic::Problem;
use crate::limits;
use crate::perl::Variables;
use output::Templates;

/// A checked description of a target's registers and nodes.
pub(crate) struct Spec<'a> {
    /// The name of the operator enum.
    pub(crate) arch: syn::Ident,
    pub(crate) classes: Vec<RegisterClass>,
    pub(crate) nodes: Vec<NodeSpec<'a>>,
    /// The condition flags, in the order of their bits.
    pub(crate) flags: Vec<&'a str>,
}

impl<'a> Spec<'a> {
    pub(crate) fn check(variables: &'a Variables) -> Result<Self, Problem> {
        let arch = variables.require("$arch")?.identifier()?;
        let classes = registers::read_classes(variables.require("%reg_classes")?)?;
        let templates = Templates::read(variables.get("%emit_templates"))?;
        let mut nodes = Vec::new();
        for (name, body) in variables.require("%nodes")?.entries()? {
            let node = NodeSpec::read(name, body, &classes, &templates)?;
            rules::check(&node)?;
            let twin = node.floating_twin();
            nodes.push(node);
            nodes.extend(twin);
        }
        check_names(&nodes)?;
        check_encodings(&nodes)?;
        Ok(Self { arch, classes, flags: condition_flags(&nodes)?, nodes })
    }

    pub(crate) fn has_tuples(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.operands.yields, Yield::Tuple(_)))
    }
}

fn check_names(nodes: &[NodeSpec<'_>]) -> Result<(), Problem> {
    let mut taken: HashSet<String> =
        ["common", "projection", "crate", "self", "super"].map(String::from).into();
    for node in nodes {
        let name = node.snake_case();
        if !taken.insert(name.clone()) {
            return Err(node.problem(&format!("would be made by `{name}`, a name that is taken")));
        }
    }
    Ok(())
}

/// A target has bytes for all its instructions, or only text.
fn check_encodings(nodes: &[NodeSpec<'_>]) -> Result<(), Problem> {
    let has = |node: &NodeSpec<'_>, what: fn(&Code) -> bool| node.code.as_ref().is_some_and(what);
    let lacking = nodes.iter().find(|node| has(node, |code| code.bytes.len() < code.text.len()));
    match lacking.filter(|_| nodes.iter().any(|node| has(node, |code| !code.bytes.is_empty()))) {
        Some(node) => Err(node.problem("has no `encode`, though other nodes do")),
        None => Ok(()),
    }
}

/// The flags that some node yields. A misspelt one elsewhere would hide that they are destroyed.
fn condition_flags<'a>(nodes: &[NodeSpec<'a>]) -> Result<Vec<&'a str>, Problem> {
    let mut names = Vec::new();
    let (producers, others): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| node.yields_flags());
    for flag in producers.iter().flat_map(|node| node.modified_flags) {
        if !names.contains(&flag.text()?) {
            names.push(flag.text()?);
            limits::few(flag, names.len(), "condition flags")?;
        }
    }
    for flag in others.iter().flat_map(|node| node.modified_flags) {
        let name = flag.text()?;
        if !names.contains(&name) {
            let cause = format!("no node whose output is the flags modifies `{name}`");
            return Err(flag.problem(cause).suggesting(name, names));
        }
    }
    Ok(names)
}
