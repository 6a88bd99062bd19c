"""Dicts and sets changed under a hot loop raise or continue as usual, and keys compare by
hash and equality.
"""

from collections import deque
from functools import partial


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


def keys(container, calls):
    count = total = 0
    try:
        for key in container:
            calls[count]()
            count += 1
            total += key
    except RuntimeError as error:
        return count, total, str(error)
    return count, total


def items(table, calls):
    count = total = 0
    try:
        for key, value in table.items():
            calls[count]()
            count += 1
            total += value
    except RuntimeError as error:
        return count, total, str(error)
    return count, total


for change in (
    lambda: d.update({-1: 0}),
    lambda: d.pop(8999),
    lambda: d.update({8500: 0.5}),
    lambda: d.clear(),
    lambda: (d.pop(0), d.update({-1: 0})),
):
    for loop in (keys, items):
        d = dict.fromkeys(range(9000), 1)
        print(loop.__name__, clone(loop)(d, hooks(8000, change)))
s = set(range(9000))
count, _, message = clone(keys)(s, hooks(8000, lambda: s.add(-1)))
print("set", count, message)
q = deque(range(9000))
print("deque", clone(keys)(q, hooks(8000, q.rotate)))

TABLE = {1: "one", -1: "minus one", -2: "minus two", 2**61: "same hash as one"}
probe(
    "lookup",
    lambda a, b: TABLE[a],
    [(1, 0)],
    [(k, 0) for k in (1.0, True, -1, -2, 2**61, 2, (1, 2), [])],
)


def reinsert(n):
    table = {k: 0 for k in range(5)}
    for i in range(n):
        table[i * i % 5] = table.pop(i * i % 5) + 1
    return table


print(reinsert(20000))
