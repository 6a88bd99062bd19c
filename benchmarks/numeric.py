"""Compares CPython, Pelamis and Numba on the same loops over NumPy arrays.

Each sample is a fresh process, and each figure is the least over the rounds:

  steady         the best call after the first, over half a second of calls; CPython makes one call
  first call     with compilation, but without imports and the making of the inputs
  whole process  all of its CPU time; the other two are wall time

Pelamis runs in its default mode, and again with PELAMIS_VECTORS=off. The set whole_array has no
loops over elements, and compares only CPython and Pelamis, over a fixed number of calls.

The exit status is 1 if a process fails, or if the result of Pelamis's first or last call differs
from CPython's in type, dtype, shape or any bit.
"""

import argparse
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from measure import interpreter_of, processor, sample
from numeric_worker import Digest
from peers import NUMBA, install_numba
from results import Row, best, failures_in, new_cell, record
from run import OUTPUT
from runners import Runner, parse_runner
from sets import NUMERIC_BENCHMARKS, NUMERIC_SETS
from tables import markdown, number

WORKER = Path(__file__).with_name("numeric_worker.py")
PYTHON, PELAMIS, SCALAR, PEER = "CPython", "Pelamis", "Pelamis without vectors", "Numba"
WHOLE_ARRAY = "whole_array"
# The worker's options for each runner. The first runner's results are the expected ones.
REPEAT = ["--calls=2", "--seconds=0.5"]
KERNEL_PLAN = {PYTHON: [], PEER: [*REPEAT, "--numba"], PELAMIS: REPEAT, SCALAR: REPEAT}
WHOLE_ARRAY_PLAN = {PYTHON: ["--calls=5"], PELAMIS: ["--calls=5"]}


class Column(NamedTuple):
    """One runner's milliseconds, or their ratio to another's."""

    title: str
    metric: str
    runner: str
    over: str = ""
    lower_is_better: bool = False

    def figure(self, row: Row) -> float | None:
        own = best(row[self.runner], self.metric)
        unit = best(row[self.over], self.metric) if self.over else 0.001
        return own / unit if own and unit else None

    def cells(self, rows: list[Row]) -> list[str]:
        """One for each row, then the geometric mean and the worst."""
        figures = [self.figure(row) for row in rows]
        known = [figure for figure in figures if figure]
        if not self.over:
            summary = ["", ""]
        elif len(known) < len(figures):
            summary = [number(None)] * 2  # Leaving out a failure would flatter both.
        else:
            worst = max(known) if self.lower_is_better else min(known)
            summary = [rounded(geometric_mean(known)), rounded(worst)]
        return [*map(rounded, figures), *summary]


KERNEL_COLUMNS = [
    Column("CPython, ms", "steady", PYTHON),
    Column("Numba, ms", "steady", PEER),
    Column("Pelamis, ms", "steady", PELAMIS),
    Column("Pelamis / Numba", "steady", PELAMIS, PEER, lower_is_better=True),
    Column("CPython / Pelamis", "steady", PYTHON, PELAMIS),
    Column("Vectorizer off / on", "steady", SCALAR, PELAMIS),
    Column("First call: Numba, ms", "first", PEER),
    Column("First call: Pelamis, ms", "first", PELAMIS),
    Column("First call: Numba / Pelamis", "first", PEER, PELAMIS),
]
WHOLE_ARRAY_COLUMNS = [
    Column("Steady: CPython, ms", "steady", PYTHON),
    Column("Steady: CPython / Pelamis", "steady", PYTHON, PELAMIS),
    Column("Whole process: CPython, ms", "total", PYTHON),
    Column("Whole process: CPython / Pelamis", "total", PYTHON, PELAMIS),
]


def rounded(figure: float | None) -> str:
    return number(figure, digits=0 if figure and figure >= 100 else 2)


def table(rows: dict[str, Row], columns: list[Column]) -> str:
    ran = {"", *next(iter(rows.values()))}
    cells = [["Benchmark", *rows, "**Geometric mean**", "**Worst**"]] + [
        [column.title, *column.cells(list(rows.values()))]
        for column in columns
        if {column.runner, column.over} <= ran
    ]
    return markdown([list(line) for line in zip(*cells, strict=True)])


def agree(expected: Digest, found: Digest, with_types: bool) -> bool:
    return found == expected if with_types else found["values"] == expected["values"]


def measure(
    names: list[str], plan: list[tuple[Runner, list[str]]], rounds: int
) -> tuple[dict[str, Row], list[str]]:
    """Return the samples, and the benchmarks on which Numba's values are not the expected ones."""
    rows = {name: {runner.name: new_cell() for runner, _ in plan} for name in names}
    expected: dict[str, tuple[str, Digest]] = {}  # The first round begins with the baseline.
    numba_differs = set()
    for index in range(rounds):
        shift = index % len(plan)
        for name, row in rows.items():
            print(f"round {index + 1} of {rounds}: {name}", file=sys.stderr)
            for runner, arguments in plan[shift:] + plan[:shift]:
                cell = row[runner.name]
                if not (taken := sample(cell, runner, WORKER, name, *arguments)):
                    continue
                total, report = taken
                record(cell, total=total, first=report["first"], steady=report["steady"])
                baseline, wanted = expected.setdefault(name, (runner.name, report["digests"][0]))
                with_types = PEER not in (baseline, runner.name)
                if all(agree(wanted, found, with_types) for found in report["digests"]):
                    continue
                if runner.name == PEER:
                    numba_differs.add(name)
                else:
                    cell["error"] = f"its results differ from {baseline}'s"
    return rows, sorted(numba_differs)


def verdict(rows: dict[str, Row], numba_differs: list[str]) -> str:
    """What the comparison of the results showed, if every process gave one."""
    runners = next(iter(rows.values()))
    if any(cell["error"] for row in rows.values() for cell in row.values()):
        return "Some runs failed."
    if PYTHON not in runners:
        return "Pelamis's values equal Numba's bit for bit. CPython was skipped."
    text = "Pelamis's results equal CPython's bit for bit, with the same types."
    if numba_differs:
        return f"{text} Numba's values differ on {', '.join(numba_differs)}."
    return f"{text} Numba's values equal them too." if PEER in runners else text


def runner_for(name: str, peers: Path) -> Runner:
    # Idle BLAS threads spin, which would count as CPU time.
    variables = {"OPENBLAS_NUM_THREADS": "1"}
    if name == PEER:
        return Runner(name, [str(install_numba(peers))], variables)
    if name == SCALAR:
        variables["PELAMIS_VECTORS"] = "off"
    runner = parse_runner("python" if name == PYTHON else "pelamis", peers)
    return replace(runner, name=name, variables=variables)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", help=f"{', '.join(NUMERIC_SETS)}, or single benchmarks (default: all)")
    add("--rounds", type=int, default=3, help="processes per benchmark and runner (default: 3)")
    add(
        "--peers",
        type=Path,
        default=OUTPUT / "peers",
        metavar="FOLDER",
        help="where Numba is, or gets installed (default: target/bench/peers)",
    )
    add(
        "--skip-python",
        action="store_true",
        help="run no kernel under CPython, and check Pelamis's values against Numba's instead",
    )
    options = parser.parse_intermixed_args()
    options.names = options.names or list(NUMERIC_SETS)
    options.peers = options.peers.resolve()
    known = [*NUMERIC_SETS, *NUMERIC_BENCHMARKS]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{unknown[0]} is none of {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be positive")
    return options


def main() -> None:
    options = parse_options()
    interpreter = interpreter_of(runner_for(PELAMIS, options.peers))
    print(f"Interpreter: {interpreter}, with NumPy {version('numpy')}. Peer: {' '.join(NUMBA)}.")
    print(f"Processor: {processor()}. Rounds: {options.rounds}.")
    kernel_plan = {
        name: arguments
        for name, arguments in KERNEL_PLAN.items()
        if not (name == PYTHON and options.skip_python)
    }
    failed = []
    for title, members in NUMERIC_SETS.items():
        names = [each.name for each in members if {title, each.name} & set(options.names)]
        if not names:
            continue
        plan, columns = kernel_plan, KERNEL_COLUMNS
        if title == WHOLE_ARRAY:
            plan, columns = WHOLE_ARRAY_PLAN, WHOLE_ARRAY_COLUMNS
        runs = [(runner_for(name, options.peers), arguments) for name, arguments in plan.items()]
        rows, numba_differs = measure(names, runs, options.rounds)
        print(f"\n### {title}\n\n{table(rows, columns)}\n\n{verdict(rows, numba_differs)}")
        failed += failures_in(rows.items())
    if failed:
        sys.exit("\n".join(failed))


if __name__ == "__main__":
    main()
