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
    "mir",
    "stats",
]

# `pelamis.mir` is imported on first use, to keep it out of every program's start-up.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pelamis import mir as mir
else:

    def __getattr__(name: str) -> object:
        if name != "mir":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return import_module("pelamis.mir")

    def __dir__() -> list[str]:
        return list({*globals(), "mir"})


del TYPE_CHECKING
