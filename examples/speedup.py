"""Runs a program with and without Pelamis, and prints its output and both times.

Usage: python speedup.py script.py [arguments]
"""

import subprocess
import sys
import time


def timed(arguments: list[str]) -> tuple[str, float]:
    """The output of a Python process, and how many seconds it lasted."""
    start = time.perf_counter()
    process = subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)
    if process.returncode != 0:
        sys.exit(f"python {' '.join(arguments)} ended with status {process.returncode}")
    return process.stdout, time.perf_counter() - start


def main() -> None:
    program = sys.argv[1:]
    if not program:
        sys.exit(__doc__)
    expected, plain_seconds = timed(program)
    output, pelamis_seconds = timed(["-m", "pelamis", *program])
    print(output)
    if output != expected:
        sys.exit("The two runs printed different things.")
    print(f"python             {plain_seconds:6.2f} s")
    print(f"python -m pelamis  {pelamis_seconds:6.2f} s")
    print(f"Same output, {plain_seconds / pelamis_seconds:.1f} times as fast, start-up included.")


if __name__ == "__main__":
    main()
