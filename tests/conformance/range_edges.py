"""Loops over range, enumerate and zip handle extreme bounds, odd steps and writes to the
loop variable.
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


def walk(a, b):
    count, last = 0, None
    for last in range(a, a + 3 * b, b):
        count += 1
    return count, last


TOP = 2**63 - 1
probe(
    "walk",
    walk,
    [(0, 1), (10, 2)],
    [
        (0, -1),
        (5, 0),
        (TOP - 2, 1),
        (TOP - 1, 1),
        (-TOP + 1, -1),
        (0, 2**62),
        (2**31 - 2, 1),
        (2**70, -(2**69)),
        (True, True),
        (0.0, 1),
    ],
)


def span(a, b):
    for i in range(a, b):
        if i > a:
            return i
    return "short"


probe("span", span, [(0, 5), (3, 4)], [(5, 0), (-TOP - 1, TOP), (TOP, TOP), (TOP - 1, TOP + 5)])
probe(
    "len in",
    lambda a, b: (b in range(0, a, 3), len(range(a))),
    [(10, 3)],
    [(10, 3.0), (-5, 0), (2**63, 3)],
)


def overwrite(n):
    total = 0
    for i in range(n):
        total += i
        i = -i
        n -= 1
    else:
        total += 1
    return i, n, total


print(overwrite(20000))


def numbered(items, start):
    for index, _ in enumerate(items, start):
        pass
    return index


print(numbered([0] * 20000, TOP - 19990))


def zipped(left, right, strict):
    total = 0
    for x, y in zip(left, right, strict=strict):
        total += x * y
    return total


source = iter(range(20005))
print(
    zipped(source, range(20000), False),
    list(source),
    attempt(zipped, range(20000), range(20001), True),
)


def shared_iterator(n):
    numbers, total = iter(range(n)), 0
    for i in numbers:
        total += i - next(numbers, 0)
    return total


print(shared_iterator(30001))
