//! The diagnostics that `PELAMIS_DUMP=<function name or *>` sends to standard error.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::LazyLock;

use pelamis_cpython::Code;

static WANTED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("PELAMIS_DUMP").ok());

/// Whether the switch names this code.
pub(crate) fn covers(code: Code) -> bool {
    WANTED.as_deref().is_some_and(|wanted| {
        wanted == "*" || wanted == code.short_name() || wanted == code.qualified_name()
    })
}

/// Prints a message about the code, if the switch names it.
pub(crate) fn log(code: Code, message: Arguments<'_>) {
    if covers(code) {
        print(code, message);
    }
}

/// Prints a message about the code.
pub(crate) fn print(code: Code, message: Arguments<'_>) {
    let text = format!("pelamis: {}: {message}\n", code.qualified_name());
    // A closed stream is no reason to disturb the program.
    drop(io::stderr().write_all(text.as_bytes()));
}
