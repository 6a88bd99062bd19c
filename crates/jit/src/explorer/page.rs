//! Turns the collection into the page, once the program has ended.

use std::collections::BTreeMap;

use pelamis_explorer::{Departure, Function, Page, Version};
use pelamis_optimizer::Reason;
use pyo3::prelude::*;

use super::function::Snapshot;
use super::{COLLECTION, Collection, Kept};
use crate::bridge;
use crate::report::explain::cause;

/// The page, which ends the exploring. `read_lines` is given the code points of a file's name and
/// some line numbers, and returns the text of each or None.
#[pyfunction]
pub(crate) fn explorer_page(
    title: String,
    keywords: Vec<String>,
    addresses: BTreeMap<i64, String>,
    read_lines: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let all = COLLECTION.take().unwrap_or_default();
    let notices = notices(&all);
    let versions = all.versions.into_iter().map(|it| with_departures(it, &all.functions)).collect();
    let functions = all.functions.into_iter().map(|it| with_source(it, read_lines));
    let functions = functions.collect::<PyResult<_>>()?;
    let page = Page { title, notices, keywords, addresses, functions, versions };
    bridge::contain("the explorer", || page.to_html())
}

fn notices(all: &Collection) -> Vec<String> {
    let left_out =
        [all.program.notice("the program's own code"), all.libraries.notice("libraries")];
    let mut notices = Vec::from_iter(left_out.into_iter().flatten());
    if all.versions.is_empty() && notices.is_empty() {
        notices.push("Nothing was compiled: no code ran long enough. Try --eager.".into());
    }
    notices
}

fn with_source(snapshot: Snapshot, read_lines: &Bound<'_, PyAny>) -> PyResult<Function> {
    let numbers: Vec<u32> = snapshot.function.source.iter().map(|&(number, _)| number).collect();
    let texts: Vec<Option<String>> =
        read_lines.call1((snapshot.file.code_points(), &numbers))?.extract()?;
    Ok(Function { source: numbers.into_iter().zip(texts).collect(), ..snapshot.function })
}

fn with_departures(kept: Kept, functions: &[Snapshot]) -> Version {
    let departure = |((function, site, reason), count): ((usize, u32, Reason), u64)| Departure {
        place: functions[function].place_of_site(function, site),
        site,
        reason: reason as u16,
        cause: cause(reason),
        is_failure: !matches!(reason, Reason::Poll | Reason::Return),
        count,
    };
    Version { departures: kept.exits.into_iter().map(departure).collect(), ..kept.version }
}
