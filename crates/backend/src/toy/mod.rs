//! An imaginary target, for testing the keys and flags that x86-64 has little or no use for.
//!
//! It goes through the real stages as far as assembly text, which `simulator` runs.

mod assembly;
mod simulator;
mod tests;

use pelamis_graph::linkage::{Abi, Register};
use pelamis_graph::{AliasSet, Builder, Common, Drawing, Exit, Info, Node, Operator, Properties};

use crate::description;
use crate::target::{RegisterSet, TargetNode};
use assembly::Operands;

include!(concat!(env!("OUT_DIR"), "/toy.rs"));

static ABI: Abi = Abi {
    registers: CALLER_SAVED,
    arguments: &[Register::General(1), Register::General(2)],
    results: &[Register::General(1)],
    callee_saved: CALLEE_SAVED,
};

/// Some bits of a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    start: u8,
    width: u8,
}

fn hash_rotation(count: u32) -> u32 {
    count % 64
}

impl Operator for Toy {
    fn info(self) -> Info {
        self.row()
    }

    fn common(self) -> Option<Common> {
        match self {
            Self::Common(common) => Some(common),
            _ => None,
        }
    }

    fn drawing(self) -> Drawing {
        self.description().map(|it| it.drawing).unwrap_or_default()
    }
}
