//! `explore`, as far as that can be told without a browser.

use std::fs;

use crate::{Folder, in_crate};

const TWO_FUNCTIONS: &str = "
# </script><!--
function first: c(Word) -> Word {
  x = Parameter[0, Word, x] start
  Return[1] 0, x
}
function second: c(Word) -> Word {
  Return[1] 0, 2
}
";

#[test]
fn every_graph_has_a_page_with_assembly() {
    for entry in fs::read_dir(in_crate("tests/graphs")).unwrap() {
        let path = entry.unwrap().path();
        let folder = Folder::with("a.graph", fs::read(&path).unwrap());
        let page = folder.tool("explore a.graph -p all,vectorize,legalize").success();
        assert!(page.contains(r#""notices":[]"#), "{path:?}");
    }
}

#[test]
fn options_pick_the_function_and_the_passes() {
    let folder = Folder::with("a.graph", TWO_FUNCTIONS);
    let page = folder.tool("explore a.graph -f second -p peel,phis").success();
    assert!(page.contains(r#""passes":[["parse",0],["peel",0],["phis",0]]"#));
    assert!(page.contains("function second") && !page.contains("function first"));
    assert!(folder.tool("explore a.graph -f secnod").failure().contains("--function second"));
}

#[test]
fn line_endings_do_not_change_the_page() {
    let page = |ending| {
        // The spaces keep every offset, and so every source position, the same.
        let text = TWO_FUNCTIONS.replace('\n', &format!("{ending:>2}"));
        Folder::with("a.graph", text).tool("explore a.graph").success()
    };
    assert!(page("\r\n") == page("\n") && page("\r") == page("\n"));
}

#[test]
fn effects_may_form_a_cycle_on_a_path_that_is_never_taken() {
    let text = "
    function f: c(Word) -> Word {
      x = Parameter[0, Word, x] start
      dead = Dead
      one = Load[I64 0 {0}] x effect other
      other = Load[I64 8 {0}] x effect one
      Merge[2] control start, dead
      EffectPhi[2]
      Return[1] 0, x
    }";
    let page = Folder::with("a.graph", text).tool("explore a.graph").success();
    assert!(page.contains(r#""notices":[]"#));
}

#[test]
fn the_text_cannot_end_its_element() {
    let page = Folder::with("a.graph", TWO_FUNCTIONS).tool("explore a.graph").success();
    assert!(page.contains(r"# \u003c/script>\u003c!--") && !page.contains("<!--"));
}

#[test]
fn an_unwritable_page_is_reported_before_the_input_is_read() {
    let folder = Folder::with("a.graph", "nonsense");
    for path in ["missing/page.html", "."] {
        let errors = folder.tool(&format!("explore a.graph -o {path}")).failure();
        assert!(errors.starts_with(&format!("error: {path}: ")), "{errors}");
    }
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = Folder::with("a.graph", "nonsense");
    folder.write("old.html", "old");
    folder.tool("explore a.graph -o old.html").failure();
    folder.tool("explore a.graph -o new.html").failure();
    let read = |name| fs::read_to_string(folder.0.path().join(name)).ok();
    assert_eq!([read("old.html"), read("new.html")], [Some("old".into()), None]);
}
