//! The text form of a function: one paragraph for each chain, one line for each node.
//!
//! `4[@0 @1]` is a point: an offset and its stack. A line ends with the point before its node,
//! the points after it, and its handler.

use std::fmt::{self, Display, Formatter};

use crate::{Action, Function, Kind, Name, Node, NodeId, Point};

/// One line of a listing, without its points and its handler.
pub struct Line {
    /// The node that it shows. A `goto` has none.
    pub node: Option<NodeId>,
    /// What it says.
    pub text: String,
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for Line { node, text } in self.listing(&|action| format!("{action:?}")) {
            let notes = node.map(|node| notes(&self.nodes[node])).unwrap_or_default();
            writeln!(f, "{}", format!("{text:<47} {notes}").trim_end())?;
        }
        Ok(())
    }
}

impl Function {
    /// The lines of its text, with each action as `spell` has it.
    pub fn listing(&self, spell: &dyn Fn(Action) -> String) -> Vec<Line> {
        let mut lines = Vec::new();
        for (id, node) in self.nodes.iter() {
            if let Kind::Join { prev, next } = &node.kind {
                let sources = if prev.is_empty() { "" } else { " from " };
                let text = format!("{id}: Join{sources}{}", joined(prev, ", "));
                lines.push(Line { node: Some(id), text });
                self.list_chain(&mut lines, *next, spell);
            }
        }
        lines
    }

    fn list_chain(&self, lines: &mut Vec<Line>, first: NodeId, spell: &dyn Fn(Action) -> String) {
        let mut cursor = Some(first);
        while let Some(id) = cursor.take() {
            let text = match &self.nodes[id].kind {
                Kind::Join { .. } => {
                    return lines.push(Line { node: None, text: format!("  goto {id}") });
                }
                Kind::If { cond, on_true, on_false, .. } => {
                    format!("If {cond} then {on_true} else {on_false}")
                }
                Kind::Serial { next, action, operands, results, .. } => {
                    cursor = *next;
                    let equals = if results.is_empty() { "" } else { " = " };
                    format!("{}{equals}{} {}", names(results), spell(*action), names(operands))
                }
            };
            lines.push(Line { node: Some(id), text: format!("  {id}: {text}") });
        }
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}[{}]", self.offset, joined(&self.stack, " "))
    }
}

fn notes(node: &Node) -> String {
    let mut notes: Vec<String> = node.before.iter().map(Point::to_string).collect();
    if let Kind::Serial { after, .. } = &node.kind
        && !after.points().is_empty()
    {
        notes.push(format!("-> {}", joined(after.points(), " | ")));
    }
    notes.extend(node.handler.map(|handler| format!("except {}", handler.join)));
    notes.join(" ")
}

fn names(names: &[Name]) -> String {
    joined(names, ", ")
}

fn joined(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
