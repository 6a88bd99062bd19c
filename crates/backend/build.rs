//! Generates each target's nodes from its description.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use pelamis_spec::Spec;

fn main() -> ExitCode {
    match generate("x64") {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn generate(target: &str) -> Result<(), Box<dyn Error>> {
    let path = format!("src/{target}/{target}.spec");
    println!("cargo::rerun-if-changed={path}");
    let spec =
        Spec::parse(&fs::read_to_string(&path)?).map_err(|error| format!("{path}:{error}"))?;
    let output = PathBuf::from(env::var("OUT_DIR")?).join(format!("{target}.rs"));
    Ok(fs::write(output, spec.generate())?)
}
