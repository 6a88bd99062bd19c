//! `explore`: the explorer's page for a module, whose own text is the source.

use pelamis_backend::{Error, Options};
use pelamis_explorer::{Assembly, Function, Graphs, Page, Place, Version};
use pelamis_graph::{Graph, Machine};

use crate::passes;
use crate::source::{Failure, Source};

const KEYWORDS: [&str; 4] = ["function", "else", "effect", "control"];

/// The page for every function, or for the one that is named.
pub(crate) fn page(
    source: &Source,
    passes: &[String],
    only: Option<&str>,
) -> Result<String, Failure> {
    let module = source.module()?;
    let only = only.map(|name| source.function(&module, name)).transpose()?.map(|(name, _)| name);
    let (title, lines) = (source.name(), Lines::of(source.text()));
    let mut page = Page { title, keywords: KEYWORDS.map(Into::into).into(), ..Page::default() };
    for (name, mut graph) in module.functions {
        if only.is_some_and(|only| only != name) {
            continue;
        }
        let function = page.functions.len();
        let place = |offset| Place { function, line: Some(lines.at(offset)), ..Place::default() };
        let positions = graph.reachable().into_iter().filter_map(|node| graph.source(node));
        let offsets: Vec<u32> = positions.map(|position| position.as_u32()).collect();
        let graphs = run_passes(&mut graph, passes);
        let assembly = assembly(&graph).unwrap_or_else(|error| {
            page.notices.push(format!("{name} has no assembly: {error}"));
            Assembly::default()
        });
        page.functions.push(Function {
            name: name.to_string(),
            file: source.name(),
            source: offsets.first().map(|&it| lines.function_around(it)).unwrap_or_default(),
            ..Function::default()
        });
        let places = offsets.into_iter().map(|offset| (offset, place(offset))).collect();
        page.versions.push(Version { function, places, graphs, assembly, ..Version::default() });
    }
    if page.versions.is_empty() {
        page.notices.push("The file defines no function.".into());
    }
    Ok(page.to_html())
}

fn run_passes(graph: &mut Graph<Machine>, names: &[String]) -> Graphs {
    let mut graphs = Graphs::default();
    let describe = |op: Machine| (op.to_string(), op.exit());
    graphs.push("parse", graph, describe);
    for (name, pass) in passes::named(names) {
        pass(graph);
        graphs.push(name, graph, describe);
    }
    graphs
}

fn assembly(graph: &Graph<Machine>) -> Result<Assembly, Error> {
    let (text, stretches) = pelamis_backend::listing(graph, Options::new())?;
    Ok(Assembly::new(&text, stretches.iter().map(|it| (it.line, it.source))))
}

/// Each line of a text, after the offset at which it starts.
struct Lines<'a>(Vec<(usize, &'a str)>);

impl<'a> Lines<'a> {
    /// As for the parser, a lone carriage return ends a line too.
    fn of(text: &'a str) -> Self {
        let mut next = 0;
        let line = |line: &'a str| {
            let start = next;
            next += line.len();
            let ends_crlf = line == "\n" && text[..start].ends_with('\r');
            (!ends_crlf).then_some((start, line.trim_end()))
        };
        Self(text.split_inclusive(['\n', '\r']).filter_map(line).collect())
    }

    /// The number of the line that has a byte.
    fn at(&self, offset: u32) -> u32 {
        self.0.partition_point(|&(start, _)| start <= offset as usize) as u32
    }

    /// The lines of the function that has a byte, from the comment above it to its last brace.
    fn function_around(&self, offset: u32) -> Vec<(u32, Option<String>)> {
        let text = |number: u32| self.0[number as usize - 1].1;
        let is_comment = |number: &u32| text(*number).trim_start().starts_with('#');
        let code = |number: u32| text(number).split('#').next().unwrap_or_default().trim();
        let (inside, end) = (self.at(offset), self.0.len() as u32);
        let header = (1..inside).rfind(|&it| code(it).ends_with('{')).unwrap_or(1);
        let first = (1..header).rev().take_while(is_comment).last().unwrap_or(header);
        let last = (inside..end).find(|&it| code(it) == "}").unwrap_or(end);
        (first..=last).map(|number| (number, Some(text(number).into()))).collect()
    }
}
