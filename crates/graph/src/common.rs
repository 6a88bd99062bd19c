//! The operators that every level has: control, phis, constants, calls and frame states.

use std::fmt;

use crate::linkage::CallDescriptor;
use crate::{
    Arguments, Combine, Exit, Graph, Info, Mask, Node, Operator, Properties, Rep, Symbol, Types,
    fold, keywords, operators,
};

keywords! {
    /// Whether a condition is expected to hold, or a case to be taken. What is not expected is cold.
    pub enum Hint {
        /// Either may happen.
        None,
        /// It is.
        True,
        /// It is not.
        False,
    }
}

keywords! {
    /// Whether a processor may run ahead of a check.
    pub enum Safety {
        /// It may.
        Plain,
        /// The check guards a secret. A barrier follows it, and no earlier check stands in for it.
        Critical,
    }
}

keywords! {
    /// Whether the program could tell if a region ran twice.
    pub enum Observability {
        /// It could.
        Observable,
        /// It could not, so the region's writes leave the last Checkpoint valid.
        Unobservable,
    }
}

/// A float compared by its bits, so that the zeros differ and a NaN equals itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatBits(pub u64);

impl FloatBits {
    /// The float.
    pub fn value(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl From<f64> for FloatBits {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}

impl fmt::Debug for FloatBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            value if value.is_nan() => write!(f, "+nan:{:#x}", self.0),
            value if value.is_infinite() => write!(f, "{value:+}"),
            value => write!(f, "{value:?}"),
        }
    }
}

const SIDE: Info = Info::new([0, 0, 1], [0, 0, 1]);
const ENDING: Info = Info::new([0, 1, 1], [0, 0, 1]);
const CHECK: Info = Info::new([1, 1, 1], [0, 1, 1]);

/// A value that belongs to its control input.
const fn pinned(values: u32, rep: Rep) -> Info {
    Info::new([values, 0, 1], [0; 3]).yields(rep).with(Properties::ELIMINATABLE)
}

const fn state(values: u32) -> Info {
    Info::pure(values, Rep::State)
}

operators! {
    parsed;
    /// The operators that every level has.
    #[non_exhaustive]
    pub enum Common {
        /// The first effect and control, and the source of the parameters.
        Start(parameters: u32) => Info::new([0; 3], [parameters, 1, 1]),
        /// Collects the nodes that end a path.
        End(paths: u32) => Info::new([0, 0, paths], [0; 3]),
        /// An argument, projected from Start. The name is for people.
        Parameter(index: u32, rep: Rep, name: Symbol) => Info::pure(1, rep),
        /// A slot of the interpreter's frame, as it stands at Start.
        OsrValue(index: u32, rep: Rep) => pinned(0, rep),
        /// Returns values to the caller. The input before them is the number of stack words to
        /// pop, which is zero unless the callee of a closure takes its arguments with it.
        Return(values: u32) => Info::new([values.saturating_add(1), 1, 1], [0, 0, 1]),

        /// Goes to IfTrue unless the condition is zero, else to IfFalse.
        Branch(hint: Hint, safety: Safety) => Info::new([1, 0, 1], [0, 0, 2]),
        /// The taken side of a branch.
        IfTrue => SIDE,
        /// The other side of a branch.
        IfFalse => SIDE,
        /// Goes to the IfValue that names its input, else to IfDefault. Both count as sides.
        Switch(sides: u32) => Info::new([1, 0, 1], [0, 0, sides]),
        /// A case of a switch. A chain of comparisons tries the cases in their order.
        IfValue(value: i64, order: u32, hint: Hint) => SIDE,
        /// The side of a switch for all other values.
        IfDefault(hint: Hint) => SIDE,
        /// Where a call that may throw goes when it returns.
        IfSuccess => SIDE,
        /// Where it goes when it throws. The value is the exception. Without this node and
        /// IfSuccess, the exception passes to the caller.
        IfException => Info::new([0, 1, 1], [0, 1, 1]).yields(Rep::Word),
        /// Closes the path after a call that always throws.
        Throw => ENDING,
        /// Abandons the computation unless the condition is zero.
        TrapIf(id: u32) => CHECK,
        /// Abandons the computation if the condition is zero.
        TrapUnless(id: u32) => CHECK,

        /// Joins forward paths.
        Merge(paths: u32) => Info::new([0, 0, paths], [0, 0, 1]),
        /// Heads a loop: the entry first, then the back edges.
        Loop(paths: u32) => Info::new([0, 0, paths], [0, 0, 1]),
        /// Ties a loop to End, so that an endless one stays reachable. It makes no code.
        Terminate => ENDING,
        /// Marks control (the first input) leaving a Loop (the second), for peeling.
        LoopExit => Info::new([0, 0, 2], [0, 0, 1]),
        /// Renames a value at a LoopExit.
        LoopExitValue(rep: Rep) => pinned(1, rep),
        /// Renames the effect at a LoopExit.
        LoopExitEffect => Info::effect(0).with(Properties::ELIMINATABLE),

        /// Starts a path that is never taken. Merges and phis lose that input.
        Dead => Info::new([0; 3], [1, 1, 1]),
        /// A point that is never reached. It traps, and its value feeds only DeadValue.
        Unreachable => Info::effect(0).yields(Rep::Word),
        /// Stands for a value that cannot be, because of its input: a Dead or an Unreachable.
        DeadValue(rep: Rep) => Info::pure(1, rep),

        /// The value that belongs to the path by which its Merge or Loop was reached.
        Phi(rep: Rep, paths: u32) => pinned(paths, rep),
        /// Likewise for the effect.
        EffectPhi(paths: u32) => Info::new([0, paths, 1], [0, 1, 0]),
        /// The phi of a counter: its entry, its back edge, the constant step between them, and
        /// bounds. The loop repeats only while the counter, seen in the direction of its step, is
        /// strictly short of every bound.
        InductionVariablePhi(values: u32) => pinned(values, Rep::Word),
        /// The second input unless the first is zero, else the third. A hint asks for a jump.
        Select(rep: Rep, hint: Hint) => Info::pure(3, rep),

        /// An integer or an address.
        IntConstant(value: i64) => Info::pure(0, Rep::Word),
        /// A float.
        FloatConstant(value: FloatBits) => Info::pure(0, Rep::Float),
        /// A reference to the object at this address of the compiling process, or null.
        PointerConstant(address: i64) => Info::pure(0, Rep::Tagged),
        /// A reference to the object this far into the [heap](crate::runtime::HEAP).
        CompressedConstant(offset: u32) => Info::pure(0, Rep::Tagged),
        /// The address of a symbol plus some bytes, known only once the code is loaded or linked.
        RelocatableConstant(symbol: Symbol, addend: i32) => Info::pure(0, Rep::Word),

        /// Calls its first input with the rest. As a value, it is its first result.
        Call(descriptor: &'static CallDescriptor) => descriptor.info(1),
        /// One result of a call.
        Projection(index: u32, rep: Rep) => Info::pure(1, rep),
        /// Gives the function's frame to a callee, which returns in its place.
        TailCall(descriptor: &'static CallDescriptor) =>
            Info::new([1 + descriptor.parameters.len() as u32, 1, 1], [0, 0, 1]),

        /// Opens a stretch of effects that no exit, branch or allocating call may divide.
        BeginRegion(observability: Observability) => Info::effect(0),
        /// Closes it, and publishes the value that it made.
        FinishRegion(rep: Rep) => Info::effect(1).yields(rep),
        /// Keeps a value in a register or in the frame until here. It makes no code.
        Retain => Info::effect(1),

        /// A frame state for each later Require, until something observable is written.
        Checkpoint => Info::effect(0).exits(),
        /// Leaves through the last Checkpoint if the condition is zero.
        Require(exit: Exit) => CHECK,
        /// Leaves through the frame state.
        Deoptimize(exit: Exit) => ENDING.exits(),
        /// Leaves through the frame state unless the condition is zero.
        DeoptimizeIf(exit: Exit, safety: Safety) => CHECK.exits(),
        /// Leaves through the frame state if the condition is zero.
        DeoptimizeUnless(exit: Exit, safety: Safety) => CHECK.exits(),

        /// A shareable list of values and other states.
        StateValues(values: u32, mask: Mask) => state(values),
        /// Likewise, with the way to read each input.
        TypedStateValues(types: Types, mask: Mask) => state(types.as_slice().len() as u32),
        /// The fields of an object that was never allocated. Equal ids are one object, and the
        /// shape tells the language what to build.
        ObjectState(id: u32, shape: u16, fields: u32) => state(fields),
        /// Likewise, with the way to read each field.
        TypedObjectState(id: u32, shape: u16, types: Types) => state(types.as_slice().len() as u32),
        /// An object that the same frame state describes elsewhere, which lets objects form cycles.
        ObjectId(id: u32) => state(0),
        /// The stack arguments that the function was really given, as a list that was never built.
        ArgumentsElementsState(arguments: Arguments) => state(0),
        /// How many there are.
        ArgumentsLengthState => state(0),
        /// The list of the words at an address (the first input), given their count (the second).
        /// The first `skipped` are left out, and the first `absent` are dead slots.
        SliceState(skipped: u32, absent: u32) => state(2),
        /// An interpreter frame: parameters, locals, stack, context and closure. The id tells the
        /// language where to resume, and `function` in what. An inlined frame's own frame state
        /// is its caller's.
        FrameState(id: u32, combine: Combine, function: u32, inlined: bool) =>
            Info { frame_state: inlined, ..state(5) },
    }
}

impl Common {
    /// Whether it picks a value by the path that reached its Merge or Loop.
    pub fn is_phi(self) -> bool {
        matches!(self, Self::Phi(..) | Self::InductionVariablePhi(_))
    }

    /// For one side of a fork, a number that sorts it among the others.
    pub(crate) fn side(self) -> Option<u32> {
        match self {
            Self::IfTrue | Self::IfSuccess => Some(0),
            Self::IfValue(_, order, _) => Some(order),
            Self::IfFalse | Self::IfException | Self::IfDefault(_) => Some(u32::MAX),
            _ => None,
        }
    }

    /// For a node that goes on only if its condition comes out one way, that way.
    pub(crate) fn requires(self) -> Option<bool> {
        match self {
            Self::DeoptimizeUnless(..) | Self::TrapUnless(_) | Self::Require(_) => Some(true),
            Self::DeoptimizeIf(..) | Self::TrapIf(_) => Some(false),
            _ => None,
        }
    }

    /// Whether it is a check that must be made even if its outcome is known.
    pub(crate) fn is_critical(self) -> bool {
        matches!(
            self,
            Self::Branch(_, Safety::Critical)
                | Self::DeoptimizeIf(_, Safety::Critical)
                | Self::DeoptimizeUnless(_, Safety::Critical)
        )
    }
}

impl Operator for Common {
    #[inline]
    fn info(self) -> Info {
        self.row()
    }

    fn common(self) -> Option<Common> {
        Some(self)
    }

    fn fold(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        fold::common(self, inputs, graph)
    }

    fn accepts(self, index: usize, rep: Rep) -> bool {
        match self {
            Self::Select(..) if index == 0 => rep == Rep::Word,
            Self::Phi(own, _)
            | Self::Select(own, _)
            | Self::LoopExitValue(own)
            | Self::FinishRegion(own) => rep == own,
            Self::Call(descriptor) | Self::TailCall(descriptor) => descriptor.accepts(index, rep),
            Self::TypedStateValues(types, _) | Self::TypedObjectState(_, _, types) => {
                types.as_slice()[index].accepts(rep)
            }
            Self::StateValues(..) | Self::ObjectState(..) | Self::FrameState(..) => true,
            // The verifier matches these with the function's descriptor, or with the call's.
            Self::Return(_) | Self::Projection(..) | Self::DeadValue(_) => true,
            Self::Retain => rep != Rep::Vector,
            _ => rep == Rep::Word,
        }
    }
}
