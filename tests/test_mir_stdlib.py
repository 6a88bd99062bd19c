"""The MIR of the standard library: a sample, or with `--whole-stdlib` every code object."""

import sysconfig
import warnings
from pathlib import Path

from mir_support import check, code_objects

SAMPLE = ["ast.py", "contextlib.py", "dataclasses.py", "traceback.py", "asyncio/[blt]*.py"]


def modules(patterns):
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted({path for pattern in patterns for path in root.glob(pattern)}):
        if "site-packages" in path.relative_to(root).parts:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                module = compile(path.read_bytes(), str(path), "exec")
        except SyntaxError:
            continue  # CPython's own tests include files that must not compile.
        yield module


def test_every_code_object_builds_and_verifies(pytestconfig):
    files = codes = nodes = 0
    for module in modules(["**/*.py"] if pytestconfig.getoption("whole_stdlib") else SAMPLE):
        files += 1
        for code in code_objects(module):
            codes += 1
            try:
                nodes += len(check(code))
            except Exception as error:
                error.add_note(f"in {code}")
                raise
    print(f"{files} files, {codes} code objects, {nodes} nodes")
    assert codes > 500
