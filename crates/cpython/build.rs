//! Runs `layout/main.c` against the headers of the interpreter that pyo3 has chosen, and turns what
//! it prints into Rust: a struct for each mirror, the constants, and the layout table.

use std::env;
use std::error::Error;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use pyo3_build_config::PythonImplementation;

const MINOR_VERSIONS: RangeInclusive<u8> = 11..=15;

const PRINT_INCLUDES: &str =
    "import sysconfig; print(*map(sysconfig.get_path, ('include', 'platinclude')), sep='\\n')";

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    println!("cargo::rerun-if-changed=layout");
    pyo3_build_config::use_pyo3_cfgs();
    if let Some(refusal) = refusal()? {
        println!("cargo::error={refusal}");
        return Ok(());
    }
    let out = env::var("OUT_DIR")?;
    let rows = run_probe(&Path::new(&out).join("layout"))?;
    Ok(std::fs::write(Path::new(&out).join("mirror.rs"), translate(&rows)?)?)
}

fn refusal() -> Outcome<Option<String>> {
    let python = pyo3_build_config::get();
    let (kind, version) = (python.implementation(), python.version());
    let (system, processor) =
        (env::var("CARGO_CFG_TARGET_OS")?, env::var("CARGO_CFG_TARGET_ARCH")?);
    let is_supported = kind == PythonImplementation::CPython
        && version.major == 3
        && MINOR_VERSIONS.contains(&version.minor)
        && (system.as_str(), processor.as_str()) == ("linux", "x86_64");
    let (oldest, newest) = MINOR_VERSIONS.into_inner();
    Ok((!is_supported).then(|| {
        format!(
            "Pelamis needs CPython 3.{oldest} to 3.{newest} on linux x86_64, \
             but this is {kind} {version} on {system} {processor}"
        )
    }))
}

fn run_probe(probe: &Path) -> Outcome<String> {
    let includes = pyo3_build_config::get().run_python_script(PRINT_INCLUDES)?;
    let mut build = cc::Build::new();
    // Optimizing drops the headers' inline functions, which would need libpython.
    build.includes(includes.lines()).warnings(false).opt_level(1).flag("-w");
    let compiled =
        build.get_compiler().to_command().args(["layout/main.c", "-o"]).arg(probe).status()?;
    if !compiled.success() {
        return Err("layout/main.c does not compile: are this Python's headers installed?".into());
    }
    Ok(String::from_utf8(Command::new(probe).output()?.stdout)?)
}

struct Field<'a> {
    name: &'a str,
    offset: usize,
    size: usize,
    rust_type: &'a str,
}

fn translate(rows: &str) -> Outcome<String> {
    let (mut source, mut table) = (String::new(), String::new());
    let mut mirrors: Vec<(&str, Vec<Field>)> = Vec::new();
    for row in rows.lines() {
        match (&Vec::from_iter(row.splitn(5, ' '))[..], mirrors.last_mut()) {
            (&["struct", name], _) => mirrors.push((name, Vec::new())),
            (&["field", name, offset, size, rust_type], Some((_, fields))) => {
                fields.push(Field {
                    name,
                    offset: offset.parse()?,
                    size: size.parse()?,
                    rust_type,
                });
            }
            (["const", name, value], _) => {
                writeln!(source, "pub(crate) const {name}: usize = {value};")?;
            }
            (["entry", name, value], _) => write!(table, "({name:?}, {value}),")?,
            _ => return Err(format!("layout/main.c printed `{row}`").into()),
        }
    }
    for (name, fields) in mirrors {
        write_mirror(&mut source, name, fields)?;
    }
    writeln!(source, "pub(crate) const TABLE: &[(&str, i64)] = &[{table}];")?;
    let minor = pyo3_build_config::get().version().minor;
    writeln!(source, "pub(crate) const MINOR_VERSION: u8 = {minor};")?;
    Ok(source)
}

/// Each field comes with an assertion that its Rust type has the place and the size of C's.
fn write_mirror(source: &mut String, mirror: &str, mut fields: Vec<Field>) -> Outcome<()> {
    fields.sort_by_key(|field| field.offset);
    let (mut end, mut checks) = (0, String::new());
    writeln!(source, "#[repr(C)] pub(crate) struct {mirror} {{")?;
    for Field { name, offset, size, rust_type } in fields {
        if offset > end {
            writeln!(source, "before_{name}: Cell<[u8; {}]>,", offset - end)?;
        }
        writeln!(source, "pub(crate) {name}: {rust_type},")?;
        writeln!(checks, "assert!(offset_of!({mirror}, {name}) == {offset});")?;
        writeln!(checks, "assert!(size_of::<{rust_type}>() == {size});")?;
        end = offset + size;
    }
    Ok(writeln!(source, "}}\nconst _: () = {{\n{checks}}};")?)
}
