"""How deep recursion gets by each route. 3.12 and 3.13 count the trips through C apart."""

import sys

depth = 0
floor = 0


def deeper():
    global depth
    depth += 1
    return depth != floor


def function():
    return deeper() and function()


def unpacked():
    return deeper() and unpacked(*())


def mapped(_=None):
    return deeper() and list(map(mapped, "x"))


def looped():
    if deeper():
        for _ in looped():
            pass
    yield


def delegated():
    if deeper():
        yield from delegated()


class Made:
    def __init__(self):
        deeper() and Made()


class MadeByKeyword:
    def __init__(self, flag=False):
        deeper() and MadeByKeyword(flag=True)


class MadeInTurn:
    def __init__(self):
        make_in_turn()


def make_in_turn():
    return deeper() and MadeInTurn()


class Created:
    def __new__(cls):
        deeper() and Created()


class Routes:
    def method(self):
        return deeper() and self.method()

    @property
    def attribute(self):
        return deeper() and self.attribute

    @property
    def getter(self):
        deeper() and self.getter()
        return int

    def __hash__(self):
        return deeper() and hash(self)

    def __repr__(self):
        return repr(self) if deeper() else ""

    def __call__(self):
        return deeper() and self()

    def __getitem__(self, key):
        return deeper() and self[key]

    def __setitem__(self, key, value):
        if deeper():
            self[key] = value

    def __add__(self, other):
        return deeper() and self + other

    def __sub__(self, other):
        return subtract(self)

    def __eq__(self, other):
        return deeper() and self == other

    def __contains__(self, item):
        return deeper() and item in self

    def __iter__(self):
        return self

    def __next__(self):
        if deeper():
            for _ in self:
                break


def subtract(routes):
    return deeper() and routes - 1


class Lacking:
    def __getattr__(self, name):
        return deeper() and self.missing


class Defaulting(dict):
    def __missing__(self, key):
        return deeper() and self[key]


routes = Routes()
ROUTES = {
    "function": function,
    "unpacked": unpacked,
    "map": mapped,
    "for": lambda: list(looped()),
    "yield from": lambda: list(delegated()),
    "constructor": Made,
    "constructor with a keyword": MadeByKeyword,
    "constructor in turn": MadeInTurn,
    "__new__": Created,
    "method": routes.method,
    "property": lambda: routes.attribute,
    "property that is called": lambda: routes.getter,
    "__getattr__": lambda: Lacking().missing,
    "hash": lambda: hash(routes),
    "repr": lambda: repr(routes),
    "__call__": routes,
    "__getitem__": lambda: routes[0],
    "__setitem__": lambda: routes.__setitem__(0, 0),
    "__add__": lambda: routes + 1,
    "__sub__ in turn": lambda: routes - 1,
    "__eq__": lambda: routes == 1,
    "__contains__": lambda: 1 in routes,
    "__next__": lambda: next(routes),
    "__missing__": lambda: Defaulting()[0],
}


def descend(route, levels):
    global depth, floor
    depth, floor = 0, levels
    try:
        route()
    except RecursionError as error:
        return depth, str(error)


# The second limit lets the count of C's levels run out first, where there is one.
for limit in [1000, *{(3, 12): [2000], (3, 13): [5500]}.get(sys.version_info[:2], [])]:
    sys.setrecursionlimit(limit)
    for name, route in ROUTES.items():
        for _ in range(150):
            descend(route, 4)
        reached, message = descend(route, 0)
        # From 3.13 on, a constructor takes a frame more at each site that is specialized just then.
        is_rough = sys.version_info >= (3, 13) and name.startswith("constructor")
        print(limit, name, round(reached / limit, 1) if is_rough else reached, message)
