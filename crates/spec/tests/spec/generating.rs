//! What is generated. The back end's toy target compiles and runs such code.

use crate::{PRELUDE, parse};

/// The generated source, without white space.
fn generate(rest: &str) -> String {
    parse(&format!("{PRELUDE}{rest}")).rust.unwrap().split_whitespace().collect()
}

fn assert_has(source: &str, expected: &str) {
    let expected: String = expected.split_whitespace().collect();
    assert!(source.contains(&expected), "no `{expected}` in\n{source}");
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
fn a_comment_documents_the_operator_and_its_constructor() {
    let source = generate(r"%nodes = (A => { template => \%unary, comment => 'Does nothing.' });");
    assert_has(&source, r#"#[doc = " Does nothing."] A => Info"#);
    assert_has(&source, "/// Does nothing. pub(super) fn r#a(");
}

#[test]
fn a_node_may_have_no_constructor() {
    let source = generate(r"%nodes = (A => { template => \%unary, rd_constructor => 'NONE' });");
    assert_has(&source, "mod make { use super::*; }");
}

#[test]
fn an_empty_emit_writes_nothing() {
    let source = generate("%nodes = (A => { state => 'pinned', emit => '' });");
    assert_has(&source, "Self::A => {}");
}
