"""Ranges, subclasses of dict, metaclasses and descriptors, where compiled code has its own way."""

import collections
import itertools
import zlib

log = []


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return repr(error)


def item(container, key):
    return container[key]


def part(numbers, start, stop, step):
    taken = numbers[start:stop:step]
    return taken, len(taken), list(taken[:3])


BOUNDS = [None, -9, -1, 0, 2, 40]
RANGES = [
    range(0),
    range(7),
    range(-5, 30, 4),
    range(20, -9, -3),
    range(5, 2),
    range(1, 1 << 29, 9),
]
for numbers in RANGES * 2:
    slices = itertools.product(BOUNDS, BOUNDS, [None, 1, -1, 3, -2])
    print(zlib.crc32(str([part(numbers, *it) for it in slices]).encode()))
    print([part(numbers, *it) for it in [(1, -1, 2), (None, None, -1), (-3, 99, 1), (5, -99, -4)]])
print({item(RANGES[2], index % 18 - 9) for index in range(400)})
for key in (9, -10, 1 << 70, True, 1.0, slice(0, 1, 0), slice(1 << 70), slice(0, 5, 1 << 62)):
    print(attempt(item, RANGES[2], key), attempt(item, range(1 << 65), key))


class Scope(dict):
    pass


def use(scope, key):
    scope[key] = key
    return key in scope, "other" in scope, scope[key]


for scope in (Scope(), collections.defaultdict(int), collections.OrderedDict()):
    print(
        {use(scope, number % 5) for number in range(300)} == {use({}, n) for n in range(5)}, scope
    )
for name in ("__contains__", "__getitem__", "__setitem__"):
    fresh, scope = type(use)(use.__code__.replace(), globals()), Scope()
    for _ in range(300):
        fresh(scope, "key")
    setattr(Scope, name, lambda *_, name=name: log.append(name))
    print(fresh(scope, "key"), log)
    delattr(Scope, name)


class Meta(type):
    pass


class Node(metaclass=Meta):
    pass


class Leaf(Node):
    pass


def kinds(things):
    return [isinstance(thing, Node) for thing in things]


print({tuple(kinds([Leaf(), Node(), 3, Node])) for _ in range(200)})
Meta.__instancecheck__ = lambda _, thing: thing == 3
print(kinds([Leaf(), Node(), 3, Node]))


class OnlySets:
    def __set__(self, owner, value):
        vars(owner)["field"] = value

    def __repr__(self):
        return "the descriptor"


class Holder:
    field = OnlySets()


def field(holder):
    return holder.field


full = Holder()
full.field = 4
print({field(full) for _ in range(300)}, field(Holder()))
OnlySets.__get__ = lambda *_: "got"
print(field(full))


def code(character):
    return ord(character)


print(
    sum(code(bytes([n])) for n in range(256)), code("é"), attempt(code, b""), attempt(code, b"ab")
)
