"""Comparisons, `in`, `len` and prefix operators whose methods are written in Python."""

import sys
import traceback

log = []


class Card:
    def __init__(self, rank):
        self.rank = rank

    def __lt__(self, other):
        return self.rank < other.rank if REPLY is None else REPLY

    def __eq__(self, other):
        return self.rank == other if REPLY is None else REPLY

    def __neg__(self):
        return Card(-self.rank) if REPLY is None else REPLY

    def __invert__(self):
        return ~self.rank

    def __len__(self):
        return self.rank if REPLY is None else REPLY

    def __contains__(self, item):
        return item < self.rank if REPLY is None else REPLY

    def __repr__(self):
        return f"Card({self.rank})"


class Other:
    rank = 3

    def __gt__(self, other):
        log.append(("reflected", sys._getframe(1).f_code.co_name))
        return "reflected"


class Trump(Card):
    def __gt__(self, other):
        return "asked first"


class Vague:
    def __init__(self, truth):
        self.truth = truth

    def __bool__(self):
        log.append(("truth", sys._getframe(1).f_code.co_name))
        return self.truth

    def __index__(self):
        return 7

    def __repr__(self):
        return "Vague"


class Parting(Card):
    def __del__(self):
        log.append(("parted", self.rank, sys._getframe(1).f_code.co_name))


def less(a, b):
    return a < b


def less_than_other(a, b):
    return a < b


def branches(a, b):
    return "yes" if a < b else "no"


def equal(a, b):
    return a == b


def itself(a, _):
    return a == a


def member(a, b):
    return b in a


def stranger(a, b):
    return b not in a


def size(a, _):
    return len(a)


def prefixed(a, _):
    return -a, ~a


def temporary(kind, rank):
    return kind(rank) < kind(rank + 1), rank in kind(rank + 2), len(kind(rank + 3))


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return repr(error), [it.name for it in traceback.extract_tb(error.__traceback__)]


USES = [
    (less, Card(5), Card(6)),
    (less_than_other, Card(2), Other()),
    (branches, Card(5), Card(4)),
    (equal, Card(5), 5),
    (itself, Card(5), None),
    (member, Card(5), 3),
    (stranger, Card(5), 3),
    (size, Card(5), None),
    (prefixed, Card(5), None),
]
ODD = [NotImplemented, 0, 1000, -1, -(1 << 70), 1 << 70, True, 2.5, "", Vague(True), Vague(None)]
for odd in ODD:
    for use in USES:
        # A function of its own for each, so that the odd reply finds it compiled.
        function = type(use[0])(use[0].__code__.replace(), globals())
        REPLY = None
        for _ in range(130):
            usual = attempt(function, *use[1:])
        REPLY = odd
        if odd is not NotImplemented or use[0] not in (member, stranger):
            print(use[0].__name__, odd, usual, attempt(function, *use[1:]), log)
        log.clear()

REPLY = None
for _ in range(200):
    less(Card(1), Card(2))
    temporary(Card, 1)
print(less(Card(1), Trump(2)), attempt(less, Card(1), 2), less(1, 2), attempt(less, Card(1), (1,)))
print({temporary(Parting, 1) for _ in range(200)}, log[-4:])
Card.__lt__ = lambda self, other: "replaced"
len = lambda _: "another"  # noqa: E731
print(less(Card(1), Card(2)), temporary(Card, 1))


class Long:
    size = 10**5

    def __len__(self):
        return self.size


def gives_its_own(sized):
    return len(sized) is sized.size


globals().pop("len")
print({gives_its_own(Long()) for _ in range(300)})
