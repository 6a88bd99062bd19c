//! The verifier notices when an invariant is broken.

use pelamis_mir::{Action, Bytecode, Function, Kind, Name, Names, NodeId};

use crate::fixtures::*;

#[track_caller]
fn assert_rejected(bytecode: &Bytecode, problem: &str, damage: impl FnOnce(&mut Function)) {
    let mut function = verified(bytecode);
    damage(&mut function);
    let error = function.verify().unwrap_err();
    assert!(error.problem.contains(problem), "{error}");
}

fn first(function: &Function, wanted: Action) -> NodeId {
    let is_wanted = |kind: &Kind| matches!(kind, Kind::Serial { action, .. } if *action == wanted);
    function.nodes.iter().find(|(_, node)| is_wanted(&node.kind)).unwrap().0
}

fn operands_and_results(function: &mut Function, action: Action) -> [&mut Names; 2] {
    let node = first(function, action);
    let Kind::Serial { operands, results, .. } = &mut function.nodes[node].kind else {
        unreachable!()
    };
    [operands, results]
}

#[test]
fn prev_that_disagrees_with_next() {
    assert_rejected(&SUM_LOOP, "lead here", |function| {
        let node = first(function, Action::Return);
        if let Kind::Serial { prev, .. } = &mut function.nodes[node].kind {
            *prev = function.entry;
        }
    });
}

#[test]
fn an_if_that_leads_to_a_shared_join() {
    assert_rejected(&SUM_LOOP, "not its own Join", |function| {
        let branch = function.successors(first(function, Action::Truth))[0];
        if let Kind::If { on_true, .. } = &mut function.nodes[branch].kind {
            *on_true = function.entry;
        }
    });
}

#[test]
fn an_if_that_tests_an_earlier_name() {
    assert_rejected(&SUM_LOOP, "does not make", |function| {
        let value = operands_and_results(function, Action::Truth)[0][0];
        let branch = function.successors(first(function, Action::Truth))[0];
        if let Kind::If { cond, .. } = &mut function.nodes[branch].kind {
            *cond = value;
        }
    });
}

#[test]
fn a_handler_that_nothing_reaches() {
    assert_rejected(&WITH, "unreachable", |function| {
        function.nodes.values_mut().for_each(|node| node.handler = None);
    });
}

#[test]
fn a_name_that_does_not_exist() {
    assert_rejected(&SUM_LOOP, "out of range", |function| function.name_count -= 1);
}

#[test]
fn a_name_assigned_twice_on_one_path() {
    assert_rejected(&SUM_LOOP, "also assigned", |function| {
        operands_and_results(function, Action::GetIterator)[1][0] = Name::from_u32(0);
    });
}

#[test]
fn a_name_assigned_on_one_edge_only() {
    assert_rejected(&SHORT_CIRCUIT, "may be unassigned", |function| {
        operands_and_results(function, Action::Assign).into_iter().for_each(Names::clear);
    });
}

#[test]
fn a_handler_that_uses_the_result_of_the_node_that_raised() {
    assert_rejected(&GUARDED_LOOP, "may be unassigned", |function| {
        let handler = function.nodes[first(function, Action::Null)].handler;
        let makes_iterator = first(function, Action::GetIterator);
        function.nodes[makes_iterator].handler = handler;
    });
}

#[test]
fn a_merge_without_a_point() {
    assert_rejected(&SUM_LOOP, "has no point", |function| {
        let header = function.predecessors(first(function, Action::Next))[0];
        function.nodes[header].before = None;
    });
}

#[test]
fn points_that_disagree_on_the_depth() {
    assert_rejected(&SUM_LOOP, "elsewhere", |function| {
        let node = first(function, Action::Return);
        function.nodes[node].before.as_mut().unwrap().stack.clear();
    });
}

#[test]
fn a_stack_that_is_reordered_beneath_an_action() {
    assert_rejected(&SHORT_CIRCUIT, "does not follow", |function| {
        let node = first(function, Action::Truth);
        function.nodes[node].before.as_mut().unwrap().stack.reverse();
    });
}
