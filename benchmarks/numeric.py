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

from measure import interpreter_of, processor, sample
from numeric_tables import (
    KERNEL_COLUMNS,
    PEER,
    PELAMIS,
    PYTHON,
    SCALAR,
    WHOLE_ARRAY_COLUMNS,
    table,
    verdict,
)
from numeric_worker import Digest
from options import Parser
from peers import NUMBA, install_numba
from results import Row, failures_in, new_cell, record
from runners import Runner, parse_runner
from sets import NUMERIC_BENCHMARKS, NUMERIC_SETS

WORKER = Path(__file__).with_name("numeric_worker.py")
WHOLE_ARRAY = "whole_array"
# The worker's options for each runner. The first runner's results are the expected ones.
REPEAT = ["--calls=2", "--seconds=0.5"]
KERNEL_PLAN = {PYTHON: [], PEER: [*REPEAT, "--numba"], PELAMIS: REPEAT, SCALAR: REPEAT}
WHOLE_ARRAY_PLAN = {PYTHON: ["--calls=5"], PELAMIS: ["--calls=5"]}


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
    parser = Parser(__doc__, NUMERIC_SETS, NUMERIC_BENCHMARKS)
    parser.add_argument(
        "--skip-python",
        action="store_true",
        help="run no kernel under CPython, and check Pelamis's values against Numba's instead",
    )
    return parser.parse()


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
