use pelamis_graph::{Combine, Common, Comparison, Exit, FloatComparison, Machine};

use crate::support::function;

#[test]
fn constants_fold_as_the_machine_computes() {
    let (mut graph, _) = function();
    for (op, left, right, expected) in [
        (Machine::Add, i64::MAX, 1, i64::MIN),
        (Machine::ShiftLeft, 1, 65, 2),
        (Machine::ShiftRight, -7, 1, -4),
        (Machine::Compare(Comparison::Less), -1, 0, 1),
        (Machine::Compare(Comparison::Below), -1, 0, 0),
    ] {
        let inputs = [graph.int(left), graph.int(right)];
        let result = graph.pure(op, &inputs);
        assert_eq!(graph.int_value(result), Some(expected), "{op}");
    }
}

#[test]
fn equal_nodes_are_shared_whichever_side_the_constant_is_on() {
    let (mut graph, [x, ..]) = function();
    let five = graph.int(5);
    assert_eq!(graph.pure(Machine::Add, &[five, x]), graph.pure(Machine::Add, &[x, five]));
    assert_ne!(
        graph.pure(Machine::Subtract, &[five, x]),
        graph.pure(Machine::Subtract, &[x, five])
    );
}

#[test]
fn checked_arithmetic_folds_unless_it_overflows() {
    let (mut graph, _) = function();
    let empty = graph.state_values(&[]);
    let state = graph.pure(Common::FrameState(0, Combine::Ignore, 0, false), &[empty; 5]);
    let [one, most] = [1, i64::MAX].map(|value| graph.int(value));
    let add = Machine::CheckedAdd(Exit::default());
    let (fits, overflows) =
        (graph.effect(add, &[one, one, state]), graph.effect(add, &[most, one, state]));
    assert_eq!((graph.int_value(fits), graph.op(overflows)), (Some(2), add));
}

#[test]
fn the_zeros_differ_and_adding_zero_is_no_identity() {
    let (mut graph, [x, ..]) = function();
    let (x, zero) = (graph.pure(Machine::IntToFloat, &[x]), graph.float(0.0));
    assert_ne!(zero, graph.float(-0.0));
    assert_ne!(graph.pure(Machine::FloatAdd, &[x, zero]), x);
}

#[test]
fn a_negated_comparison_flips_for_words_but_not_for_floats() {
    let (mut graph, [x, y, _]) = function();
    let (zero, not) = (graph.int(0), Machine::Compare(Comparison::Equal));
    let less = graph.pure(Machine::Compare(Comparison::Less), &[x, y]);
    let flipped = graph.pure(Machine::Compare(Comparison::LessEqual), &[y, x]);
    assert_eq!(graph.pure(not, &[less, zero]), flipped);

    let floats = [x, y].map(|word| graph.pure(Machine::IntToFloat, &[word]));
    let less = graph.pure(Machine::FloatCompare(FloatComparison::Less), &floats);
    let negated = graph.pure(not, &[less, zero]);
    assert_eq!(graph.values(negated), [less, zero]);
}
