"""The report: where the time went, and what held the code back.

The extension module supplies facts. `accounts` sorts their time, `findings` ranks the lines that
lost some, `causes` words each in terms of its `source`, and `layout` fits it all on a screen,
for `output` to write.
"""

from __future__ import annotations

import sys
from types import CodeType, FunctionType

from pelamis import _libraries, _runtime
from pelamis._compiler import native
from pelamis._late_imports import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from pelamis._native import _Facts

# Imports and parsing need room, whatever limit the program has left.
_LEAST_RECURSION_LIMIT = 1000

# As it was at the start: a program may set PELAMIS=0 for its children.
_obstacle: str | None = None


def prepare() -> None:
    """Have the code that is compiled from now on give a later report its lines."""
    if _runtime.obstacle() is None:
        native.prepare_timing()


def start() -> None:
    """Measure where the time goes, from now on, and forget any earlier measurement."""
    global _obstacle
    if (_obstacle := _runtime.obstacle()) is None:
        native.start_timing(_libraries.prefixes())
        _runtime.finish_at_exit()


def finish(stream: TextIO | None) -> None:
    """Stop measuring, and print the report. If the stream cannot take it, it is lost."""
    if not _obstacle:
        native.stop_timing()
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _LEAST_RECURSION_LIMIT))
    try:
        with StandardImports():
            from pelamis._report import layout, output

            if _obstacle:
                text = f"Pelamis compiled nothing: {_obstacle}\n"
            else:
                text = layout.report(_facts(None), layout.Screen.of(stream))
            output.write(text, stream)
    finally:
        sys.setrecursionlimit(limit)


def explain(code: CodeType) -> str:
    """What has been done with one function, and then its part of the report."""
    with StandardImports():
        from pelamis._report import layout

        return layout.explanation(native.explain(code), _facts(code), code)


def _facts(subject: CodeType | None) -> _Facts:
    import gc

    if not (facts := native.facts(subject))["unplaced"]:
        return facts
    native.offer_codes([it.__code__ for it in gc.get_objects() if type(it) is FunctionType])
    return native.facts(subject)
