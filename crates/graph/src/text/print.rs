//! Prints the nodes of a graph, one a line, without the inputs that the parser can infer.

use std::fmt;

use cranelift_entity::SecondaryMap;

use super::defaults::Defaults;
use super::order::order;
use crate::cfg::opens_block;
use crate::{Common, Graph, Node, Operator};

/// A line, with the effect and control inputs that it must spell out.
struct Statement<'a> {
    node: Node,
    effects: &'a [Node],
    controls: &'a [Node],
}

impl<O: Operator> fmt::Display for Graph<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print(f, &|op| op.to_string())
    }
}

impl<O: Operator> Graph<O> {
    pub(super) fn print(
        &self,
        out: &mut dyn fmt::Write,
        spell: &dyn Fn(O) -> String,
    ) -> fmt::Result {
        let (mut nodes, cold_heads) = order(self);
        nodes.retain(|&node| self.literal(node).is_none());
        let statements = self.statements(&nodes);
        let (mut names, mut cold) =
            (SecondaryMap::<Node, Option<String>>::new(), SecondaryMap::new());
        cold_heads.into_iter().for_each(|head| cold[head] = true);
        for &Statement { node, effects, controls } in &statements {
            for &input in [self.operands(node), effects, controls].into_iter().flatten() {
                names[input] = Some(self.literal(input).unwrap_or_default());
            }
        }
        names[self.start()] = Some("start".into());
        let mut numbers = 1..;
        for &node in &nodes[1..] {
            if let Some(name) = &mut names[node] {
                *name = format!("v{}", numbers.next().unwrap_or(0u32));
            }
        }

        for Statement { node, effects, controls } in statements {
            let is_outer = node == self.end() || self.common(node).is_some_and(opens_block);
            out.write_str(if is_outer { "  " } else { "    " })?;
            names[node].iter().try_for_each(|name| write!(out, "{name} = "))?;
            out.write_str(&spell(self.op(node)))?;
            let state = self.frame_state(node);
            let clauses = [
                ("", self.values(node)),
                (" else", state.as_slice()),
                (" effect", effects),
                (" control", controls),
            ];
            for (keyword, inputs) in clauses.into_iter().filter(|(_, inputs)| !inputs.is_empty()) {
                let inputs: Vec<&str> =
                    inputs.iter().filter_map(|&it| names[it].as_deref()).collect();
                write!(out, "{keyword} {}", inputs.join(", "))?;
            }
            writeln!(out, "{}", if cold[node] { "  # cold" } else { "" })?;
        }
        Ok(())
    }

    fn statements(&self, nodes: &[Node]) -> Vec<Statement<'_>> {
        let mut defaults = Defaults::new(self.start());
        let statement = |&node: &Node| {
            let (mut effects, mut controls) = (self.effects(node), self.controls(node));
            let implied_effect = controls.first().and_then(|&control| defaults.effect_at(control));
            if !self.is_effect_phi(node) && effects == implied_effect.as_slice() {
                effects = &[];
            }
            let implied =
                if node == self.end() { &defaults.endings } else { &[defaults.control][..] };
            if controls == implied {
                controls = &[];
            }
            defaults.advance(node, self.op(node), self.controls(node));
            Statement { node, effects, controls }
        };
        let mut statements: Vec<Statement<'_>> = nodes.iter().map(statement).collect();
        for statement in statements.iter_mut().filter(|it| self.is_effect_phi(it.node)) {
            let paths = self.controls(self.controls(statement.node)[0]);
            if defaults.effects_at(paths).as_deref() == Some(statement.effects) {
                statement.effects = &[];
            }
        }
        statements
    }

    /// The text of a constant that is written in place of a name.
    fn literal(&self, node: Node) -> Option<String> {
        match self.common(node)? {
            Common::IntConstant(value) if value.unsigned_abs() > u32::MAX.into() => {
                Some(format!("{value:#x}"))
            }
            Common::IntConstant(value) => Some(value.to_string()),
            Common::FloatConstant(bits) => Some(format!("{bits:?}")),
            Common::RelocatableConstant(symbol, 0) => Some(format!("@{symbol}")),
            _ => None,
        }
    }
}
