//! Runs the `.graph` files of `tests/graphs`. Comments with `=>` say what to expect:
//!
//! - `# call NAME ARGUMENTS => ENDING` holds evaluated and native, with and without the passes.
//! - `# COMMAND [in NAME] => CHECK; CHECK` looks at what `pelamis-ir COMMAND FILE` prints, or at
//!   the part for one function. `2 Load` counts lines, and `Load .. Loop` finds texts in order.

use std::fs;

use crate::{Folder, in_crate};

fn check_file(name: &str) {
    let text = fs::read_to_string(in_crate(&format!("tests/graphs/{name}.graph"))).unwrap();
    let folder = Folder::with("a.graph", &text);
    for passes in ["none", "all", "legalize"] {
        let printed = folder.tool(&format!("opt a.graph -p {passes}")).success();
        folder.write("printed.graph", &printed);
        assert_eq!(folder.tool("opt printed.graph -p none").success(), printed);
    }
    let directives = text.lines().filter_map(|line| line.strip_prefix("# ")?.split_once(" => "));
    assert!(directives.clone().count() > 0, "nothing is expected");
    for (command, expected) in directives {
        match command.strip_prefix("call ") {
            Some(call) => check_call(&folder, call, expected),
            None => check_output(&folder, command, expected),
        }
    }
}

fn check_call(folder: &Folder, call: &str, ending: &str) {
    for way in ["eval -p none", "eval -p all", "run -p none", "run -p all", "run -p vectorize"] {
        let outcome = folder.tool(&format!("{way} a.graph -f {call}"));
        assert_eq!(outcome.out.trim_end(), ending, "{way} {call}: {}", outcome.errors);
    }
}

fn check_output(folder: &Folder, command: &str, checks: &str) {
    let (arguments, function) = command.split_once(" in ").unzip();
    let outcome = folder.tool(&arguments.unwrap_or(command).replacen(' ', " a.graph ", 1));
    let whole = outcome.out + &outcome.errors;
    let text = function.map_or(whole.as_str(), |name| part_for(&whole, name));
    for check in checks.split("; ") {
        let counted =
            check.split_once(' ').and_then(|(count, word)| Some((count.parse().ok()?, word)));
        let holds = match counted {
            Some((count, word)) => {
                text.lines().filter(|line| line.contains(&format!(" {word}"))).count() == count
            }
            None => check
                .split(" .. ")
                .try_fold(text, |rest, part| Some(rest.split_once(part)?.1))
                .is_some(),
        };
        assert!(holds, "`{command}` does not show `{check}`:\n{text}");
    }
}

/// One function of a module's text, or of its assembly.
fn part_for<'a>(whole: &'a str, name: &str) -> &'a str {
    let find = |start: String, end| whole.split_once(&start)?.1.split(end).next();
    let part =
        find(format!("function {name}:"), "\n}").or_else(|| find(format!("\n{name}:"), ".globl"));
    part.unwrap_or_else(|| panic!("no `{name}` in\n{whole}"))
}

macro_rules! graphs {
    ($($name:ident)+) => {
        $(#[test] fn $name() { check_file(stringify!($name)) })+

        #[test]
        fn every_file_is_listed() {
            assert_eq!(fs::read_dir(in_crate("tests/graphs")).unwrap().count(), [$($name),+].len());
        }
    };
}

graphs! {
    branches checkpoints cold_paths constants control conventions dead_code descriptor_fields escape
    exceptions exits loads peeling ranges selects states switches vectors
}
