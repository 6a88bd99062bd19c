//! Where values are once registers are allocated, in terms that no target owns.

use pelamis_graph::linkage::Register;

use crate::target::RegisterSet;

/// Where the allocator put a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Register(Register),
    /// A word of the frame, counted upwards.
    Slot(u32),
}

impl Storage {
    /// Its register, or none.
    pub(crate) fn registers(self) -> RegisterSet {
        match self {
            Self::Register(register) => register.into(),
            Self::Slot(_) => RegisterSet::default(),
        }
    }
}

/// Where an instruction finds an input or leaves its result.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Stored(Storage),
    Literal(u64),
    Absent,
}
