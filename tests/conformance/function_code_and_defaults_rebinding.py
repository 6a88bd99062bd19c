"""A callee whose __code__, __defaults__ or __kwdefaults__ changes is called in its new form
at once.
"""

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


def price(amount, tax=2, *, fee=1):
    return amount * tax + fee


def discount(amount, tax=0, *, fee=0):
    return amount - tax - fee


def as_generator(amount, tax=0, *, fee=0):
    yield amount


def too_many(amount, extra, tax, *, fee):
    return 0


def collect(steps, seen):
    for _ in steps:
        seen.append(price(10))


def show(label, *changes):
    seen = []
    print(label, attempt(collect, ticks(4500, *changes), seen), runs(seen))


show(
    "defaults",
    lambda: setattr(price, "__defaults__", (3,)),
    lambda: setattr(price, "__defaults__", (7, 0.5)),
    lambda: setattr(price, "__defaults__", None),
)
price.__defaults__ = (2,)
show(
    "keyword defaults",
    lambda: setattr(price, "__kwdefaults__", {"fee": 5}),
    lambda: price.__kwdefaults__.update(fee=6),
    lambda: price.__kwdefaults__.clear(),
)
price.__kwdefaults__ = {"fee": 1}
original = price.__code__
show(
    "code",
    lambda: setattr(price, "__code__", discount.__code__),
    lambda: setattr(price, "__code__", original),
    lambda: setattr(price, "__code__", too_many.__code__),
)
price.__code__ = original


def replacement(steps):
    return "replacement"


def running(steps):
    total = 0
    for i in steps:
        total += i
    return total


print(
    running(ticks(10000, lambda: setattr(running, "__code__", replacement.__code__))), running(())
)


def remember(x, history=[]):
    history.append(x)
    return len(history)


print(sum(remember(i) for i in ticks(4500, remember.__defaults__[0].clear)))
