"""Callees whose globals or builtins are not exact dicts, met after their code has been inlined."""

import builtins
import collections
import types

VALUE = 1


class Overriding(dict):
    def __getitem__(self, name):
        if name in ("VALUE", "abs", "__import__", "__build_class__"):
            return lambda *_: types.SimpleNamespace(pi=3)
        return super().__getitem__(name)


def variable():
    return type(VALUE).__name__


def builtin():
    return abs(-1)


def turns():
    yield variable.__name__
    yield type(VALUE).__name__, abs(-1)


def importing():
    import math

    return math.pi


def defining():
    class Local:
        pi = 4

    return Local.pi


def call(function):
    return function()


def iterate(function):
    for item in function():
        last = item
    return last


def attempt(use, function):
    try:
        return repr(use(function))
    except Exception as error:
        return type(error).__name__


SCOPES = [
    Overriding(globals()),
    {**globals(), "__builtins__": Overriding(vars(builtins))},
    {**globals(), "__builtins__": collections.UserDict(vars(builtins))},
]
for usual in (variable, builtin, turns, importing, defining):
    for scope in SCOPES:
        code = usual.__code__.replace()
        use = types.FunctionType((iterate if usual is turns else call).__code__.replace(), {})
        for function in (types.FunctionType(code, globals()), types.FunctionType(code, scope)):
            print(usual.__name__, sorted({attempt(use, function) for _ in range(400)}))
