"""Loops in a module body, class body or exec keep their variables in the real namespace at
every step.
"""

from functools import partial


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


total = 2**63 - 20000
for i in range(20010):
    total += 1
print(i, total)


def peek():
    return counter * 2


counter = observed = 0
while counter < 20000:
    counter += 1
    observed += peek()
print(counter, observed)


def meddle():
    print("seen", globals()["level"])
    globals()["level"] = 0.5


level = 0
for call in hooks(9000, meddle):
    level += 1
    call()
print(level)

try:
    for divisor in range(20000, -1, -1):
        before = divisor
        after = 20000 // divisor
except ZeroDivisionError:
    print(before, after)

step = 1


class Table:
    entries = 0
    for index in range(20000):
        entries += step
        if index == 19000:
            step = 0.25


print(Table.entries, Table.index, Table.step, step)


class Counting(dict):
    writes = 0

    def __setitem__(self, key, value):
        self.writes += 1
        super().__setitem__(key, value)


code = compile("x = 0\nfor k in range(15000):\n    x += step", "<loop>", "exec")
for namespace in ({}, {"step": 3}, Counting()):
    exec(code, globals(), namespace)
    print(namespace, getattr(namespace, "writes", None))
