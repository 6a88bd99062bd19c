//! Hands Python what the report is written from: the ledger's times, joined with each record.
//!
//! `_native.pyi` describes the tables.

use std::collections::BTreeMap;

use pelamis_cpython::Code;
use pelamis_mir::{Action, Kind, Parameter};
use pelamis_optimizer::Site;
use pyo3::prelude::*;

use super::explain;
use super::ledger::{self, Entry, Purpose};
use crate::bridge::bind;
use crate::mir;
use crate::record::Record;

#[derive(IntoPyObject)]
pub(crate) struct Facts<'py> {
    functions: Vec<FunctionFacts<'py>>,
    /// Seconds in code that is not known.
    unplaced: f64,
}

#[derive(IntoPyObject)]
struct FunctionFacts<'py> {
    code: Bound<'py, PyAny>,
    is_library: bool,
    obstacle: Option<(&'static str, String)>,
    was_native: bool,
    compile_seconds: f64,
    native: f64,
    compiling: f64,
    steps: Vec<StepFacts<'py>>,
}

#[derive(Default, IntoPyObject)]
struct StepFacts<'py> {
    offset: u32,
    action: String,
    symbol: Option<&'static str>,
    interpreted: f64,
    called_out: f64,
    waiting: f64,
    callers: Vec<(Bound<'py, PyAny>, u32, f64)>,
    classes: [Vec<String>; 3],
    exits: Vec<(String, &'static str, u64)>,
    traits: Vec<&'static str>,
}

impl<'py> Facts<'py> {
    pub(crate) fn gather(py: Python<'py>, subject: Option<Code>) -> Self {
        let mut functions = BTreeMap::new();
        functions.extend(subject.map(|code| (code.address(), (code, Vec::new()))));
        let mut unplaced = 0.0;
        for entry in ledger::entries() {
            let Some(code) = entry.spot.map(|spot| spot.code) else {
                unplaced += entry.time.as_secs_f64();
                continue;
            };
            functions.entry(code.address()).or_insert((code, Vec::new())).1.push(entry);
        }
        let describe = |(code, entries): (Code, Vec<Entry>)| FunctionFacts::new(py, code, &entries);
        Self { functions: functions.into_values().map(describe).collect(), unplaced }
    }
}

impl<'py> FunctionFacts<'py> {
    fn new(py: Python<'py>, code: Code, entries: &[Entry]) -> Self {
        let record = Record::of(code);
        let mut steps = steps(code, record);
        let (mut native, mut compiling) = (0.0, 0.0);
        for entry in entries {
            let (offset, time) = (entry.spot.map_or(0, |it| it.offset), entry.time.as_secs_f64());
            let (_, step) = steps.range_mut(..=offset).next_back().expect("one is at zero");
            *match entry.purpose {
                Purpose::Native => &mut native,
                Purpose::Compiling => &mut compiling,
                Purpose::Interpreted => &mut step.interpreted,
                Purpose::CalledOut => &mut step.called_out,
                Purpose::Waiting => &mut step.waiting,
            } += time;
            if !matches!(entry.purpose, Purpose::Native | Purpose::Compiling) {
                step.callers.extend(entry.caller.map(|it| (bind(py, it.code), it.offset, time)));
            }
        }
        Self {
            code: bind(py, code),
            is_library: ledger::is_library(code),
            obstacle: explain::obstacle(code),
            was_native: record.is_some_and(|it| it.is_marked.get() || it.was_inlined.get()),
            compile_seconds: record.map_or(0.0, |it| it.compile_time.get().as_secs_f64()),
            native,
            compiling,
            steps: steps.into_values().collect(),
        }
    }
}

/// Each instruction that does something, by the offset of its site, with what its record knows.
fn steps<'py>(code: Code, record: Option<&Record>) -> BTreeMap<u32, StepFacts<'py>> {
    let mut steps = BTreeMap::from([(0, StepFacts::default())]);
    for node in mir::build(code).iter().flat_map(|function| function.nodes.values()) {
        if let (Kind::Serial { action, .. }, Some(before)) = (&node.kind, &node.before) {
            steps.insert(before.offset, StepFacts::new(node.offset, *action));
        }
    }
    let Some(record) = record else { return steps };
    let profile = record.profile.borrow();
    for (&site, step) in &mut steps {
        step.classes = profile.sightings.at(site);
        step.traits = profile.feedback().get(site).map(traits).unwrap_or_default();
    }
    for (&(site, reason), &count) in &record.history.borrow().exits {
        let (_, step) = steps.range_mut(..=site).next_back().expect("one is at zero");
        step.exits.push((format!("{reason:?}"), explain::cause(reason), count));
    }
    steps
}

impl StepFacts<'_> {
    fn new(offset: u32, action: Action) -> Self {
        let symbol = match action.parameter() {
            Some(Parameter::Symbol(symbol)) => Some(symbol),
            _ => None,
        };
        Self { offset, action: action.name(), symbol, ..Self::default() }
    }
}

fn traits(site: &Site) -> Vec<&'static str> {
    let has_many_classes = site.attributes.len() == Site::RECEIVERS;
    let all = [
        ("generic", site.generic),
        ("many classes", site.generic && has_many_classes),
        ("many callees", site.generic && site.calls.len() == Site::CALLS),
        ("calls Python", !site.calls.is_empty()),
        ("finalizes", site.finalizes),
        ("raises", site.raises || site.escapes),
    ];
    all.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect()
}
