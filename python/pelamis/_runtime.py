"""The process-wide state that the API and the launcher share, and the work to do at exit."""

from __future__ import annotations

import atexit
import os
import sys

from pelamis._compiler import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pelamis._native import _Mode

# The launcher sets these, so that a program's own `enable()` stays in the chosen mode.
mode: _Mode = "default"
seed = 0

_outputs: list[tuple[int, Callable[[], None]]] = []
_has_warned = False
_will_finish = False


def obstacle() -> str | None:
    """Why nothing will be compiled, if that is so."""
    return "PELAMIS=0 is set" if _is_switched_off() else native.unavailable_reason()


def take_warning() -> str | None:
    """The warning for an obstacle that the user did not ask for, the first time only."""
    global _has_warned
    if _has_warned or _is_switched_off() or (reason := native.unavailable_reason()) is None:
        return None
    _has_warned = True
    return f"running without acceleration: {reason}"


def complain(text: str) -> None:
    """Print one line to the process's standard error, if it has one."""
    if sys.__stderr__ is not None and not sys.__stderr__.closed:
        print(f"pelamis: {text}", file=sys.__stderr__)


def write_at_exit(write: Callable[[], None]) -> None:
    """Have `write` called after all `atexit` handlers, but not in a forked child."""
    _outputs.append((os.getpid(), write))
    finish_at_exit()


def finish_at_exit() -> None:
    """Arrange to shut the compiler down, and write any outputs, after all `atexit` handlers."""
    global _will_finish
    if _will_finish:
        return
    _will_finish = True
    if _atexit_releases_arguments():
        # A handler of ours would run before those registered earlier. But `atexit` releases the
        # handlers' arguments only when it has called them all.
        atexit.register(setattr, _Finisher(), "is_exiting", True)
    else:
        atexit.register(_finish)


def _atexit_releases_arguments() -> bool:
    """CPython 3.14.0 keeps them for ever."""
    argument = object()
    count = sys.getrefcount(argument)
    atexit.register(_finish, argument)
    atexit.unregister(_finish)
    return sys.getrefcount(argument) == count


class _Finisher:
    is_exiting = False

    def __init__(self) -> None:
        self._process = os.getpid()

    def __del__(self) -> None:
        # Newer versions of `multiprocessing` drop all handlers as a forked worker starts.
        if self.is_exiting or self._process == os.getpid():
            _finish()


def _finish(*_: object) -> None:
    global _will_finish
    _will_finish = False
    native.shutdown()
    while _outputs:
        process, write = _outputs.pop(0)
        if process == os.getpid():
            write()


def _is_switched_off() -> bool:
    return os.environ.get("PELAMIS") == "0"
