"""Hot array access honours strides, views, negative indexes, bounds, casts and resizing."""

from functools import partial

import numpy as np


def clone(fn):
    """Copy fn with a new code object, so that each probe is compiled afresh."""
    return type(fn)(fn.__code__.replace(), fn.__globals__, None, fn.__defaults__, fn.__closure__)


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def drive(op, rows):
    for a, b in rows:
        result = op(a, b)
    return result


def probe(label, op, usual, edges):
    """For each edge, heat new copies of op and its calling loop, then end that loop on the edge."""
    warm = usual * (4500 // len(usual))
    for number, edge in enumerate(edges):
        result = attempt(clone(drive), clone(op), warm + [edge])
        print(label, number, type(result).__name__, ascii(result))


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


BASE = np.arange(12.0)
probe(
    "read",
    lambda a, b: a[b],
    [(BASE, 3)],
    [
        (BASE, -1),
        (BASE, -13),
        (BASE, 12),
        (BASE[::-1], 0),
        (BASE[1::3], 2),
        (BASE.astype(">f8"), 3),
        (BASE.astype("f4"), 3),
        (BASE.reshape(3, 4), 1),
        (BASE[:2], True),
        (BASE, 1.0),
        (np.broadcast_to(5.0, 9), 8),
    ],
)
GRID = BASE.reshape(3, 4)
probe(
    "grid",
    lambda a, b: (a[1, b], a[1][b], a.shape[1]),
    [(GRID, 2)],
    [(GRID.T, 2), (np.asfortranarray(GRID), 2), (GRID[::-1, ::2], -1), (GRID, 4), (BASE, 0)],
)


def store(a, b):
    a[0] = b
    return a[0]


frozen = np.zeros(1, "i4")
frozen.flags.writeable = False
probe(
    "store",
    store,
    [(np.zeros(1, "i4"), 5)],
    [(np.zeros(1, "i4"), v) for v in (-2.9, 2**31, True, float("nan"), None)] + [(frozen, 5)],
)


def shift(target, source):
    for i in range(len(source)):
        target[i] = source[i] + 1.0
    return target[0], target[-1]


data = np.zeros(9001)
print(shift(np.zeros(9000), data[:-1]), shift(data[1:], data[:-1]), shift(data[::-1], data))


def scan(values, calls):
    total = 0.0
    for i in range(9000):
        calls[i]()
        total += values[i]
    return total


for size in (8500, 200000):
    values = np.ones(9000)
    print(
        attempt(
            clone(scan),
            values,
            hooks(8000, lambda: (values.resize(size, refcheck=False), values.fill(2.0))),
        )
    )
