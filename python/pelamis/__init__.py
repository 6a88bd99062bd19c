"""Pelamis, an optimizing JIT for stock CPython.

Run a program with `python -m pelamis`, call `enable()` in it, or mark a function with `@jit`.

PYTEST_DONT_REWRITE: or pytest warns when a package with a plugin was imported before it started.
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

# `pelamis.mir` and IPython's hooks are imported on first use, to keep them out of start-up.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pelamis import mir as mir
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "mir":
            return import_module("pelamis.mir")
        if name in ("load_ipython_extension", "unload_ipython_extension"):
            return getattr(import_module("pelamis._ipython"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list({*globals(), "mir"})


del TYPE_CHECKING
