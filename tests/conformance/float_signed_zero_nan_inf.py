"""Negative zero, NaN and infinities survive identities, branches, floor division and modulo."""

import math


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


INF, NAN = float("inf"), float("nan")
USUAL = [(7.5, 2.0), (1.25, 3.0)]
ODD = [(x, 1.0) for x in (0.0, -0.0, -3.0, INF, -INF, NAN)]
probe(
    "identities",
    lambda a, b: (a + 0.0, a - 0.0, 0.0 - a, -a, a * 0.0, a * 1, a + 0, a - a, abs(a)),
    USUAL,
    ODD,
)
probe(
    "self comparison",
    lambda a, b: (a == a, a != a, not a < b, a >= b, bool(a), a or "empty"),
    USUAL,
    ODD,
)


def substitute(a, b):
    if a == 0.0:
        return math.copysign(1.0, a)
    return 0.0


probe("equal is not identical", substitute, USUAL + [(0.0, 1.0)], ODD)
PAIRS = [
    (-1.0, 3.0),
    (1.0, -3.0),
    (6.0, -3.0),
    (-6.0, 3.0),
    (-0.0, 3.0),
    (0.0, -3.0),
    (1.0, 0.1),
    (-1e-300, 1.0),
    (1.0, INF),
    (-1.0, INF),
    (INF, 2.0),
    (1.0, 0.0),
    (1e308, 1e-308),
    (NAN, 0.0),
]
probe("%", lambda a, b: a % b, USUAL, PAIRS)
probe("//", lambda a, b: a // b, USUAL, PAIRS)


def scale(x, factor, n):
    for _ in range(n):
        x *= factor
    return x


print(
    scale(1.0, 1.04, 20000), scale(-1.0, 0.96, 20000), scale(-5e-324, 0.25, 2), scale(INF, 0.0, 1)
)
