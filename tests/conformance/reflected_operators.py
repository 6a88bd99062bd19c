"""NotImplemented, reflected methods, subclass priority and in-place fallbacks follow the
usual dispatch order.
"""

import operator
from itertools import chain, groupby, islice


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


class Length:
    def __init__(self, n):
        self.n = n

    def __repr__(self):
        return f"Length({self.n})"

    def __add__(self, other):
        if not isinstance(other, Length):
            return NotImplemented
        return Length(self.n + other.n)

    def __lt__(self, other):
        return self.n < other.n if other.n >= 0 else NotImplemented

    def __eq__(self, other):
        return self.n == other.n if other.n >= 0 else NotImplemented


class Eager(Length):
    def __radd__(self, other):
        return "subclass first"

    def __gt__(self, other):
        return "subclass __gt__"


class Inherits(Length):
    pass


class Stranger:
    n = -1

    def __radd__(self, other):
        return "stranger"

    def __gt__(self, other):
        return [1]


def in_place(a, b):
    original = a
    a += b
    return a, a is original


ONE, NEGATIVE = Length(1), Length(-1)
USUAL = [(ONE, Length(2))]
EDGES = [
    (ONE, Eager(2)),
    (ONE, Inherits(2)),
    (ONE, Stranger()),
    (ONE, NEGATIVE),
    (NEGATIVE, NEGATIVE),
    (ONE, 5),
]
probe("+", lambda a, b: a + b, USUAL, EDGES)
probe("<", lambda a, b: a < b, USUAL, EDGES)
probe("==", lambda a, b: (a == b, a != b), USUAL, EDGES)
probe(
    "+=",
    in_place,
    [(1, 2)],
    [([1], (2,)), ((1,), [2]), ([1], Stranger()), (1, Stranger()), (ONE, ONE), (1, "x")],
)
probe("*", lambda a, b: a * b, [(2, 3)], [(2, "ab"), ([0], -1), (2.0, [0])])


def added_late(steps):
    return [in_place(ONE, ONE) for _ in steps]


print(
    runs(
        added_late(
            ticks(
                4500,
                lambda: setattr(Length, "__iadd__", lambda a, b: a),
                lambda: setattr(Length, "__iadd__", lambda a, b: NotImplemented),
            )
        )
    )
)
