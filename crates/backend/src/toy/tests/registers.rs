//! What `reg_req` and `irn_flags` do to the allocation.

use pelamis_graph::Node;

use super::{Build, Function, exit_if_less, graph_of, repeat};
use crate::toy::assembly::compile;
use crate::toy::make;

#[test]
fn a_list_of_registers_is_obeyed() {
    let function = Function::new(make::subtract);
    assert_eq!(function.operands("subtract"), ["r2", "r4", "r3"]);
    assert_eq!(function.run(7, 2), Some(5));
}

#[test]
fn an_output_shares_the_register_of_the_input_that_dies() {
    for survivor in 0..2 {
        let function = Function::new(|builder, a, b| {
            let product = make::multiply(builder, a, b);
            make::xor(builder, product, [a, b][survivor])
        });
        assert_eq!(function.operands("multiply")[0], ["r2", "r1"][survivor]);
        assert_eq!(function.run(3, 5), Some(15 ^ [3, 5][survivor]));
    }
}

#[test]
fn an_output_avoids_an_input() {
    // The other registers are busy, so the dying input's would be the first choice.
    let function = Function::new(|builder, a, b| {
        let mut live: Vec<Node> = (1..5).map(|amount| make::offset(builder, b, amount)).collect();
        live.iter().for_each(|&value| _ = make::store(builder, value, 0));
        live.extend([b, make::negate(builder, a)]);
        live.iter().rev().for_each(|&value| _ = make::store(builder, value, 0));
        live[5]
    });
    assert_eq!(function.run(9, 0), Some(-9));
}

#[test]
fn an_absent_operand_takes_no_register() {
    let function = Function::new(|builder, _, _| {
        let nothing = make::nothing(builder);
        make::load(builder, nothing, 40)
    });
    assert_eq!(function.operands("load")[1..], ["#40"]);
    assert_eq!(function.run(0, 0), Some(40));
}

#[test]
fn values_survive_a_call() {
    let function = Function::new(|builder, a, b| {
        make::system_call(builder);
        make::add(builder, a, b)
    });
    assert_eq!(function.run(3, 4), Some(7));
}

/// The outline of a value that is used before and after a call, as is its input.
fn across_a_call(make: fn(&mut Build, Node) -> Node, expected: i64) -> String {
    let function = Function::new(|builder, a, _| {
        let value = make(builder, a);
        make::store(builder, value, 0);
        make::system_call(builder);
        make::store(builder, a, 0);
        value
    });
    assert_eq!(function.run(10, 0), Some(expected));
    function.outline()
}

#[test]
fn a_cheap_value_is_made_again_after_a_call() {
    let outline = across_a_call(|builder, _| make::symbol(builder, 5), 5);
    assert_eq!(outline, "symbol store system store symbol halt");
    let outline = across_a_call(|builder, a| make::offset(builder, a, 2), 12);
    assert_eq!(outline, "offset store system store offset halt");
}

#[test]
fn a_value_is_kept_if_it_is_unmarked_slow_or_modifies_the_flags() {
    let outline = across_a_call(|builder, _| make::plain_symbol(builder, 5), 5);
    assert_eq!(outline, "symbol store system store halt");
    let outline = across_a_call(|builder, _| make::slow_symbol(builder, 5), 5);
    assert_eq!(outline, "distant store system store halt");
    assert_eq!(across_a_call(make::increment, 11), "increment store system store halt");
}

#[test]
fn a_value_is_kept_if_its_input_dies_or_an_exit_needs_it() {
    let function = Function::new(|builder, a, _| {
        let value = make::offset(builder, a, 2);
        make::store(builder, value, 0);
        make::system_call(builder);
        value
    });
    assert_eq!(function.outline(), "offset store system halt");
    let function = Function::new(|builder, a, b| {
        let (value, flags) = (make::symbol(builder, 5), make::compare(builder, a, b));
        exit_if_less(builder, flags, value);
        make::system_call(builder);
        value
    });
    assert_eq!(function.outline(), "symbol compare exit system halt");
}

/// Whether a value that idles through a crowded loop with a call and an exit is ever in memory.
fn is_spilled(make: fn(&mut Build, i64) -> Node) -> bool {
    let function = Function::new(|builder, a, b| {
        let idle = make(builder, 77);
        make::store(builder, idle, 0);
        repeat(builder, a, |builder, counter| {
            make::system_call(builder);
            let flags = make::compare(builder, b, counter);
            exit_if_less(builder, flags, idle);
            counter
        });
        idle
    });
    assert_eq!(function.run(3, 9), Some(77));
    let made = function.lines().position(|line| line.ends_with("#77")).unwrap();
    let mut holders = vec![function.lines().nth(made).unwrap().split(' ').nth(1).unwrap()];
    for line in function.lines().skip(made + 1) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["move", to, from] if holders.contains(&from) => holders.push(to),
            ["move" | "constant" | "increment", to, ..] => holders.retain(|&place| place != to),
            _ => {}
        }
        if holders.iter().any(|place| place.starts_with('[')) {
            return true;
        }
    }
    false
}

#[test]
fn an_unspillable_value_stays_in_registers() {
    assert!(is_spilled(make::plain_symbol));
    assert!(!is_spilled(make::secret));
}

#[test]
fn too_many_unspillable_values_are_refused() {
    let across_a_call = |count| {
        compile(&graph_of(|builder, _, _| {
            let secrets: Vec<Node> = (0..count).map(|it| make::secret(builder, it)).collect();
            make::system_call(builder);
            make::sum(builder, &secrets)
        }))
    };
    assert_eq!(Function(across_a_call(2).unwrap()).run(0, 0), Some(1));
    assert!(matches!(across_a_call(3), Err(crate::Error::Allocation(_))));
}
