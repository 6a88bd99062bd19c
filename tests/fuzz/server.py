"""Runs each program that it is sent in a fork of itself, so that none can affect the next.

Its argument names the prelude. It reads `(seed, code)` and answers `(exit status, output, whether
native code ran, whether a loop was vectorized)`, marshalled.
"""

import importlib
import marshal
import os
import signal
import sys
import tempfile
import traceback

TIMEOUT_SECONDS = 20
ENDED, NATIVE, VECTORIZED = 100, 1, 2  # A program that ends sets the other bits in the first.
prelude = importlib.import_module(sys.argv[1])
pelamis = sys.modules.get("pelamis")


def vectorized_loops():
    return pelamis.stats()["vectorized"] if pelamis else 0


def run(seed, code):
    if pelamis:
        pelamis._runtime.seed = seed
        pelamis.enable()
    before = vectorized_loops()
    exec(code, vars(prelude))
    sys.stdout.flush()
    history = pelamis._native.explain(prelude.subject.__code__) if pelamis else ""
    is_native = "entered" in history or "left native code" in history
    return ENDED | NATIVE * is_native | VECTORIZED * (vectorized_loops() > before)


def run_apart(seed, code):
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status & ~(NATIVE | VECTORIZED) != ENDED:
            return status, False, False
        return 0, bool(status & NATIVE), bool(status & VECTORIZED)
    try:
        signal.alarm(TIMEOUT_SECONDS)
        os._exit(run(seed, code))
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def main():
    if "cold" in sys._xoptions:
        sys.settrace(lambda *_: None)
    with open(os.dup(1), "wb") as answers, tempfile.TemporaryFile(buffering=0) as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        # These settle the prelude's own native code, which every fork would otherwise make again.
        for code in marshal.load(sys.stdin.buffer):
            run(0, code)
        os.write(answers.fileno(), b"!")  # Ready.
        while sys.stdin.buffer.peek():
            output.seek(0)
            output.truncate()
            status, *flags = run_apart(*marshal.load(sys.stdin.buffer))
            output.seek(0)
            marshal.dump((status, output.read(), *flags), answers)
            answers.flush()


main()
