"""Exponentiation picks int, float or complex by value, and raises on overflow and on zero
to a negative power.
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
probe(
    "int",
    lambda a, b: a**b,
    [(2, 3), (7, 2), (10, 5)],
    [
        (2, -1),
        (-2, -3),
        (0, 0),
        (0, -1),
        (2, 63),
        (-2, 63),
        (3, 40),
        (-1, 2**64 + 1),
        (1, -5),
        (10**400, -1),
        (2, -(10**400)),
    ],
)
probe(
    "float",
    lambda a, b: a**b,
    [(2.5, 2.0), (9.0, 0.5)],
    [
        (-8.0, 1 / 3),
        (-2.0, 3.0),
        (0.0, -1.0),
        (-0.0, 3.0),
        (10.0, 309.0),
        (10.0, -400.0),
        (NAN, 0.0),
        (1.0, NAN),
        (-1.0, INF),
        (-INF, 0.5),
        (2.0, 1024),
    ],
)
FLOATS = [(1.5, 0), (3.25, 0)]
probe("square", lambda a, b: a**2, FLOATS, [(1e200, 0), (-0.0, 0), (INF, 0), (3, 0), (2**32, 0)])
probe("root", lambda a, b: a**0.5, FLOATS, [(-4.0, 0), (-0.0, 0), (-INF, 0), (16, 0)])
probe("inverse", lambda a, b: a**-1, FLOATS, [(0.0, 0), (4, 0), (5e-324, 0)])
probe(
    "modular",
    lambda a, b: pow(a, 65537, b),
    [(3, 1009), (5, 97)],
    [(3, 0), (3, -7), (-3, 7), (3, 1), (2**62, 2**63 - 25), (3.0, 7)],
)
probe("modular inverse", lambda a, b: pow(a, -1, b), [(3, 7)], [(2, 4), (-3, 7)])


def cubes(n):
    differing = 0
    for i in range(1, n):
        x = i / 7
        differing += x**3 != x * x * x
    return differing


print(cubes(20000))
