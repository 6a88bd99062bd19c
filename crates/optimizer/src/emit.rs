//! Shorthands for machine operators, at whichever level embeds them.

use pelamis_graph::{
    Access, AliasSet, Builder, Common, Comparison, Exit, Hint, Machine, Memory, Node, Operator,
};
use smallvec::SmallVec;

use crate::{Host, Layout, Leaf, alias};

/// The first parameter of all compiled code.
pub(crate) const ACTIVATION: u32 = 0;
/// The second, unless the code is called directly.
pub(crate) const FRAME: u32 = 1;

/// The size of a pointer.
pub(crate) const WORD: i32 = 8;

/// A word in memory.
pub(crate) fn word(offset: i32, alias: AliasSet) -> Access {
    Access { memory: Memory::I64, offset, alias }
}

pub(crate) fn int32(offset: i32, alias: AliasSet) -> Access {
    Access { memory: Memory::I32, offset, alias }
}

pub(crate) fn uint32(offset: i32, alias: AliasSet) -> Access {
    Access { memory: Memory::U32, offset, alias }
}

pub(crate) fn byte(offset: i32, alias: AliasSet) -> Access {
    Access { memory: Memory::U8, offset, alias }
}

/// Where the frame keeps a local or, past the last of those, an operand.
pub(crate) fn frame_slot(host: &dyn Host, index: usize) -> Access {
    word(host.layout().frame_slots + WORD * index as i32, alias::FRAME)
}

/// Where a frame keeps its position.
pub(crate) fn frame_position(layout: &Layout) -> Access {
    word(layout.frame_position, alias::FRAME)
}

/// Where an object keeps its reference count.
pub(crate) fn reference_count(layout: &Layout) -> Access {
    let memory = if layout.has_immortals { Memory::I32 } else { Memory::I64 };
    Access { memory, offset: layout.object_count, alias: alias::COUNTS }
}

pub(crate) trait Emit {
    fn binary(&mut self, op: Machine, left: Node, right: Node) -> Node;
    fn with_constant(&mut self, op: Machine, left: Node, right: i64) -> Node;
    fn load(&mut self, base: Node, access: Access) -> Node;
    fn store(&mut self, base: Node, access: Access, value: Node);
    fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node;
    fn leaf(&mut self, host: &dyn Host, leaf: Leaf, arguments: &[Node]) -> Node;

    /// `otherwise`, or what `leaf` returns if `condition` holds. Given an exit and a frame state,
    /// it leaves when the leaf fails.
    fn leaf_if(
        &mut self,
        host: &dyn Host,
        condition_and_otherwise: [Node; 2],
        leaf: Leaf,
        arguments: &[Node],
        failure: Option<(Exit, Node)>,
    ) -> Node;

    fn compare(&mut self, comparison: Comparison, left: Node, right: Node) -> Node {
        self.binary(Machine::Compare(comparison), left, right)
    }

    fn equals(&mut self, value: Node, constant: i64) -> Node {
        self.with_constant(Machine::Compare(Comparison::Equal), value, constant)
    }

    fn differs(&mut self, value: Node, constant: i64) -> Node {
        self.with_constant(Machine::Compare(Comparison::NotEqual), value, constant)
    }

    fn is_negative(&mut self, value: Node) -> Node {
        self.with_constant(Machine::Compare(Comparison::Less), value, 0)
    }

    /// Whether `low <= value <= high`, by one unsigned comparison.
    fn within(&mut self, value: Node, low: i64, high: i64) -> Node {
        let shifted = self.with_constant(Machine::Subtract, value, low);
        self.with_constant(Machine::Compare(Comparison::BelowEqual), shifted, high - low)
    }

    /// The address of an array's element.
    fn element(&mut self, base: Node, index: Node, memory: Memory) -> Node {
        let distance = self.with_constant(Machine::Multiply, index, memory.size().into());
        self.binary(Machine::Add, base, distance)
    }
}

impl<O: Operator + From<Machine>> Emit for Builder<O> {
    fn binary(&mut self, op: Machine, left: Node, right: Node) -> Node {
        self.pure(op, &[left, right])
    }

    fn with_constant(&mut self, op: Machine, left: Node, right: i64) -> Node {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    fn load(&mut self, base: Node, access: Access) -> Node {
        self.effect(Machine::Load(access), &[base])
    }

    fn store(&mut self, base: Node, access: Access, value: Node) {
        self.effect(Machine::Store(access), &[base, value]);
    }

    fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        let rep = self.rep(yes).expect("it chooses between values");
        self.pure(Common::Select(rep, Hint::None), &[condition, yes, no])
    }

    fn leaf(&mut self, host: &dyn Host, leaf: Leaf, arguments: &[Node]) -> Node {
        let mut inputs = SmallVec::<[Node; 8]>::from_slice(arguments);
        inputs.insert(0, self.int(host.leaf(leaf)));
        self.effect(Common::Call(leaf.descriptor(host.abi())), &inputs)
    }

    fn leaf_if(
        &mut self,
        host: &dyn Host,
        condition_and_otherwise: [Node; 2],
        leaf: Leaf,
        arguments: &[Node],
        failure: Option<(Exit, Node)>,
    ) -> Node {
        let mut inputs = SmallVec::<[Node; 8]>::from_slice(&condition_and_otherwise);
        inputs.push(self.int(host.leaf(leaf)));
        inputs.extend_from_slice(arguments);
        let descriptor = leaf.descriptor(host.abi());
        let Some((exit, state)) = failure else {
            return self.effect(Machine::CallIf(descriptor), &inputs);
        };
        inputs.push(state);
        self.effect(Machine::CheckedCallIf(descriptor, exit), &inputs)
    }
}
