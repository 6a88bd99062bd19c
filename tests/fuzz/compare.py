"""Runs random programs with and without Pelamis, and tells whether they differ."""

import marshal
import os
import re
import signal
import struct
import subprocess
import sys
import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

HERE = Path(__file__).parent
MODES = {"stress": ["--stress", "0"], "eager": ["--eager"], "always": ["--always"]}
# The report of an exception that is ignored gives an object's address, which may differ.
# The iterator of a released memoryview names a format that it reads from freed memory.
ADDRESS = re.compile(rb" at 0x[0-9a-f]+|(?<=memoryview: unsupported format ).*?(?=\) \[)")
NAN_PAYLOAD = re.compile(rb"(?<=\bfloat:nan:)[0-9a-f]{16}")

# Uses all of the prelude, in each kind of function, and with operands of each type.
WARM_UP = """
{keyword} subject(a, b, x, y, I, F, L, A, N, B, D, o):
    retune(o, b // 1000), peek(), Watched(), o.get(a), o[a & 3], o.twice, same(x), spread(a, b, x)
    {suspension}
    with Noisy(a & 1):
        a & 2 and fail_twice(a)
        a & 4 and fail(a)
drive(subject, [1, 2**64, 2.5, None, NAN, 0, ""])
"""
SUSPENSIONS = [
    ("def", "pass"),
    ("def", "yield from pause(x)"),
    ("async def", "async with Noisy(0): [tick async for tick in ticks()]"),
]
ARRAY_WARM_UP = """
def subject(out, a, n, m, p, k, x):
    for i in range(n):
        meddle()
        out[i] = last = a[i] / k
    return locals()
variations = "edge,overlap,dtype,layout,rare,container frozen,short,step,meddle,edges all=raise"
trials = [f"{seed} 9 {it}" for seed in range(6) for it in variations.split(",")]
drive(subject, ["out float64 n plain small", "a int32 n owner small"], (2, 2), "0 9", 2, trials)
"""


@dataclass(frozen=True)
class Family:
    """A kind of program: the module whose names it uses, and programs that warm that module."""

    prelude: str
    warm_ups: list[str]

    def script(self, source):
        return f"{(HERE / f'{self.prelude}.py').read_text('utf-8')}\n\n{source}"


FAMILIES = {
    "general": Family(
        "prelude", [WARM_UP.format(keyword=word, suspension=text) for word, text in SUSPENSIONS]
    ),
    "arrays": Family("array_prelude", [ARRAY_WARM_UP]),
}


@dataclass(frozen=True)
class Verdict:
    is_native: bool
    is_vectorized: bool
    difference: str | None
    output: bytes | None = None  # With Pelamis, if the program ran to its end.


class InvalidProgram(Exception):
    """It does not run to its end even without Pelamis."""


class InterpreterCrashed(InvalidProgram):
    """It meets a fault of CPython's own, so there is no result to compare with."""


class WarmUpFailed(Exception):
    """A server died before it could fork."""


class Comparer(ExitStack):
    """A plain interpreter and one with Pelamis, as a context manager.

    For a `second_opinion` the plain one spoils the memory that it frees, and on 3.11 never
    specializes its bytecode.
    """

    def __init__(self, mode, family="general", *, second_opinion=False):
        super().__init__()
        self.family = FAMILIES[family]
        self._servers = [
            self._start(["-X", "cold"], PYTHONMALLOC="debug")
            if second_opinion
            else self._start([]),
            self._start(["-m", "pelamis", *MODES[mode]]),
        ]
        self._send([compile_program(source) for source in self.family.warm_ups * 4])
        if b"" in [server.stdout.read(1) for server in self._servers]:
            self.close()
            raise WarmUpFailed(f"exit statuses {[it.returncode for it in self._servers]}")

    def _start(self, launcher, **settings):
        command = [sys.executable, "-B", *launcher, HERE / "server.py", self.family.prelude]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = {**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", **settings}
        return self.enter_context(subprocess.Popen(command, env=environment, **pipes))

    def _send(self, message):
        for server in self._servers:
            marshal.dump(message, server.stdin)
            server.stdin.flush()

    def judge(self, source, seed):
        """`seed` decides which guards fail under stress."""
        self._send((seed, compile_program(source)))
        plain, compiled = (marshal.load(server.stdout) for server in self._servers)
        (plain_status, expected, *_), (status, actual, *flags) = plain, compiled
        if plain_status != 0:
            error = InterpreterCrashed if plain_status == -signal.SIGSEGV else InvalidProgram
            raise error(f"exit status {plain_status}\n{source}\n{expected.decode()}")
        if status != 0:
            return Verdict(*flags, f"exit status {status}: {actual[-500:]}")
        expected, actual = map(without_accidents, (expected, actual))
        if actual == expected:
            return Verdict(*flags, None, actual)
        lines = zip_longest(expected.splitlines(), actual.splitlines())
        wanted, given = next(pair for pair in lines if pair[0] != pair[1])
        return Verdict(*flags, f"without Pelamis: {wanted}\nwith Pelamis:    {given}", actual)


def without_accidents(output):
    output = ADDRESS.sub(b"", output)
    return output if keeps_nan_payloads() else NAN_PAYLOAD.sub(b"", output)


@cache
def keeps_nan_payloads():
    """Whether this interpreter takes the same one of two NaNs when cold and when warm.

    That depends on the order in which its C compiler has put the operands.
    """
    left, right = struct.unpack(">dd", bytes.fromhex("7ff8000000000000 7ff8000000000001"))
    return len({struct.pack(">dd", left + right, left * right) for _ in range(200)}) == 1


def compile_program(source):
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return compile(source, "<random program>", "exec")
