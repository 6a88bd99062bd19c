"""Times the programs in programs/ with and without Pelamis.

Each measurement is a fresh process that calls a program's `run()` several times. The two kinds of
process take turns, so that a drift in the machine's speed affects both. "Steady" is the median call
in the second half of a process. "Process" is its whole life, start-up and compilation included.
Each figure printed is the median over the processes.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

HERE = Path(__file__).parent
PROGRAMS = {path.stem: path for path in sorted(HERE.glob("programs/*.py"))}


@dataclass(frozen=True)
class Measurement:
    steady_seconds: float
    process_seconds: float
    checksums: list[str]


def measure(launcher: list[str], name: str, calls: int) -> Measurement:
    command = [sys.executable, *launcher, str(HERE / "worker.py"), str(PROGRAMS[name]), str(calls)]
    start = time.perf_counter()
    process = subprocess.run(command, stdout=subprocess.PIPE)
    process_seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    report = json.loads(process.stdout)
    return Measurement(
        median(report["seconds"][calls // 2 :]), process_seconds, report["checksums"]
    )


def compare(name: str, processes: int, calls: int) -> tuple[float, float]:
    """Print a program's row, and return its steady and whole-process speed-ups."""
    plain, compiled = [], []
    for _ in range(processes):
        plain.append(measure([], name, calls))
        compiled.append(measure(["-m", "pelamis"], name, calls))
    checksums = {checksum for each in plain + compiled for checksum in each.checksums}
    if len(checksums) > 1:
        sys.exit(f"{name}: the checksums differ: {', '.join(sorted(checksums))}")

    before, after = (median(each.steady_seconds for each in side) for side in (plain, compiled))
    whole = [median(each.process_seconds for each in side) for side in (plain, compiled)]
    steady, process = before / after, whole[0] / whole[1]
    print_row(
        name, f"{before * 1e3:.1f}", f"{after * 1e3:.1f}", f"{steady:.2f}x", f"{process:.2f}x"
    )
    return steady, process


def print_row(name: str, *cells: str) -> None:
    print(f"{name:<16}", *(f"{cell:>11}" for cell in cells), flush=True)


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(PROGRAMS)} (default: all)")
    parser.add_argument("--processes", type=positive, default=3, help="of each kind (default: 3)")
    parser.add_argument("--calls", type=positive, default=10, help="in a process (default: 10)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in PROGRAMS]:
        parser.error(f"there is no program called {unknown[0]}")

    print_row("program", "python ms", "pelamis ms", "steady", "process")
    ratios = [compare(name, options.processes, options.calls) for name in options.names or PROGRAMS]
    means = (f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True))
    print_row("geometric mean", "", "", *means)


if __name__ == "__main__":
    main()
