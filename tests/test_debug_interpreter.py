"""On a debug build, the conformance programs trip no assertion and leak no reference."""

import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not hasattr(sys, "gettotalrefcount"), reason="needs a debug build")

PROGRAMS = sorted((Path(__file__).parent / "conformance").glob("*.py"))
# Objects that are kept to be used again make the number of blocks waver by less than this.
SPARE_BLOCKS = 32

# Repeats a program until two runs in a row add nothing to the total, and prints what the last two
# added. The first ones fill caches: Pelamis's own strings, and the bytes of code that turns hot.
REPEAT = """
import gc, sys, types
from array import array

def run(code, main=sys.modules["__main__"]):
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = code.co_filename
    exec(code, vars(module))
    sys.modules["__main__"] = main

def total():
    if not (numpy := sys.modules.get("numpy")):
        return sys.gettotalrefcount() - (native.held_constants() if native else 0)
    # NumPy is a release build, whose references the total misses. A leak would still keep an object
    # of the run alive, or add to the count of one that outlives it.
    classes = list(numpy.sctypeDict.values())
    lasting = [*vars(numpy).values(), *classes, *map(numpy.dtype, classes), None, True, False]
    return sys.getallocatedblocks() + sum(map(sys.getrefcount, lasting))

with open(sys.argv[1], "rb") as source:
    code = compile(source.read(), sys.argv[1], "exec")
native = sys.modules.get("pelamis._native")
totals = array("q", [0] * 8)
for turn in range(len(totals)):
    run(code)
    sys.stdout.flush()
    sys._clear_type_cache()
    if native:
        native.clear_lookups()
    while gc.collect():
        pass
    totals[turn] = total()
    if turn > 1 and totals[turn] == totals[turn - 1] == totals[turn - 2]:
        break
stats = sys.modules["pelamis"].stats() if "pelamis" in sys.modules else {}
entries = stats.get("native_entries", 0) + stats.get("osr_entries", 0)
print(totals[turn - 1] - totals[turn - 2], totals[turn] - totals[turn - 1], entries)
"""


def growth(python, program, *launcher):
    """What the last two runs add to the total, and how often native code was entered."""
    outcome = python(*launcher, "-c", REPEAT, program)
    assert outcome.status == 0, outcome.stderr
    *changes, entries = map(int, outcome.stdout.splitlines()[-1].split())
    return changes, entries


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
@pytest.mark.parametrize("options", [["--always"], ["--stress", "7"]], ids=["always", "stress"])
def test_the_total_count_stays_flat(python, program, options):
    changes, entries = growth(python, program, "-m", "pelamis", *options)
    assert entries > 0
    if not program.stem.startswith("numpy"):
        assert changes == [0, 0]
    else:
        # NumPy keeps a few blocks from each run itself.
        assert sum(changes) <= sum(growth(python, program)[0]) + SPARE_BLOCKS
