//! Holds the decoder to the interpreter `$PYO3_PYTHON`, or else `python3`, and to its library.

use std::process::Command;
use std::{env, fs};

use pelamis_mir::{Action, Bytecode, Error, Function, Kind, build};

#[test]
fn some_modules() {
    check(&["a*.py", "d*.py", "t*.py", "asyncio/*.py"]);
}

#[test]
#[ignore = "slow"]
fn every_module() {
    check(&["**/*.py"]);
}

#[test]
fn the_opcode_table_is_the_interpreters() {
    let version = run("import sys; print(end='%d.%d' % sys.version_info[:2])", &[]);
    let table = fs::read_to_string(format!("opcodes/{version}.txt")).unwrap();
    assert_eq!(table, run(include_str!("../opcodes/generate.py"), &[]));
}

#[test]
fn every_opcode_of_every_version_is_decoded() {
    let mut count = 0;
    for minor in 11..=15 {
        for row in fs::read_to_string(format!("opcodes/3.{minor}.txt")).unwrap().lines() {
            let number = row.split(' ').nth(1).unwrap().parse().unwrap();
            let caches: usize = row.split(' ').nth(2).unwrap().parse().unwrap();
            let code = [vec![number, 0], vec![0; 2 * caches]].concat();
            let bytecode =
                Bytecode { version: (3, minor), code: &code, exception_table: &[], local_count: 1 };
            assert!(
                !matches!(build(&bytecode), Err(Error::UnknownOpcode { .. })),
                "3.{minor}: {row}"
            );
            count += 1;
        }
    }
    assert!(count > 500);
}

fn run(script: &str, arguments: &[&str]) -> String {
    let python = env::var("PYO3_PYTHON").unwrap_or_else(|_| "python3".into());
    let output = Command::new(&python)
        .args(["-I", "-c", script])
        .args(arguments)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {python} (set PYO3_PYTHON): {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn check(patterns: &[&str]) {
    let dump = run(include_str!("dump_stdlib.py"), patterns);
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
        exact += usize::from(deepest == stack_size || has_keywords_at(&function, stack_size - 1));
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

/// Whether a call with keywords has a stack this deep. Their names may need one more slot.
fn has_keywords_at(function: &Function, depth: usize) -> bool {
    function.nodes.values().any(|node| {
        matches!(node.kind, Kind::Serial { action: Action::Call { keywords: Some(_) }, .. })
            && node.before.as_ref().is_some_and(|point| point.stack.len() == depth)
    })
}
