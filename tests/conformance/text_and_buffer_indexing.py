"""Indexing str, bytes, bytearray, array and memoryview checks bounds, widths, ranges and
buffer state.
"""

from array import array
from functools import partial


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


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


probe(
    "str",
    lambda a, b: (a[b], ord(a[b]), len(a)),
    [("plain", 1)],
    [
        ("caf\xe9", 3),
        ("\u20ac5", 0),
        ("a\U0001f40d", -1),
        ("\ud800", 0),
        ("", 0),
        ("abc", -4),
        (b"abc", 0),
    ],
)
probe(
    "chr", lambda a, b: chr(a), [(65, 0)], [(n, 0) for n in (0, 255, 256, 0x10FFFF, 0x110000, -1)]
)
RAW = bytes([1, 200, 3, 255])
probe(
    "bytes",
    lambda a, b: a[b] + 100,
    [(RAW, 0)],
    [
        (RAW, 1),
        (RAW, -1),
        (RAW, 4),
        (memoryview(RAW).cast("b"), 1),
        (memoryview(RAW)[::-2], 0),
        (array("b", RAW), 3),
    ],
)


def store(a, b):
    a[0] = b
    return a[0]


for make in (
    lambda: bytearray(2),
    lambda: array("b", [0]),
    lambda: array("Q", [0]),
    lambda: memoryview(bytearray(4)).cast("i"),
):
    probe(
        "store",
        store,
        [(make(), 7)],
        [(make(), v) for v in (128, 256, -1, 2**31, 2**64 - 1, 2**64, True, 1.0)],
    )
probe(
    "store float",
    store,
    [(array("d", [0]), 0.1)],
    [
        (array("f", [0]), 0.1),
        (array("f", [0]), 1e300),
        (array("d", [0]), 2**53 + 1),
        (memoryview(RAW), 1),
    ],
)


def scan(data, calls):
    total = 0
    for i in range(len(data)):
        calls[i]()
        total += data[i]
    return total


data = bytearray([3]) * 9000
print(
    attempt(
        clone(scan), data, hooks(8000, lambda: data.__setitem__(slice(None), bytes([200]) * 100000))
    )
)
numbers = array("i", [3] * 9000)
print(attempt(clone(scan), numbers, hooks(8000, numbers.pop)))
view = memoryview(bytearray(9000))
print(attempt(clone(scan), view, hooks(8000, view.release)))
