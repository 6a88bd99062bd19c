use pelamis_graph::{Builder, Common, Hint, Machine, Node, Safety};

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
    assert!(problem.contains("cannot take a Float as input 1"), "{problem}");
}

#[test]
fn a_store_used_as_a_value() {
    let problem = complaint(|builder, x| builder.effect(Machine::Store(field(0)), &[x, x]));
    assert!(problem.contains("makes no value"), "{problem}");
}

#[test]
fn a_guard_whose_state_is_no_frame_state() {
    let problem = complaint(|builder, x| {
        builder.effect(Common::DeoptimizeIf(Default::default(), Safety::Plain), &[x, x]);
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
    let expected = "  start = Start[3]
    v1 = Parameter[0, Word, _] start
    v2 = Branch[True, Plain] v1
  v3 = IfTrue
    v4 = Parameter[1, Word, _] start
  v5 = IfFalse control v2  # cold
    v6 = Add v1, v4
  Merge[2] control v3, v5
    v7 = Phi[Word, 2] v4, v6
    Return[1] 0, v7
  End[1]
";
    assert_eq!(returning(builder, result).to_string(), expected);
}

#[test]
fn a_loop_that_never_goes_round_may_still_be_left() {
    let (mut builder, [a, ..]) = function();
    let open = builder.open_loop(&[a]);
    let mut values = [open.phis()[0]];
    builder.exit_loop(open.header(), &mut values);
    builder.close_loop::<[Node; 1]>(open, Vec::new());
    returning(builder, values[0]).verify().unwrap();
}
