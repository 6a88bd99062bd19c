"""A NaN keeps its object identity through hot code, so containers find it, and find no
other NaN.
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


NAN, OTHER, INF = float("nan"), float("nan"), float("inf")
USUAL = [(1.5, 1.5), (2.5, 0.5)]
EDGES = [(NAN, NAN), (NAN, OTHER), (INF, INF), (0.0, -0.0)]
probe("in", lambda a, b: (a in [b], a in (1.0, b), a in {b}, a in {b: 1}), USUAL, EDGES)
probe("==", lambda a, b: ([a] == [b], (a, 1) == (b, 1), (a, 1) < (b, 2), a == b), USUAL, EDGES)


def computed_once(a, b):
    x = a - b
    y = x
    return x is y, [x] == [y], len({x, y}), [x, y].count(x)


def computed_twice(a, b):
    x = a - b
    y = a - b
    return x is y, [x] == [y], len({x, y}), [x, y].count(x)


def passed_along(a, b):
    chosen = a if a * 2.0 != b else b
    return chosen in [a], float(a) in [a], +a in [a], a * 1.0 in [a]


for op in (computed_once, computed_twice, passed_along):
    probe(op.__name__, op, USUAL, EDGES)


def tally(values):
    counts = {}
    for x in values:
        if x < 0.0:
            x = -x
        counts[x] = counts.get(x, 0) + 1
    return counts


counts = tally([1.5, -1.5, 2.0] * 6000 + [NAN, NAN, OTHER])
print(list(counts.items()), counts[NAN], counts[OTHER])
