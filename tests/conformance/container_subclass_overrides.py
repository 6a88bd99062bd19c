"""Subclasses of list, tuple, dict and str keep their overrides in code trained on the exact
types.
"""

from collections import Counter, OrderedDict, defaultdict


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


class Backwards(list):
    def __getitem__(self, i):
        return list.__getitem__(self, -1 - i)

    def __setitem__(self, i, value):
        list.__setitem__(self, i, ("set", value))

    def __iter__(self):
        return list.__reversed__(self)

    def __len__(self):
        return 0

    def append(self, value):
        self.insert(0, value)


class Pair(tuple):
    def __iter__(self):
        return iter(("left", "right"))


class Fallback(dict):
    def __missing__(self, key):
        return f"missing {key}"

    def __contains__(self, key):
        return True


class Loud(str):
    def __add__(self, other):
        return f"{self.upper()}!"

    def __eq__(self, other):
        return True

    def __hash__(self):
        return hash("k")

    def __format__(self, spec):
        return "formatted"


def unpack(a, b):
    x, y = a
    return x, y, [*a], (lambda *args: args)(*a)


def change(a, b):
    a[0] = b
    a.append(b)
    return a.pop(), list.copy(a)


SEQUENCES = [(Backwards([1, 2]), 0), (Pair((1, 2)), 0)]
probe("read", lambda a, b: (a[b], len(a), not a, [x for x in a]), [([1, 2], 0)], SEQUENCES)
probe("unpack", unpack, [((1, 2), 0)], SEQUENCES)
probe("write", change, [([1, 2], 7)], SEQUENCES)
MAPPINGS = [
    (Fallback(), "k"),
    (defaultdict(list), "k"),
    (Counter(), "k"),
    (OrderedDict(), "k"),
    ({"k": 1}, Loud("other")),
]
probe("mapping", lambda a, b: (b in a, a.get(b), a[b], len(a)), [({"k": 1}, "k")], MAPPINGS)
probe(
    "text",
    lambda a, b: (a + b, a == b, b == a, f"{a}", str(a)),
    [("ab", "cd")],
    [(Loud("ab"), "cd"), ("ab", Loud("cd"))],
)
