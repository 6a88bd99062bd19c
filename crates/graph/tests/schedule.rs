//! Where the scheduler puts floating nodes.

use std::sync::Arc;

use pelamis_graph::linkage::{Abi, CallDescriptor, Effects};
use pelamis_graph::{
    Access, AliasSet, Block, Builder, Cfg, Combine, Common, Exit, Hint, Machine, Memory, Node, Rep,
    Safety, Schedule,
};

type Build = Builder<Machine>;

/// Builds a function of two words around `body`, which returns the nodes to look at.
fn schedule<T>(body: impl FnOnce(&mut Build, Node, Node) -> T) -> (Arc<Cfg>, Schedule, T) {
    let abi = Abi { registers: &[], arguments: &[], results: &[], callee_saved: &[] };
    let effects = Effects::writing(AliasSet::ALL);
    let mut builder = Builder::new(CallDescriptor::c("test", &abi, &[Rep::Word; 2], None, effects));
    let (a, b) = (builder.parameter(0), builder.parameter(1));
    let nodes = body(&mut builder, a, b);
    builder.return_values(&[]);
    let graph = builder.finish();
    graph.verify().unwrap();
    let cfg = graph.cfg();
    let schedule = Schedule::new(&graph, &cfg);
    (cfg, schedule, nodes)
}

/// A pinned use of `value`.
fn store(builder: &mut Build, value: Node) -> Node {
    let access = Access { memory: Memory::I64, offset: 0, alias: AliasSet::ALL };
    builder.effect(Machine::Store(access), &[value, value])
}

/// Runs `body` with a value that changes, until that value is zero.
fn repeat<T>(builder: &mut Build, first: Node, body: impl FnOnce(&mut Build, Node) -> T) -> T {
    let open = builder.open_loop(&[first]);
    let value = open.phis()[0];
    let nodes = body(builder, value);
    let next = builder.pure(Machine::Add, &[value, first]);
    let [again, done] = builder.fork(Common::Branch(Hint::None, Safety::Plain), &[value]);
    builder.close_loop(open, vec![(again, [next])]);
    builder.enter(done);
    nodes
}

/// Stores `value` on the true side of a branch, and returns the store.
fn store_if(builder: &mut Build, condition: Node, hint: Hint, value: Node) -> Node {
    let mut stored = None;
    builder.choose(condition, hint, |builder, side| {
        stored = stored.or(side.then(|| store(builder, value)));
        []
    });
    stored.unwrap()
}

fn block(schedule: &Schedule, node: Node) -> Block {
    schedule.block_of(node).unwrap()
}

#[test]
fn a_node_sinks_to_its_only_use_and_a_dead_one_is_left_out() {
    let (_, schedule, (product, user, dead)) = schedule(|builder, a, b| {
        let product = builder.pure(Machine::Multiply, &[a, b]);
        (product, store_if(builder, a, Hint::None, product), builder.pure(Machine::Xor, &[a, b]))
    });
    assert_eq!(block(&schedule, product), block(&schedule, user));
    assert_eq!(schedule.block_of(dead), None);
}

#[test]
fn a_node_with_two_uses_goes_to_the_end_of_their_dominator() {
    let (_, schedule, (before, product)) = schedule(|builder, a, b| {
        store_if(builder, b, Hint::None, b);
        let product = builder.pure(Machine::Multiply, &[a, b]);
        let before = store(builder, a);
        store_if(builder, a, Hint::None, product);
        store_if(builder, b, Hint::None, product);
        (before, product)
    });
    assert!(schedule.body(block(&schedule, before)).ends_with(&[before, product]));
}

#[test]
fn a_node_leaves_just_the_loops_that_make_none_of_its_inputs() {
    let (cfg, schedule, nodes) = schedule(|builder, a, b| {
        repeat(builder, a, |builder, outer| {
            repeat(builder, b, |builder, inner| {
                let nodes = [b, outer, inner].map(|it| builder.pure(Machine::Multiply, &[a, it]));
                nodes.iter().for_each(|&node| _ = store(builder, node));
                nodes
            })
        })
    });
    assert_eq!(nodes.map(|node| cfg.depth(block(&schedule, node))), [0, 1, 2]);
}

#[test]
fn only_a_hot_use_draws_a_node_out_of_a_loop() {
    for (hint, hoisted) in [(Hint::True, true), (Hint::False, false)] {
        let (_, schedule, (product, user)) = schedule(|builder, a, b| {
            let product = builder.pure(Machine::Multiply, &[a, b]);
            (product, repeat(builder, a, |builder, value| store_if(builder, value, hint, product)))
        });
        assert_eq!(block(&schedule, product) != block(&schedule, user), hoisted);
    }
}

#[test]
fn a_phi_uses_its_input_in_the_predecessor() {
    let (_, schedule, (product, side)) = schedule(|builder, a, b| {
        let product = builder.pure(Machine::Multiply, &[a, b]);
        let mut stores = Vec::new();
        let [phi] = builder.choose(a, Hint::None, |builder, side| {
            stores.push(store(builder, a));
            [if side { product } else { b }]
        });
        store(builder, phi);
        (product, stores[0])
    });
    assert_eq!(schedule.body(block(&schedule, side)), [side, product]);
}

#[test]
fn nodes_come_just_before_their_first_use_and_states_are_left_out() {
    let (_, schedule, expected) = schedule(|builder, a, b| {
        let sum = builder.pure(Machine::Add, &[a, b]);
        let square = builder.pure(Machine::Multiply, &[sum, sum]);
        let state = builder.pure(Common::FrameState(0, Combine::Ignore, 0, false), &[square; 5]);
        let first = store(builder, a);
        let guard =
            builder.effect(Common::DeoptimizeIf(Exit::default(), Safety::Plain), &[b, state]);
        let (last, pop_count) = (store(builder, sum), builder.int(0));
        [a, first, b, sum, square, guard, last, pop_count]
    });
    assert_eq!(schedule.body(block(&schedule, expected[0])), expected);
}

#[test]
fn a_long_chain_does_not_overflow_the_stack() {
    let (_, schedule, last) = schedule(|builder, a, b| {
        let chain = (0..100_000).fold(a, |value, _| builder.pure(Machine::Xor, &[value, b]));
        store(builder, chain)
    });
    assert_eq!(schedule.body(block(&schedule, last)).len(), 100_004);
}
