//! Draws a graph for Graphviz: a box for each block, with control edges bold, effect edges dashed
//! and the edges to frame states dotted.

use std::fmt::Write;

use cranelift_entity::EntityRef;

use super::order::order;
use crate::{Block, Graph, Node, Operator, Schedule};

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

impl<O: Operator> Graph<O> {
    /// The graph in the DOT language. It must pass [`Graph::verify`].
    pub fn dot(&self, title: &str) -> String {
        let mut text = String::new();
        self.draw(&mut text, title).expect("a string takes any text");
        text
    }

    fn draw(&self, out: &mut String, title: &str) -> std::fmt::Result {
        let cfg = self.cfg();
        let schedule = Schedule::new(self, &cfg);
        let is_drawn = |node: &Node| !self.op(*node).drawing().absent;
        let nodes: Vec<Node> = order(self).0.into_iter().filter(is_drawn).collect();
        // The last list is of the nodes outside every block.
        let mut members = vec![Vec::new(); cfg.blocks().len() + 1];
        for &node in &nodes {
            let block = cfg.block_of(node).or(schedule.block_of(node));
            let block = block.filter(|_| !self.op(node).drawing().outside_blocks);
            members[block.map_or(cfg.blocks().len(), Block::index)].push(node);
        }

        writeln!(out, "digraph {} {{\n  node [shape=box, fontname=monospace];", quoted(title))?;
        let declare = |out: &mut String, nodes: &[Node], indent: &str| {
            nodes.iter().try_for_each(|&node| {
                writeln!(out, "{indent}{node} [label={}];", quoted(&self.op(node).to_string()))
            })
        };
        for block in cfg.blocks() {
            let cold = if cfg[block].cold { " (cold)" } else { "" };
            writeln!(out, "  subgraph cluster_{block} {{\n    label=\"{block}{cold}\";")?;
            declare(out, &members[block.index()], "    ")?;
            writeln!(out, "  }}")?;
        }
        declare(out, &members[cfg.blocks().len()], "  ")?;

        for &node in &nodes {
            let mut labels = self.op(node).drawing().input_labels.iter();
            let label = |_| labels.next().map(|it| format!(" [label={}]", quoted(it)));
            let values =
                self.values(node).iter().zip((0..).map(label).map(Option::unwrap_or_default));
            let state = self.frame_state(node);
            let styled = [
                (state.as_slice(), " [style=dotted]"),
                (self.effects(node), " [style=dashed, color=blue]"),
                (self.controls(node), " [style=bold, color=red]"),
            ];
            let others = styled.into_iter().flat_map(|(inputs, style)| {
                inputs.iter().map(move |input| (input, style.to_owned()))
            });
            for (input, style) in values.chain(others).filter(|(input, _)| is_drawn(input)) {
                writeln!(out, "  {input} -> {node}{style};")?;
            }
        }
        writeln!(out, "}}")
    }
}
