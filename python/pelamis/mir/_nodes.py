"""The base classes, Join and If.

A node is a view of one row of its function's table. So links cannot come to disagree, and no
chain of references is as long as the function.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Never, NoReturn, cast

from pelamis.mir._fields import describe

if TYPE_CHECKING:
    from pelamis._native import _MirRow
    from pelamis.mir._function import Function

_CODE_UNIT_BYTES = 2


class MirNode:
    """Any node. Nodes are read-only, and each is equal only to itself."""

    _function: Function
    _number: int
    _row: _MirRow

    def __init__(self) -> None:
        raise TypeError(f"cannot make a {type(self).__name__}: nodes come from pelamis.mir.build()")

    @property
    def offset(self) -> int:
        """The offset of the instruction that the node comes from, in bytes, as `dis` shows it."""
        return self._row["code_unit"] * _CODE_UNIT_BYTES

    @property
    def line(self) -> int | None:
        """That instruction's source line, if it has one."""
        return self._function.lines.get(self._row["code_unit"])

    @property
    def handler(self) -> JoinMirNode | None:
        """Where an exception raised here goes, unless it leaves the function."""
        number = self._row["handler"]
        return None if number is None else self._join(number)

    def __repr__(self) -> str:
        return f"<MIR {label(self)}: {self}>"

    def __setattr__(self, name: str, value: Never) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: MIR nodes are read-only")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"cannot delete {name!r}: MIR nodes are read-only")

    def __reduce__(self) -> NoReturn:
        raise TypeError("MIR nodes cannot be copied or pickled")

    def _join(self, number: int) -> JoinMirNode:
        return cast("JoinMirNode", self._function.nodes[number])


class HasNextMirNode(MirNode):
    """A node with an ordinary `next`."""

    @property
    def next(self) -> MirNode | None:
        """The node after this one. `None` ends the chain."""
        successors = self._row["successors"]
        return self._function.nodes[successors[0]] if successors else None


class HasPrevMirNode(MirNode):
    """A node with an ordinary `prev`."""

    @property
    def prev(self) -> HasNextMirNode:
        """The node whose `next` is this one."""
        return cast("HasNextMirNode", self._function.nodes[self._row["predecessors"][0]])


class SerialMirNode(HasNextMirNode, HasPrevMirNode):
    """One atomic action. Its class says which, and gives each operand and result a field."""

    @property
    def operands(self) -> tuple[str, ...]:
        """All the `@` names that it reads."""
        return self._row["operands"]

    @property
    def results(self) -> tuple[str, ...]:
        """All the `@` names that it assigns."""
        return self._row["results"]

    def __str__(self) -> str:
        return describe(self)


class JoinMirNode(HasNextMirNode):
    """Starts a linear chain, and does nothing itself."""

    @property
    def prev(self) -> set[MirNode]:
        """A new set of the nodes whose `next`, `true` or `false` is this one."""
        return {self._function.nodes[number] for number in self._row["predecessors"]}

    def __str__(self) -> str:
        return "Join"


class IfMirNode(HasPrevMirNode):
    """Branches on a bool."""

    @property
    def cond(self) -> str:
        """The `@` name that holds the bool."""
        return self._row["operands"][0]

    @property
    def true(self) -> JoinMirNode:
        """Where control goes if it is `True`."""
        return self._join(self._row["successors"][0])

    @property
    def false(self) -> JoinMirNode:
        """Where control goes otherwise."""
        return self._join(self._row["successors"][1])

    def __str__(self) -> str:
        return f"If {self.cond} then {label(self.true)} else {label(self.false)}"


def label(node: MirNode) -> str:
    """What listings call a node, and so does `PELAMIS_DUMP`."""
    return f"n{node._number}"
