"""A traceback names every inlined frame with its exact line, columns and local variables."""

import traceback


def where(error):
    return [
        (f.name, f.lineno, f.colno, f.end_colno) for f in traceback.extract_tb(error.__traceback__)
    ]


def clone(fn):
    """Copy fn with a new code object, so that each probe is compiled afresh."""
    return type(fn)(fn.__code__.replace(), fn.__globals__, None, fn.__defaults__, fn.__closure__)


def ratio(a, b):
    scaled = a * 2.0
    return scaled / b


def pick(values, i):
    return ratio(i, values[i]) + ratio(1, values[i] - 5)


def outer(values, n):
    total = 0.0
    for i in range(n):
        total += 1.0
        total += pick(values, i)
    return total


def numbers(frame):
    return {k: v for k, v in frame.f_locals.items() if isinstance(v, (int, float))}


for last in ([0], [5], [None], []):
    try:
        clone(outer)([2] * 9000 + last, 9001)
    except Exception as error:
        print(type(error).__name__, error, where(error))
        print([numbers(frame) for frame, _ in traceback.walk_tb(error.__traceback__.tb_next)])


class Reading:
    def __init__(self, raw):
        self.value = 100 // raw

    @property
    def inverse(self):
        return 1 / self.value

    def __add__(self, other):
        return self.inverse + other


def spread(raws):
    # fmt: off
    return [
        Reading(
            raw
        )
        + 1
        for raw in raws
    ]
    # fmt: on


for last in (0, 101):
    try:
        spread([4] * 9000 + [last])
    except ZeroDivisionError as error:
        print(where(error))
