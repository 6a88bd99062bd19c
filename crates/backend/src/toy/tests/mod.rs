//! Each key and flag of a description, seen in the code that the stages make of it.

mod constructors;
mod drawing;
mod flags;
mod order;
mod programs;
mod registers;

use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::{AliasSet, Builder, Exit, Graph, Node, Rep};

use super::assembly::{Text, compile};
use super::{ABI, Toy, make, simulator};

type Build = Builder<Toy>;

/// An empty function, and its two parameters.
fn start() -> (Build, Node, Node) {
    let effects = Effects::writing(AliasSet::ALL);
    let mut builder = Builder::new(CallDescriptor::c("toy", &ABI, &[Rep::Word; 2], None, effects));
    let (first, second) = (builder.parameter(0), builder.parameter(1));
    (builder, first, second)
}

/// A function that halts with what `body` makes of its parameters.
fn graph_of(body: impl FnOnce(&mut Build, Node, Node) -> Node) -> Graph<Toy> {
    let (mut builder, first, second) = start();
    let result = body(&mut builder, first, second);
    make::halt(&mut builder, result);
    let graph = builder.finish();
    graph.verify().unwrap();
    graph
}

/// Leaves through a frame state that holds `value`, if the flags say "less".
fn exit_if_less(builder: &mut Build, flags: Node, value: Node) {
    let values = builder.state_values(&[value]);
    let state = builder.frame(0, [values; 5]);
    make::exit_if_less(builder, flags, state, Exit::default());
}

/// A loop that repeats until its counter reaches `limit`. Returns the last value of `body`.
fn repeat(builder: &mut Build, limit: Node, body: impl FnOnce(&mut Build, Node) -> Node) -> Node {
    let zero = builder.int(0);
    let open = builder.open_loop(&[zero]);
    let value = body(builder, open.phis()[0]);
    let next = make::increment(builder, open.phis()[0]);
    let flags = make::compare(builder, next, limit);
    let [again, done] = make::branch_if_less(builder, flags);
    builder.close_loop(open, vec![(again, [next])]);
    builder.enter(done);
    value
}

#[derive(Debug)]
struct Function(Vec<Text>);

impl Function {
    fn new(body: impl FnOnce(&mut Build, Node, Node) -> Node) -> Self {
        Self(compile(&graph_of(body)).unwrap())
    }

    fn run(&self, first: i64, second: i64) -> Option<i64> {
        simulator::run(&self.0, [first, second])
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|block| &block.lines).map(String::as_str)
    }

    /// The names of the instructions in order, moves aside.
    fn outline(&self) -> String {
        let names = self.lines().filter_map(|line| line.split(' ').next());
        names.filter(|&name| name != "move").collect::<Vec<_>>().join(" ")
    }

    /// The operands of the first instruction of that name.
    fn operands(&self, name: &str) -> Vec<&str> {
        let line = self.lines().find_map(|line| line.strip_prefix(name));
        line.unwrap_or_else(|| panic!("no {name} in {self:?}")).split_whitespace().collect()
    }
}
