"""Where the extension module cannot be used, there is one warning and the program still runs."""

import json
import os
import sys

import pytest

import pelamis
from pelamis import _absent

PROGRAM = """
import pelamis
@pelamis.jit
def total(count): return sum(range(count))
pelamis.enable()
print(total(100), pelamis.is_enabled(), pelamis.is_compiled(total), pelamis.stats()["compiled"])
"""
UNACCELERATED = "4950 False False 0\n"


@pytest.mark.parametrize(
    ("sabotage", "remedy"),
    [
        ("sys.abiflags = 't'", "use a build that has the GIL"),
        ("sys.modules['pelamis._native'] = None", "reinstall Pelamis from source"),
    ],
    ids=["free-threaded", "unloadable"],
)
def test_the_launcher_without_the_extension(python, tmp_path, sabotage, remedy):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; {sabotage}")
    env = {"PYTHONPATH": os.fspath(tmp_path)}
    outcome = python("-m", "pelamis", "--eager", "--stats", "s", "-c", PROGRAM, env=env)
    assert (outcome.status, outcome.stdout) == (0, UNACCELERATED)
    [warning] = outcome.stderr.splitlines()
    assert remedy in warning
    assert json.loads((tmp_path / "s").read_text())["compiled"] == 0


@pytest.mark.parametrize(
    ("sabotage", "reason"),
    [
        ("os.environ['PELAMIS'] = '0'", "PELAMIS=0 is set"),
        ("sys.abiflags = 't'", "use a build that has the GIL"),
        ("sys.modules['pelamis._native'] = None", "reinstall Pelamis from source"),
        ("import pelamis._native as it; it.unavailable_reason = lambda: 'the cause'", "the cause"),
    ],
    ids=["switched off", "free-threaded", "unloadable", "unavailable"],
)
def test_the_outputs_say_why_nothing_was_compiled(python, tmp_path, sabotage, reason):
    (tmp_path / "sitecustomize.py").write_text(f"import os, sys; {sabotage}")
    env = {"PYTHONPATH": os.fspath(tmp_path)}
    options = ["--report", "--explore", "page.html", "--perf"]
    outcome = python("-m", "pelamis", *options, "-c", PROGRAM, env=env)
    assert (outcome.status, outcome.stdout) == (0, UNACCELERATED)
    assert "Traceback" not in outcome.stderr
    assert reason in outcome.stderr.partition("Pelamis compiled nothing: ")[2]
    assert reason in (tmp_path / "page.html").read_text()


def test_without_standard_error_the_warning_stays_out_of_the_output(run, unavailable):
    command = [sys.executable, "-m", "pelamis", "-c", "print('ran')"]
    outcome = run("sh", "-c", '"$@" 2>&-', "sh", *command, env=unavailable)
    assert (outcome.status, outcome.stdout) == (0, "ran\n")


@pytest.mark.parametrize("launcher", [[], ["-m", "pelamis", "--eager"]], ids=["plain", "launched"])
def test_a_subinterpreter(python, launcher):
    pytest.importorskip("_testcapi")
    source = f"import _testcapi; print(_testcapi.run_in_subinterp({PROGRAM!r}))"
    outcome = python("-u", *launcher, "-c", source)
    assert (outcome.status, outcome.stdout) == (0, UNACCELERATED + "0\n")
    assert outcome.stderr.count("run the code in the main interpreter") == 1


def test_the_stand_in_has_the_promised_counters():
    real = pelamis.stats()
    assert all(type(real[name]) is type(zero) for name, zero in _absent.stats().items())
