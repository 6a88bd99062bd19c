"""except* splits, re-raises and wraps exceptions correctly when a hot function first meets them."""

import traceback
from itertools import groupby


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def where(error):
    return [
        (f.name, f.lineno, f.colno, f.end_colno) for f in traceback.extract_tb(error.__traceback__)
    ]


def work(errors, value):
    if errors is not None:
        raise errors
    return value + 1


def handle(errors):
    state = 0
    try:
        state += 1
        state = work(errors, state)
    except* ValueError as group:
        state += 10 * len(group.exceptions)
    except* KeyError:
        raise
    except* TypeError as group:
        raise RuntimeError(state) from group
    else:
        state += 0.5
    finally:
        state = -state
    return state


def outcome(errors):
    try:
        return handle(errors)
    except Exception as error:
        return repr(error), repr(error.__cause__), where(error)


CASES = [
    ValueError("bare"),
    ExceptionGroup("two", [ValueError(1), ValueError(2)]),
    ExceptionGroup("mixed", [ValueError(1), KeyError(2), OSError(3)]),
    ExceptionGroup("nested", [ExceptionGroup("inner", [TypeError(1), ValueError(2)]), KeyError(3)]),
    OSError("unmatched"),
]
for case in CASES:
    print(runs([outcome(errors) for errors in [None] * 4500 + [case]]))
print(
    runs([outcome(ExceptionGroup("often", [ValueError(i)] * (1 + i // 4999))) for i in range(5000)])
)
