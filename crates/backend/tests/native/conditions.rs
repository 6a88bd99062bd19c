//! Each kind of condition, plain and negated, with each kind of user.

use pelamis_graph::{Common, Comparison, FloatComparison, Hint, Machine, Node, Rep};

use crate::support::{
    Build, EXIT, FLOATS, LEFT, Scalar, c_call, for_all_pairs, state, trash_registers, with,
};

const WORDS: &[i64] = &[0, 1, -1, 128, i32::MIN as i64, 1 << 31, i64::MAX, i64::MIN];

pub(crate) type Rule<A> = fn(A, A) -> bool;

pub(crate) const COMPARISONS: [(Comparison, Rule<i64>); 6] = [
    (Comparison::Equal, |a, b| a == b),
    (Comparison::NotEqual, |a, b| a != b),
    (Comparison::Less, |a, b| a < b),
    (Comparison::LessEqual, |a, b| a <= b),
    (Comparison::Below, |a, b| (a as u64) < b as u64),
    (Comparison::BelowEqual, |a, b| a as u64 <= b as u64),
];

/// Makes a word of a condition, and the words that it should be for true and for false.
type User = (fn(&mut Build, Node) -> Node, [i64; 2]);

const USERS: [User; 8] = [
    (
        |builder, condition| with(builder, Machine::Compare(Comparison::NotEqual), condition, 0),
        [1, 0],
    ),
    (|builder, condition| branch(builder, condition, Hint::None), [5, 6]),
    (|builder, condition| branch(builder, condition, Hint::False), [5, 6]),
    (|builder, condition| guard(builder, condition, true), [5, LEFT]),
    (|builder, condition| guard(builder, condition, false), [LEFT, 5]),
    (select_word, [5, 6]),
    (select_float, [5, 6]),
    (call_if, [5, 6]),
];

pub(crate) fn branch(builder: &mut Build, condition: Node, hint: Hint) -> Node {
    builder.choose(condition, hint, |builder, side| [builder.int(if side { 5 } else { 6 })])[0]
}

fn guard(builder: &mut Build, condition: Node, expected: bool) -> Node {
    let state = state(builder, &[]);
    builder.guard(condition, expected, EXIT, state);
    builder.int(5)
}

fn select_word(builder: &mut Build, condition: Node) -> Node {
    let inputs = [condition, builder.int(5), builder.int(6)];
    builder.pure(Common::Select(Rep::Word, Hint::None), &inputs)
}

fn select_float(builder: &mut Build, condition: Node) -> Node {
    let inputs = [condition, builder.float(5.0), builder.float(6.0)];
    let chosen = builder.pure(Common::Select(Rep::Float, Hint::None), &inputs);
    builder.pure(Machine::FloatToInt, &[chosen])
}

fn call_if(builder: &mut Build, condition: Node) -> Node {
    extern "C" fn five() -> i64 {
        trash_registers();
        5
    }
    let inputs = [condition, builder.int(6), builder.int(five as *const () as i64)];
    builder.effect(Machine::CallIf(c_call(&[], Some(Rep::Word))), &inputs)
}

fn check<A: Scalar>(op: Machine, values: &[A], rule: Rule<A>) {
    for (index, (user, [yes, no])) in USERS.into_iter().enumerate() {
        for negated in [false, true] {
            let body = |builder: &mut Build, a, b| {
                let mut condition = builder.pure(op, &[a, b]);
                if negated {
                    condition = with(builder, Machine::Compare(Comparison::Equal), condition, 0);
                }
                user(builder, condition)
            };
            for_all_pairs::<A, i64>(values, body, |a, b, run| {
                let expected = if rule(a, b) != negated { yes } else { no };
                assert_eq!(run(), expected, "{a:?} {op} {b:?}, negated {negated}, user {index}");
            });
        }
    }
}

#[test]
fn word_comparisons() {
    for (comparison, rule) in COMPARISONS {
        check(Machine::Compare(comparison), WORDS, rule);
    }
}

#[test]
fn bit_tests_and_plain_words() {
    check(Machine::And, WORDS, |a, b| a & b != 0);
    check(Machine::Xor, WORDS, |a, b| a != b);
}

#[test]
fn float_comparisons() {
    let rules: [(FloatComparison, Rule<f64>); 4] = [
        (FloatComparison::Equal, |a, b| a == b),
        (FloatComparison::NotEqual, |a, b| a != b),
        (FloatComparison::Less, |a, b| a < b),
        (FloatComparison::LessEqual, |a, b| a <= b),
    ];
    for (comparison, rule) in rules {
        check(Machine::FloatCompare(comparison), FLOATS, rule);
    }
}
