//! The x86-64 target: baseline instructions with SSE2, and the System V convention.
//!
//! `x64.spec` describes the nodes, and the code generated from it is included here.

mod assembler;
mod buffer;
mod condition;
mod emit;
mod encoding;
mod frame;
mod operand;
mod select;
mod stubs;
#[cfg(test)]
mod tests;

use pelamis_graph::linkage::{Abi, CallDescriptor, Register};
use pelamis_graph::{
    AliasSet, Builder, Common, Edge, Exit, Hint, Info, Node, Operator, Properties, Rep,
};

use crate::target::{Constraints, Input, RegisterSet, Requirement, TargetNode};
use buffer::Buffer;
use condition::{Condition, Outcome};
pub(crate) use emit::emit;
use encoding::Encoding;
use operand::{Address, Operands};
pub(crate) use select::select;
#[cfg(test)]
use tests::Sample;

include!(concat!(env!("OUT_DIR"), "/x64.rs"));

const RAX: Register = Register::General(0);
const RCX: Register = Register::General(1);
const RDX: Register = Register::General(2);
const RSP: Register = Register::General(4);
const RBP: Register = Register::General(5);
const RSI: Register = Register::General(6);
const RDI: Register = Register::General(7);

pub(crate) static ABI: Abi = {
    use Register::{Float, General};
    Abi {
        arguments: &[
            RDI,
            RSI,
            RDX,
            RCX,
            General(8),
            General(9),
            Float(0),
            Float(1),
            Float(2),
            Float(3),
            Float(4),
            Float(5),
            Float(6),
            Float(7),
        ],
        results: &[RAX, RDX, Float(0), Float(1)],
        callee_saved: CALLEE_SAVED,
    }
};

impl Operator for X64 {
    #[inline]
    fn info(self) -> Info {
        self.row()
    }

    fn common(self) -> Option<Common> {
        match self {
            Self::Common(common) => Some(common),
            _ => None,
        }
    }

    fn hint(self) -> Hint {
        match self {
            Self::Branch(_, hint) => hint,
            _ => Hint::None,
        }
    }
}

impl TargetNode for X64 {
    const PREFERRED: RegisterSet = RegisterSet::of(CALLER_SAVED);
    const ALLOCATABLE: RegisterSet = Self::PREFERRED.union(RegisterSet::of(CALLEE_SAVED));

    fn constraints(self) -> Option<&'static Constraints> {
        self.described_constraints()
    }

    fn exit(self) -> Option<Exit> {
        match self {
            Self::Common(Common::Deoptimize(exit)) => Some(exit),
            _ => self.described_exit(),
        }
    }
}
