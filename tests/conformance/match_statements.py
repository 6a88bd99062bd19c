"""match picks the same case and binds the same names when a hot subject changes kind."""

import operator
from collections import OrderedDict, defaultdict, deque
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


class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


class Limits:
    high = 100


def classify(subject, b):
    match subject:
        case True:
            return "true"
        case 0 | 1:
            return "bit", subject
        case Limits.high:
            return "high"
        case int(n) if n < 0:
            return "negative", n
        case int() | float():
            return "number"
        case [x, y] if x == y:
            return "twins", x
        case [x, *rest]:
            return "sequence", x, rest
        case {"kind": kind, **rest}:
            return "mapping", kind, rest
        case Point(0, y):
            return "axis", y
        case Point(x=x):
            return "point", x
        case str(text):
            return "text", text
    return "nothing", subject if subject is None else type(subject).__name__


SUBJECTS = [
    True,
    False,
    1.0,
    -0.0,
    100.0,
    -(2**70),
    float("nan"),
    (1, 1),
    [1, 2],
    deque([3, 3]),
    range(3),
    [],
    "ab",
    b"ab",
    OrderedDict(kind=1, z=2),
    defaultdict(int),
    Point(0, 5),
    Point.__new__(Point),
    None,
]
probe("from ints", classify, [(1, 0), (7, 0)], [(s, 0) for s in SUBJECTS])
probe("from pairs", classify, [((1, 2), 0)], [(s, 0) for s in SUBJECTS[7:14]])


def collect(steps, subject):
    return [attempt(classify, subject, 0) for _ in steps]


print(runs(collect(ticks(4500, lambda: setattr(Limits, "high", 7)), 7)))
print(
    runs(
        collect(
            ticks(
                4500,
                lambda: setattr(Point, "__match_args__", ("y", "x")),
                lambda: setattr(Point, "__match_args__", ("x",)),
            ),
            Point(0, 5),
        )
    )
)
