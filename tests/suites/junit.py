"""Runs an outside suite, with or without Pelamis, and reads its JUnit report."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree


@dataclass
class Run:
    output: str
    compiled: int = 0
    """How many versions of functions Pelamis made."""
    passed: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)
    """The cases that failed or were skipped. A crash leaves neither kind."""


def run_suite(mode, module, arguments, **options):
    """Run a module that takes `--junit-xml`. An empty `mode` means no Pelamis."""
    with tempfile.TemporaryDirectory() as folder:
        report, stats = Path(folder, "report.xml"), Path(folder, "stats.json")
        stats.touch()
        launcher = ["-m", "pelamis", "--stats", stats, *mode] if mode else []
        process = subprocess.run(
            [sys.executable, *launcher, "-m", module, "--junit-xml", report, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,  # Some tests signal their whole group.
            **{"cwd": folder, **options},
        )
        run = Run(process.stdout, json.loads(stats.read_text() or "{}").get("compiled", 0))
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            name = ".".join(filter(None, [case.get("classname"), case.get("name")]))
            has_passed = {"error", "failure", "skipped"}.isdisjoint(part.tag for part in case)
            (run.passed if has_passed else run.others).add(name)
    run.passed -= run.others
    return run
