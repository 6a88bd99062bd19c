//! What is left in the loops of small functions.

use pelamis_graph::{Graph, Machine};
use pelamis_mir::{Action, BinaryOp, Bytecode, Function};
use pelamis_optimizer::{
    Callee, DictEntry, Entry, Identity, Intrinsic, Owner, Site, Types, Variable, later_entries,
};

use crate::host::compile;

struct Fixture {
    parameters: u32,
    locals: u32,
    /// Ints, or `None`.
    constants: &'static [Option<i64>],
    /// As Python 3.11 compiles it.
    code: &'static [u8],
}

/// ```python
/// def f(xs, ys, n):
///     total = 0
///     for i in range(n):
///         total += xs[i] * ys[i]
///     return total
/// ```
const DOT: Fixture = Fixture {
    parameters: 3,
    locals: 5,
    constants: &[None, Some(0)],
    code: &[
        151, 0, 100, 1, 125, 3, 116, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 124, 2, 166, 1, 0, 0, 171, 1,
        0, 0, 0, 0, 0, 0, 0, 0, 68, 0, 93, 22, 125, 4, 124, 3, 124, 0, 124, 4, 25, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 124, 1, 124, 4, 25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 122, 5, 0, 0, 122, 13, 0, 0,
        125, 3, 140, 23, 124, 3, 83, 0,
    ],
};

/// ```python
/// def f(xs, factor):
///     i = 0
///     while i < 100:
///         xs[i] *= factor
///         i += 1
/// ```
const SCALE: Fixture = Fixture {
    parameters: 2,
    locals: 3,
    constants: &[None, Some(0), Some(100), Some(1)],
    code: &[
        151, 0, 100, 1, 125, 2, 124, 2, 100, 2, 107, 0, 0, 0, 0, 0, 114, 29, 124, 0, 124, 2, 120,
        2, 120, 2, 25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 124, 1, 122, 18, 0, 0, 99, 3, 99, 2, 60, 0, 0, 0,
        124, 2, 100, 3, 122, 13, 0, 0, 125, 2, 124, 2, 100, 2, 107, 0, 0, 0, 0, 0, 176, 27, 100, 0,
        83, 0, 100, 0, 83, 0,
    ],
};

/// ```python
/// def f(rows):
///     for row in rows:
///         for x in row:
///             g(x)
/// ```
const NEST: Fixture = Fixture {
    parameters: 1,
    locals: 3,
    constants: &[None],
    code: &[
        151, 0, 124, 0, 68, 0, 93, 22, 125, 1, 124, 1, 68, 0, 93, 17, 125, 2, 116, 1, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 124, 2, 166, 1, 0, 0, 171, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 140, 18, 140,
        23, 100, 0, 83, 0,
    ],
};

impl Fixture {
    fn function(&self) -> Function {
        let bytecode = Bytecode {
            version: (3, 11),
            code: self.code,
            exception_table: &[],
            local_count: self.locals,
        };
        pelamis_mir::build(&bytecode).unwrap()
    }

    fn compile(&self, entry: Entry, seen: fn(Action) -> Site) -> Graph<Machine> {
        let seen = |action, _| Some(seen(action));
        compile(&self.function(), self.parameters, self.constants, entry, || true, seen).unwrap()
    }
}

/// Lists of floats, indexed by ints.
fn numeric(action: Action) -> Site {
    let operands: &[Types] = match action {
        Action::LoadItem => &[Types::LIST, Types::INT],
        Action::StoreItem => &[Types::FLOAT, Types::LIST, Types::INT],
        Action::InPlace(BinaryOp::Add) => &[Types::INT | Types::FLOAT, Types::FLOAT],
        Action::InPlace(_) | Action::Binary(_) => &[Types::FLOAT; 2],
        Action::Call { .. } => &[Types::NULL, Types::OTHER, Types::INT],
        _ => &[Types::INT; 2],
    };
    let range = Intrinsic::find(Owner::Builtins, "range").unwrap();
    Site {
        operands: operands.into(),
        variable: Some(Variable::Builtin(DictEntry { shape: 1, offset: 64 })),
        callee: Some(Callee { intrinsic: range, identity: Identity::Type(0x7_0000) }),
        ..Site::default()
    }
}

/// How many effects in loops have `text` in their operator.
fn in_loops(graph: &Graph<Machine>, text: &str) -> usize {
    let cfg = graph.cfg();
    let looping = cfg.blocks().filter(|&block| cfg.depth(block) > 0 && !cfg[block].cold);
    let effects = looping.flat_map(|block| &cfg[block].effects);
    effects.filter(|&&node| graph.op(node).to_string().contains(text)).count()
}

#[test]
fn a_dot_product_neither_allocates_nor_counts() {
    let graph = DOT.compile(Entry::Call, numeric);
    assert_eq!(in_loops(&graph, "Call"), 0, "{graph}");
    assert_eq!(in_loops(&graph, "Increment") + in_loops(&graph, "Store"), 0, "{graph}");
    // Two bounds, two item types and the poll. The lists' own types are checked before the loop.
    assert_eq!(in_loops(&graph, "Deoptimize"), 5, "{graph}");
}

#[test]
fn a_float_store_reuses_the_box_that_it_replaces() {
    let graph = SCALE.compile(Entry::Call, |action| match action {
        Action::InPlace(BinaryOp::Add) => {
            Site { operands: [Types::INT; 2][..].into(), ..Site::default() }
        }
        _ => numeric(action),
    });
    assert_eq!(in_loops(&graph, "BoxFloat"), 0, "{graph}");
    assert_eq!(in_loops(&graph, "Store[F64"), 1, "{graph}");
}

#[test]
fn without_feedback_operations_are_opaque() {
    let graph = DOT.compile(Entry::Call, |_| Site::default());
    // The next item, two subscripts, a product and a sum.
    assert_eq!(in_loops(&graph, "Call[Opaque]"), 5, "{graph}");
}

#[test]
fn entering_an_inner_loop_copies_it_ahead_of_the_outer() {
    let entries = later_entries(&NEST.function()).unwrap();
    let loops = entries.into_iter().map(|entry| {
        let cfg = NEST.compile(entry, |_| Site::default()).cfg();
        cfg.blocks().filter(|&block| cfg.is_header(block)).map(|block| cfg.depth(block)).collect()
    });
    assert_eq!(loops.collect::<Vec<Vec<u32>>>(), [vec![1, 2], vec![1, 1, 2]]);
}
