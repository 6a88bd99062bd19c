"""Makes nodes from the compiler's table."""

from __future__ import annotations

from types import AsyncGeneratorType, CodeType, CoroutineType, GeneratorType
from typing import TYPE_CHECKING, cast

from pelamis._api import innermost_code
from pelamis._compiler import native
from pelamis.mir import _actions
from pelamis.mir._nodes import IfMirNode, JoinMirNode, MirNode

if TYPE_CHECKING:
    from pelamis._native import _MirRow

_CLASSES: dict[str, type[MirNode]] = {"Join": JoinMirNode, "If": IfMirNode, **_actions.BY_NAME}


def build(function: object, /) -> JoinMirNode:
    """The entry of the MIR that the compiler makes of a function, a method or a code object.

    Raises `TypeError` if the argument has no Python code, and `ValueError` if its bytecode is
    malformed.
    """
    return Function(_code_of(function)).entry


class Function:
    """What the nodes of one code object share."""

    def __init__(self, code: CodeType) -> None:
        table = native.mir_table(code)
        rows = table["rows"]
        self.nodes = [self._view(number, row) for number, row in enumerate(rows)]
        self.entry = cast("JoinMirNode", self.nodes[table["entry"]])
        self.lines = {unit: position[0] for unit, position in enumerate(code.co_positions())}
        self.nulls = {row["results"][0] for row in rows if row["kind"] == "Null"}

    def _view(self, number: int, row: _MirRow) -> MirNode:
        node = object.__new__(_CLASSES[row["kind"]])
        vars(node).update(_function=self, _number=number, _row=row)
        return node


def _code_of(function: object) -> CodeType:
    match function:
        case (
            (CodeType() as code)
            | GeneratorType(gi_code=code)
            | CoroutineType(cr_code=code)
            | AsyncGeneratorType(ag_code=code)
        ):
            return code
    if (innermost := innermost_code(function)) is None:
        raise TypeError(
            "pelamis.mir.build() takes a function or method written in Python, a code object,"
            f" a generator or a coroutine, not {type(function).__name__!r}"
        )
    return innermost
