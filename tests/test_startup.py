"""`PELAMIS=1`. These tests need an installed Pelamis, since only that has the .pth file."""

import sys
import sysconfig
from pathlib import Path

import pytest
from integration_support import RUNS_NATIVELY, examples

SITE_PACKAGES = sysconfig.get_path("platlib")
ON = {"PELAMIS": "1"}
IS_ENABLED = "import pelamis; print(pelamis.is_enabled())"


def test_a_program_and_its_child_run_natively(run, tmp_path):
    (tmp_path / "app.py").write_text(f"""{RUNS_NATIVELY}
import subprocess, sys
print(runs_natively(), flush=True)
if not sys.argv[1:]:
    subprocess.run([sys.executable, "-I", "app.py", "child"])
""")
    [command] = examples("Every process")
    outcome = run("/bin/sh", "-c", command, env={"PATH": str(Path(sys.executable).parent)})
    assert (outcome.stdout, outcome.stderr) == ("True\nTrue\n", "")


@pytest.mark.parametrize("value", [None, "", "0", "yes"])
def test_nothing_is_imported_otherwise(python, value):
    env = {} if value is None else {"PELAMIS": value}
    assert python("-c", "import sys; print('pelamis' in sys.modules)", env=env).stdout == "False\n"


def test_little_is_imported(python):
    source = "import sys, types; print(*sys.modules)"
    plain, started = (set(python("-c", source, env=env).stdout.split()) for env in ({}, ON))
    added = {name.split(".")[0] for name in started - plain}
    assert {"pelamis"} <= added <= {"pelamis", "atexit", "__future__"}


def test_the_program_sees_no_difference(python):
    source = """
import os, sys, threading
os.environ.pop("PELAMIS", None)
print(sys.argv, sys.path, sys.meta_path[-1], len(sys.meta_path), list(globals()), os.environ)
print(threading.active_count())
1 / 0
"""
    assert python("-c", source, env=ON) == python("-c", source)


def test_the_mode_of_the_launcher_wins(python):
    source = "import pelamis\ndef once(x): pass\nonce(1)\nprint(pelamis.is_compiled(once))"
    outcome = python("-m", "pelamis", "--always", "-c", source, env=ON)
    assert (outcome.stdout, outcome.stderr) == ("True\n", "")


def test_reading_the_file_again_does_not_undo_disable(python):
    source = f"{IS_ENABLED}; import site; pelamis.disable(); site.addsitedir({SITE_PACKAGES!r})"
    assert python("-c", f"{source}; {IS_ENABLED}", env=ON).stdout == "True\nFalse\n"


def test_an_unusable_interpreter_gets_one_line(python):
    # `sitecustomize` would come too late to take the extension module away.
    source = f"""
import site, sys
sys.modules["pelamis._native"] = None
site.addsitedir({SITE_PACKAGES!r})
{IS_ENABLED}
"""
    outcome = python("-S", "-Werror", "-c", source, env=ON)
    assert (outcome.status, outcome.stdout) == (0, "False\n")
    [line] = outcome.stderr.splitlines()
    assert line.startswith("pelamis: running without acceleration: ")


def test_a_subinterpreter_says_nothing(python):
    pytest.importorskip("_testcapi")
    source = f"""{RUNS_NATIVELY}
import _testcapi
print(_testcapi.run_in_subinterp({IS_ENABLED!r}))
print(runs_natively())
"""
    outcome = python("-u", "-c", source, env=ON)
    assert (outcome.stdout, outcome.stderr) == ("False\n0\nTrue\n", "")
