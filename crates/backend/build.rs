//! Generates each target's nodes from its description. A warning stops the build like an error.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use pelamis_spec::Diagnostic;

const TARGETS: &[&str] = &["x64", "toy"];

fn main() -> ExitCode {
    match TARGETS.iter().copied().try_for_each(generate) {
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
    let report = pelamis_spec::read(&path, &fs::read_to_string(&path)?);
    let mistakes = report.warnings.iter().chain(report.outcome.as_ref().err());
    let mistakes: Vec<String> = mistakes.map(Diagnostic::render).collect();
    if !mistakes.is_empty() {
        return Err(mistakes.join("\n").into());
    }
    let rust = report.outcome?.rust;
    let rust = rust.ok_or(format!("no register class in {path} has the mode `Word` or `Float`"))?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join(format!("{target}.rs")), rust)?)
}
