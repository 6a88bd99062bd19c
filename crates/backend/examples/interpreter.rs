//! A bytecode interpreter whose handlers are compiled graphs.
//!
//! Each handler ends in a tail call of the next, by the dispatch convention. The interpreter's
//! state stays in registers, and the stack does not grow however long it runs.
//!
//! `cargo run -p pelamis-backend --example interpreter`

use pelamis_backend::{Error, Library, Options, host_abi};
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{
    Access, AliasSet, Builder, Common, Datum, Hint, Machine, Memory, Module, Node, Rep, Symbol,
};

type Build = Builder<Machine>;

/// The address of the next word of bytecode, the sum and the counter.
type State = [Node; 3];

type Handler = fn(&mut Build, State);

/// The handlers, in the order of their opcodes.
const HANDLERS: [(&str, Handler); 4] = [
    ("halt", |builder, [_, sum, _]| builder.return_values(&[sum])),
    ("add_counter", |builder, [next, sum, counter]| {
        let sum = builder.pure(Machine::Add, &[sum, counter]);
        dispatch(builder, [next, sum, counter]);
    }),
    ("decrement", |builder, [next, sum, counter]| {
        let counter = plus(builder, counter, -1);
        dispatch(builder, [next, sum, counter]);
    }),
    ("jump_unless_zero", |builder, [operand, sum, counter]| {
        let [next] = builder.choose(counter, Hint::True, |builder, jumps| match jumps {
            true => [element(builder, operand, |builder| load(builder, operand))],
            false => [plus(builder, operand, 8)],
        });
        dispatch(builder, [next, sum, counter]);
    }),
];

/// Adds the counter, decrements it, jumps three words back unless it is zero, and halts.
const BYTECODE: [i64; 5] = [1, 2, 3, -3, 0];

const EFFECTS: Effects = Effects::writing(AliasSet::NONE);

fn handler_convention() -> &'static CallDescriptor {
    CallDescriptor::dispatch("handler", host_abi(), &[Rep::Word; 3], &[Rep::Word], EFFECTS)
}

fn plus(builder: &mut Build, value: Node, amount: i64) -> Node {
    let amount = builder.int(amount);
    builder.pure(Machine::Add, &[value, amount])
}

/// Reads a word that never changes.
fn load(builder: &mut Build, address: Node) -> Node {
    let access = Access { memory: Memory::I64, offset: 0, alias: AliasSet::NONE };
    builder.effect(Machine::Load(access), &[address])
}

/// The address of the word that is `index` words from `base`.
fn element(builder: &mut Build, base: Node, index: impl FnOnce(&mut Build) -> Node) -> Node {
    let factors = [index(builder), builder.int(8)];
    let bytes = builder.pure(Machine::Multiply, &factors);
    builder.pure(Machine::Add, &[base, bytes])
}

/// The next instruction's handler, and its arguments.
fn fetch(builder: &mut Build, [next, sum, counter]: State) -> [Node; 4] {
    let table = builder.symbol(Symbol::new("handlers"));
    let entry = element(builder, table, |builder| load(builder, next));
    [load(builder, entry), plus(builder, next, 8), sum, counter]
}

fn dispatch(builder: &mut Build, state: State) {
    let inputs = fetch(builder, state);
    builder.terminate(Common::TailCall(handler_convention()), &inputs);
}

fn interpreter() -> Module<Machine> {
    let mut module = Module::default();
    for (name, body) in HANDLERS {
        let mut builder = Builder::new(handler_convention());
        let state = [0, 1, 2].map(|index| builder.parameter(index));
        body(&mut builder, state);
        module.functions.push((Symbol::new(name), builder.finish()));
    }
    let table = module.names().map(Datum::Address).collect();
    module.data.push((Symbol::new("handlers"), table));
    module.data.push((Symbol::new("bytecode"), BYTECODE.map(Datum::Word).into()));

    // An ordinary call starts the first handler, and `halt` returns from it.
    let mut builder = Builder::new(CallDescriptor::c(
        "start",
        host_abi(),
        &[Rep::Word],
        Some(Rep::Word),
        EFFECTS,
    ));
    let state = [builder.symbol(Symbol::new("bytecode")), builder.int(0), builder.parameter(0)];
    let inputs = fetch(&mut builder, state);
    let sum = builder.effect(Common::Call(handler_convention()), &inputs);
    builder.return_values(&[sum]);
    module.functions.push((Symbol::new("start"), builder.finish()));
    module
}

fn sum_up_to(count: i64) -> Result<Completion, Error> {
    let library = Library::load(&interpreter(), Options::new(), &[], |_, _| {
        unreachable!("nothing is guessed")
    })?;
    // SAFETY: the bytecode has only known opcodes, and jumps within itself.
    unsafe { library.call(Symbol::new("start"), &[Value::Word(count)]) }
}

fn main() -> Result<(), Error> {
    println!("{}", sum_up_to(10_000_000)?);
    Ok(())
}

#[test]
fn thirty_million_dispatches_fit_on_the_stack() {
    assert_eq!(sum_up_to(10_000_000).unwrap().to_string(), "return 50000005000000");
}
