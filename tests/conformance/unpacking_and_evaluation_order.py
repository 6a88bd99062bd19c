"""Operands are evaluated once and in order, and unpacking assigns its targets from left to
right or not at all.
"""

from itertools import groupby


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


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def unpack(a, b):
    x = y = "unset"
    try:
        x, y = a
    except (ValueError, TypeError) as error:
        return x, y, str(error)
    return x, y


def starred(a, b):
    first, *middle, last = a
    return first, middle, last


SOURCES = [(s, 0) for s in ((1,), (1, 2, 3), [1, 2], "ab", {"k": 1, "l": 2}, range(2), 5)]
probe("pair", unpack, [((1, 2), 0)], SOURCES)
probe("starred", starred, [([1, 2, 3], 0)], SOURCES)


def targets(a, b):
    row = [0, 0, 0]
    a, row[a] = b, a + 1
    return a, row


probe("targets", targets, [(0, 1)], [(2, 0), (0, 3)])


def rotate(n):
    a, b, c = 1, 2.5, "three"
    for _ in range(n):
        a, b, c = b, c, a
    return a, b, c


print(rotate(20000), rotate(20001))

log = []


def note(value):
    log.append(value)
    return value


def ordered(a, b):
    log.clear()
    table = {note("key"): note(a)}
    try:
        table[note("key")] += note(1) + note(2) * note(b)
        table[note("target")] = note(0) < note(a) < note(b) or note("fallback")
    except TypeError:
        log.append("failed")
    return log.copy(), table


probe("order", ordered, [(1, 5)], [(-1, 5), (9, 5), (2**63 - 1, 5), (1, 0.5), (None, 5), (1, None)])
