"""Random programs behave as they do without Pelamis. `--seeds N` runs more of them."""

import pytest
from random_programs import program


@pytest.mark.parametrize("mode", ["eager", "always", "stress"])
def test_random_program(compare, seed, mode):
    stats = compare(program(seed), mode)
    assert stats["native_entries"] > 0
