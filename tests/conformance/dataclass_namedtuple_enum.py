"""Dataclasses, named tuples and enums keep their generated methods and their types in hot code."""

import enum
from collections import namedtuple
from dataclasses import dataclass, field, replace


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


@dataclass(order=True)
class Item:
    weight: float
    tags: list = field(default_factory=list)

    def __post_init__(self):
        if self.weight < 0:
            raise ValueError(self)


@dataclass(frozen=True, slots=True)
class Fixed:
    weight: float


class Heavier(Item):
    pass


Row = namedtuple("Row", "weight count", defaults=[1])


class Shifted(Row):
    weight = property(lambda self: "shifted")


class Colour(enum.Enum):
    RED = 1
    GREEN = 2
    CRIMSON = 1


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Mode(enum.IntFlag):
    READ = 1
    WRITE = 2


def bump(a, b):
    a.weight += b
    return a.weight


probe(
    "build",
    lambda a, b: (Item(a) < Item(b), Item(a).tags is Item(a).tags),
    [(1.0, 2.0)],
    [(-1.0, 0), (2, 1.5), (1.0, None)],
)
probe(
    "equal",
    lambda a, b: a == b,
    [(Item(1), Item(1))],
    [(Item(1), Heavier(1)), (Row(1), (1, 1)), (Fixed(1), Fixed(1.0))],
)
probe(
    "assign",
    bump,
    [(Item(1), 1)],
    [(Fixed(1), 1), (Row(1), 1), (replace(Item(1), weight=2**63), 1)],
)
probe(
    "row",
    lambda a, b: (a.weight, a[0], a.count),
    [(Row(1.5), 0)],
    [(Shifted(2, 3), 0), ((1, 2), 0), (Row(1)._replace(count=None), 0)],
)
probe(
    "enum",
    lambda a, b: Colour(a) is Colour.RED,
    [(1, 0), (2, 0)],
    [(True, 0), (2.0, 0), (Colour.CRIMSON, 0), (3, 0)],
)
probe(
    "int enum",
    lambda a, b: (a | b, a + b, max(a, b), a == b),
    [(1, 2)],
    [(Mode.READ, Mode.WRITE), (1, Mode.WRITE), (Level.LOW, 1), (Colour.RED, 1)],
)
