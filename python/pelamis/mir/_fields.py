"""The fields that are specific to an action: how they are read from a node, and printed."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from types import CodeType
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

if TYPE_CHECKING:
    from pelamis.mir._nodes import SerialMirNode

_Value = TypeVar("_Value")

# Python can be set to refuse a decimal of over 640 digits.
_MOST_BITS_SHOWN = 2048


def raw_parameter(node: SerialMirNode) -> Any:
    return node._row["parameter"]


class Field(Generic[_Value]):
    """A read-only attribute, computed from a node."""

    def __init__(self, read: Callable[[SerialMirNode], _Value]) -> None:
        self._read = read

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: SerialMirNode, owner: type) -> _Value: ...
    def __get__(self, node: SerialMirNode | None, owner: type) -> Self | _Value:
        return self if node is None else self._read(node)


class Parameter(Field[_Value]):
    """Something known before the program runs: a constant, a real name or an operator."""

    def __init__(self, read: Callable[[SerialMirNode], _Value] = raw_parameter) -> None:
        super().__init__(read)


class Operand(Field[_Value]):
    """`@` names that the node reads."""


class Result(Field[_Value]):
    """`@` names that the node assigns."""


def operand(index: int) -> Operand[str]:
    return Operand(lambda node: node.operands[index])


def optional_operand(index: int) -> Operand[str | None]:
    return Operand(lambda node: node.operands[index] if index < len(node.operands) else None)


def all_operands() -> Operand[tuple[str, ...]]:
    return Operand(lambda node: node.operands)


def output(index: int = 0) -> Result[str]:
    return Result(lambda node: node.results[index])


def describe(node: SerialMirNode) -> str:
    """`results = Action(field=value, ...)`, without the operands that are absent."""
    results: list[str] = []
    arguments = []
    for name, field in vars(type(node)).items():
        if isinstance(field, Parameter):
            arguments.append(f"{name}={_CONSTANTS.repr(getattr(node, name))}")
        elif isinstance(field, Operand) and (names := getattr(node, name)):
            arguments.append(f"{name}={_show_names(names)}")
        elif isinstance(field, Result) and (names := getattr(node, name)):
            results += [names] if isinstance(names, str) else names
    action = f"{node._row['kind']}({', '.join(arguments)})"
    return f"{', '.join(results)} = {action}" if results else action


def _show_names(names: str | tuple[Any, ...]) -> str:
    return names if isinstance(names, str) else f"({', '.join(map(_show_names, names))})"


class _ConstantPrinter(reprlib.Repr):
    """Prints any constant briefly, and the same way in every run."""

    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 80

    def repr_code(self, code: CodeType, level: int) -> str:
        return f"<code {code.co_name}>"

    def repr_int(self, number: int, level: int) -> str:
        if number.bit_length() > _MOST_BITS_SHOWN:
            return f"<int of {number.bit_length()} bits>"
        return super().repr_int(number, level)


_CONSTANTS = _ConstantPrinter()
