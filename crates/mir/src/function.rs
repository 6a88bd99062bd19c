//! The nodes of a function and the links between them.

use std::slice;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::{SmallVec, smallvec};

use crate::Action;

/// Identifies a [`Node`] in its [`Function`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "n");

/// An `@` name: an intermediate result, assigned at most once on any acyclic path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);
entity_impl!(Name, "@");

/// A short list of names.
pub type Names = SmallVec<[Name; 4]>;

/// The MIR of one code object.
#[derive(Clone, Debug)]
pub struct Function {
    /// Every node. All are reachable from `entry`, through handlers if need be.
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The Join at which a call starts. It has no predecessors.
    pub entry: NodeId,
    /// One more than the highest `@` name.
    pub name_count: u32,
    /// The frame's local slots: variables, then cells, then free variables.
    pub local_count: u32,
}

/// A place where the interpreter can take over. Offsets count code units.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point {
    /// The first code unit to execute, prefixes included.
    pub offset: u32,
    /// The operand stack, bottom first. A name may stand in several slots.
    pub stack: Names,
}

/// One step of a function.
#[derive(Clone, Debug)]
pub struct Node {
    /// What the node does and where control goes next.
    pub kind: Kind,
    /// The instruction that a traceback blames for this node.
    pub offset: u32,
    /// Where an exception raised here is caught.
    pub handler: Option<Handler>,
    /// Where the interpreter would start in order to do this node's work.
    ///
    /// Only one node of an instruction has it, and the others cannot fail. The nodes that only
    /// rename the stack on an edge have none. A Join with several predecessors always has one.
    pub before: Option<Point>,
}

/// An exception edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The Join that starts the handler.
    pub join: NodeId,
    /// How many slots of the operand stack survive the jump.
    pub depth: u32,
}

/// The three shapes of node.
#[derive(Clone, Debug)]
pub enum Kind {
    /// Starts a linear chain and does nothing itself.
    Join {
        /// The nodes that lead here, exception edges aside.
        prev: Vec<NodeId>,
        /// The chain's first node.
        next: NodeId,
    },
    /// Performs one action.
    Serial {
        /// The node before this one.
        prev: NodeId,
        /// The node after this one. `None` ends the chain.
        next: Option<NodeId>,
        /// What is done.
        action: Action,
        /// The names read, in operand-stack order. Those that `after` lacks are consumed.
        operands: Names,
        /// The names assigned, in operand-stack order.
        results: Names,
        /// Where the interpreter would continue once the action is done.
        after: After,
    },
    /// Branches on a name that holds a bool.
    If {
        /// The node before this one.
        prev: NodeId,
        /// The condition.
        cond: Name,
        /// The Join taken if it is true. This node is its only predecessor.
        on_true: NodeId,
        /// The Join taken if it is false. This node is its only predecessor.
        on_false: NodeId,
    },
}

/// Where the interpreter continues after an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum After {
    /// Nowhere: the action ends the chain, or its instruction is not over. What it lets go of is
    /// released at the next point.
    Nowhere,
    /// At one point, whose stack ends with the action's results, and perhaps a null.
    At(Point),
    /// At one of two points, as the action's result decides. Each stack is a prefix of the stack
    /// before the action followed by that result.
    Fork(Box<[Point; 2]>),
}

impl Function {
    /// Where control can go from `node`, exception edges aside. An If lists its true side first.
    pub fn successors(&self, node: NodeId) -> SmallVec<[NodeId; 2]> {
        match self.nodes[node].kind {
            Kind::Join { next, .. } => smallvec![next],
            Kind::Serial { next, .. } => next.into_iter().collect(),
            Kind::If { on_true, on_false, .. } => smallvec![on_true, on_false],
        }
    }

    /// Where control can reach `node` from, exception edges aside.
    pub fn predecessors(&self, node: NodeId) -> &[NodeId] {
        match &self.nodes[node].kind {
            Kind::Join { prev, .. } => prev,
            Kind::Serial { prev, .. } | Kind::If { prev, .. } => slice::from_ref(prev),
        }
    }
}

impl After {
    /// The points at which the interpreter might continue: none, one or two.
    pub fn points(&self) -> &[Point] {
        match self {
            After::Nowhere => &[],
            After::At(point) => slice::from_ref(point),
            After::Fork(points) => &points[..],
        }
    }

    pub(crate) fn points_mut(&mut self) -> &mut [Point] {
        match self {
            After::Nowhere => &mut [],
            After::At(point) => slice::from_mut(point),
            After::Fork(points) => &mut points[..],
        }
    }
}
