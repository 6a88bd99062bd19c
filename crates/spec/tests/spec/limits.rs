//! What lies within each limit is read, and what lies past it is refused.

use pelamis_spec::MAX_BYTES;

use crate::{WITH_RUST, parse, parse_error, read};

/// `$v = first;` and then `$v = step;` many times.
fn repeated(first: &str, step: &str, times: usize) -> String {
    format!("%nodes = (); $v = {first};{}", format!("\n$v = {step};").repeat(times))
}

#[test]
fn size() {
    let mut source = "%nodes = ();".to_owned();
    source += &" ".repeat(MAX_BYTES - source.len());
    assert_eq!(parse(&source).node_count, 0);
    assert_eq!(
        parse_error(&(source + " ")),
        "1:1: the description is larger than the limit of 1 MiB"
    );
}

#[test]
fn nesting_in_brackets_and_through_variables() {
    let cause = "arrays and hashes nest deeper than the limit of 32";
    parse(&repeated(&("[".repeat(32) + &"]".repeat(32)), "", 0));
    for bracket in ["[", "{", "("] {
        let source = format!("$a = {}", bracket.repeat(100_000));
        assert_eq!(parse_error(&source), format!("1:38: {cause}"));
    }
    parse(&repeated("1", "[$v]", 32));
    assert_eq!(parse_error(&repeated("1", "[$v]", 10_000)), format!("34:6: {cause}"));
}

#[test]
fn growth_by_doubling() {
    for step in ["\"$v$v\"", "$v . $v", "[$v, $v]", "{ a => $v, b => $v }"] {
        parse(&repeated("'ab'", step, 10));
        let error = parse_error(&repeated("'ab'", step, 100));
        assert!(error.ends_with("the description expands past the limit of 8 MiB"), "{error}");
    }
}

#[test]
fn long_flat_input_needs_no_stack() {
    parse(&repeated(&vec!["a"; 100_000].join("."), "", 0));
    parse(&format!("%nodes = (); sub f {}{}", "{".repeat(100_000), "}".repeat(100_000)));
}

#[test]
fn warnings() {
    let names: String = (0..10_000).map(|number| format!("$v{number} = $w{number};")).collect();
    assert_eq!(read(&format!("%nodes = (); {names}")).warnings.len(), 100);
}

#[test]
fn rust_code() {
    let with = |code: String| read(&WITH_RUST.replace("result.low()", &code)).outcome;
    for (open, close) in [("(", ")"), ("-", ""), ("&", ""), ("{", "}"), ("[", "]"), ("", "?")] {
        let depth = 2047 / (open.len() + close.len());
        with(format!("{}a{}", open.repeat(depth), close.repeat(depth))).unwrap();
    }
    let error = with("a".repeat(2049)).unwrap_err();
    assert_eq!(error.cause(), "this code is longer than the limit of 2048 bytes");
    let error = with("become a".into()).unwrap_err();
    assert_eq!(error.cause(), "`become a` is not an expression in Rust");
}
