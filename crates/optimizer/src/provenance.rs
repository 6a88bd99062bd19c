//! Which step of which function each node of a graph was built for.

use std::iter::successors;

use cranelift_entity::PrimaryMap;
use pelamis_graph::SourcePosition;
use pelamis_mir::NodeId;

use crate::CodeId;

/// One step of MIR, as it was built on one path of calls.
#[derive(Clone, Copy, Debug)]
pub struct Provenance {
    /// The inlined function that it is in, if any.
    pub callee: Option<CodeId>,
    /// The step, in the MIR of that function.
    pub node: NodeId,
    /// The instruction that a traceback would blame.
    pub offset: u32,
    /// The key of its feedback, which its exits name too.
    pub site: u32,
    /// The step that made the inlined call.
    pub caller: Option<SourcePosition>,
}

/// What the source positions of one function's graphs mean.
#[derive(Clone, Default)]
pub struct Provenances(pub PrimaryMap<SourcePosition, Provenance>);

impl Provenances {
    /// A step, and then the calls that it is inlined in, innermost first.
    pub fn stack(&self, position: SourcePosition) -> impl Iterator<Item = &Provenance> {
        successors(Some(&self.0[position]), |step| Some(&self.0[step.caller?]))
    }
}

/// A word in which compiled code tells a sampler what it is doing.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    /// Its address.
    pub address: i64,
    /// What it holds while the code itself runs. During a call of a run-time function it holds one
    /// more, plus the index of the call's source position.
    pub base: i64,
}
