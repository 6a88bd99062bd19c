"""Loops that do several iterations at once give the same bits, at every size of vector."""

import pytest
from loop_support import Loop, Table, each

VECTORS = {"default": {}, "sse2": {"PELAMIS_VECTORS": "sse2"}, "off": {"PELAMIS_VECTORS": "off"}}
MAP = each("b[i] = a[i] * 0.3 + 0.7")
INNER = "i in range(1, len(a) - 1)"


def pair(dtype="f8"):
    return f"a = ramp('{dtype}'); b = np.zeros_like(a)"


def reduction(dtype, statement, change="", reports=""):
    body = each(statement, "total = 0", "return total")
    return Loop(f"a = ramp('{dtype}')", body, change, reports)


VECTORIZED = {
    "map of float64": Loop(pair(), MAP),
    "map of float32": Loop(pair("f4"), MAP),
    "map of int32": Loop(pair("i4"), each("b[i] = (a[i] + 5) ^ 3")),
    "map of int64": Loop(pair("i8"), each("b[i] = a[i] + a[i] - 7")),
    "map in place": Loop(pair(), each("a[i] = np.sqrt(a[i]) / 3")),
    "stencil": Loop(pair(), each("b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3", over=INNER)),
    "stencil on a grid": Loop(
        "a = ramp('f8', (9, 23)); b = np.zeros_like(a)",
        each(
            "for j in range(1, 22): b[i, j] = a[i - 1, j] + a[i + 1, j] - a[i, j - 1]", over=INNER
        ),
    ),
    "select": Loop(pair(), each("b[i] = a[i] if a[i] > 5 else -a[i]"), "a[70] = np.nan"),
    "branches": Loop(pair("u1"), each("if a[i] > 5: b[i] = 255\nelse: b[i] = 0")),
    "sum": reduction("i8", "total += a[i]"),
    "count": reduction("f8", "if a[i] > 5: total += 1"),
    "maximum": reduction("i4", "total = max(total, a[i])", "a[-1] = 99"),
    "minimum by a test": reduction("i8", "x = -a[i]\nif x < total: total = x", "a[70] = 99"),
    "items of a bytearray": Loop(
        "a = bytearray(range(N))", each("total += x", "total = 0", "return total", "x in a")
    ),
    "items of an array.array": Loop(
        "a = array('h', range(N))",
        each("total ^= x", "total = 0", "return total", "x in a"),
        "a = array('q', a)",
    ),
    "a sum overflows midway": reduction(
        "i8", "total += a[i]", "a[70:72] = 2**62; a[72:74] = -2**62", "overflow"
    ),
    "a lane overflows": Loop(pair("i4"), each("b[i] = a[i] + 5"), "a[70] = 2**31 - 1", "overflow"),
    "a lane divides by zero": Loop(
        pair(), each("b[i] = 1 / a[i]"), "a[70] = 0; np.seterr(all='raise')", "divide.*i = 70"
    ),
    "a lane is out of bounds": Loop(pair(), MAP, "b = b[:70]", "IndexError.*i = 70"),
    "tails": Loop(
        "a = ramp('f4'); b = np.zeros((20, 24), 'f4')",
        each("for i in range(n): b[n, i] = a[i] * 0.3", over="n in range(20)"),
    ),
    **{
        f"target {shift} ahead": Loop(
            f"{pair()}; c = ramp('f8', N + 20)", MAP, f"a = c[10:][:N]; b = c[{10 + shift}:][:N]"
        )
        for shift in [-1, 0, 1, 3, 4]
    },
    "array.array": Loop("a = array('d', ramp()); b = array('d', a)", MAP, "b = a"),
    "sum of array.array": Loop(
        "a = array('i', ramp('i4'))", each("total += a[i]", "total = 0", "return total")
    ),
    "bytearray": Loop(
        "a = bytearray(range(N))", each("a[i] = a[i] + 9"), "a[70] = 250", "ValueError.*i = 70"
    ),
    "memoryview": Loop(
        "a = memoryview(array('d', ramp())); b = memoryview(array('d', a))",
        MAP,
        "b = a[1:]; a = a[:-1]",
    ),
    "read-only memoryview": Loop(
        "a = memoryview(bytearray(range(N)))", each("a[i] ^= 5"), "a = a.toreadonly()", "TypeError"
    ),
}

# Nothing can be read beyond `a`, whose bounds checks the loop's own test makes needless.
FENCED = """
def fenced(length):
    import ctypes, mmap
    cells = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), 'i8')
    fence = ctypes.c_void_p(cells.ctypes.data + mmap.PAGESIZE)
    assert ctypes.CDLL(None).mprotect(fence, mmap.PAGESIZE, 0) == 0
    return cells[: mmap.PAGESIZE // 8][-length:]
"""
VECTORIZED |= {
    f"{test} at {length}": Loop(
        f"a = fenced({length}); b = ramp('i8')",
        each(f"if {test}: break\nb[i] = a[i]", over="i in range(len(b))"),
        helpers=FENCED,
    )
    for test in ["i >= len(a)", "len(a) <= i", "not i < len(a)"]
    for length in [118, 120]
}

# Lanes would change the order of these operations, and so their results.
SCALAR = {
    "sum of floats": reduction("f8", "total += a[i] / 7"),
    "recurrence": Loop(pair(), each("a[i] = a[i - 1] * 0.3 + a[i]", over=INNER)),
}

TABLE = Table(VECTORIZED | SCALAR)


@pytest.mark.parametrize("vectors", VECTORS)
@pytest.mark.parametrize("name", TABLE.loops)
def test_loop(runs, name, vectors):
    trace = TABLE.check_native(runs, name, **VECTORS[vectors])
    assert (trace.total("vectorized") > 0) == (name in VECTORIZED and vectors != "off")
