//! The effect and control inputs that a line may leave out. The printer and the parser share it.

use rustc_hash::FxHashMap;

use crate::cfg::ends_path;
use crate::{Node, Operator};

/// What the lines so far imply.
pub(super) struct Defaults {
    /// The last node that started or continued a path.
    pub(super) control: Node,
    /// The last effect at each such node.
    effects: FxHashMap<Node, Node>,
    /// The nodes that ended a path.
    pub(super) endings: Vec<Node>,
}

impl Defaults {
    pub(super) fn new(start: Node) -> Self {
        Self {
            control: start,
            effects: [(start, start)].into_iter().collect(),
            endings: Vec::new(),
        }
    }

    /// The effect that a node with this control input follows.
    pub(super) fn effect_at(&self, control: Node) -> Option<Node> {
        self.effects.get(&control).copied()
    }

    /// The inputs of the EffectPhi of a merge of these paths. Ask once every line is noted.
    pub(super) fn effects_at(&self, controls: &[Node]) -> Option<Vec<Node>> {
        controls.iter().map(|&control| self.effect_at(control)).collect()
    }

    /// Notes the next line.
    pub(super) fn advance(&mut self, node: Node, op: impl Operator, controls: &[Node]) {
        let (outputs, control) = (op.info().outputs, controls.first().copied());
        let own = (outputs.effects > 0).then_some(node);
        if ends_path(op) {
            self.endings.push(node);
        } else if outputs.controls > 0 {
            self.control = node;
            let effect = own.or_else(|| self.effect_at(control?));
            self.effects.extend(effect.map(|effect| (node, effect)));
        } else {
            self.effects.extend(control.zip(own));
        }
    }
}
