"""Measures how long Ctrl-C takes to stop an endless loop in native code."""

import signal
import statistics
import subprocess
import sys
import time

ROUNDS = 20
LOOPS = {
    "empty": "pass",
    "arithmetic": "x = (x * 31 + 7) % 1000003",
    "nested": "for i in range(10**15): x ^= i",
    "calls": "x = abs(same(x))",
}
PROGRAM = """
import pelamis, time, traceback

def same(x): return x

def spin(x):
    while True:
        {statement}

for _ in range({rounds}):
    try:
        print("ready", flush=True)
        spin(1)
    except KeyboardInterrupt as error:
        now = time.monotonic()
        names = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
        print(now, pelamis.is_compiled(spin) and names[:2] == ["<module>", "spin"], flush=True)
"""


def latencies(statement: str) -> list[float]:
    """The seconds from each signal to its handler."""
    program = PROGRAM.format(statement=statement, rounds=ROUNDS)
    command = [sys.executable, "-m", "pelamis", "-c", program]
    seconds = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        while process.stdout.readline():
            time.sleep(0.1)
            sent = time.monotonic()
            process.send_signal(signal.SIGINT)
            caught, is_right = process.stdout.readline().split()
            if is_right != "True":
                process.kill()
                sys.exit(f"`{statement}` was not compiled, or its traceback is wrong")
            seconds.append(float(caught) - sent)
    return seconds


def main() -> None:
    # A background job's children would inherit an ignored signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name, statement in LOOPS.items():
        seconds = latencies(statement)
        median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"{name:12} median {median:5.2f} ms, worst {worst:5.2f} ms")


if __name__ == "__main__":
    main()
