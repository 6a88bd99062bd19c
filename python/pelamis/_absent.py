"""Stands in for the extension module, with just what is asked of one that is unavailable."""

from types import CodeType

reason = ""

_COUNTERS = (
    "compiled inlined direct vectorized native_entries osr_entries deopts refused internal_errors"
    " code_bytes"
)


def describe(error: ImportError) -> str:
    """Why the extension module cannot be loaded, and the remedy."""
    if "subinterpreter" in str(error):
        return "this is a subinterpreter; run the code in the main interpreter"
    return (
        f"its extension module does not load ({error});"
        " reinstall Pelamis from source with this Python"
    )


def unavailable_reason() -> str:
    return reason


def disable() -> None:
    pass


def shutdown() -> None:
    pass


def is_enabled() -> bool:
    return False


def is_compiled(code: CodeType) -> bool:
    return False


def stats() -> dict[str, int | float]:
    return {**dict.fromkeys(_COUNTERS.split(), 0), "compile_seconds": 0.0}


def mir_table(code: CodeType) -> object:
    raise RuntimeError(reason)
