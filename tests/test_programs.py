"""The programs in `programs/` run natively and behave as they do without Pelamis."""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(compare, program, mode):
    if (program.stem, mode) == ("argument_handover", "default"):
        pytest.skip("the caller may still be interpreted, and then its arguments can live longer")
    stats = compare(program, mode)
    if mode != "default":  # There, what gets compiled depends on the clock.
        assert stats["native_entries"] + stats["osr_entries"] > 0
