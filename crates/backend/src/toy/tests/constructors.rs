//! The keys that shape a node's constructor, and that say when two nodes are one.

use pelamis_graph::{Operator, Rep};

use super::{Function, graph_of, start};
use crate::toy::assembly::compile;
use crate::toy::{Field, Toy, index, make};

#[test]
fn a_number_for_arity_gives_that_many_inputs() {
    assert_eq!(Function::new(make::xor).run(12, 10), Some(6));
}

#[test]
fn a_variable_arity_takes_a_slice() {
    for sum in [make::sum, make::any_sum] {
        let function = Function::new(|builder, a, b| sum(builder, &[a, b, b]));
        assert_eq!(function.run(1, 10), Some(21));
    }
}

#[test]
fn a_dynamic_arity_takes_inputs_afterwards() {
    let function = Function::new(|builder, a, b| {
        let mut sum = make::growing_sum(a);
        sum.add(b);
        sum.add(make::offset(builder, b, 100));
        sum.finish(builder)
    });
    assert_eq!(function.run(1, 10), Some(121));
}

#[test]
fn outs_without_a_mode_are_a_tuple() {
    for (output, expected) in [(index::PN_DIVIDE_QUOTIENT, 3), (index::PN_DIVIDE_REMAINDER, 2)] {
        let function = Function::new(|builder, a, b| make::divide(builder, a, b)[output]);
        assert_eq!(function.run(17, 5), Some(expected));
    }
}

#[test]
fn ins_name_the_places_of_the_inputs() {
    let (mut builder, a, b) = start();
    let flags = make::compare(&mut builder, a, b);
    let select = make::select_if_less(&mut builder, flags, a, b);
    assert_eq!(builder.values(select)[index::N_SELECT_IF_LESS_NO], b);
}

#[test]
fn a_missing_mode_is_a_parameter() {
    for (mode, class) in [(Rep::Word, 'r'), (Rep::Float, 'f')] {
        let function = Function::new(|builder, a, _| make::copy(builder, a, mode));
        assert!(function.operands("probe")[0].starts_with(class), "{function:?}");
    }
}

#[test]
fn a_mode_must_fit_the_class_of_the_output() {
    let compiles = |mode| compile(&graph_of(|builder, _, _| make::truth(builder, mode))).is_ok();
    assert!(compiles(Rep::Word) && compiles(Rep::Tagged) && !compiles(Rep::Float));
}

#[test]
fn attr_fills_the_members_of_attr_type() {
    let (mut builder, a, _) = start();
    let node = make::extract(&mut builder, a, 4, 8);
    assert_eq!(builder.op(node), Toy::Extract(Field { start: 4, width: 8 }));
    let function = Function::new(|builder, a, _| make::extract(builder, a, 4, 8));
    assert_eq!(function.run(0xABCD, 0), Some(0xBC));
}

#[test]
fn args_replace_the_parameters_and_init_attr_reads_them() {
    let function = Function::new(|builder, a, _| make::extract_range(builder, 8..12, a));
    assert_eq!(function.run(0xABCD, 0), Some(0xB));
}

#[test]
fn rd_constructor_replaces_the_body() {
    let (mut builder, ..) = start();
    let constant = builder.int(21);
    let doubled = make::double(&mut builder, constant);
    assert_eq!(builder.int_value(doubled), Some(42));
    assert_eq!(Function::new(|builder, a, _| make::double(builder, a)).run(4, 0), Some(8));
}

#[test]
fn cmp_attr_says_which_nodes_are_one() {
    let (mut builder, a, _) = start();
    let [one, same, other] = [1, 65, 2].map(|count| make::rotate(&mut builder, a, count));
    assert!(one == same && one != other);
    let [first, second] = [7, 7].map(|number| make::plain_symbol(&mut builder, number));
    assert_eq!(first, second);
    let [first, second] = [7, 7].map(|number| make::unique_symbol(&mut builder, number));
    assert_ne!(first, second);
    assert_eq!(builder.op(one).to_string(), "Rotate[1]");
}

/// Of the nodes that have one hash, value numbering remembers only the last.
#[test]
fn hash_func_keeps_different_attributes_apart() {
    let (mut builder, a, _) = start();
    let nodes = [1, 2, 3, 65, 66, 67].map(|count| make::rotate(&mut builder, a, count));
    assert_eq!(nodes[..3], nodes[3..]);
}

#[test]
fn a_commutative_node_is_one_with_its_mirror_image() {
    let (mut builder, a, b) = start();
    assert_eq!(make::add(&mut builder, a, b), make::add(&mut builder, b, a));
    assert_ne!(make::xor(&mut builder, a, b), make::xor(&mut builder, b, a));
}

#[test]
fn what_is_like_a_constant_goes_second() {
    let (mut builder, a, _) = start();
    let symbols = [(make::symbol(&mut builder, 1), 1), (make::plain_symbol(&mut builder, 1), 0)];
    let newer = make::increment(&mut builder, a);
    for (symbol, place) in symbols {
        let sum = make::add(&mut builder, symbol, newer);
        assert_eq!(builder.values(sum)[place], symbol);
    }
}

#[test]
fn a_high_level_node_stands_for_its_input() {
    let function = Function::new(|builder, a, _| {
        let hidden = make::opaque(builder, a);
        assert_ne!(hidden, a);
        make::increment(builder, hidden)
    });
    assert_eq!(function.lines().count(), 2);
    assert_eq!(function.run(4, 0), Some(5));
}

#[test]
fn a_forking_node_has_two_successors() {
    let function = Function::new(|builder, a, b| {
        let flags = make::compare(builder, a, b);
        let [less, otherwise] = make::branch_if_less(builder, flags);
        builder.enter(less);
        make::halt(builder, a);
        builder.enter(otherwise);
        b
    });
    assert_eq!([function.run(1, 2), function.run(4, 3)], [Some(1), Some(3)]);
}

#[test]
fn the_flag_n_adds_nothing() {
    let [flagged, bare] = [Toy::PlainSymbol(1), Toy::SlowSymbol(1)].map(Toy::info);
    assert_eq!(flagged, bare);
}
