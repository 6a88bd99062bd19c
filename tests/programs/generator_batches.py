"""Generators that run ahead of the built-ins which consume them."""

import gc
import sys
import traceback

log = []


class Loud:
    """It tells whenever a consumer looks at it."""

    def __init__(self, value):
        self.value = value

    def __del__(self):
        log.append(("del", self.value, sys._getframe(1).f_code.co_name))

    def __repr__(self):
        return f"Loud({self.value})"

    def __hash__(self):
        log.append(("hash", self.value))
        return hash(self.value)

    def __eq__(self, other):
        log.append(("eq", self.value, repr(other)))
        return self.value == other

    def __lt__(self, other):
        log.append(("lt", self.value, repr(other)))
        return False

    __gt__ = __lt__

    def __add__(self, other):
        log.append(("add", self.value, repr(other)))
        return self

    __radd__ = __add__

    def __bool__(self):
        log.append(("bool", self.value))
        return bool(self.value)


def items(values, ending=None):
    try:
        for value in values:
            log.append("next")
            yield Loud(value[0]) if type(value) is list else value
    finally:
        log.append("closed")
    if ending:
        return ending()


def fail():
    raise KeyError("last")


def stop():
    raise StopIteration


def consume(consumer, generator):
    return consumer(generator)


def attempt(consumer, values, ending=None):
    try:
        result = consume(consumer, items(values, ending))
        log.append(
            sorted(map(repr, result)) if isinstance(result, set | frozenset) else repr(result)
        )
    except Exception as error:
        log.append((repr(error), [it.lineno for it in traceback.extract_tb(error.__traceback__)]))
    outcome = log[:]
    log.clear()
    return outcome


CONSUMERS = [list, tuple, sorted, set, frozenset, min, max, sum, any, all, "-".join]
VALUES = [
    [],
    [1, 2, 3],
    [False, False, True, False],
    [True, True, 0, True],
    ["b", "a", "b", 1],
    [0.1] * 10 + [1e100, 1, -1e100],
    [1, 2, 0.1, 3, 0.2, -0.0],
    [-0.0],
    [2**62, 2**62, 0.1, 0.2, 0.3, -(2**62)],
    [2**63 - 1, -5, 5, 1, 0.5],
    [0.5, 10**400, 1],
    [1, [2], 2, 2, [1], 3],
    [[0], 1, 0, [0]],
    [(1, 2), (1, 2), (1, {}), 4],
    [1, None, 2],
    list(range(200)),
    [*range(61), [7], *range(70)],
]

for _ in range(110):
    for consumer in CONSUMERS[:2]:
        attempt(consumer, [1, [2], 3])
for consumer in CONSUMERS:
    for values in VALUES:
        for ending in None, fail, stop, lambda: Loud(9):
            print(attempt(consumer, values, ending))


def reentrant():
    yield 1
    yield consume(list, shared)


def delegating():
    yield 0
    yield from items([1, [2]])
    yield from (4, 5)


for call in range(150):
    shared = reentrant()
    try:
        consume(list, shared)
    except ValueError as error:
        log.append(repr(error))
    rest = (k for k in [False, True, False, 7])
    log.append((consume(any, rest), rest.gi_suspended, consume(list, rest), consume(sum, rest)))
    log.append(repr(consume(tuple, delegating())))
    if call % 49 == 0:
        print(log)
    log.clear()


def surveyed(kept):
    """It keeps every tuple there is, and so perhaps its consumer's arguments."""
    for k in range(10):
        if kept is not None and k == 3:
            kept += (it for it in gc.get_objects() if type(it) is tuple)
        yield k


def deep(levels):
    return levels and sum(map(deep, [levels - 1]))


kept = []
print({consume(max, surveyed(kept if call % 100 == 99 else None)) for call in range(300)}, deep(50))
gc.collect()
print(len({id(type(part)) for arguments in kept for part in arguments}) > 1)
kept.clear()
