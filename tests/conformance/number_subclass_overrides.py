"""Subclasses of int and float keep their overrides and their type in code trained on exact
numbers.
"""

import math
from decimal import Decimal
from fractions import Fraction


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


class Clock(int):
    def __add__(self, other):
        return Clock((int(self) + other) % 12)

    def __radd__(self, other):
        return "Clock.__radd__"

    def __lt__(self, other):
        return "Clock.__lt__"

    def __gt__(self, other):
        return "Clock.__gt__"

    def __bool__(self):
        return False

    def __index__(self):
        return 0

    def __abs__(self):
        return "Clock.__abs__"


class Rough(float):
    def __mul__(self, other):
        return "Rough.__mul__"

    def __rmul__(self, other):
        return "Rough.__rmul__"

    def __eq__(self, other):
        return abs(float.__sub__(self, other)) < 1

    def __float__(self):
        return 100.0

    def __round__(self, digits=None):
        return "Rough.__round__"

    def __floor__(self):
        return "Rough.__floor__"


class Plain(int):
    pass


INTS, FLOATS = [(1, 2), (2, 1)], [(1.5, 2.5)]
WHOLE = [(Clock(2), 11), (2, Clock(11)), (Plain(2), 0), (Fraction(1, 3), 1), (Decimal("1.5"), 1)]
probe("add", lambda a, b: a + b, INTS, WHOLE)
probe("compare", lambda a, b: a < b, INTS, WHOLE)
probe("truth", lambda a, b: a if a else "false", INTS, WHOLE)
probe("abs", lambda a, b: abs(a), INTS, WHOLE)
probe("index", lambda a, b: ("xyz"[a], len(range(a))), INTS, WHOLE)
REAL = [(Rough(4.0), 4.5), (4.5, Rough(4.0)), (1j, 2.0)]
probe("multiply", lambda a, b: (a * b, a == b), FLOATS, REAL)
probe("convert", lambda a, b: (float(a), math.sqrt(a), round(a), math.floor(a)), FLOATS, REAL)
