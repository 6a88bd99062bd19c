//! What descriptions are accepted, what they generate, and how mistakes are reported.

use pelamis_spec::Spec;

/// Five lines, so that what follows starts on the sixth.
const PRELUDE: &str = r#"$arch = "Toy"; $kept = 2; # A comment.
%reg_classes = (
  gp => [{ name => "r0", type => 1 }, { name => 'r1', type => $kept }, { name => sp, type => 4 | $kept }, { mode => "Word" }],
  flags => [{ name => "cc", type => 4 }, { mode => "Word", flags => "manual_ra" }]);
my %unary = (reg_req => { in => ["gp"], out => ["gp"] }, ins => ["value"], outs => ["result"], mode => "Word");
"#;

/// The generated source, without white space.
fn generate(rest: &str) -> String {
    let spec = Spec::parse(&format!("{PRELUDE}{rest}")).unwrap_or_else(|error| panic!("{error}"));
    spec.generate().split_whitespace().collect()
}

fn assert_has(source: &str, expected: &str) {
    let expected: String = expected.split_whitespace().collect();
    assert!(source.contains(&expected), "no `{expected}` in\n{source}");
}

fn error(rest: &str) -> String {
    Spec::parse(&format!("{PRELUDE}{rest}")).err().expect("it was accepted").to_string()
}

#[test]
fn registers_are_numbered_and_sorted_by_type() {
    let source = generate("%nodes = ();");
    assert_has(&source, r#"GP_NAMES: &[&str] = &["r0", "r1", "sp"]"#);
    assert_has(&source, "CALLER_SAVED: &[Register] = &[Register::General(0u8)]");
    assert_has(&source, "CALLEE_SAVED: &[Register] = &[Register::General(1u8)]");
}

#[test]
fn an_entry_yields_its_row_constructor_constraints_text_and_bytes() {
    let source = generate(
        r#"$stem = "ro"; %emit_templates = (low => 'result.low()');
        %nodes = (RotateLeft => {
            template => \%unary,
            reg_req => { in => ["r1"], out => ["gp !in_r1"] },
            state => "exc_pinned", attr => "count: u8",
            emit => ". ${stem}l {%low%.b}" . ', $%count%%',
            encode => "bits(0x7) long field(%count)",
        });"#,
    );
    assert_has(&source, "RotateLeft(count: u8) => Info::effect(1).with(Properties::PURE).yields(");
    assert_has(&source, "rotate_left(builder: &mut Builder<Toy>, value: Node, count: u8");
    assert_has(&source, "builder.effect(Toy::RotateLeft(count), &[value])");
    assert_has(&source, "Requirement::Fixed(Register::General(1u8)), late: true");
    assert_has(&source, r#""rol {{{}b}}, ${}%", result.low(), count"#);
    assert_has(&source, "Encoding::default().bits(0x7).long().field(count).write(buffer)");
}

#[test]
fn syntax_errors_say_where_and_what() {
    for (text, expected) in [
        ("%nodes = ()", "6:12: expected `;`"),
        ("%nodes ();", "6:8: expected `=`"),
        ("%nodes = (A => { a b });", "6:20: expected `,` or `}`"),
        ("%nodes = (A => ,);", "6:16: expected a value"),
        ("$é = 1;", "6:1: expected an assignment"),
        ("$a = 'é' 1;", "6:10: expected `;`"),
        ("$a = \"open;\n", "7:1: expected a closing `\"`"),
        ("$a = \"${\";", "6:8: expected a variable"),
        ("$a = \"x$missing\";", "6:8: `$missing` is undefined"),
        ("$a = 1 | one;", "6:10: expected an integer"),
        ("%a = (k => 1, k => 2);", "6:15: `k` is given twice"),
        ("%a = (k);", "6:7: `k` has no value"),
        ("", "6:1: `%nodes` is never assigned"),
    ] {
        assert_eq!(error(text), expected, "for {text}");
    }
    assert_eq!(error(&format!("$a = {}", "[".repeat(10_000))), "6:38: expected shallower nesting");
}

#[test]
fn mistakes_in_a_node_say_where_and_what() {
    for (keys, expected) in [
        ("in => []", "7:1: unknown key `in`"),
        ("op_flags => 'C|Z'", "7:13: `Z` is none of N, C, F, X, Y"),
        ("op_flags => 'X'", "7:13: a control node is `X|Y` and pinned"),
        ("op_flags => 'C'", "6:11: `A` is commutative, so it needs two inputs"),
        ("op_flags => 'F'", "6:11: `A` is fragile, so it cannot float"),
        ("arity => 2", "7:10: the arity differs from the 1 of `reg_req`"),
        ("ins => []", "7:8: `ins` must have the 1 names that `reg_req` calls for"),
        ("ins => 'value'", "7:8: expected an array"),
        ("mode => 'mode_Iu'", "7:9: `mode_Iu` is none of Word, Float"),
        ("attr => 'int count'", "7:9: `int count` is not a list of `name: Type`"),
        ("reg_req => { in => ['r9'] }", "7:21: `r9` is no class or register"),
        ("reg_req => { in => ['r0 r1'] }", "7:21: expected exactly one class, register or `in_rX`"),
        ("reg_req => { in => ['r0:M'] }", "7:21: the only flag is `:M`, after a class"),
        (
            "reg_req => { in => ['gp'], out => ['in_r2'] }",
            "7:36: `in_r2` names no input that it may refer to",
        ),
        (
            "reg_req => { in => ['gp'], out => ['flags'] }",
            "6:11: `A` must be rematerializable exactly if the allocator does not hold its value",
        ),
        ("emit => '. a'", "6:16: `encode` is missing"),
        ("emit => 'a', encode => 'b'", "7:9: `a` is not `.` and an instruction"),
        ("emit => '. %x', encode => 'b'", "7:9: `%x` is no template, input, output or attribute"),
        ("emit => '. a', encode => 'b(c)'", "7:26: `c` is neither a number nor a `%name`"),
        ("emit => '. a', encode => 'b(1'", "7:26: expected `field` or `field(argument)` at `(1`"),
        (
            "emit => '. a', encode => 'b; c'",
            "7:26: `emit` and `encode` differ in their number of instructions",
        ),
    ] {
        let text = format!("%nodes = (A => {{ template => \\%unary,\n{keys} }});");
        assert_eq!(error(&text), expected, "for {keys}");
    }
}
