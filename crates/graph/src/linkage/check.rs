//! The rules that a descriptor obeys on any target.

use rustc_hash::FxHashSet;

use super::{CallDescriptor, Flags, Kind, Located, Location, StackOrder};
use crate::{Properties, Rep};

/// The most argument slots, and the most return slots.
const SLOT_LIMIT: u32 = 4000;

fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}

impl CallDescriptor {
    /// Names the first rule that the descriptor breaks.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let within_limit = self.return_slots.max(self.argument_slots()) <= SLOT_LIMIT;
        require(within_limit, "has over 4,000 slots of one kind")?;
        let target = Located { rep: Rep::Word, location: self.target };
        let fixed_target = (self.target != Location::AnyRegister).then_some(target);
        self.check_places(self.parameters.iter().copied().chain(fixed_target), false)?;
        self.check_places(self.returned(), true)?;
        require(
            self.kind != Kind::Function || fixed_target.is_some(),
            "gives the closure no fixed place",
        )?;

        let is_word =
            |index| self.parameters.get(index as usize).is_some_and(|p| p.rep == Rep::Word);
        require(self.count.is_none_or(is_word), "has a count that is no Word parameter")?;
        require(self.frame.is_none_or(is_word), "has a frame that is no Word parameter")?;
        require(
            self.count.is_none() || self.stack_order == StackOrder::FirstLowest,
            "counts its arguments, so the first must be the lowest",
        )?;

        let Self { flags, effects, .. } = self;
        let leaves = self.throws() || flags.contains(Flags::NEEDS_FRAME_STATE);
        let repeats = effects.properties.contains(Properties::IDEMPOTENT);
        require(!(leaves && repeats), "is idempotent, yet may throw or deoptimize")?;
        let is_quiet = effects.properties.intersects(Properties::IDEMPOTENT | Properties::NO_WRITE);
        require(!is_quiet || effects.writes.is_empty(), "writes, against its properties")?;
        require(
            !flags.contains(Flags::TIER_UP) || self.argument_slots() == 0,
            "is for tiering up, so it cannot list stack arguments",
        )
    }

    fn check_places(
        &self,
        places: impl Iterator<Item = Located>,
        returned: bool,
    ) -> Result<(), &'static str> {
        let mut taken = FxHashSet::default();
        for Located { rep, location } in places {
            require(rep != Rep::State, "passes a state")?;
            require(rep != Rep::Vector, "passes a vector")?;
            require(taken.insert(location), "puts two values in one place")?;
            let fits = match location {
                Location::Register(register) => register.holds(rep),
                Location::AnyRegister => false,
                Location::CallerSlot(_) => !returned,
                Location::ReturnSlot(slot) => returned && slot < self.return_slots,
            };
            require(fits, "puts a value where it cannot be")?;
        }
        Ok(())
    }

    /// Names the first reason why a function of this descriptor cannot end by a tail call of
    /// `callee`, which would then return to the function's caller.
    pub(crate) fn check_tail_call(&self, callee: &Self) -> Result<(), &'static str> {
        require(
            self.returned().eq(callee.returned())
                && self.throws() == callee.throws()
                && self.return_slots == callee.return_slots,
            "returns in another way than its function",
        )?;
        require(
            callee.argument_slots() <= self.argument_slots(),
            "needs more argument slots than its function was given",
        )?;
        require(
            callee.count.is_none() || self.count.is_some(),
            "may pop where its function may not",
        )?;
        require(!callee.flags.contains(Flags::NEEDS_FRAME_STATE), "has no frame to deoptimize")?;
        let returned = |location| self.returned().any(|place| place.location == location);
        let passed = |location| {
            callee.target == location || callee.parameters.iter().any(|p| p.location == location)
        };
        let kept = self.callee_saved.iter().all(|&register| {
            let location = Location::Register(register);
            returned(location) || (callee.callee_saved.contains(&register) && !passed(location))
        });
        require(kept, "changes a register that its function must preserve")
    }
}
