use pelamis_graph::passes::{eliminate_redundancy, peel_loops, simplify_phis};
use pelamis_graph::{Access, AliasSet, Builder, Comparison, Graph, Hint, Machine, Node};

use crate::support::{count, field, function, require, returning};

fn without_redundancy(mut graph: Graph<Machine>) -> Graph<Machine> {
    eliminate_redundancy(&mut graph);
    graph
}

/// Loads a field, does `between`, and loads the field again.
fn loads_left(access: Access, between: impl FnOnce(&mut Builder<Machine>, Node)) -> usize {
    let (mut builder, [object, other, _]) = function();
    let first = builder.effect(Machine::Load(access), &[object]);
    between(&mut builder, other);
    let second = builder.effect(Machine::Load(access), &[object]);
    let sum = builder.pure(Machine::Add, &[first, second]);
    count(&without_redundancy(returning(builder, sum)), "Load")[0]
}

fn store(class: usize) -> impl Fn(&mut Builder<Machine>, Node) {
    move |builder, other| _ = builder.effect(Machine::Store(field(class)), &[other, other])
}

#[test]
fn a_load_is_shared_unless_its_class_was_written() {
    assert_eq!(loads_left(field(0), store(1)), 1);
    assert_eq!(loads_left(field(0), store(0)), 2);
}

#[test]
fn a_write_on_one_side_of_a_diamond_counts() {
    let one_sided = |class| {
        move |builder: &mut Builder<Machine>, other| {
            builder.choose(other, Hint::None, |builder, side| {
                side.then(|| store(class)(builder, other));
                []
            });
        }
    };
    assert_eq!(loads_left(field(0), one_sided(1)), 1);
    assert_eq!(loads_left(field(0), one_sided(0)), 2);
}

#[test]
fn volatile_loads_are_never_shared() {
    assert_eq!(loads_left(Access { alias: AliasSet::VOLATILE, ..field(0) }, |_, _| {}), 2);
}

#[test]
fn unused_loads_go_and_stores_stay() {
    let (mut builder, [object, ..]) = function();
    builder.effect(Machine::Load(field(0)), &[object]);
    store(0)(&mut builder, object);
    let graph = without_redundancy(returning(builder, object));
    assert_eq!((count(&graph, "Load"), count(&graph, "Store")), ([0, 0], [1, 0]));
}

#[test]
fn a_guard_decides_later_guards_and_branches_but_only_those_it_dominates() {
    let (mut builder, [known, other, _]) = function();
    builder.choose(other, Hint::None, |builder, side| {
        side.then(|| require(builder, known));
        []
    });
    require(&mut builder, known);
    require(&mut builder, known);
    let [result] = builder.choose(known, Hint::None, |builder, side| [builder.int(side.into())]);
    let graph = without_redundancy(returning(builder, result));
    assert_eq!((count(&graph, "DeoptimizeUnless")[0], count(&graph, "Branch")[0]), (2, 1));
}

/// `while i < limit { require(object.field); other.<class> = other; i += 1 }; return i`
fn guarded_loop(class: usize, marked: bool, stores: usize) -> Graph<Machine> {
    let (mut builder, [object, other, limit]) = function();
    let [zero, one] = [0, 1].map(|value| builder.int(value));
    let open = builder.open_loop(&[zero, limit]);
    let (index, limit) = (open.phis()[0], open.phis()[1]);
    let more = builder.pure(Machine::Compare(Comparison::Less), &[index, limit]);
    let [body, exit] = builder.branch(more, Hint::None).map(Option::unwrap);

    builder.enter(exit);
    let mut result = [index];
    if marked {
        builder.exit_loop(open.header(), &mut result);
    }
    let exit = builder.leave();

    builder.enter(body);
    let flag = builder.effect(Machine::Load(field(0)), &[object]);
    require(&mut builder, flag);
    (0..stores).for_each(|_| store(class)(&mut builder, other));
    let next = builder.pure(Machine::Add, &[index, one]);
    let back_edge = builder.leave();
    builder.close_loop(open, vec![(back_edge, [next, limit])]);
    builder.enter(exit);
    returning(builder, result[0])
}

fn guards_after_peeling(mut graph: Graph<Machine>) -> [usize; 2] {
    peel_loops(&mut graph);
    simplify_phis(&mut graph);
    graph.verify().unwrap();
    count(&without_redundancy(graph), "DeoptimizeUnless")
}

#[test]
fn peeling_hoists_a_guard_that_the_loop_cannot_change() {
    assert_eq!(guards_after_peeling(guarded_loop(1, true, 1)), [1, 0]);
    assert_eq!(guards_after_peeling(guarded_loop(0, true, 1)), [1, 1]);
}

#[test]
fn a_loop_without_exit_marks_or_over_budget_is_not_peeled() {
    assert_eq!(guards_after_peeling(guarded_loop(1, false, 1)), [0, 1]);
    assert_eq!(guards_after_peeling(guarded_loop(1, true, 1000)), [0, 1]);
}

#[test]
fn a_phi_that_never_changes_is_removed() {
    let mut graph = guarded_loop(1, true, 1);
    assert_eq!(count(&graph, "Phi"), [0, 2]);
    simplify_phis(&mut graph);
    assert_eq!(count(&graph, "Phi"), [0, 1]);
}
