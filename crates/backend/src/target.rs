//! What the target-independent stages need to know about a target's nodes and registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use pelamis_graph::linkage::{CallDescriptor, Flags, Location, Register};
use pelamis_graph::{Exit, Operator};

use crate::Error;
use crate::description::Description;

/// The operators of one target.
pub(crate) trait TargetNode: Operator {
    /// The registers that a node with the flag `I` destroys. They cost nothing to use, so they are
    /// allocated first.
    const CALLER_SAVED: RegisterSet;
    /// Every register that may hold a value.
    const ALLOCATABLE: RegisterSet;

    /// What the node's entry says. A common node or a projection has none.
    fn description(self) -> Option<&'static Description>;

    /// Which output of a tuple the node picks, if it is a projection.
    fn projection(self) -> Option<usize>;

    /// Why the node leaves, if it has a frame state.
    fn exit(self) -> Option<Exit>;

    /// The registers that a call may change.
    fn clobbered_by(descriptor: &CallDescriptor) -> RegisterSet {
        let results = descriptor.results.iter().map(|result| result.location);
        (Self::ALLOCATABLE - RegisterSet::of(&descriptor.callee_saved)) | RegisterSet::at(results)
    }

    /// The registers that a call saves and restores itself, though its callee may change them.
    fn saved_by_caller(descriptor: &CallDescriptor) -> RegisterSet {
        let classes = [
            (Flags::CALLER_SAVED_REGISTERS, RegisterSet::GENERAL),
            (Flags::CALLER_SAVED_FLOAT_REGISTERS, RegisterSet::FLOAT),
        ];
        let asked = classes.into_iter().filter(|&(flag, _)| descriptor.flags.contains(flag));
        asked.fold(RegisterSet::default(), |set, (_, class)| set | class)
            & Self::clobbered_by(descriptor)
    }

    /// Refuses a descriptor that puts a value in a register that cannot hold one.
    fn check_descriptor(descriptor: &CallDescriptor) -> Result<(), Error> {
        let places = descriptor.parameters.iter().chain(&descriptor.results);
        let exists = |location| !matches!(location, Location::Register(it) if !Self::ALLOCATABLE.contains(it));
        if places.map(|place| place.location).chain([descriptor.target]).all(exists) {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "the descriptor `{}`, which names a reserved or missing register",
            descriptor.name
        )))
    }
}

/// Up to 32 registers of each class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet(u64);

impl RegisterSet {
    /// How many registers a set can hold.
    pub(crate) const CAPACITY: usize = 64;
    pub(crate) const GENERAL: Self = Self(u32::MAX as u64);
    pub(crate) const FLOAT: Self = Self(!Self::GENERAL.0);

    /// A number below [`Self::CAPACITY`] that no other register has.
    pub(crate) const fn index(register: Register) -> usize {
        match register {
            Register::General(number) => number as usize,
            Register::Float(number) => 32 + number as usize,
        }
    }

    pub(crate) const fn of(mut registers: &[Register]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = registers {
            if let Register::General(0..32) | Register::Float(0..32) = first {
                bits |= 1 << Self::index(*first);
            }
            registers = rest;
        }
        Self(bits)
    }

    /// The registers among `locations`.
    pub(crate) fn at(locations: impl Iterator<Item = Location>) -> Self {
        locations.fold(Self::default(), |set, location| match location {
            Location::Register(register) => set | register.into(),
            _ => set,
        })
    }

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn contains(self, register: Register) -> bool {
        (self & register.into()).0 != 0
    }

    pub(crate) const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The general registers and then the float ones, each in order.
    pub(crate) fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || self.pop())
    }

    /// The first `N` of [`Self::iter`].
    pub(crate) const fn to_array<const N: usize>(mut self) -> [Register; N] {
        let (mut registers, mut index) = ([Register::General(0); N], 0);
        while index < N {
            registers[index] = self.pop().expect("the set has that many");
            index += 1;
        }
        registers
    }

    const fn pop(&mut self) -> Option<Register> {
        let index = self.0.trailing_zeros() as u8;
        self.0 &= self.0.wrapping_sub(1);
        match index {
            0..32 => Some(Register::General(index)),
            32..64 => Some(Register::Float(index - 32)),
            _ => None,
        }
    }
}

impl From<Register> for RegisterSet {
    fn from(register: Register) -> Self {
        Self::of(&[register])
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
