//! The Perl that is accepted, what it evaluates to, and how the rest is reported.

use crate::{WITH_C, WITH_RUST, parse, parse_error, read};

/// The JSON of one expression, on one line.
fn evaluate(prelude: &str, expression: &str) -> String {
    let json = parse(&format!("{prelude} %nodes = (A => {{ attr => {expression} }});")).json;
    serde_json::from_str::<serde_json::Value>(&json).unwrap()["A"]["attr"].to_string()
}

/// The JSON is what Perl's own `JSON::PP` prints for the file.
#[test]
fn a_description_with_c_evaluates_as_in_perl() {
    let description = parse(WITH_C);
    assert_eq!(description.json, include_str!("with_c.json"));
    assert_eq!(read(WITH_C).warnings, []);
    assert_eq!(description.node_count, 2);
    assert_eq!(description.rust, None);
}

#[test]
fn numbers_read_as_perl_prints_them() {
    for (written, printed) in [
        ("0x1F", "31"),
        ("0b101", "5"),
        ("017", "15"),
        ("1_000", "1000"),
        ("-3", "-3"),
        ("2.0", "2"),
        (".25", "0.25"),
        ("1e3", "1000"),
        ("0.30000000000000004", "0.3"),
        ("1 | 4 | $undefined", "5"),
        ("1 . 5", "15"),
    ] {
        assert_eq!(evaluate("", written), format!("\"{printed}\""), "for {written}");
    }
}

#[test]
fn an_undefined_variable_is_nothing() {
    assert_eq!(evaluate("", r#"[$a, "<$b>", \%c, @d]"#), r#"[null,"<>",{}]"#);
}

#[test]
fn a_doubled_comma_adds_nothing() {
    assert_eq!(evaluate("", "[1,, 2, , ]"), r#"["1","2"]"#);
}

#[test]
fn the_last_value_of_a_key_wins() {
    assert_eq!(evaluate("%a = (k => 1, l => 2);", "{ %a, k => 3 }"), r#"{"k":"3","l":"2"}"#);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    for source in [WITH_C, WITH_RUST] {
        let expected = parse(source);
        for saved in [
            source.replace('\n', "\r\n"),
            format!("\u{feff}{source}"),
            source.replace(" => ", "\t=>\t"),
            source.trim_end().to_owned(),
            format!("{source}# The end"),
        ] {
            assert_eq!(parse(&saved), expected);
        }
    }
    assert_eq!(parse_error("\u{feff}$a 1"), "1:4: expected `=`");
    assert_eq!(parse_error("\r\n\t$a = 'x\r\ny' 1"), "3:4: expected `;`");
}

#[test]
fn errors_say_where_and_what() {
    for (text, expected) in [
        ("$a = 1 $b = 2;", "1:8: expected `;`"),
        ("%nodes ();", "1:8: expected `=`"),
        ("%nodes = (A => { a b });", "1:20: expected `,` or `}`"),
        ("%nodes = (A => ,);", "1:11: `A` has no value"),
        ("$é = 1;", "1:1: expected an assignment"),
        ("system('ls');", "1:1: expected an assignment"),
        ("$a = 'é' 1;", "1:10: expected `;`"),
        ("$a = \"open;\n", "1:6: expected this string to be closed"),
        ("sub f { {}", "1:4: expected this statement to end"),
        ("$a = \"${\";", "1:8: expected a variable"),
        ("$a = \"$b[0]\";", "1:9: expected a plain variable: put its name in braces"),
        ("$a = \"\\x41\";", "1:8: expected `n`, `r`, `t` or punctuation after a backslash"),
        ("$a = 09;", "1:6: expected a number"),
        ("$a = 1 | one;", "1:10: expected an integer"),
        ("$a = (1, 2);", "1:6: expected one value, not a list"),
        ("$a = [] . 'x';", "1:6: expected a string"),
        ("%a = (k);", "1:7: `k` has no value"),
        ("%nodes = (A => 1);", "1:16: expected a hash"),
        ("", "1:1: `%nodes` is never assigned"),
        (
            "%node = ();\n",
            "1:9: `%nodes` is never assigned, but `%node` is; did you mean `%nodes`?",
        ),
    ] {
        assert_eq!(parse_error(text), expected, "for {text}");
    }
}

#[test]
fn a_report_quotes_the_place() {
    let source = "\u{feff}%nodes = (\r\n  A => { stat => 'pinned' },\r\n);";
    let report = pelamis_spec::read("a.spec", source);
    let [warning] = &report.warnings[..] else { panic!("{report:?}") };
    assert_eq!((warning.line(), warning.column(), warning.cause()), (2, 10, "unknown key `stat`"));
    let expected = "\
warning: unknown key `stat`
 --> a.spec:2:10
  |
2 |   A => { stat => 'pinned' },
  |          ^^^^ did you mean `state`?";
    assert_eq!(warning.render(), expected);

    let error = pelamis_spec::read("b.spec", "$a 1").outcome.unwrap_err();
    assert!(error.render().starts_with("error: expected `=`\n --> b.spec:1:4\n"));
}
