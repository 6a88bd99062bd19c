//! The shape of the MIR for each kind of construct.

use insta::assert_snapshot;
use pelamis_mir::{Action, Constant, Kind};

use crate::fixtures::*;

#[test]
fn a_keyword_call_is_one_node() {
    assert_snapshot!(verified(&KEYWORD_CALL));
}

#[test]
fn a_loop_keeps_the_name_of_its_iterator() {
    assert_snapshot!(verified(&SUM_LOOP));
}

#[test]
fn edges_assign_only_the_slots_that_differ() {
    assert_snapshot!(verified(&SHORT_CIRCUIT));
}

#[test]
fn swap_and_copy_make_no_nodes() {
    assert_snapshot!(verified(&CHAINED_COMPARISON));
}

#[test]
fn a_none_test_does_not_fork() {
    assert_snapshot!(verified(&NONE_LOOP));
}

#[test]
fn a_handler_keeps_the_names_beneath_it() {
    assert_snapshot!(verified(&GUARDED_LOOP));
}

#[test]
fn a_with_block_catches_the_raising_offset() {
    assert_snapshot!(verified(&WITH));
}

#[test]
fn delegation_carries_a_slot_round_its_loop() {
    assert_snapshot!(verified(&DELEGATION));
}

#[test]
fn a_loop_at_offset_zero_is_not_the_entry() {
    // NOP, JUMP_BACKWARD 2
    let function = verified(&bytecode(0, &[9, 0, 140, 2], &[]));
    let header = function.successors(function.entry)[0];
    assert_eq!(function.predecessors(function.entry), []);
    assert_eq!(function.predecessors(header), [function.entry, header]);
}

#[test]
fn a_point_includes_the_prefix_and_a_traceback_does_not() {
    // EXTENDED_ARG 1, LOAD_CONST 2, RETURN_VALUE
    let function = verified(&bytecode(0, &[144, 1, 100, 2, 83, 0], &[]));
    let load = &function.nodes[function.successors(function.entry)[0]];
    assert!(matches!(
        load.kind,
        Kind::Serial { action: Action::Literal(Constant::Pooled(258)), .. }
    ));
    assert_eq!((load.before.as_ref().unwrap().offset, load.offset), (0, 1));
}
