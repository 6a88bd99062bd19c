//! Copies the stages of one compilation, and adds them to the collection if a version comes of it.

use pelamis_backend::{self as backend, Options};
use pelamis_cpython::Code;
use pelamis_explorer::{self as explorer, Assembly, Graphs, Place};
use pelamis_graph::{Exit, Graph, Machine, Operator};
use pelamis_optimizer::{Entry, Provenance, Reason};

use super::quota::Extent;
use super::{COLLECTION, Exhibit, Kept};
use crate::compile::Version;
use crate::execution::restore;
use crate::record::Record;

pub(crate) struct Recording {
    is_library: bool,
    extent: Extent,
    graphs: Graphs,
    latest_pass: Option<&'static str>,
}

impl Recording {
    /// `None` unless a page is wanted.
    pub(crate) fn start(code: Code) -> Option<Self> {
        let mut collection = COLLECTION.borrow_mut();
        let all = collection.as_mut()?;
        let file = code.file_name().escaped();
        let is_library = all.library_prefixes.iter().any(|prefix| file.starts_with(prefix));
        let extent = all.quota(is_library).extent();
        Some(Self { is_library, extent, graphs: Graphs::default(), latest_pass: None })
    }

    pub(crate) fn note_pass<O: Operator>(
        &mut self,
        pass: &'static str,
        graph: &Graph<O>,
        exit_of: fn(O) -> Option<Exit>,
    ) {
        let is_first = self.latest_pass.replace(pass).is_none();
        if self.extent == Extent::EveryPass || (self.extent == Extent::FirstAndLastPass && is_first)
        {
            self.graphs.push(pass, graph, |op| describe(op, exit_of(op)));
        }
    }

    /// `graph` is the one after the last pass.
    pub(crate) fn finish(
        mut self,
        record: &Record,
        version: &Version,
        graph: &Graph<Machine>,
    ) -> Option<Exhibit> {
        let mut collection = COLLECTION.borrow_mut();
        let all = collection.as_mut()?;
        match self.extent {
            Extent::EveryPass => {}
            Extent::FirstAndLastPass => {
                self.graphs.push(self.latest_pass?, graph, |op| describe(op, op.exit()));
            }
            Extent::Nothing => {
                all.quota(self.is_library).spend(self.extent, 0);
                return None;
            }
        }
        let known = all.functions.len();
        let function = all.function(record)?;
        let mut place = |step: &Provenance| {
            let function =
                all.function(step.callee.map_or(Some(record), |it| version.callee(it))?)?;
            Some(Place {
                caller: step.caller,
                ..all.functions[function].place(function, step.node)
            })
        };
        let steps = version.provenances.0.iter();
        let places = steps.filter_map(|(it, step)| Some((it.as_u32(), place(step)?))).collect();
        let shown = explorer::Version {
            function,
            entry: entry(record.code, version.entry),
            is_library: self.is_library,
            places,
            graphs: self.graphs,
            assembly: assembly(graph).unwrap_or_default(),
            ..Default::default()
        };
        let steps: usize = all.functions[known..].iter().map(|it| it.function.steps.len()).sum();
        all.quota(self.is_library).spend(self.extent, steps + shown.row_count());
        all.versions.push(Kept { version: shown, exits: Default::default() });
        Some(Exhibit(all.versions.len() - 1))
    }
}

/// An operator's text, with its exit's reason in place of the numbers.
fn describe(op: impl Operator, exit: Option<Exit>) -> (String, Option<Exit>) {
    let text = op.to_string();
    let named = exit.map(|it| text.replace(&format!("{it:?}"), &format!("{:?}", Reason::of(it))));
    (named.unwrap_or(text), exit)
}

/// Compiles the graph again. Had the version itself been listed, tiering would have paid for it.
fn assembly(graph: &Graph<Machine>) -> Option<Assembly> {
    let options = Options::new().listing(true).stretches(true);
    let code = backend::compile(graph, options, restore::on_deoptimize).ok()?;
    Some(Assembly::new(code.listing()?, code.stretches().iter().map(|it| (it.line, it.source))))
}

fn entry(code: Code, entry: Entry) -> String {
    let at = |offset| code.line(offset).map(|line| format!(" at line {line}")).unwrap_or_default();
    match entry {
        Entry::Call => "call".into(),
        Entry::Direct(_) => "direct call".into(),
        Entry::Loop(header) => format!("loop{}", at(header)),
        Entry::Resume(offset) => format!("resumption{}", at(offset)),
        Entry::Batch(offset) => format!("running ahead{}", at(offset)),
    }
}
