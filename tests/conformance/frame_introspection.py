"""sys._getframe, locals(), eval and a caller's f_locals show the live state of hot and
inlined frames.
"""

import sys
from functools import partial
from itertools import groupby


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def numbers(mapping):
    return sorted((k, v) for k, v in mapping.items() if isinstance(v, (int, float)))


def report():
    frame = sys._getframe(1)
    while frame.f_code.co_name != "<module>":
        print(" ", frame.f_code.co_name, frame.f_lineno, numbers(frame.f_locals))
        frame = frame.f_back


def inner(x, call):
    never_read = x * 3
    half = x / 2
    call()
    return half


def outer(calls):
    total, index = 0.0, 0
    for call in calls:
        index += 1
        total += inner(index, call)
    return total


print(outer(hooks(6000, report, report)))


def own_locals(n):
    total = 0
    for i in range(n):
        square = i * i
        total += square
        if i == n - 2:
            print(numbers(locals()), eval("square - i"), dir())
    return total


print(own_locals(20000))


def caller_value(name):
    return sys._getframe(1).f_locals[name]


def read_by_callee(n):
    total = 0
    for i in range(n):
        hidden = i + 0.5
        total += caller_value("hidden")
    return total


print(read_by_callee(9000))


def own_frame(x):
    y = x + 1
    return sys._getframe()


frames = [own_frame(i) for i in range(5000)]
print(frames[-1] is frames[-2], numbers(frames[-1].f_locals), frames[-1].f_lineno)


def line_numbers(n):
    frame = sys._getframe()
    seen = []
    for _ in range(n):
        first = frame.f_lineno
        seen.append((frame.f_lineno - first, frame is sys._getframe()))
    return seen


print(runs(line_numbers(9000)))
