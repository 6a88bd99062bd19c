"""Finds and runs each kind of program the way the `python` command does.

That covers `sys.argv`, `sys.path[0]`, the attributes of `__main__`, and what happens between the
program's last line and its `atexit` handlers.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from abc import ABC, abstractmethod
from importlib import machinery  # Asking it for names would import `warnings` on some versions.
from types import CodeType, ModuleType

from pelamis import _habits, _top_level
from pelamis._options import Options, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PYC_HEADER_SIZE = 16

# The module that the program replaces. It must stay alive: when the `pelamis` script ends in an
# exception, the interpreter goes on using that script's globals without owning them.
_LAUNCHER_MAIN = sys.modules["__main__"]


def find(options: Options) -> Program:
    """The program that a command line names. Raises UsageError if its script cannot be read."""
    target = options.target
    if options.action == "command":
        return _Command(target)
    if options.action == "module":
        return _Module(target)
    if options.action == "stdin":
        return _File("-", "", "<stdin>", sys.stdin.buffer.read() if sys.stdin else b"")

    path = _absolute(target)
    if _is_path_entry(path):
        return _Archive(target, path)
    try:
        with open(path, "rb") as file:
            contents = file.read()
    except OSError as error:
        raise UsageError(f"can't open file {path!r}: {error.strerror}") from None
    return _File(target, _script_directory(target), path, contents)


class Program(ABC):
    """Something that runs as `__main__`."""

    def __init__(self, name: str, path_entry: str | None) -> None:
        self._name = name
        self._path_entry = path_entry

    def run(self, arguments: list[str], on_start: Callable[[], None]) -> None:
        """Put the program in the launcher's place, call `on_start`, and run it."""
        sys.argv[:] = [self._name, *arguments]
        if _launcher_has_path_entry():
            del sys.path[0]
        if self._path_entry is not None and self._extends_path():
            sys.path.insert(0, self._path_entry)
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(
            __loader__=machinery.BuiltinImporter,
            **_if_usual(__annotations__={}),
            __builtins__=builtins,
        )

        on_start()
        try:
            self._execute(vars(main))
        except BaseException as error:
            if _habits.TIDIES_MAIN_FIRST:
                self._tidy_up()
            if sys.flags.inspect or not isinstance(error, SystemExit):
                _top_level.report_without_launcher(error, afterwards=self._tidy_up)
            raise
        self._tidy_up()

    def _extends_path(self) -> bool:
        return not sys.flags.safe_path

    @abstractmethod
    def _execute(self, namespace: dict[str, object]) -> None:
        """Run the program's code in `__main__`'s namespace."""

    def _tidy_up(self) -> None:  # noqa: B027 (most programs leave nothing to tidy)
        """Runs when the program has ended, and may run again."""


class _Command(Program):
    def __init__(self, source: str) -> None:
        super().__init__("-c", "")
        self._source = (_dedent(source) if _habits.DEDENTS_COMMAND else source) + "\n"

    def _execute(self, namespace: dict[str, object]) -> None:
        code = _compile(self._source, "<string>")
        if _habits.SHOWS_COMMAND_SOURCE:
            _remember_source(code, self._source)
        _top_level.execute(code, namespace)


class _Module(Program):
    def __init__(self, module: str) -> None:
        super().__init__("-m", _working_directory())
        self._module = module

    def _execute(self, namespace: dict[str, object]) -> None:
        _run_module(self._module, set_argv=True)


class _Archive(Program):
    """A directory or zip file that holds a `__main__` module."""

    def _extends_path(self) -> bool:
        return True

    def _execute(self, namespace: dict[str, object]) -> None:
        _run_module("__main__", set_argv=False)


class _File(Program):
    """A source file, a .pyc file or standard input."""

    def __init__(self, name: str, directory: str, path: str, contents: bytes) -> None:
        super().__init__(name, directory)
        self._path = path
        self._contents = contents
        self._namespace: dict[str, object] = {}

    def _execute(self, namespace: dict[str, object]) -> None:
        self._namespace = namespace
        namespace.update(__file__=self._path, **_if_usual(__cached__=None))
        try:
            _top_level.execute(self._load(), namespace)
        finally:
            _flush_standard_streams()

    def _load(self) -> CodeType:
        if self._name == "-":
            return _compile(self._contents, self._path)
        if self._path.endswith(".pyc") or self._contents.startswith(_pyc_magic()[:2]):
            self._namespace["__loader__"] = machinery.SourcelessFileLoader("__main__", self._path)
            return _unmarshal(self._contents)
        self._namespace["__loader__"] = machinery.SourceFileLoader("__main__", self._path)
        return _compile(self._contents, self._path)

    def _tidy_up(self) -> None:
        self._namespace.pop("__file__", None)
        self._namespace.pop("__cached__", None)
        self._namespace = {}  # The program's globals must die with its module.


def _if_usual(**attributes: object) -> dict[str, object]:
    """Those of these attributes that this interpreter gives to a main module."""
    return {name: value for name, value in attributes.items() if name in vars(_LAUNCHER_MAIN)}


def _dedent(source: str) -> str:
    """Unlike `textwrap.dedent`, this leaves source with no margin exactly as it is."""
    lines = source.split("\n")
    indents = [line[: -len(text)] for line in lines if (text := line.lstrip(" \t"))]
    margin = 0
    while len({indent[margin : margin + 1] for indent in indents}) == 1 and indents[0][margin:]:
        margin += 1
    if not margin:
        return source
    return "\n".join(line[margin:] if line.strip(" \t") else "" for line in lines)


def _remember_source(code: CodeType, source: str) -> None:
    """Let tracebacks show the lines of a command."""
    import linecache

    # Early releases file the source under its name, and later ones under each code object.
    key = code if hasattr(linecache, "_interactive_cache") else code.co_filename
    linecache._register_code(key, source, code.co_filename)  # type: ignore[attr-defined]


def _compile(source: str | bytes, filename: str) -> CodeType:
    flags, dont_inherit = 0, True
    code: CodeType = _top_level.call(compile, source, filename, "exec", flags, dont_inherit)
    return code


def _pyc_magic() -> bytes:
    # `importlib.util` has it too, but imports much else.
    magic: bytes = sys.modules["_frozen_importlib_external"].MAGIC_NUMBER
    return magic


def _unmarshal(contents: bytes) -> CodeType:
    is_cut_short = _habits.REPORTS_SHORT_MAGIC_NUMBER and len(contents) < len(_pyc_magic())
    if not is_cut_short and not contents.startswith(_pyc_magic()):
        raise RuntimeError("Bad magic number in .pyc file")
    if len(contents) < _PYC_HEADER_SIZE:
        raise EOFError("EOF read where not expected")
    try:
        code = marshal.loads(contents[_PYC_HEADER_SIZE:])
    except (EOFError, TypeError, ValueError):
        code = None
    if not isinstance(code, CodeType):
        raise RuntimeError("Bad code object in .pyc file")
    return code


def _run_module(name: str, *, set_argv: bool) -> None:
    import runpy

    # The function that `python -m` calls. The public ones run in a temporary module.
    _top_level.call(runpy._run_module_as_main, name, set_argv)  # type: ignore[attr-defined]


def _flush_standard_streams() -> None:
    for name in ("stderr", "stdout"):
        try:  # noqa: SIM105 (`contextlib` is slow to import)
            getattr(sys, name).flush()
        except Exception:
            pass  # The interpreter tries again at exit, and reports the failure then.


def _working_directory() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None


def _launcher_has_path_entry() -> bool:
    """Whether the interpreter put an entry on `sys.path` for the launcher's own sake."""
    is_module = _LAUNCHER_MAIN.__spec__ is not None
    return not sys.flags.safe_path and not (is_module and _working_directory() is None)


def _absolute(path: str) -> str:
    """Unlike `os.path.abspath`, the interpreter keeps `./` and `../` in a script's path."""
    directory = _working_directory()
    if directory is None or os.path.isabs(path):
        return path
    return directory if path in ("", ".") else f"{directory}/{path}"


def _script_directory(script: str) -> str:
    try:
        return os.path.dirname(os.path.realpath(script, strict=True))
    except OSError:
        # A pipe such as /dev/stdin has no real path. The interpreter follows one link.
        link = os.readlink(script) if os.path.islink(script) else ""
        return os.path.dirname(os.path.join(os.path.dirname(script), link))


def _is_path_entry(path: str) -> bool:
    """Whether modules can be imported from a path."""
    for hook in sys.path_hooks:
        try:
            hook(path)
        except ImportError:
            continue
        return True
    return False
