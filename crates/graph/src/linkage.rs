//! Calling conventions: where a call's target, arguments and results are, and what it may do.

use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

use crate::{AliasSet, Info, Properties, Rep};

/// A register. The target numbers those of each class as its instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// One that holds words.
    General(u8),
    /// One that holds floats.
    Float(u8),
}

/// Where a value is at the moment of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In this register.
    Register(Register),
    /// In whichever register suits the caller.
    AnyRegister,
    /// In this word of the caller's outgoing area, counted from the lowest address.
    CallerSlot(u32),
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Located {
    /// How it is held.
    pub rep: Rep,
    /// Where it is.
    pub location: Location,
}

/// A target's C convention, as data.
#[derive(Debug)]
pub struct Abi {
    /// The registers that take arguments, each class in its order.
    pub arguments: &'static [Register],
    /// The registers that take results, each class in its order.
    pub results: &'static [Register],
    /// The registers that a callee preserves.
    pub callee_saved: &'static [Register],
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
        Self { properties: Properties::NO_DEOPT, reads: AliasSet::ALL, writes }
    }
}

/// Everything that a caller and its callee agree on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallDescriptor {
    /// What dumps call it.
    pub name: &'static str,
    /// Where the callee's address is.
    pub target: Location,
    /// The parameters, in order.
    pub parameters: Vec<Located>,
    /// The results, in order.
    pub results: Vec<Located>,
    /// The registers that survive the call.
    pub callee_saved: Vec<Register>,
    /// What the callee may do.
    pub effects: Effects,
}

impl CallDescriptor {
    /// The plain C convention.
    pub fn c(
        name: &'static str,
        abi: &Abi,
        parameters: &[Rep],
        result: Option<Rep>,
        effects: Effects,
    ) -> &'static Self {
        Self {
            name,
            target: Location::AnyRegister,
            parameters: locate(parameters, abi.arguments),
            results: locate(result.as_slice(), abi.results),
            callee_saved: abi.callee_saved.to_vec(),
            effects,
        }
        .intern()
    }

    /// The one lasting copy of this descriptor, which keeps operators small and `Copy`.
    pub fn intern(self) -> &'static Self {
        static INTERNED: LazyLock<Mutex<FxHashSet<&'static CallDescriptor>>> =
            LazyLock::new(Mutex::default);
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        interned.get(&self).copied().unwrap_or_else(|| {
            let lasting = Box::leak(Box::new(self));
            interned.insert(lasting);
            lasting
        })
    }

    /// The row of an operator that makes this call, with `leading` inputs before the arguments.
    pub fn info(&self, leading: u32) -> Info {
        let Effects { properties, reads, writes } = self.effects;
        let call = Info::effect(leading + self.parameters.len() as u32);
        let call = call.with(properties).reading(reads).writing(writes);
        self.results.first().map_or(call, |result| call.yields(result.rep))
    }
}

impl fmt::Debug for CallDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Gives each value the next register of its class, and the rest the next stack slot.
fn locate(reps: &[Rep], registers: &[Register]) -> Vec<Located> {
    let (floats, generals): (Vec<_>, Vec<_>) =
        registers.iter().copied().partition(|register| matches!(register, Register::Float(_)));
    let (mut floats, mut generals) = (floats.into_iter(), generals.into_iter());
    let mut slots = 0;
    let place = |&rep| {
        let register = if rep == Rep::Float { floats.next() } else { generals.next() };
        let location = register.map(Location::Register).unwrap_or_else(|| {
            slots += 1;
            Location::CallerSlot(slots - 1)
        });
        Located { rep, location }
    };
    reps.iter().map(place).collect()
}
