"""Makes the page that `--explore` writes, with the source that the compiler never sees."""

import builtins
import os
import sys
import types

from pelamis import _libraries, _runtime
from pelamis._compiler import native
from pelamis._late_imports import StandardImports

# How many nodes, and lines of MIR and assembly, a page holds of each kind of code.
_PROGRAM_ROWS = 2_000_000
_LIBRARY_ROWS = 1_000_000
# How many characters of a line it shows.
_LINE_LIMIT = 1_000


class Recording:
    """Keeps what the page will show, from the moment that it is made."""

    def __init__(self) -> None:
        # The program may change both its environment and its directory.
        self._obstacle = _runtime.obstacle()
        try:
            self._directory = os.getcwd()
        except OSError:
            self._directory = ""
        if self._obstacle is None:
            native.start_exploring(_PROGRAM_ROWS, _LIBRARY_ROWS, _libraries.prefixes())

    def page(self) -> str:
        """The page, for all that has been compiled so far."""
        if self._obstacle is not None:
            return _notice(f"Nothing was compiled: {self._obstacle}.")
        arguments = getattr(sys, "argv", None) or [""]
        title = _encodable(str(arguments[0]))
        with StandardImports():
            from keyword import kwlist

            return native.explorer_page(title, kwlist, _well_known_objects(), self._read_lines)

    def _read_lines(self, file: list[int], numbers: list[int]) -> list[str | None]:
        """These lines of the file whose name has these code points. None is one that is lost."""
        try:
            lines = _source("".join(map(chr, file)), self._directory)
        except Exception:  # A loader is the program's own code.
            lines = []
        return [_shown(lines[it - 1]) if 0 < it <= len(lines) else None for it in numbers]


def _notice(text: str) -> str:
    """A page that needs no extension module."""
    text = _encodable(text).replace("&", "&amp;").replace("<", "&lt;")
    return (
        '<!doctype html>\n<meta charset="utf-8">\n<title>Pelamis explorer</title>\n'
        f'<link rel="icon" href="data:,">\n<p id="notices">{text}</p>\n'
    )


def _well_known_objects() -> dict[int, str]:
    """The names of objects that graphs often refer to, by address."""
    members = [*vars(types).values(), *vars(builtins).values()]
    named = [it for it in members if type(it) is type or type(it) is types.BuiltinFunctionType]
    names = {id(it): _encodable(it.__name__) for it in named}
    return names | {id(it): repr(it) for it in (None, True, False, NotImplemented)}


def _source(name: str, directory: str) -> list[str]:
    """The lines of a file. A relative name starts from `directory`."""
    import linecache

    if name == "<string>":  # What is cached under this name is seldom this code's.
        return []
    if name.startswith("<frozen "):
        name = sys.modules[name.removeprefix("<frozen ").removesuffix(">")].__file__ or name
    if name in linecache.cache:
        return linecache.getlines(name)
    path = os.path.join(directory, name)
    if os.path.exists(path):
        # Reading a pipe could wait for ever.
        return linecache.getlines(path) if os.path.isfile(path) else []
    return linecache.getlines(name, _globals_of(name))


def _globals_of(file: str) -> dict[str, object] | None:
    """Those of the module that came from a file, whose loader may still have it, as from a zip."""
    # A lazy module is of another class, and would load if it were looked at.
    modules = [vars(it) for it in list(sys.modules.values()) if type(it) is types.ModuleType]
    return next((names for names in modules if names.get("__file__") == file), None)


def _shown(line: str) -> str:
    line = line.rstrip("\r\n")
    return _encodable(line if len(line) <= _LINE_LIMIT else line[:_LINE_LIMIT] + "…")


def _encodable(text: str) -> str:
    """Spells out lone surrogates."""
    return text.encode(errors="backslashreplace").decode()
