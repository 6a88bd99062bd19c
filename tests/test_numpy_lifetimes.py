"""Rows and numbers that compiled code does without are there, each once, whenever one looks."""

import pytest
from loop_support import Loop, Table, each

GRID = "a = ramp('f8', (N, 3))"
CUBE = "a = ramp('i8', (N, 2, 3))"
SHOW = "def show(): import sys; return sys._getframe(1).f_locals"


def rows(statement, over="i in range(len(a))", before="", setup=GRID, change="", reports=""):
    return Loop(setup, each(statement, f"t = 0\n{before}", "return t, row", over), change, reports)


NATIVE = {
    "in a local": rows("row = a[i]; t += row[0] * row[1]"),
    "that was a number": rows("row = a[i]; t += row[2]", before="row = 0.5", change="a = a[:0]"),
    "that was unbound": rows("t += row[0]", "row in a", change="a = a[:0]", reports="UnboundLocal"),
    "that was a row": rows("row = a[i]; row[0] += 1", before="row = a[-1]"),
    "on some iterations": rows("if i % 3: row = a[i]; t += row[1]"),
    "and the one before": rows("t += row[0] * a[i, 1]; row = a[i]", before="row = a[5]"),
    "of two indices": rows("for j in range(len(a[i])): row = a[i, j]; t += row[1]", setup=CUBE),
    "of rows": rows("for row in plane:\n    for x in row: t += x", "plane in a", setup=CUBE),
    "numbered": rows("for j, x in enumerate(row): t += x * j - i", "i, row in enumerate(a)"),
    "zipped": rows("for x, y in zip(row, other): t += x * y", "row, other in zip(a, a)"),
    "whose loop warns": rows(
        "for x in row: t += 1 / x", "row in a", change="a[70, 1] = 0", reports="divide by zero"
    ),
    "whose loop raises": rows(
        "for j, x in enumerate(row): t += a[int(x), j]",
        "i, row in enumerate(a)",
        change="a[70, 1] = N",
        reports="IndexError.*i = 70",
    ),
}

SHOWN = {
    "a second name": Loop(
        "a = np.random.default_rng(1).random((N, 20))",
        each(
            "low = 99.0\nfor j in range(1 + i % 20):\n    x = a[i, j] * 2\n"
            "    if x < low: low = x\n"
            "names = show(); same.append(names['low'] is names['x']); del names",
            "same = []",
            "return same",
        ),
        "a[::2] = np.arange(20, 0, -1)",
        helpers=SHOW,
    ),
    "a row in the frame": Loop(
        GRID,
        each("row = a[i]\nif i % 50 == 49: kept.append(show()['row'])", "kept = []", "return kept"),
        helpers=SHOW,
    ),
    "a row outlives its view": Loop(
        GRID,
        each(
            "view = a[:]; weakref.finalize(view, log.append, i)\n"
            "row = view[0]; view = None; t += len(log)",
            "import weakref; log = []; t = 0",
            "return t",
        ),
    ),
    "an array that a helper resizes": Loop(
        "a = ramp()",
        each("b[i] = a[i]; t += len(grown(i))", "b = a.copy(); t = 0", "return t"),
        helpers="def grown(n):\n    c = np.zeros(1)\n    c.resize(n)\n    return c",
    ),
}

TABLE = Table(NATIVE | SHOWN)


@pytest.mark.parametrize("name", NATIVE)
def test_a_row(runs, name):
    TABLE.check_native(runs, name)


@pytest.mark.parametrize("mode", ["eager", "stress"])
@pytest.mark.parametrize("name", TABLE.loops)
def test_nothing_shows(runs, name, mode):
    TABLE.compare(runs, name, mode)
