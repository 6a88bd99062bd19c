"""Negative and huge indexes, slices and aliased lists behave as usual in code trained on
plain indexes.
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


class Two:
    def __index__(self):
        return 2


DATA = [10, 20, 30, 40]
INDEXES = [-1, -4, -5, 4, 2**32, 2**63, -(2**63), True, Two(), 1.0, None, slice(1, None)]
probe(
    "list",
    lambda a, b: a[b],
    [(DATA, 0), (DATA, 3)],
    [(DATA, i) for i in INDEXES] + [([], 0), ([], -1)],
)
probe("tuple", lambda a, b: a[b], [((1, 2), 1)], [((1, 2), i) for i in (-1, -3, 2)])


def store(a, b):
    row = [0, 0, 0, 0]
    row[b] = a
    return row


probe("store", store, [(1, 0), (1, 3)], [(1, i) for i in INDEXES])
probe(
    "slice",
    lambda a, b: (DATA[a:b], DATA[b:a:-1]),
    [(1, 3)],
    [(-2, 99), (3, 1), (-99, 2), (None, -1), (-(2**70), 2**70), (0.5, 1)],
)
probe("step", lambda a, b: DATA[::b], [(0, 2)], [(0, -3), (0, 0), (0, -(2**63))])


def smooth(target, source):
    for i in range(len(source)):
        target[i] = source[i - 1] + source[0]
    return target[0], target[1], target[-1]


values = [1] * 20000
print(smooth([0] * 20000, values), smooth(values, values))


def fill(grid):
    for row in grid:
        for column in range(len(row)):
            row[column] += grid[0][0]
    return grid[-1][-1]


print(fill([[1] * 500 for _ in range(40)]), fill([[1] * 500] * 70))
