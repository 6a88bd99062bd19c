//! The usual calling conventions, for any target's [`Abi`].

use super::{Abi, CallDescriptor, Effects, Flags, Kind, Located, Location, Register, StackOrder};
use crate::{Properties, Rep, Symbol};

/// Gives each value the next free register of its class, and the rest the next slot.
struct Places {
    registers: Vec<Register>,
    slot: fn(u32) -> Location,
    slots: u32,
}

impl Places {
    fn arguments(registers: &[Register]) -> Self {
        Self { registers: registers.to_vec(), slot: Location::CallerSlot, slots: 0 }
    }

    fn next(&mut self, rep: Rep) -> Located {
        match self.registers.iter().position(|register| register.holds(rep)) {
            Some(index) => {
                Located { rep, location: Location::Register(self.registers.remove(index)) }
            }
            None => self.next_slot(rep),
        }
    }

    fn next_slot(&mut self, rep: Rep) -> Located {
        self.slots += 1;
        Located { rep, location: (self.slot)(self.slots - 1) }
    }

    fn all(&mut self, reps: &[Rep]) -> Vec<Located> {
        reps.iter().map(|&rep| self.next(rep)).collect()
    }

    fn all_in_slots(&mut self, reps: &[Rep]) -> Vec<Located> {
        reps.iter().map(|&rep| self.next_slot(rep)).collect()
    }
}

impl CallDescriptor {
    /// A call of an address that preserves nothing. The first `in_registers` results and the
    /// exception take `registers` while those last.
    fn returning(
        name: &str,
        registers: &[Register],
        results: &[Rep],
        in_registers: usize,
        effects: Effects,
    ) -> Self {
        let mut places = Places { slot: Location::ReturnSlot, ..Places::arguments(registers) };
        let (first, rest) = results.split_at(in_registers.min(results.len()));
        let results = [places.all(first), places.all_in_slots(rest)].concat();
        let for_results = places.slots;
        let exception = places.next(Rep::Word).location;
        let throws = !effects.properties.contains(Properties::NO_THROW);
        let mut flags = Flags::empty();
        flags.set(Flags::NEEDS_FRAME_STATE, !effects.properties.contains(Properties::NO_DEOPT));
        Self {
            name: Symbol::new(name),
            kind: Kind::Address,
            flags,
            target: Location::AnyRegister,
            parameters: Vec::new(),
            results,
            exception,
            effects,
            callee_saved: Vec::new(),
            stack_order: StackOrder::FirstLowest,
            allocatable: None,
            return_slots: if throws { places.slots } else { for_results },
            count: None,
            frame: None,
        }
    }

    /// The plain C convention. A callee that may throw returns a struct of its result and its
    /// exception.
    pub fn c(
        name: &str,
        abi: &Abi,
        parameters: &[Rep],
        result: Option<Rep>,
        effects: Effects,
    ) -> &'static Self {
        Self {
            parameters: Places::arguments(abi.arguments).all(parameters),
            callee_saved: abi.callee_saved.to_vec(),
            ..Self::returning(name, abi.results, result.as_slice(), 1, effects)
        }
        .intern()
    }

    /// A call of the [`entry_trampoline`](super::entry_trampoline), which hands a C function any
    /// number of arguments as an array.
    ///
    /// After `arguments`, which go on the stack, come three words: the C function, the count of
    /// the arguments and a context. Results after the first come back in return slots. The call
    /// has no frame state.
    pub fn entry_stub(
        name: &str,
        abi: &Abi,
        arguments: &[Rep],
        results: &[Rep],
        effects: Effects,
    ) -> &'static Self {
        let mut places = Places::arguments(abi.arguments);
        Self {
            kind: Kind::Stub,
            flags: Flags::empty(),
            parameters: [places.all_in_slots(arguments), places.all(&[Rep::Word; 3])].concat(),
            callee_saved: abi.callee_saved.to_vec(),
            count: Some(arguments.len() as u32 + 1),
            ..Self::returning(name, abi.results, results, 1, effects)
        }
        .intern()
    }

    /// A call of a language's run-time function, through the [entry stub](Self::entry_stub).
    /// Its effects decide whether it needs a frame state, and whether a region may hold it.
    pub fn runtime(
        name: &str,
        abi: &Abi,
        arguments: &[Rep],
        results: &[Rep],
        effects: Effects,
    ) -> &'static Self {
        let has = |property| effects.properties.contains(property);
        Self::entry_stub(name, abi, arguments, results, effects).with(|call| {
            call.flags.set(Flags::NEEDS_FRAME_STATE, !has(Properties::NO_DEOPT));
            call.flags.set(Flags::NO_ALLOCATE, has(Properties::IDEMPOTENT));
        })
    }

    /// A call of a language's closure, which may be given more arguments than it names.
    ///
    /// After `arguments`, which go on the stack, come two words: their count and a context.
    pub fn function(
        name: &str,
        abi: &Abi,
        arguments: &[Rep],
        results: &[Rep],
        effects: Effects,
    ) -> &'static Self {
        let mut places = Places::arguments(abi.arguments);
        Self {
            kind: Kind::Function,
            parameters: [places.all_in_slots(arguments), places.all(&[Rep::Word; 2])].concat(),
            target: places.next(Rep::Word).location,
            count: Some(arguments.len() as u32),
            ..Self::returning(name, abi.results, results, usize::MAX, effects)
        }
        .intern()
    }

    /// The form of [`Self::function`] by which an interpreter enters a running loop.
    ///
    /// The closure stays in a stack slot. The parameters are two words: the address of the
    /// interpreter's slots, and a context.
    pub fn loop_entry(name: &str, abi: &Abi, results: &[Rep], effects: Effects) -> &'static Self {
        let mut places = Places::arguments(abi.arguments);
        Self {
            kind: Kind::Function,
            target: places.next_slot(Rep::Word).location,
            parameters: places.all(&[Rep::Word; 2]),
            frame: Some(0),
            ..Self::returning(name, abi.results, results, usize::MAX, effects)
        }
        .intern()
    }

    /// A call of a small shared routine that works in `scratch` and preserves all other registers.
    /// Parameters that do not fit there are pushed in order.
    pub fn stub(
        name: &str,
        abi: &Abi,
        scratch: &[Register],
        parameters: &[Rep],
        results: &[Rep],
        effects: Effects,
    ) -> &'static Self {
        let others = abi.registers.iter().filter(|register| !scratch.contains(register));
        Self {
            kind: Kind::Stub,
            parameters: Places::arguments(scratch).all(parameters),
            callee_saved: others.copied().collect(),
            stack_order: StackOrder::FirstHighest,
            allocatable: Some(scratch.to_vec()),
            ..Self::returning(name, scratch, results, usize::MAX, effects)
        }
        .intern()
    }

    /// A tail call from one handler of an interpreter to the next.
    ///
    /// The interpreter's state stays in registers that C functions preserve, as far as those go,
    /// and a handler preserves nothing. The target has a fixed register.
    pub fn dispatch(
        name: &str,
        abi: &Abi,
        state: &[Rep],
        results: &[Rep],
        effects: Effects,
    ) -> &'static Self {
        let target = Places::arguments(abi.results).next(Rep::Word).location;
        let mut registers = [abi.callee_saved, abi.arguments].concat();
        registers.retain(|&register| Location::Register(register) != target);
        Self {
            target: if abi.results.is_empty() { Location::AnyRegister } else { target },
            parameters: Places::arguments(&registers).all(state),
            ..Self::returning(name, abi.results, results, usize::MAX, effects)
        }
        .intern()
    }
}
