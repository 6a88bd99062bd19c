//! Builds the shim against the internal headers of the interpreter that pyo3 has chosen.

const PRINT_INCLUDES: &str =
    "import sysconfig; print(*map(sysconfig.get_path, ('include', 'platinclude')), sep='\\n')";

fn main() {
    println!("cargo::rerun-if-changed=src/shim.c");
    let python = pyo3_build_config::get();
    let version = python.version();
    assert!(
        (version.major, version.minor) == (3, 11),
        "Pelamis needs CPython 3.11, not {version}: point PYO3_PYTHON at one"
    );
    let includes = python.run_python_script(PRINT_INCLUDES).expect("the interpreter should run");
    cc::Build::new()
        .file("src/shim.c")
        .includes(includes.lines())
        .flag("-Wno-unused-parameter")
        .compile("pelamis_shim");
}
