//! What `latency` moves, and what each `state` holds in place or keeps alive.

use pelamis_graph::Node;

use super::{Build, Function, exit_if_less, repeat};
use crate::toy::make;

/// A store that waits for a product, and then `next`, whose value is the result.
fn after_a_wait(next: fn(&mut Build, Node) -> Node) -> String {
    let function = Function::new(|builder, a, b| {
        let square = make::multiply(builder, a, a);
        make::store(builder, square, 0);
        next(builder, b)
    });
    function.outline()
}

/// A division that waits for a product, and then `next`.
fn after_a_waiting_division(next: fn(&mut Build, Node) -> Node) -> String {
    let function = Function::new(|builder, a, b| {
        let square = make::multiply(builder, a, a);
        let [quotient, _] = make::divide(builder, square, square);
        let other = next(builder, b);
        make::xor(builder, quotient, other)
    });
    function.outline()
}

#[test]
fn other_work_fills_the_wait_for_a_slow_result() {
    assert_eq!(after_a_wait(make::increment), "multiply increment store halt");
    let quick = Function::new(|builder, a, b| {
        let zero = make::xor(builder, a, a);
        make::store(builder, zero, 0);
        make::increment(builder, b)
    });
    assert_eq!(quick.outline(), "xor store increment halt");
}

#[test]
fn the_slowest_node_fills_it_first() {
    let outline = after_a_wait(|builder, _| {
        let (quick, slow) = (make::plain_symbol(builder, 1), make::slow_symbol(builder, 2));
        make::sum(builder, &[quick, slow])
    });
    assert_eq!(outline, "multiply distant symbol store sum halt");
}

#[test]
fn nothing_but_a_floating_node_passes_a_pinned_one() {
    assert_eq!(after_a_wait(|builder, b| make::load(builder, b, 0)), "multiply store load halt");
    assert_eq!(
        after_a_wait(|builder, b| make::divide(builder, b, b)[0]),
        "multiply store divide halt"
    );
    assert_eq!(after_a_wait(|builder, _| make::secret(builder, 1)), "multiply store secret halt");
}

#[test]
fn a_load_passes_a_division_but_another_division_does_not() {
    let outline = after_a_waiting_division(|builder, b| make::load(builder, b, 0));
    assert_eq!(outline, "multiply load divide xor halt");
    let function = Function::new(|builder, a, b| {
        let square = make::multiply(builder, a, a);
        let [first, _] = make::divide(builder, square, square);
        let [second, _] = make::divide(builder, b, b);
        make::xor(builder, first, second)
    });
    assert_eq!(function.operands("divide")[2], function.operands("multiply")[0]);
}

#[test]
fn nothing_passes_a_call_or_an_exit() {
    let outline = after_a_wait(|builder, b| {
        make::system_call(builder);
        make::increment(builder, b)
    });
    assert_eq!(outline, "multiply store system increment halt");
    let outline = after_a_wait(|builder, b| {
        let flags = make::compare(builder, b, b);
        exit_if_less(builder, flags, b);
        make::plain_symbol(builder, 1)
    });
    assert_eq!(outline, "multiply store compare exit symbol halt");
}

#[test]
fn only_a_floating_node_leaves_a_loop() {
    let is_hoisted = |name: &str, make: fn(&mut Build, Node) -> Node| {
        let function = Function::new(|builder, a, b| {
            repeat(builder, a, |builder, _| {
                let invariant = make(builder, b);
                make::store(builder, invariant, 0)
            });
            a
        });
        function.0[0].lines.iter().any(|line| line.starts_with(name))
    };
    assert!(is_hoisted("increment", make::increment));
    assert!(!is_hoisted("load", |builder, b| make::load(builder, b, 0)));
    assert!(is_hoisted("load", |builder, b| make::floating_load(builder, b, 0)));
    assert!(!is_hoisted("divide", |builder, b| make::divide(builder, b, b)[0]));
    assert!(is_hoisted("divide", |builder, b| make::floating_divide(builder, b, b)[1]));
}

#[test]
fn an_unused_node_stays_only_if_it_is_pinned_or_kept() {
    let function = Function::new(|builder, a, b| {
        make::increment(builder, a);
        make::load(builder, a, 0);
        make::divide(builder, a, b);
        make::secret(builder, 1);
        make::probe(builder, a);
        make::tick(builder);
        a
    });
    assert_eq!(function.outline(), "secret probe tick halt");
}
