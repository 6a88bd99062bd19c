"""A tracer or profiler switched on in the middle of a hot loop sees every later event."""

import cProfile
import sys
from collections import Counter
from functools import partial


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


def leaf(x):
    if x % 2:
        return abs(x)
    return -x


def loop(calls):
    total = 0
    for i, call in enumerate(calls):
        call()
        total += leaf(i)
    return total


events = []


def tracer(frame, event, arg):
    if frame.f_code.co_name in ("leaf", "loop"):
        events.append((frame.f_code.co_name, event, frame.f_lineno))
    return tracer


def start_tracing():
    sys._getframe(1).f_trace = tracer
    sys.settrace(tracer)


IDLE = [partial(int)]


def window(start, stop, length):
    return hooks(6000, start)[: 6001 + length] + [partial(stop)] + IDLE * 6000


print(loop(window(start_tracing, lambda: sys.settrace(None), 2)), events)
events.clear()
print(loop(window(lambda: sys.setprofile(tracer), lambda: sys.setprofile(None), 2)), events)
events.clear()
print(
    loop(window(start_tracing, lambda: sys.settrace(None), 6000)), sorted(Counter(events).items())
)

profile = cProfile.Profile()
print(loop(window(profile.enable, profile.disable, 6000)))
print([entry.callcount for entry in profile.getstats() if entry.code is leaf.__code__])
print(
    [
        entry.callcount
        for entry in profile.getstats()
        if isinstance(entry.code, str) and "abs" in entry.code
    ]
)
