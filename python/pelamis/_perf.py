"""Turns on the files that `--perf` writes."""

from pelamis import _runtime
from pelamis._compiler import native
from pelamis._options import UsageError


def start() -> None:
    """Describe all code that is compiled from now on. Raises UsageError if no file can be made."""
    if _runtime.obstacle() is not None:
        return
    try:
        native.start_perf()
    except OSError as error:
        raise UsageError(str(error)) from None
