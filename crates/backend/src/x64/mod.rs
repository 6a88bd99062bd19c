//! The x86-64 target: baseline instructions with SSE2, AVX2 for the wider vectors, and the System V
//! convention.
//!
//! `x64.spec` describes the nodes, and the code generated from it is included here.

mod assembler;
mod buffer;
pub(crate) mod cfi;
mod condition;
mod emit;
mod encoding;
mod frame;
pub(crate) mod landing;
mod operand;
mod select;
#[cfg(test)]
mod tests;

use pelamis_graph::linkage::{Abi, CallDescriptor, Register};
use pelamis_graph::{
    AliasSet, Builder, Common, Drawing, Exit, Hint, Info, Node, Operator, Properties, Symbol,
};

use crate::description;
use crate::target::{RegisterSet, TargetNode};
use buffer::{Buffer, Label};
use condition::{Condition, Outcome};
pub(crate) use emit::emit;
use encoding::Encoding;
use frame::Frame;
use operand::{Address, Operands, Place};
pub(crate) use select::select;
#[cfg(test)]
use tests::Sample;

include!(concat!(env!("OUT_DIR"), "/x64.rs"));

pub(crate) type Target = X64;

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
        registers: &X64::ALLOCATABLE.to_array::<{ X64::ALLOCATABLE.len() as usize }>(),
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

/// The size of the widest vector that this processor has.
pub(crate) fn vector_bytes() -> u32 {
    if std::arch::is_x86_feature_detected!("avx2") { 32 } else { 16 }
}

/// How ELF names this machine and its relocations.
pub(crate) mod elf {
    pub(crate) use object::elf::{
        EM_X86_64 as MACHINE, R_X86_64_64 as ADDRESS, R_X86_64_GOTPCREL as TO_ADDRESS_WORD,
        R_X86_64_PC32 as DISTANCE,
    };

    pub(crate) const ARCHITECTURE: object::Architecture = object::Architecture::X86_64;
}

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

    fn descriptor(self) -> Option<&'static CallDescriptor> {
        match self {
            Self::CallIf(_, _, callee) | Self::CheckedCallIf(_, _, callee, _) => Some(callee),
            _ => self.common()?.descriptor(),
        }
    }

    fn hint(self) -> Hint {
        match self {
            Self::Branch(_, hint) => hint,
            _ => Hint::None,
        }
    }

    fn drawing(self) -> Drawing {
        self.description().map(|it| it.drawing).unwrap_or_default()
    }
}
