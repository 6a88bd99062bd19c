"""Calls a program's `run()` some number of times, and prints the times and checksums as JSON.

Usage: python worker.py program.py calls
"""

import importlib
import json
import os
import sys
import time


def main() -> None:
    directory, filename = os.path.split(sys.argv[1])
    sys.path.insert(0, directory)
    program = importlib.import_module(filename.removesuffix(".py"))
    seconds, checksums = [], []
    for _ in range(int(sys.argv[2])):
        start = time.perf_counter()
        checksum = program.run()
        seconds.append(time.perf_counter() - start)
        checksums.append(repr(checksum))
    print(json.dumps({"seconds": seconds, "checksums": checksums}))


if __name__ == "__main__":
    main()
