"""Runs modules of CPython's own regression suite with and without Pelamis, and compares them.

    python tests/cpython_suite.py [--stress SEED] [test_module ...]

The suite is the interpreter's `test` package. Each module gets a process of its own, so everything
in it is compiled. The exit status is 1 if a case passes without Pelamis and not with it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

TIMEOUT_SECONDS = 1800


def passing_cases(module, launcher, folder):
    """The names of the cases that passed. A crash or a timeout leaves none."""
    report = folder / "report.xml"
    report.unlink(missing_ok=True)
    options = ["--timeout", str(TIMEOUT_SECONDS), "--junit-xml", report]
    command = [sys.executable, *launcher, "-m", "test", *options, module]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if not report.exists():
        return set()
    cases = ElementTree.parse(report).iter("testcase")
    verdicts = {"error", "failure", "skipped"}
    return {it.get("name") for it in cases if verdicts.isdisjoint(part.tag for part in it)}


def compare(module, mode):
    """The cases that pass plainly, those of them that fail in the mode, and the versions made."""
    with tempfile.TemporaryDirectory() as name:
        folder, stats = Path(name), Path(name, "stats.json")
        expected = passing_cases(module, [], folder)
        actual = passing_cases(module, ["-m", "pelamis", "--stats", stats, *mode], folder)
        compiled = json.loads(stats.read_text() or "{}").get("compiled", 0)
    return expected, expected - actual, compiled


def all_modules():
    listing = subprocess.check_output([sys.executable, "-m", "test", "--list-tests"], text=True)
    return listing.split()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stress", metavar="SEED", help="use this mode instead of --always")
    parser.add_argument("modules", nargs="*", help="by default, the whole suite")
    arguments = parser.parse_args()
    mode = ["--stress", arguments.stress] if arguments.stress else ["--always"]
    modules = arguments.modules or all_modules()

    cases = failures = versions = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda module: compare(module, mode), modules)
        for module, (expected, lost, compiled) in zip(modules, results, strict=True):
            summary = f"{module}: {len(lost)} of {len(expected)} fail, {compiled} compiled"
            print(summary, *sorted(lost), sep="\n  ", flush=True)
            cases += len(expected)
            failures += len(lost)
            versions += compiled
    print(f"In all: {failures} of {cases} fail, {versions} compiled")
    if not cases:
        sys.exit("no case passed without Pelamis: does this Python have its test package?")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
