//! What the target-independent stages need to know about a target's nodes and registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use pelamis_graph::linkage::{CallDescriptor, Located, Location, Register};
use pelamis_graph::{Exit, Operator, Rep};

use crate::Error;

/// The operators of one target.
pub(crate) trait TargetNode: Operator {
    /// The registers to allocate first: those that cost nothing to use.
    const PREFERRED: RegisterSet;
    /// Every register that may hold a value.
    const ALLOCATABLE: RegisterSet;

    /// Where the node's operands must be. A common node has none of its own.
    fn constraints(self) -> Option<&'static Constraints>;

    /// Why the node leaves, if it has a frame state.
    fn exit(self) -> Option<Exit>;

    /// The registers that a call may change.
    fn clobbered_by(descriptor: &CallDescriptor) -> RegisterSet {
        let results = descriptor.results.iter().map(|result| result.location);
        (Self::ALLOCATABLE - RegisterSet::of(&descriptor.callee_saved)) | RegisterSet::at(results)
    }

    /// Refuses a descriptor that puts a value where it cannot be.
    fn check_descriptor(descriptor: &CallDescriptor) -> Result<(), Error> {
        let fits = |place: Located| match place.location {
            Location::Register(register) => {
                let same_class =
                    matches!(register, Register::Float(_)) == (place.rep == Rep::Float);
                same_class && Self::ALLOCATABLE.contains(register)
            }
            Location::CallerSlot(_) => true,
            Location::AnyRegister => false,
        };
        let target = Located { rep: Rep::Word, location: descriptor.target };
        let target_fits = target.location == Location::AnyRegister || fits(target);
        let mut places = descriptor.parameters.iter().chain(&descriptor.results);
        if target_fits && places.all(|&place| fits(place)) {
            return Ok(());
        }
        Err(Error::Unsupported(format!("the locations in the descriptor `{}`", descriptor.name)))
    }
}

/// How many words of stack a caller shares with its callee.
pub(crate) fn stack_words(descriptor: &CallDescriptor) -> u32 {
    let places = descriptor.parameters.iter().chain(&descriptor.results);
    let locations = places.map(|place| place.location).chain([descriptor.target]);
    locations.fold(0, |words, location| match location {
        Location::CallerSlot(slot) => words.max(slot + 1),
        _ => words,
    })
}

/// A node's `reg_req`.
pub(crate) struct Constraints {
    /// Any further inputs may be anywhere, and outlast the outputs' being written.
    pub(crate) inputs: &'static [Input],
    /// The node's value, and then the registers that it destroys.
    pub(crate) outputs: &'static [Requirement],
    /// Whether it is made again right before each user, instead of where it is scheduled.
    pub(crate) rematerialized: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) requirement: Requirement,
    /// Whether it is still read once the outputs are written.
    pub(crate) late: bool,
}

/// Where an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// There is no value: the node stands for an operand that its users lack.
    Nowhere,
    /// In a register that the allocator does not know and its moves do not touch.
    Manual,
    Register(Rep),
    /// In a register, a stack slot or the constant pool.
    RegisterOrMemory(Rep),
    Fixed(Register),
    /// Where this input is.
    Reuse(usize),
}

/// Up to 32 registers of each class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet(u64);

impl RegisterSet {
    /// How many registers a set can hold.
    pub(crate) const CAPACITY: usize = 64;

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

    pub(crate) fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The general registers and then the float ones, each in order.
    pub(crate) fn iter(self) -> impl Iterator<Item = Register> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let index = bits.trailing_zeros() as u8;
            bits &= bits.checked_sub(1)?;
            Some(if index < 32 { Register::General(index) } else { Register::Float(index - 32) })
        })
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
