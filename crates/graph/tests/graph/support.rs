use pelamis_graph::linkage::{Abi, CallDescriptor, Effects};
use pelamis_graph::{
    Access, AliasSet, Builder, Combine, Common, Exit, Graph, Machine, Memory, Node, Rep,
};

pub(crate) const ON_STACK: Abi =
    Abi { registers: &[], arguments: &[], results: &[], callee_saved: &[] };

/// A function of three words.
pub(crate) fn function() -> (Builder<Machine>, [Node; 3]) {
    let effects = Effects::writing(AliasSet::ALL);
    let descriptor = CallDescriptor::c("f", &ON_STACK, &[Rep::Word; 3], Some(Rep::Word), effects);
    let mut builder = Builder::new(descriptor);
    let parameters = [0, 1, 2].map(|index| builder.parameter(index));
    (builder, parameters)
}

pub(crate) fn returning(mut builder: Builder<Machine>, value: Node) -> Graph<Machine> {
    builder.return_values(&[value]);
    builder.finish()
}

pub(crate) fn field(class: usize) -> Access {
    Access { memory: Memory::I64, offset: 8, alias: AliasSet::class(class) }
}

pub(crate) fn require(builder: &mut Builder<Machine>, condition: Node) {
    let empty = builder.state_values(&[]);
    let state = builder.pure(Common::FrameState(0, Combine::Ignore, 0, false), &[empty; 5]);
    builder.guard(condition, true, Exit::default(), state);
}

/// How many effects whose operator starts with `name` lie outside loops, and how many inside.
pub(crate) fn count(graph: &Graph<Machine>, name: &str) -> [usize; 2] {
    graph.verify().unwrap_or_else(|error| panic!("{error}\n{graph}"));
    let cfg = graph.cfg();
    let mut counts = [0, 0];
    for block in cfg.blocks() {
        let fixed = cfg[block].phis.iter().chain(&cfg[block].effects).chain(&cfg[block].terminator);
        counts[usize::from(cfg.depth(block) > 0)] +=
            fixed.filter(|&&node| graph.op(node).to_string().starts_with(name)).count();
    }
    counts
}
