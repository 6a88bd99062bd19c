"""Patterns, starred targets and imports give the interpreter's results and errors."""

import builtins
from collections import OrderedDict, deque
from dataclasses import dataclass


@dataclass
class Point:
    x: object
    y: object


class Text(str):
    pass


class Listed:
    __match_args__ = ["x", "y"]  # noqa: RUF012


class Numbered:
    __match_args__ = (1, 2)


class Twice:
    __match_args__ = ("x", "x")
    x = 0


class Short:
    __match_args__ = ("x",)


class Lacking:
    __match_args__ = ("x", "y")
    x = 0


class Failing(Lacking):
    @property
    def y(self):
        raise ValueError("from y")


class Keys:
    first = second = "a"


def shapes(value):
    match value:
        case []:
            return "empty"
        case [1, *rest, last]:
            return rest, last
        case {"a": 1, **rest}:
            return rest
        case {Keys.first: _, Keys.second: _}:
            return "both"
        case Point(0, y=[y]) | Point(x=1, y=y):
            return y
        case int(number) | Text(number):
            return number
    return "none"


def own_class(value):
    class_ = type(value)
    match value:
        case class_(first, second):
            return first, second
    return "none"


def no_class(value):
    match value:
        case value():
            return "matched"


def starred(value):
    first, *middle, before, last = value
    *all_, _ = value
    return first, middle, before, last, all_


def importing(value):
    import os.path
    from math import pi

    if value == 7:
        from math import nothing  # noqa: F401
    if value == []:
        import nowhere  # noqa: F401
    return os.path.sep, pi


def values():
    yield from ([], [1], (1, 2), [1, 2, 3, 4, 5], deque([1, 2, 3]), "abc", Text("t"), 7, True)
    yield from ({"a": 1, "b": 2}, {"a": 2, "b": 1}, OrderedDict(b=1, c=2), {}, iter([1, 2, 3]))
    yield from (Point(0, [5]), Point(1, 2), Point(2, 3), (1 // i for i in (1, 1, 0)), map(int, "x"))
    yield from (Listed(), Numbered(), Twice(), Short(), Lacking(), Failing())


def outcome(operation, value):
    try:
        return repr(operation(value))
    except Exception as error:
        return f"{error!r} at {error.__traceback__.tb_next.tb_lineno}"


for operation in (shapes, own_class, no_class, starred, importing):
    seen = {(index, outcome(operation, it)) for _ in range(15) for index, it in enumerate(values())}
    print(operation.__name__, *sorted(seen), sep="\n  ")

real_import, calls = builtins.__import__, []
builtins.__import__ = lambda *given: calls.append((given[0], *given[2:])) or real_import(*given)
print(outcome(importing, 0), calls)
del builtins.__import__
print(outcome(importing, 0))
builtins.__import__ = real_import
