"""Tells the files of libraries from the program's own, for the report and the explorer."""

import os
import sys


def prefixes() -> list[str]:
    """How the names of files start that are not the program's own."""
    packages = [
        entry
        for entry in sys.path
        if isinstance(entry, str) and entry.endswith(("site-packages", "dist-packages"))
    ]
    folders = [os.path.dirname(os.__file__), os.path.dirname(__file__), *packages]
    # The extension module takes no lone surrogates.
    spellings = (folder.encode(errors="backslashreplace").decode() for folder in folders)
    return ["<frozen ", *(os.path.join(folder, "") for folder in spellings)]
