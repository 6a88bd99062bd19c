//! The code by which C calls a function of any descriptor.

use pelamis_graph::linkage::{CallDescriptor, Effects, Flags};
use pelamis_graph::{Access, AliasSet, Builder, Common, Graph, Machine, Memory, Rep};

use crate::host_abi;

/// `void invoker(void *code, long *words)`. The words are what the callee receives, and are then
/// replaced by what it leaves behind.
pub(super) fn invoker(descriptor: &'static CallDescriptor) -> Graph<Machine> {
    let effects = Effects::writing(AliasSet::ALL);
    let callee = descriptor.plain().with(|callee| {
        callee.effects = effects;
        callee.flags = Flags::empty();
    });
    let word = |index: u32, rep| Access {
        memory: Memory::holding(rep),
        offset: 8 * index as i32,
        alias: AliasSet::ALL,
    };

    let mut builder = Builder::<Machine>::new(CallDescriptor::c(
        "invoker",
        host_abi(),
        &[Rep::Word; 2],
        None,
        effects,
    ));
    let (mut inputs, words) = (vec![builder.parameter(0)], builder.parameter(1));
    for (index, parameter) in (0..).zip(&callee.parameters) {
        inputs.push(builder.effect(Machine::Load(word(index, parameter.rep)), &[words]));
    }
    let call = builder.effect(Common::Call(callee), &inputs);
    for (index, result) in (0..).zip(&callee.results) {
        let value = builder.pure(Common::Projection(index, result.rep), &[call]);
        builder.effect(Machine::Store(word(index, result.rep)), &[words, value]);
    }
    builder.return_values(&[]);
    builder.finish()
}
