"""Code that has learned how a class behaves meets the same class after it has changed."""

import enum
from collections import defaultdict, deque, namedtuple


def ask(one, other):
    return bool(one), not one, one == other, one != other, one in [other], one in (other, one)


def measure(container):
    return len(container), 1 if container else 0


def fresh(function):
    function.__code__ = function.__code__.replace()
    return function


def heated(function, *arguments):
    fresh(function)
    for _ in range(150):
        result = function(*arguments)
    return result


CHANGES = {"__bool__": lambda _: False, "__len__": lambda _: 0, "__eq__": lambda *_: "equal"}
for name, method in CHANGES.items():
    for base in [object, list, tuple, dict, deque, set, int, float, str]:
        Base = type("Base", (base,), {})
        Kind = type("Kind", (Base,), {})
        one, other = Kind(), Kind()
        print(heated(ask, one, other), ask(one, None), ask(one, one), ask(one, base()))
        heated(ask, one, other)
        setattr(Base, name, method)
        print(ask(one, other))

for empty, grow in [
    (deque(), lambda it: it.append(1)),
    (defaultdict(int), lambda it: it[len(it)]),
    (set(), lambda it: it.add(len(it))),
    (type("Rows", (list,), {})(), lambda it: it.append(1)),
]:

    def fill(container, grow=grow):
        container.clear()
        return [(len(container), grow(container), len(container)) for _ in range(3)]

    print(heated(measure, empty), heated(fill, empty), measure(empty))


def truths(values):
    return [1 if value else 0 for value in values]


for values in [[None, "", "a"], [0, 2.5, None], [(), [1], False], [object(), {}, None]]:
    print(heated(truths, values), truths([2**70, 0.0, b"", range(0), NotImplementedError]))


class Colour(enum.Enum):
    RED = 1


class Meta(type):
    pass


class Marker:
    pass


class Holder(metaclass=Meta):
    marker = Marker()
    build = classmethod(lambda cls: cls.__name__)


def members():
    return Colour.RED.name, type(Holder.marker).__name__, Holder.build()


print(heated(members))
Marker.__get__ = lambda *_: 5
print(members(), heated(members))
Meta.marker = property(lambda _: "from the metaclass")
print(members())


def call(instance):
    return instance.describe()


for base in [object, list, Exception]:
    for has_dict in [False, True]:
        instance = type("Shadowed", (base,), {"describe": lambda _: "class"})()
        if has_dict:
            vars(instance)["other"] = 1
        print(heated(call, instance), call(type(instance)()))
        heated(call, instance)
        instance.describe = lambda: "instance"
        print(call(instance))

Pair = namedtuple("Pair", "left right")
Number, Text = type("Number", (int,), {}), type("Text", (str,), {})
KEYS = [0, -1, -2, 2**61 - 1, -(2**61), 2**63 - 1, 5.0, True, (1, "a"), "a", None, 2**64]
TABLE = {key: index for index, key in enumerate(KEYS)}


def seek(key):
    return TABLE.get(key), key in set(KEYS), key in KEYS


def seek_computed(number, members=frozenset(KEYS)):
    return TABLE.get(number + 0), number + 0 in members


for key in [Number(5), Number(6), Text("a"), Pair(True, Text("a")), Pair(1, 2), None]:
    print(heated(seek, key))
for number in [0, 1, 5, -1, -2, -3, 2**61 - 1, 2**61, -(2**61), 2**63 - 1, 8]:
    print(heated(seek_computed, number), heated(lambda it: hash(it), number))
