"""How the `python` command differs between versions, where the launcher cannot find out by looking.

These are not in the extension module, since the launcher also runs where that cannot be loaded.
"""

import sys

SHOWS_COMMAND_SOURCE = sys.version_info >= (3, 13)
"""Whether tracebacks quote the source of `-c`."""

DEDENTS_COMMAND = sys.version_info >= (3, 14)
"""Whether `-c` takes indented source."""

REPORTS_SHORT_MAGIC_NUMBER = sys.version_info >= (3, 13)
"""Whether a .pyc file that ends inside its magic number gives EOFError."""

TIDIES_MAIN_FIRST = sys.version_info >= (3, 14, 7) or (3, 13, 15) <= sys.version_info < (3, 14)
"""Whether a script loses `__file__` before its uncaught exception, or its exit, is dealt with."""
