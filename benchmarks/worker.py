"""Runs one benchmark in this process, and prints its times, checksums and peak memory as JSON.

Usage: python worker.py BENCHMARK PEERS [ITERATIONS]

That is also the command to profile. Every runner executes this file, PyPy 3.9 included, and what it
imports counts towards each figure.
"""

import json
import os
import sys
import time
import types
from collections.abc import Callable

from sets import BENCHMARKS, Benchmark


class Recorder:
    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self.times: list[float] = []
        self.checksums: list[str] = []

    def time_calls(self, body: Callable[..., object], *arguments: object) -> None:
        for _ in range(self.benchmark.iterations):
            result = None
            start = time.process_time()
            for _ in range(self.benchmark.loops):
                result = body(*arguments)
            self.times.append(time.process_time() - start)
            # What else pyperformance's bodies return does not compare across interpreters.
            if self.benchmark.is_ours or isinstance(result, int):
                self.checksums.append(repr(result))

    def time_loops(self, body: Callable[..., float], *arguments: object) -> None:
        """Time a body that does its own looping and returns the seconds that it took."""
        for _ in range(self.benchmark.iterations):
            start = time.process_time()
            inside = body(self.benchmark.loops, *arguments)
            self.times.append(time.process_time() - start if self.benchmark.whole_call else inside)


def stand_in_for_pyperf(recorder: Recorder) -> None:
    """The real pyperf calibrates and starts processes, so the work would differ between runners."""
    import argparse

    benchmark = recorder.benchmark

    class Runner:
        def __init__(self, *_arguments: object, **_options: object) -> None:
            self.metadata: dict[str, object] = {}
            self.argparser = argparse.ArgumentParser()

        def parse_args(self) -> argparse.Namespace:
            return self.argparser.parse_args(benchmark.argv)

        def bench_func(
            self, name: str, body: Callable[..., object], *arguments: object, **_: object
        ) -> None:
            if benchmark.select in ("", name):
                recorder.time_calls(body, *arguments)

        def bench_time_func(
            self, name: str, body: Callable[..., float], *arguments: object, **_: object
        ) -> None:
            if benchmark.select in ("", name):
                recorder.time_loops(body, *arguments)

    module = sys.modules["pyperf"] = types.ModuleType("pyperf")
    vars(module).update(
        Runner=Runner,
        perf_counter=time.perf_counter if benchmark.whole_call else time.process_time,
        python_implementation=lambda: sys.implementation.name,
    )


def execute(path: str, name: str, benchmark: Benchmark) -> types.ModuleType:
    with open(path, encoding="utf-8") as file:
        source = file.read()
    if benchmark.edit:
        old, new = benchmark.edit
        if source.count(old) != 1:
            sys.exit(f"{path}: expected exactly one {old!r}")
        source = source.replace(old, new)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = path
    sys.path.insert(0, os.path.dirname(path))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def peak_mib() -> float:
    # Not `ru_maxrss`, which inherits the parent's peak.
    with open("/proc/self/status", encoding="utf-8") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def main(name: str, peers: str, iterations: str = "") -> None:
    benchmark = BENCHMARKS[name]
    if iterations:
        benchmark = benchmark._replace(iterations=int(iterations))
    recorder = Recorder(benchmark)
    if benchmark.is_ours:
        sys.path.insert(0, os.path.join(peers, "libraries"))
        recorder.time_calls(execute(benchmark.source, "workload", benchmark).run)
    else:
        sys.path.insert(0, os.path.join(peers, "libs"))
        stand_in_for_pyperf(recorder)
        folder = f"suite/pyperformance/data-files/benchmarks/bm_{benchmark.source}"
        execute(os.path.join(peers, folder, "run_benchmark.py"), "__main__", benchmark)
    if len(recorder.times) != benchmark.iterations:
        sys.exit(f"{len(recorder.times)} iterations ran, not {benchmark.iterations}")
    print(json.dumps({"times": recorder.times, "checksums": recorder.checksums, "mib": peak_mib()}))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in BENCHMARKS:
        sys.exit(__doc__)
    this_module = sys.modules["__main__"]  # Kept alive, as a benchmark takes over the name.
    main(*sys.argv[1:])
