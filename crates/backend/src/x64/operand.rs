//! Operands once registers are allocated, and their text.

use std::fmt;

use pelamis_graph::linkage::Register;

use super::buffer::Label;
use super::{GP_NAMES, XMM_NAMES};

/// The constant part of `base + (index << shift) + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// At most three.
    pub(super) shift: u8,
    pub(super) offset: i32,
}

impl Address {
    /// The memory at this address. Either register may be absent.
    pub(super) fn with(self, base: Place, index: Place) -> Place {
        Place::Memory { base: base.number(), index: index.number(), address: self }
    }
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(Register),
    Memory {
        base: Option<u8>,
        index: Option<u8>,
        address: Address,
    },
    /// An entry of the constant pool.
    Literal(Label),
    Absent,
}

impl Place {
    /// The memory at `offset` bytes from `base`.
    pub(super) fn at(base: Register, offset: i32) -> Self {
        Address { shift: 0, offset }.with(base.into(), Self::Absent)
    }

    /// The number of a register.
    pub(super) fn number(self) -> Option<u8> {
        match self {
            Self::Register(Register::General(number) | Register::Float(number)) => Some(number),
            _ => None,
        }
    }

    /// The text of the operand as a vector of 32 bytes.
    pub(super) fn widened(self) -> String {
        self.to_string().replace("%xmm", "%ymm")
    }

    /// The text of the operand's low 1, 2 or 4 bytes.
    pub(super) fn narrowed(self, bytes: u8) -> String {
        let Self::Register(Register::General(number)) = self else { return self.to_string() };
        let name = GP_NAMES[usize::from(number)];
        match (number, bytes) {
            (8.., 1) => format!("%{name}b"),
            (8.., 2) => format!("%{name}w"),
            (8.., _) => format!("%{name}d"),
            (_, 1) => format!("%{}l", name[1..].trim_end_matches('x')),
            (_, 2) => format!("%{}", &name[1..]),
            _ => format!("%e{}", &name[1..]),
        }
    }
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let general = |number: u8| GP_NAMES[usize::from(number)];
        match *self {
            Self::Register(Register::General(number)) => write!(f, "%{}", general(number)),
            Self::Register(Register::Float(n)) => write!(f, "%{}", XMM_NAMES[usize::from(n)]),
            Self::Memory { base, index, address: Address { shift, offset } } => {
                if offset != 0 || base.is_none() {
                    write!(f, "{offset}")?;
                }
                let base = base.map(|base| format!("%{}", general(base)));
                let index = index.map(|index| format!(",%{},{}", general(index), 1 << shift));
                match (base, index) {
                    (None, None) => Ok(()),
                    (base, index) => {
                        write!(f, "({}{})", base.unwrap_or_default(), index.unwrap_or_default())
                    }
                }
            }
            Self::Literal(label) => write!(f, "{label}(%rip)"),
            Self::Absent => Ok(()),
        }
    }
}

/// What a node's `emit` and `encode` refer to.
pub(super) struct Operands<'a> {
    pub(super) inputs: &'a [Place],
    pub(super) result: Place,
    /// Where it jumps to, or its exit.
    pub(super) label: Option<Label>,
}

impl Operands<'_> {
    pub(super) fn label(&self) -> Label {
        self.label.expect("a node that jumps is given a label")
    }
}
