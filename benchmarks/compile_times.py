"""Reports how long compilations take in the default mode, over whole sets of benchmarks.

Usage: python compile_times.py PEERS SET...

PEERS is where `run.py` has installed the sets. Times are wall time, from `PELAMIS_LOG`.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from statistics import median, quantiles

from measure import WORKER
from sets import SETS

COMPILED = re.compile(r": compiled .* in (\d+) µs:(.*)")


def log_of(benchmark: str, peers: str) -> str:
    command = [sys.executable, "-m", "pelamis", str(WORKER), benchmark, peers]
    environment = os.environ | {"PELAMIS_LOG": "1"}
    run = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", check=True
    )
    return run.stderr


def main(peers: str, *sets: str) -> None:
    log = "".join(log_of(benchmark.name, peers) for name in sets for benchmark in SETS[name])
    times, passes = [], Counter[str]()
    for microseconds, laps in COMPILED.findall(log):
        times.append(int(microseconds) / 1000)
        passes.update({name: int(lap) for name, lap in re.findall(r"(\S+) (\d+)", laps)})
    slowest = quantiles(times, n=100, method="inclusive")[-1]
    print(f"{len(times)} versions: median {median(times):.1f} ms, 99th percentile {slowest:.1f} ms")
    for name, microseconds in passes.most_common():
        print(f"{microseconds / passes.total():4.0%} {name}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not SETS.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
