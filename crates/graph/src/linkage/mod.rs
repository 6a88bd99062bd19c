//! Calling conventions: where a call's target, arguments and results are, and what it may do.
//!
//! A caller and its callee share some words of stack. From the lowest address up they are the
//! return slots and then the argument slots. The caller provides them and takes them back.

mod check;
mod conventions;
mod trampoline;
mod values;

use std::fmt;

pub use trampoline::entry_trampoline;

use crate::intern::Interner;
use crate::{AliasSet, Info, Properties, Rep, Symbol, keywords};

/// A register. The target numbers those of each class as its instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// One that holds words.
    General(u8),
    /// One that holds floats.
    Float(u8),
}

impl Register {
    /// Whether it is of the class that holds this representation.
    pub fn holds(self, rep: Rep) -> bool {
        matches!(self, Self::Float(_)) == (rep == Rep::Float)
    }
}

/// Where a value is at the moment of a call or of a return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In this register.
    Register(Register),
    /// In whichever register suits the caller. Only a target can be.
    AnyRegister,
    /// In this argument slot, counted in the descriptor's [`StackOrder`].
    CallerSlot(u32),
    /// In this return slot.
    ReturnSlot(u32),
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Located {
    /// How it is held.
    pub rep: Rep,
    /// Where it is.
    pub location: Location,
}

/// A target's registers and its C convention, as data.
#[derive(Debug)]
pub struct Abi {
    /// Every register that can hold a value.
    pub registers: &'static [Register],
    /// The registers that take arguments, each class in its order.
    pub arguments: &'static [Register],
    /// The registers that take results, each class in its order.
    pub results: &'static [Register],
    /// The registers that a callee preserves.
    pub callee_saved: &'static [Register],
}

keywords! {
    /// What a call's target is.
    pub enum Kind {
        /// The address of code.
        Address,
        /// The address of a word that holds the address of code, so that the code can be replaced.
        Stub,
        /// A closure, whose first word is the address of code. The callee receives the closure.
        Function,
    }
}

keywords! {
    /// Where argument slot 0 is.
    pub enum StackOrder {
        /// At the lowest address, so that the arguments are an array of any length.
        FirstLowest,
        /// At the highest, as if the arguments were pushed in order.
        FirstHighest,
    }
}

bitflags::bitflags! {
    /// The finer points of a call.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// The call has a frame state. The caller leaves through it if the callee returns with the
        /// code [invalidated](crate::runtime::INVALIDATED).
        const NEEDS_FRAME_STATE = 1;
        /// The callee allocates nothing, so a region may hold the call.
        const NO_ALLOCATE = 1 << 1;
        /// The call saves and restores the general registers, which spares the code around it.
        const CALLER_SAVED_REGISTERS = 1 << 2;
        /// Likewise for the float registers.
        const CALLER_SAVED_FLOAT_REGISTERS = 1 << 3;
        /// A tail call to a better version of the running function. It passes on the stack
        /// arguments as they are, however many, so the descriptor lists none.
        const TIER_UP = 1 << 4;
    }
}

/// What a callee may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    /// What passes may assume about the call.
    pub properties: Properties,
    /// The memory that it reads.
    pub reads: AliasSet,
    /// The memory that it writes.
    pub writes: AliasSet,
}

impl Effects {
    /// A function of its arguments and of the memory that it reads.
    pub const fn reading(reads: AliasSet) -> Self {
        Self { properties: Properties::PURE, reads, writes: AliasSet::NONE }
    }

    /// A call that must happen each time, and changes this memory.
    pub const fn writing(writes: AliasSet) -> Self {
        Self { properties: Properties::RETURNS, reads: AliasSet::ALL, writes }
    }

    /// Lets the callee throw.
    pub const fn throwing(self) -> Self {
        let lost = Properties::NO_THROW.union(Properties::IDEMPOTENT);
        Self { properties: self.properties.difference(lost), ..self }
    }

    /// Lets the callee invalidate its caller.
    pub const fn deoptimizing(self) -> Self {
        let lost = Properties::NO_DEOPT.union(Properties::IDEMPOTENT);
        Self { properties: self.properties.difference(lost), ..self }
    }
}

/// Everything that a caller and its callee agree on.
///
/// Start from a constructor, and change what differs with [`CallDescriptor::with`].
#[derive(Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CallDescriptor {
    /// What text calls it.
    pub name: Symbol,
    /// What the target is.
    pub kind: Kind,
    /// The finer points.
    pub flags: Flags,
    /// Where the target is.
    pub target: Location,
    /// The parameters, in order.
    pub parameters: Vec<Located>,
    /// The results, in order.
    pub results: Vec<Located>,
    /// Where a callee that may throw leaves its exception, or zero when it returns.
    pub exception: Location,
    /// What the callee may do.
    pub effects: Effects,
    /// The registers that survive the call.
    pub callee_saved: Vec<Register>,
    /// Where argument slot 0 is.
    pub stack_order: StackOrder,
    /// The only registers in which the callee may keep values, if not all.
    pub allocatable: Option<Vec<Register>>,
    /// How many return slots there are, used or not.
    pub return_slots: u32,
    /// The parameter that tells how many stack arguments the caller really passed.
    pub count: Option<u32>,
    /// The parameter that points to the interpreter's slots, which OsrValue reads.
    pub frame: Option<u32>,
}

impl CallDescriptor {
    /// This descriptor, as `change` leaves it.
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> &'static Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed.intern()
    }

    pub(crate) fn intern(self) -> &'static Self {
        static DESCRIPTORS: Interner<CallDescriptor> = Interner::new();
        DESCRIPTORS.intern(self)
    }

    /// Whether the callee may throw.
    pub fn throws(&self) -> bool {
        !self.effects.properties.contains(Properties::NO_THROW)
    }

    /// What the callee finds as its Parameter at `index`. A closure comes after the parameters.
    pub fn parameter(&self, index: u32) -> Option<Located> {
        let closure = Located { rep: Rep::Word, location: self.target };
        let is_closure = self.kind == Kind::Function && index as usize == self.parameters.len();
        self.parameters.get(index as usize).copied().or(is_closure.then_some(closure))
    }

    /// How many argument slots there are.
    pub fn argument_slots(&self) -> u32 {
        let locations = self.parameters.iter().map(|place| place.location).chain([self.target]);
        locations.fold(0, |slots, location| match location {
            Location::CallerSlot(slot) => slots.max(slot.saturating_add(1)),
            _ => slots,
        })
    }

    /// How many words of stack the caller shares with the callee.
    pub fn stack_words(&self) -> u32 {
        self.return_slots + self.argument_slots()
    }

    /// Which of the shared words a slot is, counted from the lowest address.
    pub fn stack_word(&self, location: Location) -> Option<u32> {
        match (location, self.stack_order) {
            (Location::ReturnSlot(slot), _) => Some(slot),
            (Location::CallerSlot(slot), StackOrder::FirstLowest) => Some(self.return_slots + slot),
            (Location::CallerSlot(slot), StackOrder::FirstHighest) => {
                Some(self.stack_words() - 1 - slot)
            }
            (Location::Register(_) | Location::AnyRegister, _) => None,
        }
    }

    /// The row of an operator that makes this call, with `leading` inputs before the arguments.
    pub(crate) fn info(&self, leading: u32) -> Info {
        let Effects { properties, reads, writes } = self.effects;
        let mut call = Info::effect(leading + self.parameters.len() as u32);
        (call.properties, call.reads, call.writes) = (properties, reads, writes);
        call.outputs.values = self.results.len() as u32;
        call.outputs.controls = if self.throws() { 2 } else { 0 };
        call.rep = self.results.first().map(|result| result.rep);
        if self.flags.contains(Flags::NEEDS_FRAME_STATE) { call.exits() } else { call }
    }

    /// Whether the call's value input at `index`, the target being the first, may be held so.
    pub(crate) fn accepts(&self, index: usize, rep: Rep) -> bool {
        match index.checked_sub(1) {
            Some(index) => self.parameters[index].rep == rep,
            None => rep == Rep::Word || (rep == Rep::Tagged && self.kind == Kind::Function),
        }
    }
}

impl fmt::Debug for CallDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.name, f)
    }
}
