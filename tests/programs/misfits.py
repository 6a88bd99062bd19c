"""Operands that an instruction was not meant for, after it has been given proper ones."""

HOT = 300


class Loud:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        if is_loud:
            print("released", self.name)

    def method(self, first, second):
        pass


def anything(*_, **__):
    pass


def one(first):
    pass


def named(first, second, *, key):
    pass


def gathering(first, *rest, needed):
    pass


def miscall(callee):
    try:
        callee(Loud(1), Loud(2), Loud(3))
    except TypeError as error:
        is_loud and print(error)
    try:
        callee(Loud(1), Loud(2), other=Loud(3), first=Loud(4))
    except TypeError as error:
        is_loud and print(error)
    try:
        Loud(0).method(Loud(1), Loud(2), Loud(3))
    except TypeError as error:
        is_loud and print(error)


for callee in (one, named, gathering):
    for turn in range(HOT + 1):
        is_loud = turn == HOT
        miscall(callee if turn % 2 == 0 else anything)


class Base:
    label = "base"


class Derived(Base):
    def inherited(self):
        return super(Derived, self).label  # noqa: UP008


for receiver in [Derived()] * HOT + [None]:
    try:
        label = Derived.inherited(receiver)
    except (AttributeError, TypeError) as error:
        print(label, repr(error))


def drain(iterator):
    for _ in iterator:
        pass


for position in [0] * HOT + [-1]:
    iterator = iter([1, 2])
    iterator.__setstate__(position)
    drain(iterator)
iterator.__setstate__(0)
print(list(iterator))
