"""round, min, max, sum and abs keep their tie rules, NaN order, result types and summation
method.
"""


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
FLOATS = [(1.25, 2.75), (3.75, 0.25)]
probe(
    "round",
    lambda a, b: round(a),
    FLOATS,
    [
        (x, 0)
        for x in (0.5, 1.5, 2.5, -0.5, -2.5, 0.49999999999999994, 2.0**52 + 1, 1e19, INF, NAN, 7)
    ],
)
probe(
    "round digits",
    lambda a, b: round(a, b),
    [(1.25, 1)],
    [
        (2.675, 2),
        (-0.04, 1),
        (25.0, -1),
        (25, -1),
        (1.5, 0),
        (1.5, None),
        (1.5, 400),
        (INF, 2),
        (1.7e308, -308),
    ],
)
TIES = [
    (NAN, 1.0),
    (1.0, NAN),
    (0.0, -0.0),
    (-0.0, 0.0),
    (1, 1.0),
    (1.0, 1),
    (2**53 + 1, 2.0**53),
    (1.0, None),
]
probe("min max", lambda a, b: (min(a, b), max(a, b)), FLOATS, TIES)
probe("clamp", lambda a, b: max(0, min(a, 1.0)), FLOATS, [(-1.0, 0), (0.0, 0), (NAN, 0)])
probe(
    "min of list",
    lambda a, b: min(a),
    [([2.0, 1.0], 0)],
    [([], 0), ([NAN, 1.0], 0), ([2.0, NAN, 1.0], 0)],
)
SUMS = [
    ([0.1] * 10, 0),
    ([1e100, 1.0, -1e100], 0),
    ([], 0),
    ([-0.0], 0),
    ([-0.0], -0.0),
    ([2**62] * 3, 0),
    ([True, True], 0),
    ([1, 0.1, 2**70, 0.1], 0),
    ([INF, 1.0], 0),
    (["a"], ""),
]
probe("sum", lambda a, b: sum(a, b), [([0.5, 1.5], 0)], SUMS)
probe("sum of generator", lambda a, b: sum(x for x in a), [([0.5, 1.5], 0)], SUMS[:4])
probe(
    "abs",
    lambda a, b: abs(a),
    [(-3, 0), (4, 0)],
    [(x, 0) for x in (-(2**63), -0.0, True, 3 + 4j, None)],
)
