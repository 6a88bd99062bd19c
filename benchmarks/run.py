"""Compares Python runners on fixed amounts of work, in CPU time and memory.

Each sample is a fresh process that runs a benchmark for a fixed number of equal iterations:

  steady         the best iteration after the first
  whole process  all of it: start-up, imports, compilation and every iteration
  peak memory    the most that was resident

Each figure is the least over the rounds, as a ratio to the first runner's. The exit status is 1 if
a process fails, or returns other checksums than the first runner.

A runner is `python` (this interpreter), `pelamis` (the same with Pelamis), `pypy`, or any command
that takes a script, such as 'old=../old/.venv/bin/python -m pelamis' or 'jit=PYTHON_JIT=1 python3'.
"""

import argparse
import math
import sys
from pathlib import Path

from measure import interpreter_of, measure_hello, measure_set, processor
from options import OUTPUT, Parser
from peers import install_for_set
from results import Results, failures, save
from runners import BUILT_IN, parse_runner
from sets import BENCHMARKS, SETS
from tables import report


def parse_options() -> argparse.Namespace:
    parser = Parser(__doc__, [*SETS, "hello"], BENCHMARKS)
    add = parser.add_argument
    add("--runner", action="append", help=f"repeatable (default: {', '.join(BUILT_IN)})")
    add("--scale", type=float, default=1, help="multiplies the iterations (default: 1)")
    add(
        "--json",
        type=Path,
        default=OUTPUT / "results.json",
        metavar="FILE",
        help="where every sample is written (default: target/bench/results.json)",
    )
    options = parser.parse()
    if not 0 < options.scale < math.inf:
        parser.error("--scale must be positive")
    try:
        options.runners = [parse_runner(text, options.peers) for text in options.runner or BUILT_IN]
    except ValueError as error:
        parser.error(f"--runner: {error}")
    if len({runner.name for runner in options.runners}) < len(options.runners):
        parser.error("the runners' names must differ")
    return options


def main() -> None:
    options = parse_options()
    runners, rounds, scale = options.runners, options.rounds, options.scale
    results: Results = {
        "processor": processor(),
        "rounds": rounds,
        "scale": scale,
        "runners": {runner.name: interpreter_of(runner) for runner in runners},
        "sets": {},
        "hello": {},
    }
    chosen = {
        name: benchmarks
        for name, members in SETS.items()
        if (benchmarks := [each for each in members if {name, each.name} & set(options.names)])
    }
    for name in chosen:
        install_for_set(options.peers, name)
    for name, benchmarks in chosen.items():
        results["sets"][name] = measure_set(benchmarks, runners, options.peers, rounds, scale)
        save(results, options.json)  # So that an interrupted run keeps its finished sets.
    if "hello" in options.names:
        results["hello"] = measure_hello(runners, rounds)
        save(results, options.json)
    print(report(results))
    if failed := failures(results):
        sys.exit("\n".join(failed))


if __name__ == "__main__":
    main()
