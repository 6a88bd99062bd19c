"""Floor division and modulo round towards minus infinity and raise on zero, for variable
and constant divisors.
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


USUAL = [(17, 5), (100, 7), (9, 3)]
BOTTOM = -(2**63)
EDGES = [
    (-17, 5),
    (17, -5),
    (-17, -5),
    (-15, 5),
    (0, -5),
    (1, 0),
    (BOTTOM, -1),
    (-(2**31), -1),
    (2**63 - 1, -2),
    (-1, 2**64),
    (5, False),
    (-7.5, 2),
    (7, -2.0),
]
probe("//", lambda a, b: a // b, USUAL, EDGES)
probe("%", lambda a, b: a % b, USUAL, EDGES)
probe("divmod", lambda a, b: divmod(a, b), USUAL, EDGES)
DIVIDENDS = [(-1, 0), (-8, 0), (-9, 0), (BOTTOM, 0), (2**63 - 1, 0), (-(2**64) - 1, 0)]
probe(
    "powers of two", lambda a, b: (a // 2, a % 2, a // 8, a % 8, a // -4, a % -4), USUAL, DIVIDENDS
)
probe("constants", lambda a, b: (a // 7, a % 7, a // -1, a % -1, a % 1000000007), USUAL, DIVIDENDS)


def unused(a, b):
    a // b
    return "survived"


probe("unused result", unused, USUAL, [(1, 0)])


def countdown(start):
    total = 0
    try:
        for divisor in range(start, -5, -1):
            total += 1
            total += -1000003 // divisor + -1000003 % divisor
    except ZeroDivisionError as error:
        print(error, divisor)
    return total


print(countdown(20000))
