//! What the manual says that the tool prints, and the tests that it names.

use std::fs;
use std::path::Path;

use pelamis_graph::Machine;
use pelamis_graph::text::Parse;

use crate::{Folder, in_crate};

fn page(name: &str) -> String {
    fs::read_to_string(in_crate(&format!("../../docs/{name}.md"))).unwrap()
}

fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_transcripts_are_true() {
    let (format, tool) = (page("graph-format"), page("pelamis-ir"));
    let folder = Folder::with("sum.graph", fenced(&format, "graph")[0]);
    folder.write(
        "typo.graph",
        fenced(&format, "graph")[0].replace("0] total, left", "0] totl, left"),
    );
    let transcripts = fenced(&tool, "console").concat();
    let commands: Vec<&str> = transcripts.split("$ pelamis-ir ").skip(1).collect();
    assert!(commands.len() > 3);
    for (arguments, expected) in commands.into_iter().map(|it| it.split_once('\n').unwrap()) {
        let outcome = folder.tool(arguments);
        assert_eq!(outcome.out + &outcome.errors, expected, "{arguments}");
    }
}

#[test]
fn every_operator_is_described() {
    let format = page("graph-format");
    let words: Vec<&str> =
        format.split('`').skip(1).step_by(2).filter_map(|it| it.split(['[', ' ']).next()).collect();
    assert_eq!(
        Vec::from_iter(Machine::names().into_iter().filter(|name| !words.contains(name))),
        [""; 0]
    );
}

/// The names of the files under `path`, and all their text.
fn gather(path: &Path, all: &mut String) {
    *all += &format!("{}\n", path.display());
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| gather(&entry.unwrap().path(), all)),
        Err(_) => *all += &fs::read_to_string(path).unwrap_or_default(),
    }
}

#[test]
fn the_consumers_and_tests_of_the_items_exist() {
    let mut project = String::new();
    ["crates", "tests", "python"]
        .iter()
        .for_each(|it| gather(&in_crate("../..").join(it), &mut project));
    let items = page("items");
    let cells = items.lines().flat_map(|row| row.split(" | ").skip(1));
    let named: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    assert!(named.len() > 200);
    assert_eq!(Vec::from_iter(named.into_iter().filter(|name| !project.contains(name))), [""; 0]);
}
