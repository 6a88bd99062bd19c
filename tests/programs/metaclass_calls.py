"""Hot calls of classes whose metaclass is not `type`, and which change in use."""

import abc


class Meta(type):
    pass


class Other(type):
    def __call__(cls, *arguments):
        return "other"


class Loud:
    def __del__(self):
        print("argument died")


def make(cls, count):
    return [getattr(cls(number), "value", "none") for number in range(count)][-1]


def fresh(metaclass):
    class Box(metaclass=metaclass):
        def __init__(self, value):
            self.value = value
            if isinstance(value, Loud):
                del value, self.value
                print("initializer ends")

    def hot(argument=int):
        return Box(argument())

    for _ in range(300):
        assert hot().value == 0
    return Box, hot


box, hot = fresh(Meta)
hot(Loud)
Meta.__call__ = lambda cls, value: ("called", value)
print(hot())
del Meta.__call__
print(hot().value)

box, hot = fresh(Meta)
box.__class__ = Other
print(hot())

box, hot = fresh(abc.ABCMeta)
box.__abstractmethods__ = frozenset({"missing"})
try:
    hot()
except TypeError as error:
    print(error)
print(make(fresh(abc.ABCMeta)[0], 500))
