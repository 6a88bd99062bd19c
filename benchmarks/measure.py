"""Takes the samples, with one process at a time and the runners taking turns."""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from results import Cell, Row, new_cell, record
from runners import RunFailed, Runner
from sets import Benchmark

WORKER = Path(__file__).with_name("worker.py")
HELLOS_A_ROUND = 10


def measure_set(
    benchmarks: list[Benchmark], runners: list[Runner], peers: Path, rounds: int, scale: float
) -> dict[str, Row]:
    rows = {each.name: {runner.name: new_cell() for runner in runners} for each in benchmarks}
    expected: dict[str, list[str]] = {}  # The first round begins with the baseline.
    for number in range(rounds):
        shift = number % len(runners)
        for benchmark in benchmarks:
            print(f"round {number + 1} of {rounds}: {benchmark.name}", file=sys.stderr)
            iterations = max(2, round(benchmark.iterations * scale))
            arguments = benchmark.name, str(peers)
            for runner in runners[shift:] + runners[:shift]:
                cell = rows[benchmark.name][runner.name]
                if rounds == 1:
                    # No later round would hide the cost of writing the libraries' .pyc files.
                    with suppress(RunFailed):
                        runner.run(WORKER, *arguments, "1")
                if not (taken := sample(cell, runner, WORKER, *arguments, str(iterations))):
                    continue
                total, report = taken
                if report["checksums"] != expected.setdefault(benchmark.name, report["checksums"]):
                    cell["error"] = "its checksums differ from the baseline's"
                cell["iterations"].append(report["times"])
                record(cell, steady=min(report["times"][1:]), total=total, memory=report["mib"])
    return rows


def sample(cell: Cell, runner: Runner, worker: Path, *arguments: str) -> tuple[float, Any] | None:
    """Return a worker's CPU seconds and its report, or note in the cell why there is none."""
    try:
        total, output = runner.run(worker, *arguments)
        return total, json.loads(output.splitlines()[-1])
    except RunFailed as error:
        cell["error"] = str(error)
    except (IndexError, ValueError):
        cell["error"] = "it printed no report"
    return None


def measure_hello(runners: list[Runner], rounds: int) -> Row:
    row = {runner.name: new_cell() for runner in runners}
    with (
        script("print('hello')") as hello,
        script("print(open('/proc/self/status').read())") as status,
    ):
        for runner in runners * (HELLOS_A_ROUND * rounds):
            try:
                total, _ = runner.run(hello)
                kib = runner.run(status)[1].partition("VmHWM:")[2].split()[0]
                record(row[runner.name], total=total, memory=int(kib) / 1024)
            except RunFailed as error:
                row[runner.name]["error"] = str(error)
    return row


def interpreter_of(runner: Runner) -> str:
    """Its name and version. This also finds a broken runner before any time is spent."""
    source = "import sys; it = sys.implementation; print(it.name, '%d.%d.%d' % it.version[:3])"
    with script(source) as path:
        try:
            return runner.run(path)[1].splitlines()[0]
        except RunFailed as error:
            sys.exit(f"the runner {runner.name} does not work: {error}")
        except IndexError:
            sys.exit(f"the runner {runner.name} does not run the script that it is given")


def processor() -> str:
    return Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")


@contextmanager
def script(source: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "script.py")
        path.write_text(source)
        yield path
