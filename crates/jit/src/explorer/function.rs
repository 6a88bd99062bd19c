//! A copy of what the page shows of one code object: its name, its lines and its MIR.

use std::collections::BTreeSet;

use pelamis_cpython::Text;
use pelamis_explorer::{Function, Place, Step};
use pelamis_mir::{Line, NodeId};
use rustc_hash::FxHashMap;

use super::spelling;
use crate::feedback::callees::WeakCode;
use crate::record::Record;

/// A longer run of lines without code, as in a class that a module defines, is left out.
const LONGEST_GAP: u32 = 40;

pub(super) struct Snapshot {
    /// Its lines have no text yet.
    pub(super) function: Function,
    pub(super) file: Text,
    /// The index of each node's step.
    steps: FxHashMap<NodeId, u32>,
    /// The node that each site starts.
    sites: FxHashMap<u32, NodeId>,
    /// Keeps the code's id from being used again.
    _identity: WeakCode,
}

impl Snapshot {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let (code, mir) = (record.code, record.analysis()?.function());
        let file = code.file_name();
        let listing = mir.listing(&|action| spelling::action(code, action));
        let steps =
            listing.iter().zip(0..).filter_map(|(it, step)| Some((it.node?, step))).collect();
        let sites = mir.nodes.iter().filter_map(|(id, it)| Some((it.before.as_ref()?.offset, id)));
        let step = |Line { node, text }| {
            // A module's first instruction is on line zero.
            let line = node.and_then(|it| code.line(mir.nodes[it].offset)).filter(|&it| it > 0);
            Step { text, line }
        };
        let rows: Vec<Step> = listing.into_iter().map(step).collect();
        let lines = rows.iter().filter_map(|step| step.line).chain(code.first_line());
        let function = Function {
            name: code.qualified_name().escaped(),
            file: file.escaped(),
            source: with_gaps_filled(lines.collect()).into_iter().map(|it| (it, None)).collect(),
            steps: rows,
            addresses: spelling::addresses(code, mir),
        };
        Some(Self { function, file, steps, sites: sites.collect(), _identity: record.weak.clone() })
    }

    /// Where a node is, given this function's index.
    pub(super) fn place(&self, function: usize, node: NodeId) -> Place {
        let step = self.steps.get(&node).copied();
        let line = step.and_then(|step| self.function.steps[step as usize].line);
        Place { function, line, step, caller: None }
    }

    /// Likewise for a site.
    pub(super) fn place_of_site(&self, function: usize, site: u32) -> Place {
        let nowhere = Place { function, ..Place::default() };
        self.sites.get(&site).map_or(nowhere, |&node| self.place(function, node))
    }
}

fn with_gaps_filled(lines: BTreeSet<u32>) -> Vec<u32> {
    let mut filled = Vec::<u32>::new();
    for line in lines {
        let near = filled.last().filter(|&&last| line - last <= LONGEST_GAP);
        filled.extend(near.map_or(line, |last| last + 1)..=line);
    }
    filled
}
