//! How a description that breaks a rule of the format is refused.

use crate::{PRELUDE, parse_error};

fn error(rest: &str) -> String {
    parse_error(&format!("{PRELUDE}{rest}"))
}

/// Checks the error for each set of keys, which start line 7 and add to a unary node named `A`.
fn assert_errors(cases: &[(&str, &str)]) {
    for (keys, expected) in cases {
        let text = format!("%nodes = (A => {{ template => \\%unary,\n{keys} }});");
        assert_eq!(error(&text), *expected, "for {keys}");
    }
}

#[test]
fn values_that_mean_nothing() {
    assert_errors(&[
        ("op_flags => 'C|Z'", "7:13: `Z` is none of N, L, C, X, I, F, Y, H, c, K, NB, NI"),
        ("op_flags => 'N|L'", "7:13: `N` means no flags, so it stands alone"),
        ("state => 'float'", "7:10: unknown state `float`; did you mean `floats`?"),
        ("arity => 'varaible'", "7:10: unknown arity `varaible`; did you mean `variable`?"),
        ("arity => 2", "7:10: the number of inputs is 2 here but 1 elsewhere"),
        ("ins => []", "7:8: the number of inputs is 0 here but 1 elsewhere"),
        ("ins => 'value'", "7:8: expected an array"),
        ("outs => { 'a', 'b' }", "7:9: expected an array"),
        ("mode => 'mode_Iu'", "7:9: unknown mode `mode_Iu`"),
        ("mode => 'Float'", "7:9: the output's class has another mode"),
        ("latency => -1", "7:12: expected a number of cycles"),
        ("modified_flags => ['Z']", "7:20: no node whose output is the flags modifies `Z`"),
    ]);
}

#[test]
fn code_that_is_not_rust() {
    assert_errors(&[
        ("attr => 'int count'", "7:9: `int count` is not a list of `name: Type` in Rust"),
        ("attr_type => 'struct a'", "7:14: `struct a` is not a path in Rust"),
        ("init_attr => 'a->b = 1;'", "7:14: `a->b = 1;` is not the inside of a block in Rust"),
        ("args => [{ type => 'a *', name => 'b' }]", "7:20: `a *` is not a type in Rust"),
        ("ins => ['fn']", "7:9: `fn` is not a name in Rust"),
        (
            "init_attr => '', rd_constructor => 'a'",
            "7:14: `rd_constructor` replaces the code that runs this",
        ),
    ]);
}

#[test]
fn impossible_requirements() {
    assert_errors(&[
        ("reg_req => { in => ['pg'] }", "7:21: unknown class or register `pg`; did you mean `gp`?"),
        (
            "reg_req => { in => ['r0 gp'] }",
            "7:21: a list holds only inputs, or registers of one class",
        ),
        ("reg_req => { in => ['r0:M'] }", "7:21: the only flag is `:M`, after a class"),
        (
            "reg_req => { in => ['!r0 !r1'] }",
            "7:21: this leaves the operand no register of its own",
        ),
        ("reg_req => { out => ['gp:M'] }", "7:22: only an input may have `:M`"),
        (
            "reg_req => { in => ['gp'], out => ['in_r2'] }",
            "7:36: `in_r2` names no input that it may refer to",
        ),
        (
            "reg_req => { in => ['gp'], out => ['in_r1 !in_r1'] }",
            "7:36: this leaves the operand no register of its own",
        ),
        (
            "reg_req => { in => ['gp:M'], out => ['in_r1'] }",
            "7:38: `in_rX` must name an input that has a plain class",
        ),
        (
            "reg_req => { out => ['gp', 'gp'] }, outs => ['a', 'b']",
            "7:12: an output after the value is a destroyed register, which must be named",
        ),
    ]);
}

#[test]
fn keys_that_contradict_one_another() {
    let flags = "reg_req => { out => ['flags'] }";
    for (keys, expected) in [
        ("op_flags => 'Y'", "forks, so it needs `X`"),
        ("op_flags => 'X'", "ends a block, so it must be pinned"),
        ("op_flags => 'X', state => 'pinned'", "ends a block, so it has no output"),
        ("op_flags => 'C'", "is commutative, so it needs two inputs"),
        ("op_flags => 'c'", "is like a constant, so it has no inputs"),
        ("op_flags => 'F'", "is fragile, so it cannot float"),
        ("op_flags => 'F', state => 'pinned'", "is fragile, so it needs the attribute `exit`"),
        ("op_flags => 'H', emit => ''", "stands for its first input, so it makes no code"),
        (
            "op_flags => 'K', irn_flags => 'R'",
            "is rematerializable, so it must float, make no call and have one value",
        ),
        (flags, "must be rematerializable, since the allocator does not hold its value"),
        (
            &format!("{flags}, irn_flags => 'R'"),
            "yields the flags, so it must list them in `modified_flags`",
        ),
        (
            &format!("{flags}, irn_flags => 'R|N'"),
            "is never spilled, so it needs a value in an allocated register",
        ),
        ("attr => 'value: u8'", "cannot use the name `value`, which is taken"),
        (
            "args => []",
            "lacks `value` among its `args`, and has no `init_attr` or `rd_constructor`",
        ),
    ] {
        assert_errors(&[(keys, &format!("6:11: `A` {expected}"))]);
    }
    assert_eq!(
        error("%nodes = (A => { reg_req => {} });"),
        "6:11: `A` has no output, so it must be pinned or kept"
    );
}

#[test]
fn text_and_bytes_that_do_not_match() {
    assert_errors(&[
        ("encode => 'b'", "6:16: `emit` is missing"),
        ("emit => 'a'", "7:9: `a` is not `.` and an instruction"),
        (
            "emit => '. %valeu'",
            "7:9: `%valeu` is no template, input, output or attribute; did you mean `value`?",
        ),
        ("emit => '. a', encode => 'b(c)'", "7:26: `c` is neither a number nor a `%name`"),
        ("emit => '. a', encode => 'b(1'", "7:26: expected `field` or `field(argument)` at `(1`"),
        (
            "emit => '. a', encode => 'b; c'",
            "7:26: `emit` and `encode` differ in their number of instructions",
        ),
    ]);
}

#[test]
fn nodes_that_disagree() {
    assert_eq!(
        error(
            "%nodes = (A => { %unary, emit => '. a' }, B => { %unary, emit => '. b', encode => 'b' });"
        ),
        "6:11: `A` has no `encode`, though other nodes do"
    );
    assert_eq!(
        error("%nodes = (AB => { %unary },\na_b => { %unary });"),
        "7:1: `a_b` would be made by `a_b`, a name that is taken"
    );
}
