"""Each program in conformance/ behaves under Pelamis as it does in the plain interpreter."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("conformance").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(compare, program, mode):
    compare(program, mode)


def test_native_code_runs_in_most_programs(runs):
    """Otherwise the comparisons above would only compare the interpreter with itself."""
    interpreted = []
    for program in PROGRAMS:
        _, stats = runs.get(program, "eager")
        if not stats or stats["native_entries"] + stats["osr_entries"] == 0:
            interpreted.append(program.stem)
    assert len(PROGRAMS) - len(interpreted) >= 45, interpreted
