"""Slots may be empty, and an instance __dict__ may be exposed, edited, shared or replaced
under a hot loop.
"""

import operator
from itertools import chain, islice


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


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


class Slim:
    __slots__ = ("x", "y")

    def __init__(self):
        self.x, self.y = 1, 2.5


class Wide:
    def __init__(self):
        self.x, self.y = 1, 2.5


def advance(steps, point):
    for _ in steps:
        point.x += point.y
    return point.x


EITHER = [lambda: setattr(p, "y", 2**70), lambda: delattr(p, "y"), lambda: delattr(p, "x")]
WITH_DICT = [
    lambda: vars(p).update(y=-2.5),
    lambda: setattr(p, "__dict__", {"y": 1, "x": 0}),
    lambda: p.__dict__.clear(),
    lambda: [setattr(p, f"extra{k}", k) for k in range(40)],
]
for make, changes in ((Slim, EITHER), (Wide, EITHER + WITH_DICT)):
    for change in changes:
        p = make()
        print(make.__name__, attempt(clone(advance), ticks(6000, change), p))


def through_both(steps, point, view):
    total = 0
    for i in steps:
        point.x = i
        view["x"] += 1
        total += point.x
    return total


p, unrelated = Wide(), {"x": 0}
print(through_both(ticks(9000, lambda: setattr(p, "__dict__", unrelated)), p, unrelated))

swapped, reinserted, lacking = Wide.__new__(Wide), Wide(), Wide.__new__(Wide)
swapped.y, swapped.x = "y", "x"
del reinserted.x
reinserted.x = 9
lacking.x = 0
probe(
    "layout",
    lambda a, b: (a.x, a.y),
    [(Wide(), 0)],
    [(swapped, 0), (reinserted, 0), (lacking, 0), (Slim(), 0)],
)
print(vars(swapped), vars(reinserted))
