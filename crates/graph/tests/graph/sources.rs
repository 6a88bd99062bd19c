//! Source positions: who gives them, and that passes hand them on.

use pelamis_graph::{Graph, Machine, Module, SourcePosition, passes};

use crate::support::{ON_STACK, function, returning};

const LOOP: &str = "
function f: c(Word, Word) -> Word {
  count = Parameter[0, Word, count] start
  cell = Parameter[1, Word, cell] start
  head = Loop[2] control start, checked
  EffectPhi[2]
  left = Phi[Word, 2] count, fewer
  total = Phi[Word, 2] 0, more
  test = Branch[None, Plain] left
  IfTrue
  step = Load[I64 0 {0}] cell
  checked = TrapUnless[1] step
  none = StateValues[0, Dense]
  state = FrameState[7, Ignore, 0, false] none, none, none, none, none
  low = And left, 255
  small = CheckedMultiply[Eager 1 0] low, low else state
  more = Xor total, small
  fewer = Subtract left, step
  done = IfFalse control test
  LoopExit control done, head
  LoopExitEffect
  result = LoopExitValue[Word] total
  Return[1] 0, result
}";

fn parsed() -> Graph<Machine> {
    Module::parse(LOOP, &ON_STACK).unwrap().functions.remove(0).1
}

/// For each node whose operator starts with `name`, the text from its position to the line's end.
fn origins(graph: &Graph<Machine>, name: &str) -> Vec<&'static str> {
    let named =
        graph.reachable().into_iter().filter(|&it| graph.op(it).to_string().starts_with(name));
    let text = |at: SourcePosition| LOOP[at.as_u32() as usize..].lines().next().unwrap();
    let mut texts: Vec<_> = named.map(|node| graph.source(node).map_or("", text)).collect();
    texts.sort_unstable();
    texts
}

#[test]
fn a_node_has_the_position_that_was_set_when_it_was_first_made() {
    let [first, second] = [1, 2].map(|it| Some(SourcePosition::from_u32(it)));
    let (mut builder, [a, b, _]) = function();
    assert_eq!(builder.set_source(first), None);
    let sum = builder.pure(Machine::Add, &[a, b]);
    assert_eq!(builder.set_source(second), first);
    assert_eq!(builder.pure(Machine::Add, &[a, b]), sum);
    let product = builder.pure(Machine::Multiply, &[sum, b]);
    let mut graph = returning(builder, product);
    assert_eq!([a, sum, product].map(|node| graph.source(node)), [None, first, second]);
    let later = graph.int(77);
    assert_eq!(graph.source(later), None);
}

#[test]
fn a_parsed_node_has_the_offset_of_its_operator() {
    assert_eq!(origins(&parsed(), "Load"), ["Load[I64 0 {0}] cell"]);
    assert_eq!(origins(&parsed(), "EffectPhi"), ["EffectPhi[2]"]);
    assert_eq!(origins(&parsed(), "Start"), [""]);
}

#[test]
fn a_peeled_node_has_the_position_of_its_original() {
    let mut graph = parsed();
    passes::peel_loops(&mut graph);
    assert_eq!(origins(&graph, "Load"), ["Load[I64 0 {0}] cell"; 2]);
    assert_eq!(origins(&graph, "Xor"), ["Xor total, small"; 2]);
}

#[test]
fn a_copied_phi_keeps_its_own_position() {
    let mut graph = parsed();
    passes::eliminate_redundancy(&mut graph);
    assert_eq!(origins(&graph, "Phi"), ["Phi[Word, 2] 0, more", "Phi[Word, 2] count, fewer"]);
}

#[test]
fn an_operation_that_loses_its_check_keeps_its_position() {
    let mut graph = parsed();
    passes::remove_checks_by_range(&mut graph);
    assert_eq!(origins(&graph, "Multiply"), ["CheckedMultiply[Eager 1 0] low, low else state"]);
}

#[test]
fn no_pass_gives_a_node_the_position_of_its_user() {
    let mut graph = parsed();
    for (pass, run) in passes::pipeline() {
        run(&mut graph);
        for name in ["Load", "TrapUnless", "And", "Xor", "Subtract", "Branch", "Loop[", "Return"] {
            let origins = origins(&graph, name);
            let is_right = !origins.is_empty() && origins.iter().all(|it| it.starts_with(name));
            assert!(is_right, "after {pass}, {name} comes from {origins:?}");
        }
    }
}
