"""Comparing an int with a float is exact beyond 2**53, and conversions between them round
or raise as usual.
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


def compare(a, b):
    return a < b, a <= b, a == b, a != b, a >= b, a > b


def branch(a, b):
    if a < b:
        return "less"
    if a > b:
        return "greater"
    return "equal" if a == b else "unordered"


EDGES = [
    (2**53 + 1, 2.0**53),
    (2**53, 2.0**53),
    (-(2**53) - 1, -(2.0**53)),
    (2**63 - 1, 2.0**63),
    (-(2**63), -(2.0**63)),
    (2**63, 2.0**63),
    (10**400, INF),
    (10**400, 1e308),
    (0, -0.0),
    (1, NAN),
]
for op in (compare, branch):
    probe("int, float", op, [(1, 2.5), (3, 3.0), (9, 0.5)], EDGES)
    probe("float, int", op, [(2.5, 1), (3.0, 3), (0.5, 9)], [(b, a) for a, b in EDGES])
probe(
    "int()",
    lambda a, b: int(a),
    [(2.5, 0)],
    [(x, 0) for x in (-2.9, -0.5, 2.0**63, -(2.0**63), 1e22, INF, NAN)],
)
probe(
    "float()",
    lambda a, b: (float(a), a + b),
    [(3, 0.5)],
    [(x, 0.5) for x in (2**53 + 1, 2**53 + 3, 2**63 - 1, 2**64 + 2049, 10**400)],
)


def climb(value, limit):
    steps = 0
    while value <= limit:
        value += 1
        steps += 1
    return steps, value


print(climb(2**53 - 20000, 2.0**53))
