"""Closures share cells rather than values, and closures made from one code object stay distinct."""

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


def multiplier(factor):
    def multiply(x):
        return x * factor

    return multiply


double = multiplier(2)
print(
    runs(
        [
            fn(5)
            for fn in [double] * 9000 + [multiplier(3), multiplier(0.5), multiplier("a"), double]
        ]
    )
)
cell = double.__closure__[0]
seen = []


def collect(steps):
    for _ in steps:
        seen.append(double(5))


print(
    attempt(
        collect,
        ticks(
            4500,
            lambda: setattr(cell, "cell_contents", 2**62),
            lambda: delattr(cell, "cell_contents"),
        ),
    ),
    runs(seen),
)


def nonlocal_writer(n):
    total = 0

    def add(amount):
        nonlocal total
        total += amount

    def halve():
        nonlocal total
        total /= 2

    for i in ticks(n, halve):
        total += 1
        add(i)
    return total


print(nonlocal_writer(9000))


def late_binding(n):
    kept = []
    for i in range(n):
        late = lambda: i
        early = lambda i=i: i
        if late() + early() == 2 * (n - 10):
            kept += [late, early]
    return [fn() for fn in kept]


print(late_binding(20000))


def comprehension_scope(i):
    x = "outer"
    getters = [lambda: x for x in range(2)]
    lazy = (k + i for k in range(2))
    i = 100
    return x, getters[0](), list(lazy)


print(runs([comprehension_scope(i) for i in range(4500)]))
