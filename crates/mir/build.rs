//! Turns the tables in `opcodes/` into one enum of every opcode, and a lookup for each version.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=opcodes");
    let (mut names, mut source) = (BTreeSet::new(), String::new());
    for entry in fs::read_dir("opcodes")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let Some(version) = file.strip_suffix(".txt") else { continue };
        let function = format!("v{}", version.replace('.', "_"));
        writeln!(source, "pub(super) fn {function}(number: u8) -> Option<(Opcode, u32)> {{")?;
        writeln!(source, "Some(match number {{")?;
        for line in fs::read_to_string(Path::new("opcodes").join(&file))?.lines() {
            let [name, number, caches] = Vec::from_iter(line.split(' '))[..] else {
                return Err(format!("opcodes/{file}: `{line}` is not a row").into());
            };
            writeln!(source, "{number} => (Opcode::{name}, {caches}),")?;
            names.insert(name.to_owned());
        }
        writeln!(source, "_ => return None }}) }}")?;
    }
    let variants = Vec::from_iter(names).join(", ");
    writeln!(source, "#[derive(Clone, Copy, PartialEq)] pub(super) enum Opcode {{ {variants} }}")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("opcodes.rs"), source)?)
}
