"""Runs one NumPy benchmark in this process, and prints its times and results as JSON.

Usage: python [-m pelamis] numeric_worker.py NAME [--calls N] [--seconds S] [--numba]

That is also the command to profile. A benchmark is a file with two functions: `inputs()` returns
the arguments of `kernel()`, which leaves them unchanged. Times are wall time.
"""

import argparse
import hashlib
import importlib
import json
import time
import warnings
from types import FunctionType, ModuleType
from typing import TypedDict

import numpy as np
from sets import NUMERIC_BENCHMARKS
from worker import execute


class Digest(TypedDict):
    """The types are apart because Numba returns Python's scalars in place of NumPy's."""

    types: list[str]
    values: list[str]


def digest(result: object) -> Digest:
    parts = result if isinstance(result, tuple) else (result,)
    return {
        "types": [repr(type(part)) for part in parts],
        "values": [
            f"{array.dtype.str} {array.shape} {hashlib.sha256(array.tobytes()).hexdigest()}"
            for array in map(np.asarray, parts)
        ],
    }


def apply_njit(module: ModuleType) -> None:
    """As if each of its functions had the decorator. Nothing is compiled before the first call."""
    njit = importlib.import_module("numba").njit
    for name, value in list(vars(module).items()):
        if isinstance(value, FunctionType) and value.__module__ == module.__name__:
            setattr(module, name, njit(value))


def time_call(module: ModuleType, arguments: tuple[object, ...], times: list[float]) -> object:
    start = time.perf_counter()
    result = module.kernel(*arguments)
    times.append(time.perf_counter() - start)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("name", choices=NUMERIC_BENCHMARKS)
    add("--calls", type=int, default=1, help="the least number of calls (default: 1)")
    add("--seconds", type=float, default=0, help="the least time in calls after the first")
    add("--numba", action="store_true", help="apply numba.njit to the kernel and its helpers")
    options = parser.parse_args()

    benchmark = NUMERIC_BENCHMARKS[options.name]
    module = execute(benchmark.source, "workload", benchmark)
    arguments = module.inputs()
    if options.numba:
        apply_njit(module)
    warnings.simplefilter("error", RuntimeWarning)

    times: list[float] = []
    result = time_call(module, arguments, times)
    first = digest(result)
    deadline = time.perf_counter() + options.seconds
    while len(times) < options.calls or time.perf_counter() < deadline:
        del result  # So that the next call can have its memory.
        result = time_call(module, arguments, times)
    figures = {"first": times[0], "steady": min(times[1:] or times), "calls": len(times)}
    print(json.dumps({**figures, "digests": [first, digest(result)]}))


if __name__ == "__main__":
    main()
