"""What loops over NumPy's arrays contain, besides elements and arithmetic."""

import pytest
from loop_support import Loop, Table, each

PAIR = "a = ramp(); b = ramp('i4')"
GRID = "a = ramp('f8', (N, 3))"


def keep(setup, over, expression, change="", reports="", **options):
    body = each(f"kept.append({expression})", "kept = []", "return kept", over)
    return Loop(setup, body, change, reports, **options)


def apply(expression, change="", reports="", dtype="f8"):
    return keep(f"a = ramp('{dtype}')", "x in a", expression, change, reports)


HELPERS = """
def clamp(x, low, high): return low if x < low else min(x, high)
def mean(a, i): return (a[i - 1] + a[i]) / 2
def swap(a, i, j): a[i], a[j] = a[j], a[i]
"""
INLINED = {
    "helper of scalars": Loop(PAIR, each("a[i] = clamp(a[i], 2.0, 8.0)"), helpers=HELPERS),
    "helper that loads": Loop(PAIR, each("a[i] = mean(b, i)"), helpers=HELPERS),
    "helper that stores": Loop(PAIR, each("swap(a, i, b[i])"), helpers=HELPERS),
}

LOOPS = {
    "elements": keep(PAIR, "x in a", "x", "a = a[:0]"),
    "strided elements": keep("a = ramp('i2', 2 * N)[::-2]", "x in a", "x"),
    "elements stored ahead": Loop(PAIR, each("a[(i + 1) % N] += x", over="i, x in enumerate(a)")),
    "rows": keep(GRID, "row in a", "row[0] * row[-1] + len(row)"),
    "elements of rows": Loop(
        GRID, each("for x in row: total += x", "total = 0", "return total", "row in a")
    ),
    "stores through rows": Loop(GRID, each("row[1] = row[2] + i", over="i, row in enumerate(a)")),
    "a row that escapes is a view": Loop(
        GRID, each("row[0] += 1", after="return row, row.base is a.base", over="row in a"), calls=2
    ),
    "enumerate": keep(PAIR, "i, x in enumerate(b)", "(i, x)"),
    "enumerate from a start": keep(PAIR, "i, x in enumerate(a, 5)", "i * x"),
    "zip": keep(PAIR, "x, y in zip(a, b)", "x * y", "b = b[:70]"),
    "enumerate of zip": keep(PAIR, "i, (x, y) in enumerate(zip(a, b))", "x * y + i", calls=1),
    "range of elements": Loop(
        PAIR, each("for j in range(b[i], b[i] + 2): a[i] += j", after="return j")
    ),
    "shape": keep(
        GRID,
        "i in range(a.shape[0])",
        "(a.shape[1], a.shape[-1], a.size, a.ndim, len(a))",
        "a = ramp('f8', (N, 2, 4))",
    ),
    "unpacked shape": Loop(GRID, each("n, m = a.shape; a[i, m - 1] = n")),
    "int and float": apply("(int(x), int(-x), float(x))", "a[70] = np.inf", "OverflowError"),
    "builtins of ints": apply("(int(x), float(x), abs(x - 6), min(x, 5), max(x, 5))", dtype="i2"),
    "builtins of floats": apply("(abs(x - 6), min(x, 5.0), max(5.0, x))", "a[70] = np.nan"),
    "math": apply("(math.sin(x), math.exp(x), math.floor(x), math.isnan(x), math.atan2(x, 2))"),
    "math of float32": apply("(math.sqrt(x), math.log(x))", "a[70] = -1", "ValueError", "f4"),
    "ufuncs": apply("(np.exp(x), np.sin(x), np.tanh(x), np.floor(x), np.abs(-x), np.isnan(x))"),
    "ufuncs of float32": apply("(np.sqrt(x), np.exp(x), np.cos(x))", dtype="f4"),
    "ufuncs of two": apply(
        "(np.maximum(x, 5.0), np.minimum(x, 5.0), np.hypot(x, 2.0))", "a[70] = np.nan"
    ),
    "np.sqrt warns": apply("np.sqrt(x)", "a[70] = -1", "invalid value encountered in sqrt"),
    "np.log warns": apply("np.log(x)", "a[70] = 0", "divide by zero encountered in log"),
    "new arrays": Loop(
        PAIR,
        each("c[i] = d[i] + e[i]", "c = np.empty(N); d = np.zeros(N); e = a.copy()", "return c"),
        calls=4,
    ),
    **INLINED,
}

TABLE = Table(LOOPS)


@pytest.mark.parametrize("name", LOOPS)
def test_is_native(runs, name):
    trace = TABLE.check_native(runs, name)
    assert name not in INLINED or trace.total("inlined") > 0


def test_guards_may_fail_anywhere(runs):
    for name in LOOPS:
        TABLE.compare(runs, name, "stress")
