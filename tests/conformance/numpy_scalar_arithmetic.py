"""NumPy scalars keep their dtype, wraparound, promotion and warnings in hot code."""

import warnings

import numpy as np


def clone(fn):
    """Copy fn with a new code object, so that each probe is compiled afresh."""
    return type(fn)(fn.__code__.replace(), fn.__globals__, None, fn.__defaults__, fn.__closure__)


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def drive(op, rows):
    for a, b in rows:
        result = op(a, b)
    return result


def probe(label, op, usual, edges):
    """For each edge, heat new copies of op and its calling loop, then end that loop on the edge."""
    warm = usual * (4500 // len(usual))
    for number, edge in enumerate(edges):
        result = attempt(clone(drive), clone(op), warm + [edge])
        print(label, number, type(result).__name__, ascii(result))


def total(values, start):
    for i in range(len(values)):
        start = start + values[i]
    return start


with np.errstate(all="ignore"):
    for dtype, fill in [
        ("int8", 3),
        ("uint8", 3),
        ("int32", 200000),
        ("int64", 2**63 // 11000),
        ("uint64", 2**64 // 11000),
        ("float32", 0.1),
        ("float64", 0.1),
        ("bool", True),
    ]:
        print(dtype, repr(clone(total)(np.full(12000, fill, dtype), 0)))
    I, F = np.int64, np.float64
    probe(
        "add",
        lambda a, b: a + b,
        [(I(1), 2)],
        [
            (np.uint8(200), 100),
            (np.uint8(1), 300),
            (np.uint64(1), I(1)),
            (np.float32(1), 0.1),
            (I(1), 2**63),
            (np.True_, np.True_),
        ],
    )
    probe(
        "floor",
        lambda a, b: (a // b, a % b),
        [(I(7), I(2))],
        [(I(-7), I(2)), (I(1), I(0)), (I(-(2**63)), I(-1))],
    )
    probe(
        "float",
        lambda a, b: (a / b, a**0.5, a < b),
        [(1.0, 2.0)],
        [(F(1), 0.0), (F(-4), 2.0), (1.0, F(0))],
    )
    probe("power", lambda a, b: a**b, [(I(2), 3)], [(I(2), 64), (I(2), -1)])


def multiply(a, b):
    return a * b


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    probe("warns", multiply, [(I(3), I(4))], [(I(2**62), I(4))])
    probe("warns", multiply, [(F(3), F(4))], [(F(1e308), F(10))])
    print([(w.category.__name__, str(w.message), w.lineno) for w in caught])
with np.errstate(all="raise"):
    probe("raises", multiply, [(F(3), F(4))], [(F(1e308), F(10)), (F(1e-308), F(1e-100))])
