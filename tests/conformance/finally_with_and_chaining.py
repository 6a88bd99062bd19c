"""finally, with, exception chaining and sys.exc_info behave as usual when a hot path first
raises.
"""

import sys
from itertools import groupby


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


def cleanup(divisors):
    total = finished = 0
    for d in divisors:
        try:
            try:
                total += 1
                total += 10 // d
                if d == 3:
                    continue
                if d == 4:
                    break
            finally:
                finished += 1
        except ZeroDivisionError:
            total = -total
        else:
            total += 100
    return total, finished


print(cleanup([1, 2] * 9000 + [0, 3, 1, 4, 1]))


class Guard:
    exits = 0

    def __enter__(self):
        return 5

    def __exit__(self, kind, error, tb):
        Guard.exits += 1
        if kind is TypeError:
            raise KeyError("from exit")
        return kind is ZeroDivisionError


def guarded(d):
    with Guard() as n:
        return n // d
    return "suppressed"


def translate(d):
    try:
        return guarded(d)
    except KeyError as error:
        if d is None:
            raise ValueError("explicit") from error
        if d == "":
            raise ValueError("hidden") from None
        raise


def describe(d):
    try:
        return translate(d)
    except Exception as e:
        return repr(e), repr(e.__cause__), type(e.__context__).__name__, e.__suppress_context__


print(runs([describe(d) for edge in (0, None, "", "x") for d in [1] * 4500 + [edge]]), Guard.exits)


def lookup(table, key):
    try:
        return table[key]
    except KeyError as error:
        return type(error.__context__).__name__


def inside_handler(keys):
    try:
        raise OSError("outer")
    except OSError:
        return [(lookup({1: 1}, key), sys.exc_info()[0].__name__) for key in keys]


print(runs(inside_handler([1] * 9000 + [2, 1])), sys.exc_info())
