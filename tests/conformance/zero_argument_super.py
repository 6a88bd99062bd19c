"""Zero-argument super() follows the receiver's MRO, the current first argument and the
__class__ cell.
"""

import operator
from itertools import chain, groupby, islice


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


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


class Base:
    def value(self, n):
        return n + self.offset

    @classmethod
    def name(cls):
        return cls.__name__

    offset = 1


class Left(Base):
    def value(self, n):
        return super().value(n) * 2

    @classmethod
    def name(cls):
        return "left " + super().name()

    def borrowed(self, other):
        self = other
        return super().value(0)

    def aliased(self):
        __class__
        return SUPER().value(0)


class Right(Base):
    offset = 0.5

    def value(self, n):
        return super().value(n) + 100


class Diamond(Left, Right):
    pass


SUPER = super
left = Left()
probe(
    "mro",
    lambda a, b: (a.value(b), a.name(), a.aliased()),
    [(left, 1)],
    [(Diamond(), 1), (left, 2**62), (left, None)],
)
probe(
    "first argument",
    lambda a, b: a.borrowed(b),
    [(left, left)],
    [(left, Diamond()), (left, Right()), (left, 5)],
)


def collect(steps):
    return [left.value(1) for _ in steps]


class Stand:
    def value(self, n):
        return -n


cell = Left.value.__closure__[0]
print(
    runs(
        collect(
            ticks(
                4500,
                lambda: setattr(Base, "value", lambda self, n: 7),
                lambda: setattr(Left, "__bases__", (Right,)),
                lambda: globals().update(super=Stand),
                lambda: globals().pop("super"),
                lambda: setattr(cell, "cell_contents", Right),
            )
        )
    )
)
