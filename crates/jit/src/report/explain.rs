//! Tells people what has been done with a code object.

use std::collections::BTreeMap;

use pelamis_cpython::Code;
use pelamis_optimizer::{Entry, Reason};

use crate::analysis;
use crate::record::{Bar, Record};

/// The text that follows the code's name.
pub(crate) fn history(code: Code) -> String {
    let Some(record) = Record::of(code) else { return state(code) };
    let line = |offset| match code.line(offset) {
        Some(line) => format!("line {line}"),
        None => "its start".into(),
    };
    let mut lines = vec![state(code)];
    for version in record.versions() {
        let entry = match version.entry {
            Entry::Call => "for calls".into(),
            Entry::Direct(_) => {
                lines.push(format!("version for direct calls: {} bytes", version.code.size()));
                continue;
            }
            Entry::Resume(offset) => format!("for resuming at {}", line(offset)),
            Entry::Batch(offset) => {
                format!("for running ahead of a built-in from {}", line(offset))
            }
            Entry::Loop(header) => format!("for the loop at {}", line(header)),
        };
        let (size, entries) = (version.code.size(), version.entries.get());
        lines.push(format!("version {entry}: {size} bytes, entered {}", times(entries)));
    }
    let history = record.history.borrow();
    if history.discards > 0 {
        lines.push(format!("a version was discarded {}", times(history.discards.into())));
    }
    let mut exits = BTreeMap::<_, u64>::new();
    for (&(site, reason), count) in &history.exits {
        *exits.entry((code.line(site), line(site), cause(reason))).or_default() += count;
    }
    for ((_, line, cause), count) in exits {
        lines.push(format!("left native code {} at {line}: {cause}", times(count)));
    }
    lines.join("\n  ")
}

fn state(code: Code) -> String {
    match obstacle(code) {
        Some((_, reason)) => format!("is interpreted: {reason}"),
        None => "is compiled".into(),
    }
}

/// Why code has no version: a name for the kind of reason, and the reason in words.
pub(crate) fn obstacle(code: Code) -> Option<(&'static str, String)> {
    if let Some(excess) = analysis::excess(code) {
        return Some(("large", excess));
    }
    let Some(record) = Record::of(code) else {
        return Some(("cold", "it has not been hot".into()));
    };
    record.versions().is_empty().then_some(())?;
    let (kind, reason) = match (record.refusal(), record.shunning(), record.bar.get()) {
        (Some(reason), ..) => ("refused", reason),
        (_, Some(reason), _) => ("reverted", reason),
        (.., Some(Bar::Watched)) => {
            ("watched", "a debugger, coverage tool or profiler was watching it")
        }
        (.., Some(Bar::Exposed)) => ("exposed", "something asked for its local variables"),
        (.., Some(Bar::OddScopes)) => ("scopes", "its globals or builtins are not plain dicts"),
        _ if !record.is_hot() => ("cold", "it has not been hot"),
        _ if record.has_short_turns() => ("turns", "it does too little between yields"),
        _ if record.analysis().is_some_and(|it| !it.is_worth_routing) => {
            ("small", "it is too small to be worth entering on its own")
        }
        _ if !record.is_warm() => ("cold", "it is still being profiled"),
        _ => ("cold", "it is profiled, and waits for a call or a loop that is worth entering"),
    };
    Some((kind, reason.into()))
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

pub(crate) fn cause(reason: Reason) -> &'static str {
    match reason {
        Reason::Type => "an operand had another type",
        Reason::Changed => "a global, a class or a callee had changed",
        Reason::Missing => "an index, a key, an attribute or a variable was missing",
        Reason::Overflow => "an int outgrew 64 bits",
        Reason::Value | Reason::Declined => "a value needed the general rules",
        Reason::Irregular => "a float was infinite or a NaN",
        Reason::Early => "a check that was made ahead of its place failed",
        Reason::Finalizer => "a release could run Python code",
        Reason::Unseen => "the path had not run before",
        Reason::Unsupported => "the instruction is left to the interpreter",
        Reason::Opaque => "an exception was raised, or a tool looked at the frame",
        Reason::Callee | Reason::Unlinked => "a callee had to be compiled again",
        Reason::Poll => "a signal, a thread or the collector took a turn",
        Reason::Return => "the function returned or yielded",
        Reason::Stress => "--stress failed the guard",
    }
}
