"""A bool is not turned into an int, nor an int into a bool or float, by passing through hot
code.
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


INTS, BOOLS = [(3, 4), (0, 9), (5, 0)], [(True, False), (False, True), (True, True)]
MIXED = [(True, False), (True, True), (False, 0), (0, False), (1, True), (True, 1), (2, True)]
for usual in (INTS, BOOLS):
    probe(
        "arithmetic", lambda a, b: (a + b, a * b, -a, +a, abs(a), a & b, a | b, a ^ b), usual, MIXED
    )
    probe(
        "selection",
        lambda a, b: (a and b, a or b, a if b else b, max(a, b), min(a, b)),
        usual,
        MIXED,
    )
    probe(
        "tests",
        lambda a, b: (a is True, a == True, type(a) is int, isinstance(a, bool)),
        usual,
        MIXED,
    )
probe("text", lambda a, b: f"{a} {b:d} {a < b}", INTS, MIXED[:2])


def carry(values, start):
    last = start
    for value in values:
        if value > 0:
            last = value
    return last


print(carry([1, 2] * 10000 + [True], 0), carry([0] * 20000, False), carry([1.5] * 20000 + [2], 0.0))


def total(values):
    result = 0
    for value in values:
        result += value
    return result


print(total([0.5] * 20000), total([]), total([True]), total([1] * 20000 + [0.0]))


def keys(values):
    table = {}
    for value in values:
        table[value] = value
    return table


print(keys([0, 1] * 10000 + [True, 0.0]))
