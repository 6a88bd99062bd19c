"""Warnings and log records raised under inlined calls name the right function and line."""

import collections
import logging
import sys
import warnings


def check(value, level):
    if value < 0:
        warnings.warn(f"negative at level {level}", UserWarning, stacklevel=level)
    return value


def middle(value, level):
    return check(value, level) + 1


def outer(values, level):
    total = 0
    for value in values:
        total += middle(value, level)
    return total


for level in (1, 2, 3, 4):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        print(outer([1] * 6000 + [-1, -1], level), [(str(w.message), w.lineno) for w in caught])
with warnings.catch_warnings():
    warnings.simplefilter("error")
    try:
        outer([1] * 6000 + [-1], 2)
    except UserWarning as error:
        print("raised", error)

logging.basicConfig(
    stream=sys.stdout, format="%(funcName)s:%(lineno)d %(message)s", level=logging.INFO
)
logger = logging.getLogger("corpus")


def record(level, i):
    logger.log(level, "own %d", i)
    logger.log(level, "caller %d", i, stacklevel=2)


def process(levels):
    for i, level in enumerate(levels):
        record(level, i)


process([logging.DEBUG] * 9000 + [logging.INFO])


def maybe_type(i):
    return collections.namedtuple("Row", "a") if i == 8999 else None


print([maybe_type(i) for i in range(9000)][-1].__module__)
