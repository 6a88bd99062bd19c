"""Special methods that native code calls itself behave as they do when CPython calls them."""

import abc
import sys
import traceback

log = []


class Noisy:
    def __del__(self):
        log.append("argument")


class Keeps:
    def __init__(self, first, second=2, *rest, named=3):
        self.seen = (type(first).__name__, second, rest, named)
        del first
        log.append(sys._getframe(1).f_code.co_name)

    def __getitem__(self, key):
        log.append("get")
        return self.seen

    def __setitem__(self, key, value):
        del key, value
        log.append("set")
        return Noisy()

    def __del__(self):
        log.append("instance")


class Returns(Keeps):
    def __init__(self, *_):
        return 7


class Yields:
    def __init__(self, *_):
        yield

    def __getitem__(self, key):
        yield key


class Needs:
    __init__ = __getitem__ = __setitem__ = lambda self: None


class Static(Keeps):
    __getitem__ = __setitem__ = staticmethod(lambda *given: len(given))


class Abstract(Keeps):
    pass


class Made(Keeps):
    def __new__(cls, *_, **__):
        return "made"


class Table(dict):
    def __missing__(self, key):
        return "missing"


class Shape(Keeps, abc.ABC):
    pass


class Slotted:
    __slots__ = ("seen",)
    __init__ = Keeps.__init__


class Guarded(Keeps):
    def __getattribute__(self, name):
        log.append(name)
        return object.__getattribute__(self, name)


class Computed(Keeps):
    seen = property(lambda self: self.absent, lambda *_: None)


class Rescued(Computed):
    def __getattr__(self, name):
        if name == "absent":
            raise AttributeError(name)
        return name


def construct(class_):
    return class_(Noisy()).seen, class_(1, 5, 6, named=4).seen, class_(second=0, first=1).seen


def index(class_):
    instance = class_.__new__(class_)
    instance.seen = ()
    result = instance[Noisy()]
    instance[Noisy()] = Noisy()
    return type(result).__name__, instance[1:2] is None


def outcome(operation, class_):
    log.clear()
    try:
        result = operation(class_)
    except Exception as error:
        result = (
            repr(error),
            [(it.name, it.lineno) for it in traceback.extract_tb(error.__traceback__)],
        )
    return f"{class_.__name__} {result} {log}"


Abstract.__abstractmethods__ = frozenset("f")
classes = (Keeps, Returns, Yields, Needs, Static, Abstract, Made, Table, Shape)
classes += (Slotted, Guarded, Computed, Rescued)
for operation in (construct, index):
    print(*sorted({outcome(operation, it) for _ in range(40) for it in classes}), sep="\n")
Keeps.__init__ = Keeps.__getitem__ = lambda *_, **__: None
del Keeps.__setitem__
print(outcome(construct, Keeps), outcome(index, Keeps))
