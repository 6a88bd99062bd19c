//! Builds and verifies the MIR of the standard library of `$PYO3_PYTHON`, or else `python3.11`.

use std::env;
use std::process::Command;

use pelamis_mir::{Bytecode, Function, Kind, build};

#[test]
fn some_modules() {
    check(&["a*.py", "d*.py", "t*.py", "asyncio/*.py"]);
}

#[test]
#[ignore = "slow"]
fn every_module() {
    check(&["**/*.py"]);
}

fn check(patterns: &[&str]) {
    let python = env::var("PYO3_PYTHON").unwrap_or_else(|_| "python3.11".into());
    let output = Command::new(&python)
        .args(["-I", "-c", include_str!("dump_stdlib.py")])
        .args(patterns)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {python} (set PYO3_PYTHON): {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let dump = String::from_utf8(output.stdout).unwrap();
    let (mut total, mut exact) = (0, 0);
    for line in dump.lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let [label, major, minor, locals, stack_size, code, table] = fields[..] else {
            panic!("malformed line: {line}");
        };
        let function = build(&Bytecode {
            version: (major.parse().unwrap(), minor.parse().unwrap()),
            code: &hex::decode(code).unwrap(),
            exception_table: &hex::decode(table).unwrap(),
            local_count: locals.parse().unwrap(),
        })
        .unwrap_or_else(|error| panic!("{label}: {error}"));
        function.verify().unwrap_or_else(|error| panic!("{label}: {error}\n{function}"));

        let (deepest, stack_size) = (deepest_stack(&function), stack_size.parse().unwrap());
        assert!(deepest <= stack_size, "{label}: {deepest} slots, but room for {stack_size}");
        total += 1;
        exact += usize::from(deepest == stack_size);
    }
    println!("{total} code objects, {exact} of which fill their stack");
    assert!(total > 1000, "only {total} code objects were found");
    // CPython also reserves room for handlers that nothing can reach.
    assert!(exact * 100 >= total * 99, "only {exact} of {total} stacks have CPython's depth");
}

fn deepest_stack(function: &Function) -> usize {
    let points = function.nodes.values().flat_map(|node| {
        let after = match &node.kind {
            Kind::Serial { after, .. } => after.points(),
            _ => &[],
        };
        node.before.iter().chain(after)
    });
    points.map(|point| point.stack.len()).max().unwrap_or(0)
}
