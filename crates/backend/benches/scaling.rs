//! How the time to optimize and compile one function grows from 10,000 nodes to 100,000.
//!
//! `cargo bench -p pelamis-backend [SHAPE]`

use std::time::Instant;

use pelamis_backend::{Options, host_abi, object};
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::{
    Access, AliasSet, Builder, Common, Comparison, Exit, Graph, Hint, Machine, Memory, Module,
    Node, Rep, Safety, Symbol, passes,
};

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 9;

type Build = Builder<Machine>;

/// Makes a function of the given number of like parts.
type Shape = fn(usize) -> Graph<Machine>;

const SHAPES: [(&str, Shape); 9] = [
    ("arithmetic", |parts| repeated(parts, arithmetic)),
    ("memory", |parts| repeated(parts, memory)),
    ("guards", |parts| repeated(parts, guard)),
    ("calls", |parts| repeated(parts, call)),
    ("diamonds", |parts| repeated(parts, diamond)),
    ("loops", |parts| repeated(parts, counted_loop)),
    ("switch", switch),
    ("crowded", crowded),
    ("mixed", |parts| repeated(parts, mixed)),
];

fn descriptor() -> &'static CallDescriptor {
    CallDescriptor::c(
        "f",
        host_abi(),
        &[Rep::Word, Rep::Float],
        Some(Rep::Word),
        Effects::writing(AliasSet::ALL),
    )
}

/// `part` makes the next value from the parameter, the last value and a number of its own.
fn repeated(parts: usize, part: fn(&mut Build, [Node; 3]) -> Node) -> Graph<Machine> {
    let mut builder = Builder::new(descriptor());
    let input = builder.parameter(0);
    let result = (0..parts as i64).fold(input, |value, index| {
        let number = builder.int(2 * index + 3);
        part(&mut builder, [input, value, number])
    });
    builder.return_values(&[result]);
    builder.finish()
}

fn arithmetic(builder: &mut Build, [input, value, number]: [Node; 3]) -> Node {
    let product = builder.pure(Machine::Multiply, &[value, number]);
    builder.pure(Machine::Xor, &[product, input])
}

fn memory(builder: &mut Build, [input, value, number]: [Node; 3]) -> Node {
    let access = Access { memory: Memory::I64, offset: 0, alias: AliasSet::class(0) };
    let address = builder.pure(Machine::Add, &[input, number]);
    builder.effect(Machine::Store(access), &[address, value]);
    builder.effect(Machine::Load(access), &[value])
}

fn guard(builder: &mut Build, [input, value, number]: [Node; 3]) -> Node {
    let values = builder.state_values(&[input, value]);
    let state = builder.frame(0, [values; 5]);
    let product =
        builder.effect(Machine::CheckedMultiply(Exit::default()), &[value, number, state]);
    let is_less = builder.pure(Machine::Compare(Comparison::Less), &[product, input]);
    builder.guard(is_less, true, Exit::default(), state);
    product
}

fn call(builder: &mut Build, [input, value, _]: [Node; 3]) -> Node {
    let float = builder.parameter(1);
    builder.effect(Common::Call(descriptor()), &[input, value, float])
}

fn diamond(builder: &mut Build, inputs @ [_, value, number]: [Node; 3]) -> Node {
    let is_less = builder.pure(Machine::Compare(Comparison::Less), &[value, number]);
    builder.choose(is_less, Hint::None, |builder, side| {
        [if side { memory(builder, inputs) } else { arithmetic(builder, inputs) }]
    })[0]
}

fn counted_loop(builder: &mut Build, [input, value, number]: [Node; 3]) -> Node {
    let [zero, one] = [0, 1].map(|it| builder.int(it));
    let open = builder.open_loop(&[zero, value]);
    let (header, counter, value) = (open.header(), open.phis()[0], open.phis()[1]);
    let more = builder.pure(Machine::Compare(Comparison::Less), &[counter, number]);
    let [again, done] = builder.fork(Common::Branch(Hint::None, Safety::Plain), &[more]);
    builder.enter(again);
    let next =
        [builder.pure(Machine::Add, &[counter, one]), guard(builder, [input, value, counter])];
    let back_edge = builder.leave();
    builder.close_loop(open, vec![(back_edge, next)]);
    builder.enter(done);
    let mut leaving = [value];
    builder.exit_loop(header, &mut leaving);
    leaving[0]
}

fn mixed(builder: &mut Build, [input, value, number]: [Node; 3]) -> Node {
    let parts = [arithmetic, diamond, guard, counted_loop, memory, call];
    parts.into_iter().fold(value, |value, part| part(builder, [input, value, number]))
}

fn switch(parts: usize) -> Graph<Machine> {
    let mut builder = Builder::new(descriptor());
    let input = builder.parameter(0);
    let cases: Vec<_> = (0..parts as i64).map(|case| (case, Hint::None)).collect();
    let sides = builder.switch(input, &cases, Hint::None).into_iter().flatten();
    let side = |(case, edge)| {
        builder.enter(edge);
        let number = builder.int(case);
        let value = memory(&mut builder, [input, input, number]);
        (builder.leave(), [value])
    };
    let paths = (1..).zip(sides).map(side).collect();
    let result = builder.merge(paths);
    builder.return_values(&result);
    builder.finish()
}

/// Every value is made first, and then each has a diamond of its own.
fn crowded(parts: usize) -> Graph<Machine> {
    let mut builder = Builder::new(descriptor());
    let input = builder.parameter(0);
    let load = |index| {
        let access = Access { memory: Memory::I64, offset: 8 * index, alias: AliasSet::class(0) };
        builder.effect(Machine::Load(access), &[input])
    };
    let numbers: Vec<Node> = (0..parts as i32).map(load).collect();
    let part = |value, number| diamond(&mut builder, [input, value, number]);
    let result = numbers.into_iter().fold(input, part);
    builder.return_values(&[result]);
    builder.finish()
}

/// A graph of the shape with very nearly this many nodes.
fn sized(shape: Shape, nodes: usize) -> Graph<Machine> {
    let scaled = |parts: usize, _| parts * nodes / shape(parts).reachable().len();
    shape((0..4).fold(100, scaled))
}

fn seconds(graph: &Graph<Machine>) -> f64 {
    let mut module = Module::default();
    module.functions.push((Symbol::new("f"), graph.clone()));
    let start = Instant::now();
    passes::optimize(&mut module.functions[0].1);
    object(&module, Options::new()).expect("the graph compiles");
    start.elapsed().as_secs_f64()
}

fn main() {
    let only = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("{:<12}{:>8}{:>8}{:>9}{:>9}{:>7}", "shape", "nodes", "ms", "nodes", "ms", "ratio");
    for (name, shape) in
        SHAPES.into_iter().filter(|(name, _)| only.as_ref().is_none_or(|it| it == name))
    {
        let graphs = SIZES.map(|nodes| sized(shape, nodes));
        // The sizes take turns of about equal length, so that noise falls on both alike.
        let round =
            |_| [(0..10).map(|_| seconds(&graphs[0])).sum::<f64>() / 10.0, seconds(&graphs[1])];
        let mut rounds: Vec<[f64; 2]> = (0..ROUNDS).map(round).collect();
        rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
        let [short, long] = rounds[ROUNDS / 2].map(|seconds| seconds * 1e3);
        let [few, many] = graphs.map(|graph| graph.reachable().len());
        println!("{name:<12}{few:>8}{short:>8.1}{many:>9}{long:>9.1}{:>7.1}", long / short);
    }
}
