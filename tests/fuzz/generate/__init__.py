"""Writes a random program from a seed: a function, generator or coroutine, and a call to drive it.

Every other program also has small callees of its own, and changes to make to them once they are
hot. The other names that a program uses are those of `prelude.py`.
"""

import random

from .callees import CalleeWriter
from .calls import Callees, CallerWriter
from .statements import Writer


def program(seed):
    """Most are short, since compiling takes the time. One in 32 nests deeply."""
    blocks = [3, 3] if seed % 32 == 0 else [2 if seed % 4 == 0 else 1]
    chance = random.Random(seed)
    callees = Callees(CalleeWriter, allowed=(1, 2, 2, 3)[seed // 2 % 4])
    writer = CallerWriter(chance, callees) if seed % 2 else Writer(chance)
    return "\n".join(writer.program(blocks)) + "\n"
