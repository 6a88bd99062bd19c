//! Where a command's result goes: to a file, or to standard output.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::source::Failure;

#[derive(Args)]
pub(crate) struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub(crate) fn to(path: PathBuf) -> Self {
        Self { output: Some(path) }
    }

    /// Writes what was made of the file `input`, unless that would replace it.
    pub(crate) fn write(&self, input: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        let Some(path) = &self.output else { return print(bytes) };
        if fs::canonicalize(path).is_ok_and(|it| fs::canonicalize(input).ok() == Some(it)) {
            return Err(Failure::at(path, "the output would replace the input"));
        }
        fs::write(path, bytes).map_err(|error| Failure::at(path, error))
    }

    /// Fails if the file cannot be written. It is left as it was found.
    pub(crate) fn probe(&self) -> Result<(), Failure> {
        let Some(path) = &self.output else { return Ok(()) };
        let probe = match fs::metadata(path) {
            // Opening a pipe would be taken for the output.
            Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
            Ok(_) => File::options().append(true).open(path).map(drop),
            Err(_) if path.is_symlink() => Ok(()),
            Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)),
        };
        probe.map_err(|error| Failure::at(path, error))
    }
}

/// A reader that stops early, as `head` does, is no failure.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut out = io::stdout();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::at("standard output".as_ref(), error))
        }
        _ => Ok(()),
    }
}
