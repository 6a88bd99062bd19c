"""Operands that an instruction was not meant for, after it has been given proper ones."""

import sys

HOT = 300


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
# In these two, what is left depends on whether the interpreter has specialized the loop.
if sys.version_info[:2] not in [(3, 13), (3, 14)]:
    print(list(iterator))
