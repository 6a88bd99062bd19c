"""How Pelamis meets NumPy, and how soon a first call runs natively."""

import re

import pytest
from loop_support import Loop, Table, each

FIRST_CALL = """
import numpy as np

def probe(a, b):
    total = 0
    for {over}:
        total += {term}
    return total

print(repr(probe(np.arange(600_000) / 7, np.ones(600_000, "f4"))))
"""


@pytest.mark.parametrize(
    ("over", "term"),
    [
        ("i in range(len(a))", "a[i] * b[i]"),
        ("x in a", "x * x"),
        ("i, x in enumerate(a)", "x * i"),
        ("x, y in zip(a, b)", "x * y"),
        ("row in a.reshape(-1, 2)", "row[0] * row[1]"),
    ],
)
def test_the_first_call_enters_its_loop_and_stays(runs, over, term):
    program = FIRST_CALL.format(over=over, term=term)
    env = {"PELAMIS_LOG": "1", "OPENBLAS_NUM_THREADS": "1"}
    (expected, _), (actual, _) = runs.get(program, None, env), runs.get(program, "default", env)
    assert (actual.status, actual.stdout) == (0, expected.stdout)
    events = [line for line in actual.stderr.splitlines() if line.startswith("pelamis: probe: ")]
    exits = [line for line in events if " left at " in line]
    assert any("compiled Loop" in line for line in events), events
    assert all(line.endswith(" 0 opaque calls") for line in events if " is due: " in line), events
    # It leaves at the end of the loop, and whenever the interpreter has something to attend to.
    assert 0 < len(exits) < 100, events
    assert all(line.endswith("Poll") for line in exits[:-1]), events


def test_whole_array_code_is_left_alone_but_not_the_loop_that_it_calls(runs):
    program = """
import numpy as np

def total(a):
    t = 0.0
    for x in a:
        t += x
    return t

def blend(a):
    return (np.roll(a, 1) + a * 2 - a / 3 + 1) / 4

a = np.arange(64.0)
for _ in range(40_000):
    a = blend(a)
print([total(np.tile(a, 100)) for _ in range(300)][-1])
"""
    env = {"PELAMIS_LOG": "1", "OPENBLAS_NUM_THREADS": "1"}
    (expected, _), (actual, _) = runs.get(program, None, env), runs.get(program, "default", env)
    assert (actual.status, actual.stdout) == (0, expected.stdout)
    compiled = set(re.findall(r"pelamis: (.*): compiled", actual.stderr))
    assert "total" in compiled
    assert not compiled & {"blend", "roll", "normalize_axis_tuple"}


def test_pelamis_does_not_import_numpy(compare):
    program = """
import sys
from array import array

def scale(a):
    for i in range(len(a)):
        a[i] = a[i] * 0.5 + 1.0

a = array("d", range(1000))
for _ in range(5):
    scale(a)
print(sum(a))
assert "numpy" not in sys.modules
"""
    assert compare(program, "eager")["vectorized"] > 0


def table_under(version):
    loop = Loop("a = ramp()", each("a[i] = a[i] * 0.3 + 1", after="return a[i]"))
    return Table({"map": loop}, f"np.version.version = {version!r}")


@pytest.mark.parametrize("version", ["1.26.4", "2.99.0", "3.0.0", "unknown", None])
def test_an_unknown_numpy_does_its_own_work(runs, version):
    table_under(version).check_generic(runs, "map")


def test_a_known_numpy_is_compiled(runs):
    table_under("2.3.0rc1").check_native(runs, "map")
