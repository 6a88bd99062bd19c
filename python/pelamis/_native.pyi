from collections.abc import Callable
from types import CodeType
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

_Mode: TypeAlias = Literal["default", "eager", "always", "stress"]
_Result = TypeVar("_Result")

class _MirRow(TypedDict):
    """One node. It refers to others by their indexes in the table."""

    kind: str  # "Join", "If" or the name of an action.
    parameter: Any  # A constant, name, symbol or number, as the action says; or else None.
    operands: tuple[str, ...]  # Both in the order of the operand stack.
    results: tuple[str, ...]
    predecessors: list[int]
    successors: list[int]  # An If's true side is first.
    handler: int | None
    code_unit: int

class _MirTable(TypedDict):
    entry: int
    rows: list[_MirRow]

def unavailable_reason() -> str | None:
    """Why nothing can be compiled in this process, and the remedy."""

def enable(mode: _Mode, seed: int) -> None: ...
def disable() -> None: ...
def is_enabled() -> bool: ...
def select(code: CodeType) -> None:
    """Compile this code and what it calls, without enabling the rest."""

def shutdown() -> None:
    """Must run at exit, after the program's own handlers, if `enable` or `select` was called."""

def limit_code_memory(mebibytes: int) -> None: ...
def clear_lookups() -> None: ...
def held_constants() -> int: ...
def stats() -> dict[str, int | float]: ...
def is_compiled(code: CodeType) -> bool: ...
def explain(code: CodeType) -> str: ...
def mir_table(code: CodeType) -> _MirTable:
    """The code's MIR, built and verified afresh."""

def call_as_main(callable: Callable[..., _Result], args: tuple[object, ...]) -> _Result:
    """Call with the caller's frames hidden and the recursion depth at zero."""

def run_as_main(code: CodeType, globals: dict[str, object]) -> object:
    """Run a module's code with the caller's frames hidden and the recursion depth at zero."""
