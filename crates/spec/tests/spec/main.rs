//! Tests of reading, checking and generating, through the public interface.

mod checking;
mod fuzz;
mod generating;
mod limits;
mod reading;
mod warnings;

use pelamis_spec::{Description, Diagnostic, Report};

/// A description that holds Rust and uses every key.
const WITH_RUST: &str = include_str!("with_rust.spec");
/// A description in libFirm's manner, with all the Perl that is accepted.
const WITH_C: &str = include_str!("with_c.spec");

fn read(source: &str) -> Report {
    pelamis_spec::read("test", source)
}

fn parse(source: &str) -> Description {
    read(source).outcome.unwrap_or_else(|error| panic!("{}", error.render()))
}

/// A diagnostic as `line:column: cause`.
fn brief(diagnostic: &Diagnostic) -> String {
    diagnostic.to_string().strip_prefix("test:").expect("it starts with the file").into()
}

fn parse_error(source: &str) -> String {
    brief(&read(source).outcome.expect_err("it was accepted"))
}

/// Five lines, so that what follows starts on the sixth.
const PRELUDE: &str = r#"$arch = "Toy"; $kept = 2; # A comment.
%reg_classes = (
  gp => [{ name => "r0", type => 1 }, { name => 'r1', type => $kept }, { name => sp, type => 4 | $kept }, { mode => "Word" }],
  flags => [{ name => "cc", type => 4 }, { mode => "Word", flags => "manual_ra" }]);
my %unary = (reg_req => { in => ["gp"], out => ["gp"] }, ins => ["value"], outs => ["result"], mode => "Word");
"#;
