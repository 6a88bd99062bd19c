use pelamis_graph::{Builder, Common, Hint, Machine, Node};

use crate::support::{field, function, returning};

fn complaint(build: impl FnOnce(&mut Builder<Machine>, Node) -> Node) -> String {
    let (mut builder, [x, ..]) = function();
    let result = build(&mut builder, x);
    returning(builder, result).verify().unwrap_err().to_string()
}

#[test]
fn a_value_from_one_side_of_a_diamond() {
    let problem = complaint(|builder, x| {
        let mut leaked = x;
        builder.choose(x, Hint::None, |builder, _| {
            leaked = builder.effect(Machine::Load(field(0)), &[x]);
            []
        });
        leaked
    });
    assert!(problem.contains("not made on every path"), "{problem}");
}

#[test]
fn a_phi_of_a_word_and_a_float() {
    let problem = complaint(|builder, x| {
        builder.choose(x, Hint::None, |builder, side| [if side { x } else { builder.float(1.0) }])
            [0]
    });
    assert!(problem.contains("another representation"), "{problem}");
}

#[test]
fn a_store_used_as_a_value() {
    let problem = complaint(|builder, x| builder.effect(Machine::Store(field(0)), &[x, x]));
    assert!(problem.contains("makes no value"), "{problem}");
}

#[test]
fn a_guard_whose_state_is_no_frame_state() {
    let problem = complaint(|builder, x| {
        builder.effect(Common::DeoptimizeIf(Default::default()), &[x, x]);
        x
    });
    assert!(problem.contains("lacks a FrameState"), "{problem}");
}

#[test]
fn a_branch_with_one_side_dropped() {
    let problem = complaint(|builder, x| {
        let [taken, _dropped] = builder.branch(x, Hint::None).map(Option::unwrap);
        builder.enter(taken);
        x
    });
    assert!(problem.contains("wrong successors"), "{problem}");
}

#[test]
fn the_text_shows_blocks_and_edges() {
    let (mut builder, [x, y, _]) = function();
    let [result] = builder.choose(x, Hint::True, |builder, side| {
        [if side { y } else { builder.pure(Machine::Add, &[x, y]) }]
    });
    let expected = "\
b0: Start[3]
  v2 = Parameter[0, Word] v0
  v5 = Branch[True] v2
  -> b1 b2
b1: IfTrue b0
  v3 = Parameter[1, Word] v0
  -> b3
b2: IfFalse b0 cold
  v8 = Add v2 v3
  -> b3
b3: Merge[2] b1 b2
  v10 = Phi[Word, 2] v3 v8
  v11 = Return[1] v10
";
    assert_eq!(returning(builder, result).to_string(), expected);
}
