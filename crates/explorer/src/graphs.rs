//! The graphs of one version, pass by pass, in a form that outlasts them and knows no level.

use std::collections::BTreeMap;

use pelamis_graph::{Exit, Graph, Operator, Rep};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::picture::Picture;

/// The graph after each pass. A pass that changes nothing takes no room.
#[derive(Default, Serialize)]
pub struct Graphs {
    /// Each pass, and the index of its picture.
    passes: Vec<(&'static str, usize)>,
    pub(crate) pictures: Vec<Picture>,
    /// The number by which pictures know each operator. They are listed in that order.
    #[serde(serialize_with = "in_order")]
    operators: FxHashMap<Description, u32>,
}

/// All that the page knows of an operator: its text, its edges, and its exit's site and reason.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Description(Box<str>, Edges, Option<(u32, u16)>);

/// How many value, state, effect and control inputs there are, and then a bit for each of those
/// kinds that is given out.
type Edges = [u32; 5];

impl Graphs {
    /// Adds a graph that passes [`Graph::verify`]. `describe` gives an operator's text and exit.
    pub fn push<O: Operator>(
        &mut self,
        pass: &'static str,
        graph: &Graph<O>,
        describe: impl Fn(O) -> (String, Option<Exit>),
    ) {
        let mut known = FxHashMap::default();
        let picture = Picture::new(graph, |op| {
            *known.entry(op).or_insert_with(|| {
                let ((text, exit), next) = (describe(op), self.operators.len() as u32);
                let exit = exit.map(|exit| (exit.site, exit.reason));
                *self.operators.entry(Description(text.into(), edges(op), exit)).or_insert(next)
            })
        });
        if self.pictures.last() != Some(&picture) {
            self.pictures.push(picture);
        }
        self.passes.push((pass, self.pictures.len() - 1));
    }

    /// How many nodes are kept, over all passes.
    pub(crate) fn node_count(&self) -> usize {
        self.pictures.iter().map(Picture::node_count).sum()
    }
}

fn edges(op: impl Operator) -> Edges {
    let info = op.info();
    let is_state = info.rep == Some(Rep::State);
    let gives = [
        info.outputs.values > 0 && !is_state,
        is_state,
        info.outputs.effects > 0,
        info.outputs.controls > 0,
    ];
    let bits = gives.into_iter().rev().fold(0, |bits, bit| bits << 1 | u32::from(bit));
    [info.inputs.values, info.frame_state.into(), info.inputs.effects, info.inputs.controls, bits]
}

fn in_order<S: serde::Serializer>(
    operators: &FxHashMap<Description, u32>,
    out: S,
) -> Result<S::Ok, S::Error> {
    let by_number: BTreeMap<_, _> = operators.iter().map(|(it, number)| (number, it)).collect();
    out.collect_seq(by_number.into_values())
}
