//! The code behind [`CallDescriptor::entry_stub`].

use super::{Abi, CallDescriptor, Effects};
use crate::{Access, AliasSet, Builder, Common, Graph, Machine, Memory, Rep};

/// The callee of every entry-stub or runtime call that has these results and throws or does not.
///
/// It calls `result function(long count, long *arguments, long context, long *further_results)`.
pub fn entry_trampoline(abi: &Abi, results: &[Rep], throws: bool) -> Graph<Machine> {
    let effects = Effects::writing(AliasSet::ALL);
    let effects = if throws { effects.throwing() } else { effects };
    let own = CallDescriptor::entry_stub("entry_stub", abi, &[], results, effects);
    let callee = CallDescriptor::c(
        "runtime_function",
        abi,
        &[Rep::Word; 4],
        results.first().copied(),
        effects,
    );

    let mut builder = Builder::<Machine>::new(own);
    let [function, count, context] = [0, 1, 2].map(|index| builder.parameter(index));
    let slots = builder.pure(Machine::SharedWords, &[]);
    let distance = builder.int(8 * i64::from(own.return_slots));
    let arguments = builder.pure(Machine::Add, &[slots, distance]);
    let first = builder.effect(Common::Call(callee), &[function, count, arguments, context, slots]);
    let mut values = Vec::from_iter(results.first().map(|_| first));
    for (slot, &rep) in (0..).zip(results.iter().skip(1)) {
        let access =
            Access { memory: Memory::holding(rep), offset: 8 * slot, alias: AliasSet::ALL };
        values.push(builder.effect(Machine::Load(access), &[slots]));
    }
    builder.return_values(&values);
    builder.finish()
}
