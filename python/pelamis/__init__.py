"""Pelamis, an optimizing JIT for stock CPython.

Run a program with `python -m pelamis`, call `enable()` in it, or mark a function with `@jit`.
"""

from pelamis._api import (
    disable,
    enable,
    explain,
    is_available,
    is_compiled,
    is_enabled,
    jit,
    stats,
)

__all__ = [
    "disable",
    "enable",
    "explain",
    "is_available",
    "is_compiled",
    "is_enabled",
    "jit",
    "stats",
]
