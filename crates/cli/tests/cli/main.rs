//! Tests of `pelamis-ir`, as its users run it.

mod errors;
mod explore;
mod graphs;
mod linking;
mod manual;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// What a program printed, and its exit status.
#[derive(Debug, PartialEq)]
struct Outcome {
    out: String,
    errors: String,
    status: i32,
}

/// A folder to work in.
struct Folder(TempDir);

impl Folder {
    fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write(name, contents);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Outcome {
        let mut command = Command::new(program.as_ref());
        let output =
            command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { out, errors, status: output.status.code().expect("no signal ends it") }
    }

    fn tool(&self, arguments: &str) -> Outcome {
        self.run(env!("CARGO_BIN_EXE_pelamis-ir"), arguments)
    }
}

impl Outcome {
    #[track_caller]
    fn success(self) -> String {
        assert_eq!((self.status, self.errors.as_str()), (0, ""));
        self.out
    }

    #[track_caller]
    fn failure(self) -> String {
        assert_eq!((self.status, self.out.as_str()), (1, ""), "{}", self.errors);
        self.errors
    }
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
