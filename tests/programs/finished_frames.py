"""A frame that outlives its call shows every local, and the line at which it returned."""

import sys


def only_objects(items):
    frame = sys._getframe()
    first, nothing, flag, text = items[0], None, items[0] > 1, "constant"
    if flag:
        return frame
    del text
    return frame


def with_unboxed_numbers(items):
    frame = sys._getframe()
    half = items[0] / 2
    same = half
    for index in range(1000, 1003):
        total = index + half
    return frame


for function in (only_objects, with_unboxed_numbers):
    seen = set()
    for call in range(20_000):
        frame = function([call % 3])
        variables = {name: value for name, value in frame.f_locals.items() if name != "frame"}
        seen.add(repr((frame.f_lineno, variables, variables.get("half") is variables.get("same"))))
    print(sorted(seen))
