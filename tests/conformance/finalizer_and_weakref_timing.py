"""Finalizers and weak reference callbacks run exactly when the last reference goes, in the
usual order.
"""

import operator
import weakref
from itertools import chain, groupby, islice


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


log = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


def use(thing):
    log.append("use")


def rebind():
    x = Noisy("first")
    log.append("made")
    x = Noisy("second")
    log.append("rebound")
    del x
    log.append("deleted")


def temporaries():
    use(Noisy("argument"))
    Noisy("discarded")
    log.append(Noisy("owner").name.upper())


def unused_locals():
    a, b = Noisy("a"), Noisy("b")
    guard = [Noisy("in list")]
    log.append("last statement")


def leaves_loop():
    for _ in [Noisy("one"), Noisy("two")]:
        break
    log.append("after loop")


def order(fn):
    log.clear()
    fn()
    log.append("returned")
    return " ".join(log)


for fn in (rebind, temporaries, unused_locals, leaves_loop):
    print(runs([order(fn) for _ in range(4500)]))


class Quiet:
    pass


def lifetime():
    thing = Quiet()
    reference = weakref.ref(thing, lambda _: log.append("callback"))
    log.append(str(reference() is thing))
    thing = None
    log.append(str(reference()))


print(runs([order(lifetime) for _ in range(4500)]))


def churn(steps):
    for i in steps:
        thing = Quiet()
        thing.number = i


log.clear()
churn(ticks(9000, lambda: setattr(Quiet, "__del__", lambda self: log.append(self.number))))
print(len(log), log[:3], log[-1])
