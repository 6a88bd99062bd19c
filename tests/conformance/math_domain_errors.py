"""Functions of the math module raise on domain and range errors and keep their result types
and last bits.
"""

import math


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
USUAL = [(0.5, 2.0), (0.75, 3.0)]


def singles(*values):
    return [(x, 2.0) for x in values]


probe(
    "sqrt",
    lambda a, b: math.sqrt(a),
    USUAL,
    singles(-1.0, -5e-324, -0.0, INF, NAN, 4, 10**400, "4"),
)
probe("log", lambda a, b: math.log(a), USUAL, singles(0.0, -1.0, INF, NAN, 10**400, 0))
probe("log base", lambda a, b: math.log(a, b), USUAL, [(8.0, 1.0), (8.0, 0.0), (1000.0, 10.0)])
probe("exp", lambda a, b: math.exp(a), USUAL, singles(709.0, 710.0, -800.0, INF))
probe("sin cos", lambda a, b: (math.sin(a), math.cos(a)), USUAL, singles(INF, NAN, -0.0, 1e22))
probe("acos", lambda a, b: math.acos(a), USUAL, singles(1.0000000000000002, -1.0))
probe(
    "floor",
    lambda a, b: (math.floor(a), math.ceil(a), math.trunc(a)),
    USUAL,
    singles(-0.5, 2.0**63, 1e30, INF, NAN, 2**53 + 1),
)
probe("pow", lambda a, b: math.pow(a, b), USUAL, [(-8.0, 0.5), (0.0, -1.0), (10.0, 400.0), (2, 3)])
probe("fmod", lambda a, b: math.fmod(a, b), USUAL, [(-7.0, 2.0), (1.0, 0.0), (INF, 1.0)])
probe(
    "hypot atan2",
    lambda a, b: (math.hypot(a, b), math.atan2(a, b)),
    USUAL,
    [(1e200, 1e200), (INF, NAN), (-0.0, -0.0)],
)
probe(
    "isqrt gcd",
    lambda a, b: (math.isqrt(a), math.gcd(a, b)),
    [(50, 15)],
    [(-1, 1), (2**62 - 1, 0), (0, -(2**63)), (4.0, 2)],
)


def unused_root(n):
    for i in range(n, -3, -1):
        math.sqrt(i)
    return "survived"


print(attempt(unused_root, 20000))
