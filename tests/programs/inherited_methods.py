"""`super`, bound methods and cells, where compiled code does without the objects."""

import sys

log = []


class Base:
    def __init__(self, x):
        self.x = x

    def value(self, k=0):
        return self.x + k

    @classmethod
    def make(cls):
        return cls.__name__

    def __repr__(self):
        return f"{type(self).__name__}({vars(self)})"


class Left(Base):
    def __init__(self, x):
        super().__init__(x + 1)
        self.y = x

    def value(self, k=0):
        return super().value(k + 1) * 2

    def explicit(self, after):
        return super(after, self).value(3)

    def conditional(self, k):
        return super().value(k if k & 1 else -k)

    def rebound(self, other):
        self = other
        return super().value()

    def captured(self):
        return super().value() + (lambda: self.x)()

    @classmethod
    def make(cls):
        return super().make() + "!"


class Right(Base):
    def value(self, k=0):
        return super().value(k) - 100


class Both(Left, Right):
    pass


def bound(instance, k):
    method = instance.value
    same = method
    if k > 10**6:
        log.append((method is same, method == instance.value, method.__self__ is instance))
    return method(k * k * k * k)


def celled(k, is_late):
    total = k * 0.5
    total += k * k * k * k
    if is_late:
        log.append(sorted(sys._getframe().f_locals.items()))
        peek = lambda: (total, later)  # noqa: E731
        later = total
        log.append(peek())
    if k == 10**6 + 3:
        del total
    return total


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return repr(error)


def everything(kind, k, after, other, is_late):
    instance = kind(k)
    return (
        instance.value(k), instance.explicit(after), instance.conditional(k), kind(k).value(),
        instance.rebound(other or instance), instance.captured(), kind.make(),
        bound(instance, k), celled(k, is_late),
    )  # fmt: skip


def run(kind=Left, k=2, after=Left, other=None, is_late=False):
    for _ in range(3):
        print(attempt(everything, kind, k, after, other, is_late), log)
        log.clear()


for call in range(150):
    everything(Left, call, Left, None, False)
run()
run(k=10**6 + 1)
run(k=10**6 + 3)
run(is_late=True)
run(Both)
run(Both, after=Right)
run(after=Right)
run(after=7)
run(other=Right(1))
run(other=Both(5))
Base.value = lambda self, k=0: -k
run()
Right.value = staticmethod(lambda k=0: 7)
run(Both)
Left.__bases__ = (type("Other", (Base,), {"value": lambda self, k=0: 1000}),)
run()
Left.value.__closure__[0].cell_contents = Base
run()
del Left.value.__closure__[0].cell_contents
run()


class Listed:
    def value(self):
        return "old"


class Lister(type):
    def mro(cls):
        return [cls, Listed, object]


class Unrelated(metaclass=Lister):
    """It hears of no change to the class that it lists."""

    def value(self):
        return super().value()


def ask(instance):
    return instance.value()


unrelated = Unrelated()
print({ask(unrelated) for _ in range(300)})
Listed.value = lambda self: "new"
others = [lambda self: "another" for _ in range(5)]
print(ask(unrelated))
