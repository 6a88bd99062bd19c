"""The public functions."""

from __future__ import annotations

from types import CodeType, FunctionType, MethodType

from pelamis import _children, _runtime
from pelamis._compiler import native

TYPE_CHECKING = False  # Importing `typing` would take longer than the rest of start-up.
if TYPE_CHECKING:
    from typing import TypeVar

    _Function = TypeVar("_Function")

# `__wrapped__` can form a cycle, and a proxy can make up links without end.
_MAX_WRAPPERS = 100


def enable() -> None:
    """Compile hot code from now on, in every thread.

    Does nothing under `PELAMIS=0`. If Pelamis cannot work in this process, warns once.
    """
    if _prepare():
        native.enable(_runtime.mode, _runtime.seed)
        _children.follow()


def disable() -> None:
    """Go back to the interpreter, until the next `enable()`."""
    native.disable()


def is_enabled() -> bool:
    """Whether hot code is being compiled throughout the process."""
    return native.is_enabled()


def is_available() -> bool:
    """Whether `enable()` and `@jit` would have any effect. Never warns."""
    return _runtime.obstacle() is None


def stats() -> dict[str, int | float]:
    """A copy of this process's counters."""
    return native.stats()


def is_compiled(function: object) -> bool:
    """Whether a function or method has native code now."""
    return native.is_compiled(_code_of(function, "is_compiled"))


def explain(function: object) -> str:
    """What Pelamis has done with a function or method and what holds it back, for people."""
    code = _code_of(function, "explain")
    if obstacle := _runtime.obstacle():
        return f"{code.co_qualname} is interpreted: {obstacle}"
    from pelamis import _report

    return _report.explain(code)


def jit(function: _Function) -> _Function:
    """Compile a function and what it calls, without enabling the rest. Returns its argument."""
    code = _code_of(function, "jit")
    if _prepare():
        native.select(code)
    return function


def _prepare() -> bool:
    """Get ready to compile, or else warn the public function's caller."""
    if warning := _runtime.take_warning():
        import warnings

        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    if not is_available():
        return False
    _runtime.finish_at_exit()
    return True


def _code_of(function: object, caller: str) -> CodeType:
    if (code := innermost_code(function)) is None:
        raise TypeError(
            f"pelamis.{caller}() takes a function or method written in Python,"
            f" not {type(function).__name__!r}"
        )
    return code


def innermost_code(function: object) -> CodeType | None:
    """The code of the innermost Python function beneath any bound methods and wrappers."""
    code = None
    layer = function
    for _ in range(_MAX_WRAPPERS):
        if isinstance(layer, FunctionType):
            code = layer.__code__
        inner = "__func__" if isinstance(layer, MethodType) else "__wrapped__"
        if (layer := getattr(layer, inner, None)) is None:
            break
    return code
