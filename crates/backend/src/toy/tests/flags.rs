//! A comparison is repeated exactly when the flags that it set may have changed.

use pelamis_graph::Node;

use super::{Build, Function, exit_if_less, graph_of};
use crate::toy::assembly::compile;
use crate::toy::{CONDITION_FLAGS, make};

type Comparison = fn(&mut Build, Node, Node) -> Node;

/// The outline of two selections by one comparison. The second takes `between` of the first.
fn two_users(compare: Comparison, between: fn(&mut Build, Node) -> Node) -> String {
    let function = Function::new(|builder, a, b| {
        let flags = compare(builder, a, b);
        let least = make::select_if_less(builder, flags, a, b);
        let changed = between(builder, least);
        make::select_if_less(builder, flags, b, changed)
    });
    assert_eq!(function.run(3, 8), Some(8));
    function.outline()
}

#[test]
fn users_share_flags_that_nothing_modified() {
    let outline = two_users(make::compare, |builder, value| make::offset(builder, value, 1));
    assert_eq!(outline, "compare select offset select halt");
}

#[test]
fn modified_flags_are_set_again() {
    let outline = two_users(make::compare, |builder, value| make::add(builder, value, value));
    assert_eq!(outline, "compare select add compare select halt");
}

#[test]
fn only_the_flags_that_a_comparison_sets_count() {
    assert_eq!(CONDITION_FLAGS, ["equal", "less"]);
    assert_eq!(two_users(make::test_less, make::increment), "order select increment select halt");
    assert_eq!(
        two_users(make::compare, make::increment),
        "compare select increment compare select halt"
    );
}

#[test]
fn a_constant_or_a_call_destroys_them() {
    let outline = two_users(make::compare, |builder, value| {
        make::store(builder, value, 0);
        builder.int(0)
    });
    assert_eq!(outline, "compare select store constant compare select halt");
    let outline = two_users(make::compare, |builder, value| {
        make::store(builder, value, 0);
        make::system_call(builder);
        value
    });
    assert_eq!(outline, "compare select store system compare select halt");
}

#[test]
fn they_do_not_outlast_their_block() {
    let function = Function::new(|builder, a, b| {
        let flags = make::compare(builder, a, b);
        let [less, otherwise] = make::branch_if_less(builder, flags);
        builder.enter(less);
        let other = make::compare(builder, b, a);
        let chosen = make::select_if_less(builder, other, a, b);
        make::halt(builder, chosen);
        builder.enter(otherwise);
        make::select_if_less(builder, other, a, b)
    });
    assert_eq!([function.run(1, 2), function.run(4, 3)], [Some(2), Some(4)]);
}

#[test]
fn a_fragile_node_leaves_through_its_frame_state() {
    let function = Function::new(|builder, a, b| {
        let (flags, needed_by_exit) = (make::compare(builder, a, b), make::increment(builder, a));
        exit_if_less(builder, flags, needed_by_exit);
        b
    });
    assert_eq!(function.outline(), "increment compare exit halt");
    assert_eq!([function.run(1, 2), function.run(4, 3)], [None, Some(3)]);
}

#[test]
fn flags_and_words_do_not_stand_in_for_each_other() {
    let refusal = |body: Comparison| compile(&graph_of(body)).unwrap_err().to_string();
    assert_eq!(refusal(make::compare), "cannot compile Halt with Compare as an input");
    let by_word: Comparison = |builder, a, b| make::select_if_less(builder, a, a, b);
    assert!(refusal(by_word).starts_with("cannot compile SelectIfLess with Parameter"));
}
