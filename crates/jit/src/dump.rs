//! The diagnostics that go to standard error: every stage and event of the functions that
//! `PELAMIS_DUMP=<name or *>` names, and with `PELAMIS_LOG=1` the events of all functions.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::LazyLock;

use pelamis_cpython::Code;

static WANTED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("PELAMIS_DUMP").ok());
static LOGS: LazyLock<bool> =
    LazyLock::new(|| std::env::var("PELAMIS_LOG").is_ok_and(|it| it == "1"));

/// Whether this code's events are wanted.
pub(crate) fn logs(code: Code) -> bool {
    *LOGS || covers(code)
}

/// Whether its stages are.
pub(crate) fn covers(code: Code) -> bool {
    WANTED.as_deref().is_some_and(|wanted| {
        let names = || [code.short_name(), code.qualified_name()];
        wanted == "*" || names().iter().any(|name| name.to_string() == wanted)
    })
}

/// Prints an event, if it is wanted.
pub(crate) fn log(code: Code, message: Arguments<'_>) {
    if logs(code) {
        print(code, message);
    }
}

/// Prints a message about the code.
pub(crate) fn print(code: Code, message: Arguments<'_>) {
    let text = format!("pelamis: {}: {message}\n", code.qualified_name());
    // A closed stream is no reason to disturb the program.
    drop(io::stderr().write_all(text.as_bytes()));
}
