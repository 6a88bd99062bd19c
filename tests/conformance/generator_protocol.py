"""A hot generator honours send, throw, close, yield from and return values, and shows its
suspended state.
"""

import inspect
import traceback


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def where(error):
    return [
        (f.name, f.lineno, f.colno, f.end_colno) for f in traceback.extract_tb(error.__traceback__)
    ]


def averager(log):
    total = count = 0
    try:
        while True:
            try:
                value = yield total
            except KeyError:
                total = -total
                continue
            if value is None:
                return count
            total += value
            count += 1
    finally:
        log.append(("finally", count))


def delegate(log):
    count = yield from averager(log)
    yield f"after {count}"


def heated(make):
    log = []
    gen = make(log)
    next(gen)
    for i in range(5000):
        gen.send(i)
    return gen, log


ACTIONS = [
    lambda g: g.send(0.5),
    lambda g: g.send(2**63),
    lambda g: g.send("x"),
    lambda g: g.send(None),
    lambda g: g.throw(KeyError()),
    lambda g: g.throw(OSError("stop")),
    lambda g: g.throw(StopIteration()),
    lambda g: g.close(),
]
for make in (averager, delegate):
    for action in ACTIONS:
        gen, log = heated(make)
        print(attempt(action, gen), inspect.getgeneratorstate(gen), log, attempt(gen.send, 1))
gen, log = heated(averager)
print(gen.gi_frame.f_lineno, gen.gi_frame.f_locals["total"], gen.gi_frame.f_locals["count"])
gen, log = heated(delegate)
del gen
print(log)


def quotients(divisors):
    for d in divisors:
        yield 100 // d


def consume(gen, stop):
    total = 0
    for value in gen:
        if value == stop:
            break
        total += value
    return total


gen = quotients([1] * 20000 + [2, 4, 5])
print(consume(gen, 50), list(gen))
try:
    consume(quotients([1] * 20000 + [0]), None)
except ZeroDivisionError as error:
    print(where(error))


def reentrant(n):
    for i in range(n):
        yield i
    yield next(me)


me = reentrant(20000)
print(attempt(consume, me, None))
