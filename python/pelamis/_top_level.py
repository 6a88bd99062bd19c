"""Runs code as if the interpreter had called it directly, with no launcher beneath it."""

from __future__ import annotations

import sys

from pelamis._compiler import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, TracebackType
    from typing import TypeVar

    _Result = TypeVar("_Result")


def call(function: Callable[..., _Result], *arguments: object) -> _Result:
    """Call a function at the bottom of the stack."""
    if _can_hide_frames():
        return native.call_as_main(function, arguments)
    return function(*arguments)


def execute(code: CodeType, namespace: dict[str, object]) -> None:
    """Run a module's code at the bottom of the stack."""
    if _can_hide_frames():
        native.run_as_main(code, namespace)
    else:
        exec(code, namespace)


def report_without_launcher(error: BaseException, afterwards: Callable[[], None]) -> None:
    """Have `sys.excepthook` see only the program's part of an exception that is on its way out.

    The exception must reach the interpreter, which alone can die of SIGINT after finalizing or go
    on to `-i`'s prompt. It gathers the launcher's frames on the way, so a hook that stands in for
    one call drops them again.
    """
    program_hook = getattr(sys, "excepthook", _report_missing_hook)
    program_traceback = _without_launcher(error.__traceback__)

    def stand_in(kind: type[BaseException], value: BaseException, _: object) -> None:
        sys.excepthook = program_hook
        value.__traceback__ = sys.last_traceback = program_traceback
        try:
            call(program_hook, kind, value, program_traceback)
        except BaseException as failure:
            failure.__traceback__ = _without_launcher(failure.__traceback__)
            raise  # A bare `raise` does not add this frame again.
        finally:
            afterwards()

    sys.excepthook = stand_in


def _can_hide_frames() -> bool:
    # Hiding needs the interpreter's layout. Without it, only tracebacks are cleaned.
    return native.unavailable_reason() is None


def _report_missing_hook(
    kind: type[BaseException], value: BaseException, traceback: TracebackType | None
) -> None:
    print("sys.excepthook is missing", file=sys.stderr)
    sys.__excepthook__(kind, value, traceback)


def _without_launcher(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_frame.f_globals.get("__package__") == __package__:
        traceback = traceback.tb_next
    return traceback
