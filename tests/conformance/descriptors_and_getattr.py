"""Properties, descriptors, __getattr__ and __getattribute__ run on every access, in the
usual priority.
"""

import functools
import operator
from itertools import chain, groupby, islice


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


class Account:
    def __init__(self):
        self.balance = 5


class NonData:
    def __get__(self, instance, owner):
        return "descriptor"


def read(steps, account):
    return [account.balance for _ in steps]


account = Account()
print(
    runs(
        read(
            ticks(
                4500,
                lambda: setattr(Account, "balance", property(lambda self: "property")),
                lambda: setattr(Account, "balance", NonData()),
                lambda: setattr(NonData, "__set__", lambda *args: None),
                lambda: delattr(Account, "balance"),
                lambda: setattr(Account, "__getattr__", lambda self, name: "no " + name),
                lambda: delattr(account, "balance"),
                lambda: setattr(Account, "__getattribute__", lambda self, name: "always"),
            ),
            account,
        )
    )
)


class Meter:
    def __init__(self):
        self.reads = 0

    @property
    def level(self):
        self.reads += 1
        if self.reads > 18000:
            raise AttributeError("worn out")
        return self.reads

    def __getattr__(self, name):
        return -1

    @functools.cached_property
    def snapshot(self):
        return self.reads


def sample(meter, steps):
    total = 0
    for _ in steps:
        meter.level
        total += meter.level + meter.snapshot
    return total, meter.reads


meter = Meter()
print(sample(meter, ticks(4600, lambda: delattr(meter, "snapshot"))))


class Box:
    pass


def write(steps, box):
    total = 0
    for _ in steps:
        box.value = 3
        total += box.value
    return total


print(
    write(
        ticks(
            9000,
            lambda: setattr(
                Box, "__setattr__", lambda self, name, v: object.__setattr__(self, name, v * 2)
            ),
        ),
        Box(),
    )
)
del Box.__setattr__
print(attempt(write, ticks(9000, lambda: setattr(Box, "value", property(lambda self: 0))), Box()))
