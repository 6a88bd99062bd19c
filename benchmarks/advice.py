"""Measures what following the report's advice gains.

Each program in tests/slow is slow for one reason, and its twin in tests/slow/mended makes the
change that the report suggests. Both run under Pelamis.
"""

import subprocess
import sys
import time
from pathlib import Path

PROGRAMS = Path(__file__).parents[1] / "tests" / "slow"
ROUNDS = 3


def seconds(program: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "pelamis", program], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    print("| Program | Whole process, times as fast |\n|---|--:|")
    for slow in sorted(PROGRAMS.glob("*.py")):
        rounds = [(seconds(slow), seconds(PROGRAMS / "mended" / slow.name)) for _ in range(ROUNDS)]
        before, after = map(min, zip(*rounds, strict=True))
        print(f"| `{slow.stem}` | {before / after:.1f} |", flush=True)


if __name__ == "__main__":
    main()
