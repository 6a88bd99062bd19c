"""Operations that seldom run Python code, raise or differ, at the moment that they do."""

import codecs
import sys
from collections import namedtuple

HOT = 300
Point = namedtuple("Point", "x y")


class Tally:
    count = 0


tally = Tally()
tally.count = 0


def note():
    tally.count += 1
    caller = sys._getframe(2)
    print("under", caller.f_code.co_name, caller.f_lineno)


def attempt(function, usual, unusual):
    """Calls from C give the function a version of its own."""
    list(map(function, [usual() for _ in range(HOT)]))
    try:
        print(function.__name__, next(map(function, [unusual()])))
    except (IndexError, TypeError) as error:
        print(function.__name__, repr(error))


class Noisy:
    def __del__(self):
        note()


def advances(iterator):
    before = tally.count
    for _ in iterator:
        break
    return tally.count - before


def held_twice(item):
    """By its last pair, and by the list that it is about to finish."""
    first, second = [item, 1], [0]
    pairs = zip(first, second)  # noqa: B905
    next(pairs)
    first[0], second[0] = None, item
    return pairs


def replace(error):
    note()
    return "?", error.end


def decodes(data):
    before = tally.count
    return data.decode(), tally.count - before


def encodes(text):
    before = tally.count
    return text.encode(), tally.count - before


class Borrower:
    y = list.append


def has_field(it):
    return hasattr(it, "y")


def has_method(it):
    return hasattr(it, "y")


class Lenient:
    def __getattr__(self, name):
        raise AttributeError(name)

    def copy(self, argument):
        return argument


class LenientList(list):
    __getattr__ = Lenient.__getattr__


def copies(it):
    return it.copy(1)


def shares_digits(n):
    return str(n) is str(n), f"{n}" is f"{n}"


SLOTS = ["__hash__", "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"]
Aloof = type("Aloof", (int,), {name: getattr(object, name) for name in SLOTS})


def compares(pair):
    left, right = pair
    return left == right, left in [right]


space = {"__builtins__": {"len": lambda _: "its own"}}
exec("def define(): return lambda: len('')", space)
define = space["define"]


def defines(_):
    return define()()


attempt(defines, bool, lambda: space.pop("__builtins__") is None)
attempt(advances, lambda: held_twice(0), lambda: held_twice(Noisy()))
attempt(has_field, lambda: Point(1, 2), lambda: tuple.__new__(Point, (1,)))
attempt(has_method, lambda: Point(1, 2), Borrower)
attempt(copies, Lenient, LenientList)
attempt(shares_digits, lambda: 12, lambda: 7)
attempt(compares, lambda: ((1,), 1), lambda: (1, Aloof(1)))
codecs.register_error("strict", replace)
attempt(decodes, lambda: b"abc", lambda: b"\xff")
attempt(encodes, lambda: "abc", lambda: "\ud800")
