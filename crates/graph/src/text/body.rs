//! Reads the lines of one function into a verified graph.
//!
//! A node's [`SourcePosition`] is the offset in bytes of its operator's name.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::defaults::Defaults;
use super::line::Token;
use super::{Line, Parse, ParseError, fields};
use crate::linkage::CallDescriptor;
use crate::{Common, Graph, Node, Properties, SourcePosition};

const CLAUSES: [&str; 3] = ["else", "effect", "control"];

struct Statement<'a, O> {
    node: Node,
    op: O,
    /// The operator's name.
    at: Token<'a>,
    /// The values, the frame state, the effects and the controls, as far as they are written.
    inputs: [Vec<Token<'a>>; 4],
}

struct Body<'a, O> {
    graph: Graph<O>,
    names: FxHashMap<&'a str, Node>,
    spans: SecondaryMap<Node, Option<Range<usize>>>,
}

/// `header` is where to report what no line is to blame for.
pub(super) fn parse<'a, O: Parse>(
    descriptor: &'static CallDescriptor,
    header: Token<'_>,
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<Graph<O>, ParseError> {
    let (names, spans) = Default::default();
    let mut body = Body { graph: Graph::new(descriptor), names, spans };
    // Every name is declared before any is looked up, because phis and loops look ahead.
    let statements = lines.map(|line| body.declare(line)).collect::<Result<Vec<_>, _>>()?;
    body.graph.set_source(None);
    body.names.entry("start").or_insert(body.graph.start());
    body.connect(&statements)?;

    let Body { graph, spans, .. } = body;
    let reached = graph.marks(graph.reachable());
    let is_lost = |statement: &&Statement<'_, O>| {
        let is_needed = !statement.op.info().properties.contains(Properties::ELIMINATABLE);
        is_needed && !reached[statement.node.index()] && !graph.is_effect_phi(statement.node)
    };
    if let Some(lost) = statements.iter().rfind(is_lost) {
        let message = format!("{} is lost: no path or effect chain leads from it to End", lost.op);
        return Err(lost.at.error(message));
    }
    let mut unused = statements.iter().map(|it| it.node).filter(|node| !reached[node.index()]);
    let verdict = unused.try_for_each(|node| graph.verify_operands(node));
    graph.verify().and(verdict).map_err(|error| {
        // A Start that is not written is blamed where it was last followed.
        let follower = statements.iter().rfind(|it| graph.controls(it.node) == [error.node()]);
        let span = spans[error.node()].clone().or(follower.map(|it| it.at.span()));
        ParseError::new(span.unwrap_or(header.span()), error.to_string())
    })?;
    Ok(graph)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !CLAUSES.contains(&text)
}

impl<'a, O: Parse> Body<'a, O> {
    fn declare(&mut self, mut line: Line<'a>) -> Result<Statement<'a, O>, ParseError> {
        let first = line.next();
        let (name, at) = if line.accept("=") { (Some(first), line.next()) } else { (None, first) };
        let op =
            O::parse(at.text, &mut line)?.ok_or_else(|| at.is_unknown("operator", O::names()))?;
        let mut inputs: [Vec<Token<'a>>; 4] = Default::default();
        for (index, list) in inputs.iter_mut().enumerate() {
            if index == 0 || line.accept(CLAUSES[index - 1]) {
                *list = line.list(&CLAUSES, |line| Ok(line.next()))?;
            }
        }
        // A misspelt clause reads as one more input, or as what follows the last.
        let last = inputs.iter().flatten().last().copied();
        line.finish().map_err(|error| {
            let mut suspects = last.into_iter().chain([line.peek()]);
            let misspelt = suspects.find(|it| it.nearest(CLAUSES).is_some_and(|to| to != it.text));
            misspelt.map_or(error, |token| token.is_unknown("clause", CLAUSES))
        })?;

        self.graph.set_source(Some(SourcePosition::new(at.span().start)));
        let node = match op.common() {
            Some(Common::Start(_)) => self.graph.start(),
            Some(Common::End(_)) => self.graph.end(),
            _ => self.graph.add(Common::Dead, &[]),
        };
        if self.spans[node].replace(at.span()).is_some() {
            return Err(at.error(format!("a function has only one {}", at.text)));
        }
        match name {
            Some(name) if !is_name(name.text) => Err(name.is_not("a name")),
            Some(name) if name.text == "start" && node != self.graph.start() => {
                Err(name.error("`start` is the name of the function's Start"))
            }
            Some(name) if self.names.insert(name.text, node).is_some() => {
                Err(name.error(format!("`{}` is defined twice", name.text)))
            }
            _ => Ok(Statement { node, op, at, inputs }),
        }
    }

    fn connect(&mut self, statements: &[Statement<'a, O>]) -> Result<(), ParseError> {
        let mut defaults = Defaults::new(self.graph.start());
        // These take their defaults from lines that may come later.
        let mut deferred = Vec::new();
        for statement in statements {
            let wanted = statement.op.info().inputs;
            let mut inputs: [Vec<Node>; 4] = Default::default();
            for (nodes, tokens) in inputs.iter_mut().zip(&statement.inputs) {
                *nodes =
                    tokens.iter().map(|&token| self.resolve(token)).collect::<Result<_, _>>()?;
            }
            let [.., effects, controls] = &mut inputs;
            let looks_ahead =
                matches!(statement.op.common(), Some(Common::EffectPhi(_) | Common::End(_)));
            if controls.is_empty() && wanted.controls == 1 && statement.node != self.graph.end() {
                controls.push(defaults.control);
            }
            if effects.is_empty() && wanted.effects == 1 && !looks_ahead {
                effects.extend(controls.first().and_then(|&control| defaults.effect_at(control)));
            }
            defaults.advance(statement.node, statement.op, controls);
            if looks_ahead {
                deferred.push((statement, inputs));
            } else {
                self.define(statement, &inputs)?;
            }
        }

        let end = self.graph.end();
        self.graph.change(end, Common::End(defaults.endings.len() as u32), &defaults.endings);
        for (statement, mut inputs) in deferred {
            match (&mut inputs[2..], statement.node == end) {
                ([_, controls], true) if controls.is_empty() => {
                    controls.clone_from(&defaults.endings)
                }
                ([effects, controls], false) if effects.is_empty() && controls.len() == 1 => {
                    let paths = self.graph.controls(controls[0]);
                    *effects = defaults.effects_at(paths).unwrap_or_default();
                }
                _ => {}
            }
            self.define(statement, &inputs)?;
        }
        Ok(())
    }

    fn define(
        &mut self,
        statement: &Statement<'a, O>,
        inputs: &[Vec<Node>; 4],
    ) -> Result<(), ParseError> {
        let Statement { node, op, at, .. } = *statement;
        let info = op.info();
        let wanted = [
            (info.inputs.values, "value input"),
            (info.frame_state.into(), "frame state"),
            (info.inputs.effects, "effect input"),
            (info.inputs.controls, "control input"),
        ];
        for ((count, kind), given) in wanted.into_iter().zip(inputs.iter().map(Vec::len)) {
            if count as usize != given {
                let plural = if count == 1 { "" } else { "s" };
                return Err(at.error(format!("{op} takes {count} {kind}{plural}, not {given}")));
            }
        }
        self.graph.change(node, op, &inputs.concat());
        Ok(())
    }

    fn resolve(&mut self, token: Token<'_>) -> Result<Node, ParseError> {
        if is_name(token.text) {
            let unknown = || token.is_unknown("node", self.names.keys().copied());
            return self.names.get(token.text).copied().ok_or_else(unknown);
        }
        let constant = match token.text.strip_prefix('@') {
            Some(name) => Some(Common::RelocatableConstant(fields::symbol(token, name)?, 0)),
            None => fields::integer(token.text)
                .map(Common::IntConstant)
                .or_else(|| fields::float(token.text).map(Common::FloatConstant)),
        };
        let constant =
            constant.ok_or_else(|| token.is_not("a node, a 64-bit number or `@symbol`"))?;
        Ok(self.graph.pure(constant, &[]))
    }
}
