"""The report: where the time went, and what held the code back.

The extension module supplies facts. `accounts` sorts their time, `findings` ranks the lines that
lost some, `causes` words each in terms of its `source`, and `layout` fits it all on a screen,
for `output` to write.
"""

from __future__ import annotations

import os
import sys
from types import CodeType, FunctionType

from pelamis import _runtime
from pelamis._compiler import native
from pelamis._late_imports import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from pelamis._native import _Facts

# Imports and parsing need room, whatever limit the program has left.
_LEAST_RECURSION_LIMIT = 1000


def prepare() -> None:
    """Have the code that is compiled from now on give a later report its lines."""
    if _runtime.obstacle() is None:
        native.prepare_timing()


def start() -> None:
    """Measure where the time goes, from now on, and forget any earlier measurement."""
    if _runtime.obstacle() is None:
        native.start_timing(_library_prefixes())
        _runtime.finish_at_exit()


def finish(stream: TextIO | None) -> None:
    """Stop measuring, and print the report. If the stream cannot take it, it is lost."""
    if not (obstacle := _runtime.obstacle()):
        native.stop_timing()
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _LEAST_RECURSION_LIMIT))
    try:
        with StandardImports():
            from pelamis._report import layout, output

            if obstacle:
                text = f"Pelamis compiled nothing: {obstacle}\n"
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


def _library_prefixes() -> list[str]:
    """How the names of files start that are not the program's own."""
    packages = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    folders = [os.path.dirname(os.__file__), os.path.dirname(_runtime.__file__), *packages]
    return ["<frozen ", *(os.path.join(folder, "") for folder in folders)]
