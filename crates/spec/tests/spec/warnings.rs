//! Mistakes that Perl lets pass.

use crate::{PRELUDE, WITH_RUST, brief, parse_error, read};

fn warnings(source: &str) -> Vec<String> {
    read(source).warnings.iter().map(brief).collect()
}

#[test]
fn each_says_where_and_suggests_the_nearest_name() {
    for (keys, expected) in [
        ("in => []", "2:1: unknown key `in`; did you mean `ins`?"),
        ("colour => 1", "2:1: unknown key `colour`"),
        ("reg_req => { outs => [] }", "2:14: unknown key `outs`; did you mean `out`?"),
        ("args => [{ tpye => 'int' }]", "2:12: unknown key `tpye`; did you mean `type`?"),
        ("template => { Emit => '' }", "2:15: unknown key `Emit`; did you mean `emit`?"),
        ("constructors => { a => { atr => 1 } }", "2:26: unknown key `atr`; did you mean `attr`?"),
        ("mode => $mode_pg", "2:9: `$mode_pg` is undefined; did you mean `$mode_gp`?"),
        ("emit => \". ${suffix}\"", "2:12: `$suffix` is undefined"),
        ("mode => 1, mode => 2", "2:12: `mode` is given twice"),
        ("irn_flags => 'R|Q'", "2:14: `Q` is none of R, N, F, J"),
        (
            "state => 'pined'",
            "2:10: `pined` is none of floats, pinned, mem_pinned, exc_pinned; did you mean `pinned`?",
        ),
    ] {
        let source = format!("$mode_gp = 'mode_Iu'; %nodes = (A => {{\n{keys} }});");
        assert_eq!(warnings(&source), [expected], "for {keys}");
    }
}

#[test]
fn a_slip_that_would_turn_the_rules_off_is_pointed_out() {
    let causes = |right, wrong| warnings(&WITH_RUST.replace(right, wrong)).join("\n");
    assert!(
        causes("%reg_classes", "%reg_clases")
            .contains("but `%reg_clases` is; did you mean `%reg_classes`?")
    );
    let source = "%reg_classes = (gp => [{ mode => 'word' }]); %nodes = ();";
    assert_eq!(warnings(source), ["1:34: unknown mode `word`; did you mean `Word`?"]);
}

#[test]
fn a_hash_without_its_backslash_is_pointed_out() {
    let source = "%t = (mode => 1); %nodes = (A => { template => %t });";
    assert_eq!(warnings(source)[0], "1:48: `%t` is spread where a value belongs; write `\\%t`");
}

#[test]
fn a_register_is_named_once() {
    let register = "{ name => 'r', type => 1 }";
    let source = format!(
        "$arch = 'T'; %nodes = (); %reg_classes = (gp => [\n{register},\n{register}, {{ mode => 'Word' }}]);"
    );
    assert_eq!(parse_error(&source), "3:11: two registers are named `r`");
}

#[test]
fn a_loop_is_not_run() {
    let source = "%nodes = ();\nforeach my $op (keys(%nodes)) { $nodes{$op} = 1; }\nprint \"\";";
    assert_eq!(warnings(source), ["2:1: `foreach` is skipped: only assignments are read"]);
}

#[test]
fn a_shared_mistake_is_reported_once() {
    let source = "%t = (mdoe => 1); %nodes = (A => { template => \\%t }, B => { %t });";
    assert_eq!(warnings(source), ["1:7: unknown key `mdoe`; did you mean `mode`?"]);
}

#[test]
fn keys_that_only_libfirm_reads_are_unknown_beside_rust() {
    assert_eq!(read(WITH_RUST).warnings, []);
    let report = read(&WITH_RUST.replace("Add => {", "Add => { units => [],"));
    let causes: Vec<&str> = report.warnings.iter().map(|warning| warning.cause()).collect();
    assert_eq!(causes, ["unknown key `units`"]);
}

#[test]
fn they_accompany_the_error_that_they_explain() {
    let source = format!("{PRELUDE}%nodes = (A => {{ op_flags => 'X', stat => 'pinned' }});");
    assert_eq!(warnings(&source), ["6:35: unknown key `stat`; did you mean `state`?"]);
    assert_eq!(parse_error(&source), "6:11: `A` ends a block, so it must be pinned");
}
