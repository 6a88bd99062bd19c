//! The operators that every level has: control, phis, constants, calls and frame states.

use std::fmt;

use crate::linkage::CallDescriptor;
use crate::{Graph, Info, Node, Operator, Properties, Rep, fold, operators};

/// Which way a branch is expected to go. The other side is cold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// Either way.
    None,
    /// To IfTrue.
    True,
    /// To IfFalse.
    False,
}

/// Why native code gives up. The compiler only hands it back; the source language reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exit {
    /// The kind of speculation that failed.
    pub reason: u16,
    /// The place whose feedback led to the speculation.
    pub site: u32,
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
        self.value().fmt(f)
    }
}

const PROJECTION: Info = Info::new([0, 0, 1], [0, 0, 1]);
const GUARD: Info = Info::new([1, 1, 1], [0, 1, 1]).exits();

/// A value that belongs to its control input.
const fn pinned(values: u32, rep: Rep) -> Info {
    Info::new([values, 0, 1], [0; 3]).yields(rep).with(Properties::ELIMINATABLE)
}

operators! {
    /// The operators that every level has.
    pub enum Common {
        /// The first effect and control, and the source of the parameters.
        Start(parameters: u32) => Info::new([0; 3], [parameters, 1, 1]),
        /// Collects the nodes that end a path.
        End(paths: u32) => Info::new([0, 0, paths], [0; 3]),
        /// An argument, projected from Start.
        Parameter(index: u32, rep: Rep) => Info::pure(1, rep),
        /// A slot of the interpreter's frame, as it stands at Start. The language lowers it.
        OsrValue(index: u32) => pinned(0, Rep::Word),
        /// Returns values to the caller.
        Return(values: u32) => Info::new([values, 1, 1], [0, 0, 1]),

        /// Goes to IfTrue unless the condition is zero, else to IfFalse.
        Branch(hint: Hint) => Info::new([1, 0, 1], [0, 0, 2]),
        /// The taken side of a branch.
        IfTrue => PROJECTION,
        /// The other side of a branch.
        IfFalse => PROJECTION,
        /// Joins forward paths.
        Merge(paths: u32) => Info::new([0, 0, paths], [0, 0, 1]),
        /// Heads a loop: the entry first, then the back edges.
        Loop(paths: u32) => Info::new([0, 0, paths], [0, 0, 1]),
        /// Ties a loop to End, so that an endless one stays reachable. It makes no code.
        Terminate => Info::new([0, 1, 1], [0, 0, 1]),
        /// Marks control (the first input) leaving a Loop (the second), for peeling.
        LoopExit => Info::new([0, 0, 2], [0, 0, 1]),
        /// Renames a value at a LoopExit.
        LoopExitValue(rep: Rep) => pinned(1, rep),
        /// Renames the effect at a LoopExit.
        LoopExitEffect => Info::effect(0).with(Properties::ELIMINATABLE),

        /// The value that belongs to the path by which its Merge or Loop was reached.
        Phi(rep: Rep, paths: u32) => pinned(paths, rep),
        /// Likewise for the effect.
        EffectPhi(paths: u32) => Info::new([0, paths, 1], [0, 1, 0]),
        /// The second input unless the first is zero, else the third.
        Select(rep: Rep) => Info::pure(3, rep),
        /// An integer or an address.
        IntConstant(value: i64) => Info::pure(0, Rep::Word),
        /// A float.
        FloatConstant(value: FloatBits) => Info::pure(0, Rep::Float),
        /// Calls its first input with the rest.
        Call(descriptor: &'static CallDescriptor) => descriptor.info(1),

        /// Leaves through the frame state.
        Deoptimize(exit: Exit) => Info::new([0, 1, 1], [0, 0, 1]).exits(),
        /// Leaves through the frame state unless the condition is zero.
        DeoptimizeIf(exit: Exit) => GUARD,
        /// Leaves through the frame state if the condition is zero.
        DeoptimizeUnless(exit: Exit) => GUARD,
        /// A shareable list of values and other states.
        StateValues(values: u32) => Info::pure(values, Rep::State),
        /// The fields of an object that was never allocated. Equal ids are one object, and the
        /// shape tells the language what to build.
        ObjectState(id: u32, shape: u16, fields: u32) => Info::pure(fields, Rep::State),
        /// An interpreter frame: parameters, locals, stack, context and closure. The id tells the
        /// language where to resume. An inlined frame's own frame state is its caller's.
        FrameState(id: u32, inlined: bool) =>
            Info { frame_state: inlined, ..Info::pure(5, Rep::State) },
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
}
