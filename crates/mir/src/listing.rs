//! The text form of a function: one paragraph for each chain, one line for each node.
//!
//! `4[@0 @1]` is a point: an offset and its stack. A line ends with the point before its node,
//! the points after it, and its handler.

use std::fmt::{self, Display, Formatter};

use crate::{Function, Kind, Name, Node, NodeId, Point};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (id, node) in self.nodes.iter() {
            if let Kind::Join { prev, next } = &node.kind {
                let sources = if prev.is_empty() { "" } else { " from " };
                write_line(f, &format!("{id}: Join{sources}{}", joined(prev, ", ")), node)?;
                self.write_chain(f, *next)?;
            }
        }
        Ok(())
    }
}

impl Function {
    fn write_chain(&self, f: &mut Formatter, first: NodeId) -> fmt::Result {
        let mut cursor = Some(first);
        while let Some(id) = cursor.take() {
            let node = &self.nodes[id];
            let text = match &node.kind {
                Kind::Join { .. } => return writeln!(f, "  goto {id}"),
                Kind::If { cond, on_true, on_false, .. } => {
                    format!("If {cond} then {on_true} else {on_false}")
                }
                Kind::Serial { next, action, operands, results, .. } => {
                    cursor = *next;
                    let equals = if results.is_empty() { "" } else { " = " };
                    format!("{}{equals}{action:?} {}", names(results), names(operands))
                }
            };
            write_line(f, &format!("  {id}: {text}"), node)?;
        }
        Ok(())
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}[{}]", self.offset, joined(&self.stack, " "))
    }
}

fn write_line(f: &mut Formatter, text: &str, node: &Node) -> fmt::Result {
    let mut notes: Vec<String> = node.before.iter().map(Point::to_string).collect();
    if let Kind::Serial { after, .. } = &node.kind
        && !after.points().is_empty()
    {
        notes.push(format!("-> {}", joined(after.points(), " | ")));
    }
    notes.extend(node.handler.map(|handler| format!("except {}", handler.join)));
    writeln!(f, "{}", format!("{text:<47} {}", notes.join(" ")).trim_end())
}

fn names(names: &[Name]) -> String {
    joined(names, ", ")
}

fn joined(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
