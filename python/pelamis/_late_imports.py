"""Lets Pelamis import from the standard library once a program has run.

Importing earlier would slow start-up, and displace the program's own modules of the same names.
"""

import os
import sys

_LIBRARY = os.path.dirname(os.__file__)


class StandardImports:
    """While this is entered, a standard module's name means that module."""

    def __enter__(self) -> None:
        self._path = sys.path
        sys.path = [_LIBRARY, os.path.join(_LIBRARY, "lib-dynload"), *sys.path]
        names = sys.stdlib_module_names & sys.modules.keys()
        self._hidden = {name: sys.modules.pop(name) for name in names if _is_impostor(name)}

    def __exit__(self, *_: object) -> None:
        sys.path = self._path
        sys.modules.update(self._hidden)


def _is_impostor(name: str) -> bool:
    file = getattr(sys.modules[name], "__file__", None)
    return isinstance(file, str) and not file.startswith((_LIBRARY, sys.base_exec_prefix + "/lib"))
