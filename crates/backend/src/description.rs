//! What a node's entry in a `.spec` says, in the form that generated code gives it, and the
//! helpers that generated constructors call.

use pelamis_graph::linkage::Register;
use pelamis_graph::{Builder, Drawing, Graph, Node, Rep};

use crate::target::TargetNode;
use crate::values::constant_bits;

/// One entry of `%nodes`. `docs/node-description.md` gives the meaning of each key and flag.
pub(crate) struct Description {
    /// Any further inputs may be anywhere, and outlast the outputs' being written.
    pub(crate) inputs: &'static [Input],
    /// Unless they are a tuple, the node's value and then the registers that it destroys.
    pub(crate) outputs: &'static [Requirement],
    pub(crate) is_tuple: bool,
    pub(crate) state: State,
    /// The cycles from its start until its value can be used.
    pub(crate) latency: f32,
    pub(crate) modified_flags: FlagSet,
    pub(crate) interprocedural: bool,
    pub(crate) high_level: bool,
    pub(crate) constant_like: bool,
    pub(crate) rematerializable: bool,
    pub(crate) unspillable: bool,
    pub(crate) drawing: Drawing,
}

impl Description {
    /// Whether its value is the condition flags.
    pub(crate) fn yields_flags(&self) -> bool {
        self.outputs.first() == Some(&Requirement::Manual)
    }

    /// Whether the allocator does not hold its value, so that it is a part of each user.
    pub(crate) fn is_unallocated(&self) -> bool {
        matches!(self.outputs.first(), Some(Requirement::Manual | Requirement::Nowhere))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) requirement: Requirement,
    /// Whether it is still read once the outputs are written.
    pub(crate) late: bool,
}

/// Where an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// There is no value: the node stands for an operand that its users lack.
    Nowhere,
    /// In a register that the allocator does not know and its moves do not touch.
    Manual,
    /// In a register of the class that the node's mode implies.
    #[cfg_attr(not(test), expect(dead_code, reason = "every node of x86-64 names a class"))]
    AnyRegister,
    Register(Rep),
    /// In a register, a stack slot or the constant pool.
    RegisterOrMemory(Rep),
    Fixed(Register),
    /// Where this input is.
    Reuse(usize),
}

/// What holds a node in its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    /// Only its inputs.
    Floats,
    /// Every node that does not float.
    Pinned,
    /// Pinned nodes, since they may write what it reads.
    MemoryPinned,
    /// Pinned nodes and its like, so that the same one traps first.
    ExceptionPinned,
}

/// Some condition flags, a bit for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FlagSet(pub(crate) u32);

impl FlagSet {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u32::MAX);

    pub(crate) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// One order for the inputs of a commutative node, so that value numbering finds its mirror image.
/// What is like a constant goes second, where an instruction does not overwrite it.
pub(crate) fn order_operands<O: TargetNode>(graph: &Graph<O>, mut pair: [Node; 2]) -> [Node; 2] {
    pair.sort_by_key(|&node| {
        let like_one = graph.op(node).description().is_some_and(|it| it.constant_like);
        (like_one || constant_bits(graph, node).is_some(), node)
    });
    pair
}

/// A node of dynamic arity, which joins the graph once it has all its inputs.
#[must_use]
pub(crate) struct Growing<O, Made> {
    inputs: Vec<Node>,
    make: Box<Make<O, Made>>,
}

type Make<O, Made> = dyn FnOnce(&mut Builder<O>, &[Node]) -> Made;

#[cfg_attr(not(test), expect(dead_code, reason = "x86-64 has no such node"))]
impl<O, Made> Growing<O, Made> {
    pub(crate) fn new(make: impl FnOnce(&mut Builder<O>, &[Node]) -> Made + 'static) -> Self {
        Self { inputs: Vec::new(), make: Box::new(make) }
    }

    pub(crate) fn add(&mut self, input: Node) {
        self.inputs.push(input);
    }

    pub(crate) fn finish(self, builder: &mut Builder<O>) -> Made {
        (self.make)(builder, &self.inputs)
    }
}
