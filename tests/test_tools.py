"""`pdb`, coverage.py and `cProfile` give their usual results, also when started in a hot loop."""

import pytest

SUBJECT = """
def leaf(i):
    try:
        return 10 // (i % 3)
    except ZeroDivisionError:
        return 0.5

def turns(count):
    for i in range(count):
        yield leaf(i)

def loop(count, actions):
    total = 0
    for i in range(count):
        total += leaf(i)
        actions[i == count - 4]()
        if i % 2:
            total += sum(turns(2))
    return total

def nothing():
    pass

def run(start):
    import sys
    pelamis = sys.modules.get("pelamis")
    while pelamis and not pelamis.is_compiled(loop):
        loop(2000, [nothing, nothing])
    print(loop(2000, [nothing, start]), loop(5, [nothing, nothing]))
"""

PDB = """
import io, pdb, re, sys
commands = '''next; p i, total; next; step; step; step; up; p total; down; return; !total = -1
break leaf, i == 1999; continue; args; up; !total = 1000; clear 1; return; retval; continue'''
session = io.StringIO()
script = io.StringIO(re.sub("; ", "\\n", commands) + "\\n")
debugger = pdb.Pdb(stdin=script, stdout=session, nosigint=True, readrc=False)
run(lambda: debugger.set_trace(sys._getframe(1)))
print(re.sub("0x[0-9a-f]+", "", session.getvalue()))
"""

COVERAGE = """
import coverage, os, warnings
warnings.simplefilter("ignore")
os.environ["COVERAGE_CORE"] = {core!r}
measurer = coverage.Coverage(data_file=None, branch=True, include=[__file__], config_file=False)
run(measurer.start)
measurer.stop()
arcs = sorted(measurer.get_data().arcs(__file__))
print(arcs)
assert len(arcs) > 10
"""

CPROFILE = """
import cProfile
profiler = cProfile.Profile()
run(profiler.enable)
profiler.disable()
name = lambda entry: getattr(entry.code, "co_name", entry.code)
counts = lambda entries: sorted((name(it), it.callcount) for it in entries or ())
print(counts(profiler.getstats()), sorted(counts(it.calls) for it in profiler.getstats()))
"""

TOOLS = {
    "pdb": PDB,
    "cProfile": CPROFILE,
    **{f"coverage-{core}": COVERAGE.format(core=core) for core in ("ctrace", "pytrace", "sysmon")},
}


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
@pytest.mark.parametrize("options", [[], ["--always"]], ids=["default", "always"])
def test_a_tool_that_starts_in_a_hot_loop(python, tmp_path, tool, options):
    # Compiling the tool's own start-up would take most of the time.
    (tmp_path / "sitecustomize.py").write_text("import cProfile, coverage, pdb")
    (tmp_path / "app.py").write_text(SUBJECT + tool)
    environment = {"PYTHONPATH": str(tmp_path)}
    expected = python("app.py", env=environment)
    assert expected.status == 0, expected.stderr
    assert python("-m", "pelamis", *options, "app.py", env=environment) == expected


CALL_COUNTS = """
import pstats
rows = sorted(pstats.Stats("profile").stats.items())
print(*((place, row[0]) for place, row in rows if place[0] == "app.py"))
"""


@pytest.mark.parametrize(
    ("command", "reader"),
    [
        (["coverage", "run", "--branch"], ["-m", "coverage", "report", "--show-missing"]),
        (["cProfile", "-o", "profile"], ["-c", CALL_COUNTS]),
    ],
    ids=["coverage", "cProfile"],
)
def test_a_tool_that_runs_the_program(python, tmp_path, command, reader):
    (tmp_path / "app.py").write_text(SUBJECT + "print(loop(2000, [nothing, nothing]))")
    results = []
    for launcher in [], ["-m", "pelamis", "--stress", "7"]:
        outcome = python(*launcher, "-m", *command, "app.py")
        results.append((outcome, python(*reader)))
    assert results[0] == results[1]
    assert "app.py" in results[0][1].stdout
