//! What a page shows. The scripts read these fields by name.

use std::collections::BTreeMap;

use pelamis_graph::SourcePosition;
use serde::Serialize;

use crate::Graphs;

/// Everything on one page.
#[derive(Default, Serialize)]
pub struct Page {
    /// The name or the path of the program.
    pub title: String,
    /// What the reader must know before trusting it, such as what was left out.
    pub notices: Vec<String>,
    /// The words to emphasize in source. They must be identifiers.
    pub keywords: Vec<String>,
    /// Names to show in place of addresses.
    pub addresses: BTreeMap<i64, String>,
    /// The functions that were compiled or inlined. Elsewhere, a function is an index into these.
    #[serde(skip)]
    pub functions: Vec<Function>,
    /// In the order in which they were compiled.
    #[serde(skip)]
    pub versions: Vec<Version>,
}

/// A function, as it was before it became a graph.
#[derive(Default, Serialize)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Where it was defined.
    pub file: String,
    /// Its lines in order, each with its number. They have no text if the source is lost.
    pub source: Vec<(u32, Option<String>)>,
    /// Its form between source and graph, if it has one.
    pub steps: Vec<Step>,
    /// Names for the addresses of its constants, which hold in the versions that include it.
    pub addresses: BTreeMap<i64, String>,
}

/// One line of the form between source and graph.
#[derive(Serialize)]
pub struct Step {
    /// What it says.
    pub text: String,
    /// The line of source that it came from.
    pub line: Option<u32>,
}

/// One compilation of a function.
#[derive(Default, Serialize)]
pub struct Version {
    /// The function.
    pub function: usize,
    /// What tells it from the function's other versions, such as how it is entered.
    pub entry: String,
    /// Whether it is a library's code, which is listed after the program's own.
    pub is_library: bool,
    /// Whether it was thrown away.
    pub is_discarded: bool,
    /// The meaning of each source position, by its number.
    pub places: BTreeMap<u32, Place>,
    /// Its graphs, of which there must be at least one.
    pub graphs: Graphs,
    /// Its code.
    pub assembly: Assembly,
    /// The exits that it took.
    pub departures: Vec<Departure>,
}

impl Version {
    /// How many nodes and lines it holds, which is a measure of its memory.
    pub fn row_count(&self) -> usize {
        self.graphs.node_count() + self.assembly.text.lines().count()
    }
}

/// What a source position stands for.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(into = "(usize, Option<u32>, Option<u32>, Option<u32>)")]
pub struct Place {
    /// The version's function, or one that is inlined in it.
    pub function: usize,
    /// A line of that function.
    pub line: Option<u32>,
    /// An index into its steps.
    pub step: Option<u32>,
    /// The position of the call that was inlined. It must be lower than this place's own.
    pub caller: Option<SourcePosition>,
}

/// There are too many places to name their fields each time.
impl From<Place> for (usize, Option<u32>, Option<u32>, Option<u32>) {
    fn from(place: Place) -> Self {
        (place.function, place.line, place.step, place.caller.map(SourcePosition::as_u32))
    }
}

/// A listing of machine code.
#[derive(Default, Serialize)]
pub struct Assembly {
    text: String,
    stretches: Vec<(usize, Option<u32>)>,
}

impl Assembly {
    /// Each stretch is the index of a line, and the position of all from there to the next stretch.
    pub fn new(
        text: &str,
        stretches: impl IntoIterator<Item = (usize, Option<SourcePosition>)>,
    ) -> Self {
        let stretches = stretches.into_iter().map(|(line, it)| (line, it.map(|it| it.as_u32())));
        Self { text: text.into(), stretches: stretches.collect() }
    }
}

/// How often a version left through the guards of one site and reason.
#[derive(Serialize)]
pub struct Departure {
    /// Where the site is.
    pub place: Place,
    /// As in the guards' [`Exit`](pelamis_graph::Exit).
    pub site: u32,
    /// Likewise.
    pub reason: u16,
    /// The reason in words.
    pub cause: &'static str,
    /// Whether a guess was wrong, as opposed to the code leaving as planned.
    pub is_failure: bool,
    /// How often.
    pub count: u64,
}
