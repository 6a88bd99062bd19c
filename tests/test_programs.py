"""The programs in `programs/` run natively and behave as they do without Pelamis."""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(compare, program, mode):
    stats = compare(program, mode)
    if mode != "default":  # There, what gets compiled depends on the clock.
        assert stats["native_entries"] + stats["osr_entries"] > 0
