"""Generators whose turns are built into the loops that ask for them."""

import gc
import sys
import traceback
import weakref

log = []
is_late = False


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        caller = sys._getframe(1)
        log.append((self.name, caller.f_code.co_name, caller.f_lineno))


def state(generator):
    frame = generator.gi_frame
    shown = frame and {name: type(it).__name__ for name, it in frame.f_locals.items()}
    return generator.gi_running, generator.gi_suspended, frame and frame.f_lineno, shown


def counting(n):
    k = 0
    while k < n:
        yield k
        k += 1


def pairs(n):
    for k in range(n):
        pair = k, k * 0.5
        yield pair
        yield -k, pair[1]


def filtering(n):
    return (k * n for k in range(3 * n) if k % 3 == 0)


def holding(n):
    first, _second = ([], []) if not is_late else (Noisy("first"), Noisy("second"))
    for k in range(n):
        first = Noisy(k) if is_late else [k]
        yield k


def growing(n):
    value = 2**61 if is_late else 1
    for _ in range(n):
        value *= 3
        yield value


def failing(n):
    for k in range(n):
        yield 6 // (k - 2 if is_late else 1)


def stopping(n):
    for k in range(n):
        yield next(iter([] if is_late and k == 1 else [k]))


def returning(n):
    yield n
    return Noisy("result") if is_late else None


def looking(n):
    for k in range(n):
        yield sorted([k, 1]) if not is_late else [it[1:3] for it in traceback.extract_stack()]


def guarded(n):
    try:
        for k in range(n):
            yield 6 // (k - 1 if is_late else 1)
    except ZeroDivisionError:
        yield repr(sys.exception())
        yield repr(sys.exception())
    finally:
        log.append("finally")


def nested(n):
    for a, b in pairs(n):
        yield a + b


def recursive(n):
    if n:
        for k in recursive(n - 1):  # noqa: UP028
            yield k
    yield n


def delegating(n):
    yield n
    yield from counting(n)
    yield from range(2)


def reentering(n):
    for k in range(n):
        if is_late:
            for _ in current:  # noqa: F821
                pass
        yield k


def collecting(n):
    for k in range(n):
        held = [[k]]
        yield gc.collect(0) * 0 + held[0][0]


LOOPS = """
def whole(generator):
    seen = []
    for item in generator:
        seen.append(item)
    return seen, sys.exception()

def part(generator):
    for item in generator:
        if is_late:
            log.append(state(generator))
            break
    return [item for item in generator]

def alone(make):
    last = None
    for last in make(3):
        pass
    return last

def within(generator):
    return whole(generator)
"""

MAKERS = [
    counting, pairs, filtering, holding, growing, failing, stopping, returning, looking, guarded,
    nested, recursive, delegating, reentering, collecting,
]  # fmt: skip
for make in MAKERS:
    exec(LOOPS)  # Each generator gets loops of its own.
    for call in range(135):
        is_late = call >= 125
        for name in "whole", "part", "alone", "within":
            current = make(4)
            try:
                log.append(repr(globals()[name](make if name == "alone" else current)))
            except Exception as error:
                log.append(
                    (repr(error), [it[1:3] for it in traceback.extract_tb(error.__traceback__)])
                )
            log.append(state(current))
            reference = weakref.ref(current)
            del current
            log.append(reference() is None)
        if call in (0, 124, 125, 134):
            print(make.__name__, log)
        log.clear()
