from collections.abc import Callable
from types import CodeType
from typing import Literal, TypeAlias, TypeVar

_Mode: TypeAlias = Literal["default", "eager", "always", "stress"]
_Result = TypeVar("_Result")

def unavailable_reason() -> str | None:
    """Why nothing can be compiled in this process, and the remedy."""

def enable(mode: _Mode, seed: int) -> None: ...
def disable() -> None: ...
def is_enabled() -> bool: ...
def select(code: CodeType) -> None:
    """Compile this code and what it calls, without enabling the rest."""

def shutdown() -> None:
    """Must run at exit, after the program's own handlers, if `enable` or `select` was called."""

def stats() -> dict[str, int | float]: ...
def is_compiled(code: CodeType) -> bool: ...
def explain(code: CodeType) -> str: ...
def call_as_main(callable: Callable[..., _Result], args: tuple[object, ...]) -> _Result:
    """Call with the caller's frames hidden and the recursion depth at zero."""

def run_as_main(code: CodeType, globals: dict[str, object]) -> object:
    """Run a module's code with the caller's frames hidden and the recursion depth at zero."""
