"""True division is correctly rounded, and float expressions are neither reordered, fused
nor strength-reduced.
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


probe(
    "int / int",
    lambda a, b: a / b,
    [(7, 2), (1, 3)],
    [
        (2**53 + 1, 3),
        (2**53 + 1, 2**53 + 3),
        (2**63 - 1, 2**53 + 1),
        (1, 2**53 + 1),
        (10**400, 10**399),
        (10**400, 1),
        (1, 10**400),
        (0, -5),
        (6, 3),
        (1, 0),
        (-(2**63), -1),
    ],
)
probe(
    "float / float",
    lambda a, b: a / b,
    [(7.0, 2.0)],
    [(1.0, 0.0), (0.0, -0.0), (1e308, 1e-308), (5e-324, 2.0), (1.0, 0), (1.0, 10**400)],
)
probe(
    "no fusing",
    lambda a, b: a * a - b,
    [(1.5, 0.25)],
    [(1 + 2**-30, 1 + 2**-29), (1e200, float("inf"))],
)
probe(
    "no regrouping",
    lambda a, b: (a + b + b, a + b - a, a + 1.0 + 1.0),
    [(1.5, 0.25)],
    [(1e16, 1.0), (1.0, 2**-53)],
)


def double_rounding(start, n):
    differing = 0
    for numerator in range(start, start + n):
        differing += numerator / 7 != float(numerator) / 7.0
    return differing


print(double_rounding(2**53 - 15000, 20000))


def reciprocals(n):
    differing = 0
    for i in range(n):
        x = float(i)
        differing += x / 10.0 != x * 0.1
    return differing


print(reciprocals(20000))


def ordered_sum(values):
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


print(
    ordered_sum([0.1, 1e16, 0.3, -1e16, 0.7] * 5000),
    ordered_sum([1 / k for k in range(1, 20000)]).hex(),
)
