"""Operations that native code hands to the run time fail in the interpreter's own words."""

import traceback
import warnings


class Hollow:
    """Has `keys`, which fails as a missing attribute would."""

    def keys(self):
        raise AttributeError("from keys")


class Forgetful:
    def keys(self):
        return ["a"]

    def __getitem__(self, key):
        raise KeyError(key)


class OnlyEnters:
    def __enter__(self):
        pass


class OnlyAsync:
    async def __aenter__(self):
        pass

    async def __aexit__(self, *_):
        pass


class Ambiguous:
    def __lt__(self, other):
        return self

    def __bool__(self):
        raise ValueError("no truth")

    def __repr__(self):
        raise ValueError("no text")


class Base:
    def name(self):
        return "base"


class Child(Base):
    def name(self):
        return super().name(), super().name.__name__

    def other(self):
        return super(Child, self).name()  # noqa: UP008


def anything(*arguments, **keywords):
    return len(arguments), len(keywords)


def unpack(value):
    _first, _second = value


def star(value):
    return anything(*value)


def star_after(value):
    return anything(1, *value)


def double_star(value):
    return anything(a=1, **value)


def merge(value):
    return len({**value})


def enter(value):
    with value:
        pass


def compare(value):
    if value < 1:
        return "less"


def negate(value):
    return not value, ~value


def show(value):
    return len(f"{value!r:>4}{value!s}{value!a}") > 0


def cut(value):
    start = 1
    value[start:] = value[:start]
    return value[start:], value[::2]


def inherit(value):
    return Child.name(value), Child.other(value)


def values():
    yield from (1, True, "abc", [1], [1, 2], (1, 2, 3), {"a": 1}, {1: 1, 2: 2, 3: 3}, iter("abc"))
    yield from (Hollow(), Forgetful(), OnlyEnters(), OnlyAsync(), Ambiguous(), Child())


def outcome(operation, value):
    try:
        return repr(operation(value))
    except Exception as error:
        places = [
            (it.name, it.lineno, it.colno) for it in traceback.extract_tb(error.__traceback__)
        ]
        return f"{error!r} {error.__context__!r} {places}"


warnings.simplefilter("error")
operations = (
    unpack,
    star,
    star_after,
    double_star,
    merge,
    enter,
    compare,
    negate,
    show,
    cut,
    inherit,
)
for operation in operations:
    seen = {(index, outcome(operation, it)) for _ in range(15) for index, it in enumerate(values())}
    print(operation.__name__, *sorted(seen), sep="\n  ")
