"""What a type checker makes of the installed package."""

PROGRAM = """
from typing import assert_type

import pelamis


@pelamis.jit
def half(number: int) -> float:
    return number / 2


assert_type(half(1), float)
assert_type(pelamis.is_compiled(half), bool)
assert_type(pelamis.explain(half), str)
assert_type(pelamis.stats(), dict[str, int | float])
assert_type(pelamis.mir.build(half), pelamis.mir.JoinMirNode)
# Under `--strict` these comments are errors unless their lines are.
half("one")  # type: ignore[arg-type]
pelamis.enable(True)  # type: ignore[call-arg]
pelamis.start()  # type: ignore[attr-defined]
"""


def test_a_program_is_checked_against_the_package(python, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    outcome = python("-m", "mypy", "--strict", "program.py")
    assert outcome.status == 0, outcome.stdout + outcome.stderr


def test_the_stub_matches_the_extension_module(python):
    # What the stub leaves out cannot be used: mypy sees to that.
    outcome = python("-m", "mypy.stubtest", "--ignore-missing-stub", "pelamis._native")
    assert outcome.status == 0, outcome.stdout + outcome.stderr
