"""Runs programs in fresh processes, plainly and under Pelamis, and compares the two.

A test of the compiler needs two fixtures: `compare`, and `mode` to repeat it in every mode.

    def test_sum(compare, mode):
        stats = compare("print(sum(i * i for i in range(10_000)))", mode)
"""

import fcntl
import hashlib
import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import pytest

MODES = {"default": [], "eager": ["--eager"], "always": ["--always"], "stress": ["--stress", "7"]}
TIMEOUT_SECONDS = 120

pytest.register_assert_rewrite("loop_support")


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str


def run_command(command, *, cwd=None, stdin="", env=None, merge_streams=False):
    """Run a command to its end, free of the caller's Python and Pelamis settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "PELAMIS")) or name in ("PYTHONPATH", "PYTHONHOME")
    }
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**inherited, "PYTHONHASHSEED": "0", **(env or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge_streams else subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)  # The program's children too.
            raise
    return Outcome(process.returncode, stdout, stderr or "")


class Runs:
    """Runs each program once in each mode, however many tests and workers ask for the result."""

    def __init__(self, directory):
        self._directory = directory
        directory.mkdir(exist_ok=True)

    def get(self, program, mode=None, env=None):
        """The outcome and counters of a path or a source text. No mode means no Pelamis."""
        folder = self._directory / hashlib.sha256(repr((program, env)).encode()).hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        record = folder / f"{mode or 'plain'}.json"
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not record.exists():
                record.write_text(json.dumps(self._run(program, mode, folder, env)))
        outcome, stats = json.loads(record.read_text())
        return Outcome(**outcome), stats

    @staticmethod
    def _run(program, mode, folder, env):
        if not isinstance(program, Path):
            source, program = program, folder / "program.py"
            program.write_text(source, encoding="utf-8")
        stats = folder / "stats"
        stats.write_text("")
        launcher = ["-m", "pelamis", "--stats", stats, *MODES[mode]] if mode else []
        outcome = run_command([sys.executable, *launcher, program], cwd=folder, env=env)
        return asdict(outcome), json.loads(stats.read_text() or "null")


@pytest.fixture(scope="session")
def runs(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    return Runs((base if worker_id == "master" else base.parent) / "runs")


@pytest.fixture(params=list(MODES))
def mode(request):
    return request.param


@pytest.fixture
def compare(runs):
    """Check that a path or source text behaves the same in a mode, and return the counters."""

    def compare(program, mode, *, status=0):
        expected, _ = runs.get(program)
        assert expected.status == status, f"without Pelamis:\n{expected.stderr}"
        actual, stats = runs.get(program, mode)
        assert actual.status == status, actual.stderr
        assert actual.stderr == expected.stderr
        assert actual.stdout == expected.stdout
        assert stats["internal_errors"] == 0
        return stats

    return compare


@pytest.fixture(params=["eager", "always", "stress"])
def check(request, compare):
    """Compare a program in each mode that is sure to compile it."""

    def check(program):
        stats = compare(program, request.param)
        assert stats["native_entries"] + stats["osr_entries"] > 0

    return check


@pytest.fixture
def run(tmp_path):
    """Run a command in the test's own directory."""
    return lambda *command, **options: run_command(command, **{"cwd": tmp_path, **options})


@pytest.fixture
def python(run):
    """Run this interpreter in the test's own directory."""
    return lambda *arguments, **options: run(sys.executable, *arguments, **options)


@pytest.fixture
def unavailable(tmp_path):
    """Environment variables under which the extension module says that it cannot work."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(
        "from pelamis import _native\n"
        "_native.unavailable_reason = lambda: 'the cause; the remedy'\n"
    )
    paths = [str(site), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths)}


def pytest_addoption(parser):
    parser.addoption("--functions", type=int, default=2000, help="how many to compile and drop")
    parser.addoption("--whole-stdlib", action="store_true", help="check the MIR of every module")
