from collections.abc import Callable, Sequence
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

class _StepFacts(TypedDict):
    """One instruction. Times are in seconds."""

    offset: int  # In code units.
    action: str  # The name of its action in MIR.
    symbol: str | None  # Its operator, as the source spells it.
    interpreted: float  # In the interpreter, or in C code that it ran.
    called_out: float  # In C code that native code called, or that ran without the GIL.
    waiting: float
    callers: list[tuple[CodeType, int, float]]  # In a library: the program's calls that led here.
    classes: list[list[str]]  # Those of each of its first operands, in the order they were seen.
    exits: list[tuple[str, str, int]]  # The name of each reason, its wording, and a count.
    traits: list[str]  # What its feedback says; see `traits` in facts.rs.

class _FunctionFacts(TypedDict):
    code: CodeType
    is_library: bool
    obstacle: tuple[str, str] | None  # Why it has no native code: a kind, and the wording.
    was_native: bool  # Whether it has been inlined, or compiled since timing was prepared.
    compile_seconds: float  # Ever, while `compiling` is the part that was timed.
    native: float
    compiling: float
    steps: list[_StepFacts]

class _Facts(TypedDict):
    functions: list[_FunctionFacts]
    unplaced: float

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
def prepare_timing() -> None: ...
def start_timing(libraries: list[str]) -> None: ...
def stop_timing() -> None: ...
def offer_codes(codes: list[CodeType]) -> None: ...
def facts(subject: CodeType | None) -> _Facts: ...
def mir_table(code: CodeType) -> _MirTable:
    """The code's MIR, built and verified afresh."""

def start_exploring(program_rows: int, library_rows: int, library_prefixes: list[str]) -> None: ...
def explorer_page(
    title: str,
    keywords: Sequence[str],
    addresses: dict[int, str],
    read_lines: Callable[[list[int], list[int]], list[str | None]],
) -> str: ...
def call_as_main(callable: Callable[..., _Result], args: tuple[object, ...]) -> _Result:
    """Call with the caller's frames hidden and the recursion depth at zero."""

def run_as_main(code: CodeType, globals: dict[str, object]) -> object:
    """Run a module's code with the caller's frames hidden and the recursion depth at zero."""

def start_perf() -> None:
    """Describe all code that is compiled from now on. Raises OSError if a file cannot be made."""
