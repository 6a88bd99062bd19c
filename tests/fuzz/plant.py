"""Plants faults in a copy of the compiler, one at a time, and checks that the fuzzer finds each.

Arguments narrow the run to the faults whose names contain one of them.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
COPY = ROOT / "target/planted"
PROGRAMS = 5000

# A file, some of its text, and what that becomes.
FAULTS = {
    "a product wraps round": (
        "crates/optimizer/src/build/integers.rs",
        "BinaryOp::Multiply => self.checked(Machine::CheckedMultiply, left, right)",
        "BinaryOp::Multiply => self.graph.binary(Machine::Multiply, left, right)",
    ),
    "a list's length is remembered past a pop": (
        "crates/optimizer/src/leaf.rs",
        "Effects::writing(LENGTHS.union(ITEMS).union(DETACHES))",
        "Effects::writing(ITEMS.union(DETACHES))",
    ),
    "a class is taken never to change": (
        "crates/optimizer/src/build/types.rs",
        "Receiver::Instance(version) => self.has_version(class, version)",
        "Receiver::Instance(_) => self.graph.differs(class, self.layout.module_type)",
    ),
    "a metaclass is taken never to change": (
        "crates/optimizer/src/build/types.rs",
        "Receiver::Metaclassed { metaclass, .. } => self.has_version(class, metaclass),",
        "Receiver::Metaclassed { .. } => self.graph.differs(class, self.layout.module_type),",
    ),
    "a frame is missing from a caught traceback": (
        "crates/jit/src/execution/leaf.rs",
        "Thread::current().add_traceback()",
        "Thread::current().is_raising()",
    ),
    "a weak reference's callback is overlooked": (
        "crates/cpython/src/free.rs",
        "weak_list != 0 &&",
        "weak_list == 1 &&",
    ),
    "an inlined function is taken never to change": (
        "crates/optimizer/src/build/routes.rs",
        "Comparison::Equal, actual, expected",
        "Comparison::Equal, expected, expected",
    ),
    "an inlined call's frame hides where its caller is": (
        "crates/optimizer/src/build/inlined_frames.rs",
        "[caller.position, caller.toll.into()]",
        "[self.callers[0].position, caller.toll.into()]",
    ),
    "a virtual tuple releases its first item first": (
        "crates/optimizer/src/build/virtuals.rs",
        "self.fields.iter().rev().copied()",
        "self.fields.iter().copied()",
    ),
    "tuples that meet at a merge are taken to be as long": (
        "crates/optimizer/src/build/virtuals.rs",
        " && own.fields.len() == other.fields.len()",
        "",
    ),
    "a virtual enumerate forgets its start": (
        "crates/optimizer/src/build/pairs.rs",
        "[this.box_number(number), item]",
        "[this.box_number(index), item]",
    ),
    "a quiet call is taken to change no container": (
        "crates/optimizer/src/quiet.rs",
        "dicts | LENGTHS | ITEMS | BUFFERS",
        "BUFFERS",
    ),
    "a set's generator runs ahead past an item that tells": (
        "crates/cpython/src/generator/appetite.rs",
        "None => is_simple(item),",
        "None => true,",
    ),
    "a batch drops a true item for any": (
        "crates/cpython/src/generator/batch.rs",
        "item == Object::from_bool(truth)",
        "item.class() == Class::bool()",
    ),
    "an inlined turn forgets where it yielded": (
        "crates/optimizer/src/build/turns.rs",
        "self.store_position();\n        let arguments",
        "let arguments",
    ),
    "a relayed turn skips the generators between": (
        "crates/cpython/src/generator/relay.rs",
        "break outer;",
        "return reply;",
    ),
    "super is taken to find one method for ever": (
        "crates/optimizer/src/build/inheritance.rs",
        "Machine::And, is_class, is_receiver",
        "Machine::And, is_class, is_class",
    ),
    "a virtual cell keeps its first value": (
        "crates/optimizer/src/build/variables.rs",
        "std::mem::replace(content, value)",
        "value",
    ),
    "a virtual method forgets its receiver": (
        "crates/optimizer/src/build/routes.rs",
        ".map(|parts| parts[1])",
        ".map(|parts| parts[0])",
    ),
    "a class that is like object is taken to stay so": (
        "crates/optimizer/src/build/types.rs",
        "self.require(any, Reason::Changed);",
        "",
    ),
    "a spare instance remembers its attributes": (
        "crates/cpython/src/attribute.rs",
        "count.set(0);",
        "",
    ),
    "a direct call does not hand over the value of its result": (
        "crates/optimizer/src/build/direct.rs",
        "self.graph.store(place, access, raw);",
        "",
    ),
    "a direct call forgets the box of a number that it keeps": (
        "crates/optimizer/src/build/direct.rs",
        "raw.is_some() && is_sole",
        "raw.is_some()",
    ),
    "an inlined `not in` is taken for `in`": (
        "crates/optimizer/src/build/inlining.rs",
        "Completion::Contain { negated: true }",
        "Completion::Measure",
    ),
    "a subclass of dict is taken to inherit its methods": (
        "crates/cpython/src/dict.rs",
        "Self::derived(object).filter(inherits)",
        "Self::derived(object).filter(|it| inherits(it) || true)",
    ),
    "a slice of a range starts where the range does": (
        "crates/cpython/src/range.rs",
        "Some(Self { start, stop, step: step * self.step })",
        "Some(Self { start: self.start, stop, step: step * self.step })",
    ),
    "a dying set is taken to hold nothing that tells": (
        "crates/cpython/src/free.rs",
        ".all(is_atom) && !has_weak_references(object)",
        ".any(is_atom)",
    ),
    "a virtual enumerate of text forgets how far it has come": (
        "crates/cpython/src/allocate.rs",
        ".index.set(index);",
        ".index.set(if is_text { (index - 1).max(0) } else { index });",
    ),
    "isinstance always gives its last answer": (
        "crates/optimizer/src/build/types.rs",
        "self.require(applies, Reason::Type);",
        "",
    ),
}


def build():
    """Build the copy, and return the folder that holds its package."""
    # Linking across crates would take most of the time.
    settings = {"PYO3_PYTHON": sys.executable, "CARGO_PROFILE_RELEASE_LTO": "false"}
    settings |= {"CARGO_PROFILE_RELEASE_DEBUG": "false", "CARGO_TARGET_DIR": str(COPY / "target")}
    settings |= {"CARGO_PROFILE_RELEASE_INCREMENTAL": "true", "RUSTFLAGS": "--allow unused"}
    command = "cargo build --quiet --release --package pelamis-jit --features extension-module"
    subprocess.run(command.split(), cwd=COPY, env=os.environ | settings, check=True)
    shutil.copy(COPY / "target/release/libpelamis_jit.so", COPY / "python/pelamis/_native.so")
    return COPY / "python"


def is_found(file, text, fault):
    original = (ROOT / file).read_text("utf-8")
    (COPY / file).write_text(original.replace(text, fault), "utf-8")
    try:
        environment = os.environ | {"PYTHONPATH": str(build())}
    finally:
        (COPY / file).write_text(original, "utf-8")
    command = [sys.executable, ROOT / "tests/fuzz/run.py", str(PROGRAMS), "--jobs", "1", "--whole"]
    run = subprocess.run(command, cwd=COPY, env=environment, stdout=subprocess.PIPE, text=True)
    print(run.stdout)
    return run.stdout.endswith(" 1 differed\n")


def main():
    for folder in "crates", "python":
        unwanted = shutil.ignore_patterns("*.so")
        shutil.rmtree(COPY / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, COPY / folder, ignore=unwanted)
    for file in "Cargo.toml", "Cargo.lock":
        shutil.copy2(ROOT / file, COPY)
    missed = []
    for name, fault in FAULTS.items():
        if not any(word in name for word in sys.argv[1:] or [""]):
            continue
        print(f"Planted: {name}", flush=True)
        missed += [] if is_found(*fault) else [name]
    sys.exit(f"Not found: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
