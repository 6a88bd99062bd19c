"""Runs each program that it is sent in a fork of itself, so that none can affect the next.

It reads `(seed, code)` and answers `(exit status, output, whether native code ran)`, marshalled.
"""

import marshal
import os
import signal
import sys
import tempfile
import traceback

import prelude

TIMEOUT_SECONDS = 20
RAN_NATIVELY, RAN_INTERPRETED = 100, 101
pelamis = sys.modules.get("pelamis")


def run(seed, code):
    if pelamis:
        pelamis._runtime.seed = seed
        pelamis.enable()
    exec(code, vars(prelude))
    sys.stdout.flush()
    history = pelamis.explain(prelude.subject) if pelamis else ""
    return "entered" in history or "left native code" in history


def run_apart(seed, code):
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        has_ended = status in (RAN_NATIVELY, RAN_INTERPRETED)
        return 0 if has_ended else status, status == RAN_NATIVELY
    try:
        signal.alarm(TIMEOUT_SECONDS)
        os._exit(RAN_NATIVELY if run(seed, code) else RAN_INTERPRETED)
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
            status, is_native = run_apart(*marshal.load(sys.stdin.buffer))
            output.seek(0)
            marshal.dump((status, output.read(), is_native), answers)
            answers.flush()


main()
