//! Prints a graph block by block, each floating node just before its first use.

use std::fmt;

use cranelift_entity::SecondaryMap;

use crate::{Cfg, Graph, Node, Operator};

impl<O: Operator> fmt::Display for Graph<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cfg = Cfg::try_new(self).map_err(|_| fmt::Error)?;
        let mut printed = SecondaryMap::<Node, bool>::new();
        for block in cfg.blocks() {
            let data = &cfg[block];
            write!(f, "{block}: {}", self.op(data.head))?;
            data.predecessors.iter().try_for_each(|from| write!(f, " {from}"))?;
            writeln!(f, "{}", if data.cold { " cold" } else { "" })?;
            for &phi in &data.phis {
                self.print_node(f, phi)?;
            }
            for &node in data.effects.iter().chain(&data.terminator) {
                self.print_floating(f, self.operands(node), &cfg, &mut printed)?;
                self.print_node(f, node)?;
            }
            if let [to] = data.successors[..] {
                let index = cfg.edge_index(block, to);
                let passed: Vec<Node> =
                    cfg[to].phis.iter().map(|&phi| self.values(phi)[index]).collect();
                self.print_floating(f, &passed, &cfg, &mut printed)?;
            }
            if !data.successors.is_empty() {
                write!(f, "  ->")?;
                data.successors.iter().try_for_each(|to| write!(f, " {to}"))?;
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl<O: Operator> Graph<O> {
    fn print_floating(
        &self,
        f: &mut fmt::Formatter<'_>,
        roots: &[Node],
        cfg: &Cfg,
        printed: &mut SecondaryMap<Node, bool>,
    ) -> fmt::Result {
        let is_fixed = |node| {
            cfg.block_of(node).is_some_and(|block| {
                node == self.start()
                    || !self.effects(node).is_empty()
                    || cfg[block].phis.binary_search(&node).is_ok()
            })
        };
        let mut stack: Vec<(Node, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((node, inputs_done)) = stack.pop() {
            if inputs_done {
                self.print_node(f, node)?;
            } else if !is_fixed(node) && !std::mem::replace(&mut printed[node], true) {
                stack.push((node, true));
                stack.extend(self.operands(node).iter().rev().map(|&input| (input, false)));
            }
        }
        Ok(())
    }

    fn print_node(&self, f: &mut fmt::Formatter<'_>, node: Node) -> fmt::Result {
        write!(f, "  {node} = {}", self.op(node))?;
        self.values(node).iter().try_for_each(|input| write!(f, " {input}"))?;
        if let Some(state) = self.frame_state(node) {
            write!(f, " else {state}")?;
        }
        writeln!(f)
    }
}
