//! Random calling conventions: each constructor, with its fields then changed.

use fastrand::Rng;
use pelamis_backend::host_abi;
use pelamis_graph::linkage::{CallDescriptor, Effects, Flags, Register, StackOrder};
use pelamis_graph::{AliasSet, Rep};

fn reps(random: &mut Rng, most: usize) -> Vec<Rep> {
    (0..random.usize(..=most))
        .map(|_| if random.u8(..3) == 0 { Rep::Float } else { Rep::Word })
        .collect()
}

/// Some registers, and at least four of each class.
fn registers(random: &mut Rng) -> Vec<Register> {
    let of_class = |rep| {
        let mut all: Vec<Register> =
            host_abi().registers.iter().copied().filter(|it| it.holds(rep)).collect();
        random.shuffle(&mut all);
        all.truncate(random.usize(4..8));
        all
    };
    [Rep::Word, Rep::Float].map(of_class).concat()
}

pub(crate) fn convention(name: &str, random: &mut Rng) -> &'static CallDescriptor {
    let mut effects = Effects::writing(AliasSet::ALL);
    effects = if random.bool() { effects.throwing() } else { effects };
    effects = if random.u8(..3) == 0 { effects.deoptimizing() } else { effects };
    let (abi, parameters, results) = (host_abi(), reps(random, 10), reps(random, 4));
    let usual = match random.u8(..7) {
        0 => CallDescriptor::runtime(name, abi, &parameters, &results, effects),
        1 => CallDescriptor::entry_stub(name, abi, &parameters, &results, effects),
        2 => CallDescriptor::function(name, abi, &parameters, &results, effects),
        3 => CallDescriptor::loop_entry(name, abi, &results, effects),
        4 => CallDescriptor::stub(name, abi, &registers(random), &parameters, &results, effects),
        5 => CallDescriptor::dispatch(name, abi, &parameters, &results, effects),
        _ => CallDescriptor::c(name, abi, &parameters, results.first().copied(), effects),
    };
    usual.with(|call| {
        call.flags.set(Flags::CALLER_SAVED_REGISTERS, random.u8(..4) == 0);
        call.flags.set(Flags::CALLER_SAVED_FLOAT_REGISTERS, random.u8(..4) == 0);
        match random.u8(..8) {
            0 if call.count.is_none() => call.stack_order = StackOrder::FirstHighest,
            1 => call.return_slots += 1,
            2 => call.allocatable = Some(registers(random)),
            _ => {}
        }
    })
}
