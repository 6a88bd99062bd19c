"""A global, builtin or module attribute rebound during a hot loop is seen on the very next read."""

import builtins
import math
import operator
import sys
import types
from itertools import chain, groupby, islice


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


RATE = 2
SELF = sys.modules[__name__]


def rate():
    return RATE


def read_global(steps):
    return [(RATE * 10, rate()) for _ in steps]


print(
    runs(
        read_global(
            ticks(
                4500,
                lambda: globals().update(RATE=3),
                lambda: setattr(SELF, "RATE", 3.0),
                lambda: exec("RATE = True", globals()),
                lambda: globals().update(rate=lambda: "new"),
            )
        )
    )
)


def read_builtin(steps, data):
    seen = []
    for _ in steps:
        seen.append(abs(data))
    return seen


real_abs = abs
print(
    runs(
        read_builtin(
            ticks(
                4500,
                lambda: globals().update(abs=lambda x: "global"),
                lambda: globals().pop("abs"),
                lambda: setattr(builtins, "abs", lambda x: "builtin"),
                lambda: setattr(builtins, "abs", real_abs),
            ),
            -4,
        )
    )
)


def read_module(steps):
    seen = []
    for _ in steps:
        seen.append(math.sqrt(math.pi))
    return seen


print(
    runs(
        read_module(
            ticks(
                4500,
                lambda: setattr(math, "pi", 4.0),
                lambda: setattr(math, "sqrt", math.floor),
                lambda: globals().update(math=types.SimpleNamespace(sqrt=str, pi=3)),
            )
        )
    )
)


def count_with_range(steps):
    total = 0
    for _ in steps:
        for k in range(2):
            total += k
    return total


print(count_with_range(ticks(4500, lambda: globals().update(range=lambda n: [100]))))
del globals()["range"]


def deleted(steps):
    for _ in steps:
        value = RATE
    return value


print(attempt(deleted, ticks(20000, lambda: globals().pop("RATE"))))


def scaled(x):
    return x * FACTOR


FACTOR = 2
twin = types.FunctionType(scaled.__code__, {"FACTOR": 5})
other_builtins = types.FunctionType(scaled.__code__, {"__builtins__": {"FACTOR": "ab"}})
print(runs([fn(3) for fn in [scaled] * 9000 + [twin, scaled, other_builtins]]))
