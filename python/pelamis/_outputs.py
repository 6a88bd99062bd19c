"""The files that the launcher writes at exit.

By then the program may have changed directory, or shadowed `json` with a module of its own, so this
relies on neither.
"""

import os

from pelamis import _runtime
from pelamis._compiler import native
from pelamis._options import UsageError

_STATS_FORMAT = 1


class OutputFile:
    """A path that was found writable at start-up."""

    def __init__(self, path: str, contents: str) -> None:
        """Create or empty the file, so that a killed run leaves no earlier run's `contents`."""
        self._contents = contents
        if path.endswith(".py"):  # As in `--explore app.py data.txt`, which lacks the page's name.
            raise UsageError(self._cannot_write(path, "that is the name of a Python source file"))
        try:
            self._path = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
            open(self._path, "wb").close()
        except OSError as error:
            raise UsageError(self._cannot_write(path, error.strerror)) from None

    def write(self, text: str) -> None:
        try:
            with open(self._path, "wb") as file:
                file.write(text.encode())
        except OSError as error:
            _runtime.complain(self._cannot_write(self._path, error.strerror))

    def _cannot_write(self, path: str, reason: str | None) -> str:
        return f"can't write {self._contents} to {path!r}: {reason}"


def stats_json() -> str:
    """The counters, as one JSON object."""
    members = {"format": _STATS_FORMAT, **native.stats()}
    return "{" + ", ".join(f'"{name}": {value!r}' for name, value in members.items()) + "}\n"
