"""Built-ins that are called directly or answered natively keep their results and their errors."""

import collections.abc
import types


class Base:
    pass


class Derived(Base):
    pass


class Pretender:
    __class__ = property(lambda self: Base)


class Forwarder:
    def __getattribute__(self, name):
        return Base


class Picky(type):
    def __instancecheck__(cls, instance):
        return instance == 3


class Three(metaclass=Picky):
    pass


class Text(str):
    pass


def attempt(function, arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return repr(error)


def show(function, usual, *edges):
    for edge in edges:
        fresh = types.FunctionType(function.__code__.replace(), globals())
        for _ in range(300):
            fresh(*usual)
        print(attempt(fresh, edge))


show(
    lambda thing, classes: isinstance(thing, classes),
    (Derived(), int),
    *[(thing, Base) for thing in (Derived(), Pretender(), Forwarder(), Base, types, None)],
    (3, Three),
    (4, Three),
    ([], collections.abc.Sized),
    (True, (str, (float, int))),
    (1, int | None),
    (1, (int, "no class")),
    (1, ("no class", int)),
    (1, ()),
)
show(lambda thing: type(thing).__name__, (Base(),), (Pretender(),), (1.5,), (int,))
show(lambda: type(type("Brief", (), {})()).__name__, (), ())
show(
    lambda function, argument: function(argument),
    (ord, "a"),
    (ord, "ab"),
    (divmod, 1),
    (sorted, "ba"),
    (globals, 1),
    (str.upper, "a"),
    (str.upper, Text("a")),
    (str.upper, 1),
    (str.maketrans, {"a": "b"}),
    (dict.fromkeys, "ab"),
    ("a b".split, " "),
)
