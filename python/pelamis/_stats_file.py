"""Writes the file that `--stats` names.

By then the program may have changed directory, forked, or shadowed `json` with a module of its
own, so this relies on none of them.
"""

import os
import sys
from io import FileIO

from pelamis._options import UsageError

FORMAT = 1


class StatsFile:
    """A path that was found writable at start-up."""

    def __init__(self, path: str) -> None:
        """Create or empty the file, so that a killed run leaves no earlier run's counters."""
        self._process = os.getpid()
        try:
            self._path = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
            FileIO(self._path, "w").close()
        except OSError as error:
            raise UsageError(_cannot_write(path, error)) from None

    def write(self, counters: dict[str, int | float]) -> None:
        """Write one JSON object, unless this process is a forked child."""
        if os.getpid() != self._process:
            return
        members = [f'"{name}": {value!r}' for name, value in {"format": FORMAT, **counters}.items()]
        try:
            with FileIO(self._path, "w") as file:
                file.write(("{" + ", ".join(members) + "}\n").encode())
        except OSError as error:
            print(f"pelamis: {_cannot_write(self._path, error)}", file=sys.stderr)


def _cannot_write(path: str, error: OSError) -> str:
    return f"can't write statistics to {path!r}: {error.strerror}"
