"""Finds the line, and the expression, that an instruction was compiled from."""

from __future__ import annotations

import ast
import linecache
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from types import CodeType

# A longer expression is not quoted, since its line is shown anyway.
_LONGEST_QUOTE = 32
# The kinds of node that have an instruction of their own.
_OPERATIONS = (ast.Attribute, ast.AugAssign, ast.BinOp, ast.Call, ast.Compare, ast.Subscript)


@dataclass(frozen=True)
class Place:
    """A line, and the operation on it that is meant. Without source, there is only its number."""

    code: CodeType
    line: int
    text: str
    node: ast.AST | None = None


class Sources:
    """Parses each file once."""

    def __init__(self) -> None:
        self._nodes: dict[str, list[ast.expr | ast.stmt]] = {}

    def line(self, code: CodeType, line: int, node: ast.AST | None = None) -> Place:
        return Place(code, line, linecache.getline(code.co_filename, line).strip(), node)

    def instruction(self, code: CodeType, offset: int) -> Place:
        positions = islice(code.co_positions(), offset, None)
        line, end_line, column, end_column = next(positions, (None,) * 4)
        if not line:
            return self.line(code, code.co_firstlineno)
        # A method's call and an attribute start at the name, if that is on a later line.
        ending = [
            node
            for node in self._parse(code.co_filename)
            if (node.end_lineno, node.end_col_offset) == (end_line, end_column)
            and isinstance(node, _OPERATIONS)
        ]
        exact = [node for node in ending if (node.lineno, node.col_offset) == (line, column)]
        longer = [node for node in ending if node.lineno < line]
        return self.line(code, line, next(iter(exact or longer[::-1]), None))

    def search(self, code: CodeType, is_wanted: Callable[[ast.AST], bool]) -> Place:
        """The first such node on the function's own lines, or else its first line."""
        lines = {line for *_, line in code.co_lines()}
        nodes = (node for node in self._parse(code.co_filename) if node.lineno in lines)
        node = min(filter(is_wanted, nodes), key=lambda node: node.lineno, default=None)
        return self.line(code, code.co_firstlineno if node is None else node.lineno, node)

    def _parse(self, file: str) -> list[ast.expr | ast.stmt]:
        if file not in self._nodes:
            self._nodes[file] = list(_nodes_of("".join(linecache.getlines(file))))
        return self._nodes[file]


def _nodes_of(source: str) -> Iterator[ast.expr | ast.stmt]:
    """Outer ones first. There are none if the file has since become something else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (RecursionError, SyntaxError, ValueError):
        return
    yield from (node for node in ast.walk(tree) if isinstance(node, ast.expr | ast.stmt))


def quote(node: ast.AST | None, otherwise: str) -> str:
    """An expression in backticks, or other words if it is unknown or long."""
    text = ast.unparse(node) if node else ""
    if isinstance(node, ast.Call) and len(text) > _LONGEST_QUOTE:
        text = f"{ast.unparse(node.func)}(...)"
    return f"`{text}`" if 0 < len(text) <= _LONGEST_QUOTE else otherwise


def operands(node: ast.AST | None, action: str) -> list[ast.AST | None]:
    """The expressions for an action's first three operands, where the node has them."""
    found: list[ast.AST | None]
    match node:
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
            found = [left, right]
        case ast.Compare(left, _, [right]):
            found = [left, right]
        case ast.Attribute(owner):
            found = [owner]
        case ast.Subscript(container, key):
            found = [container, key]
        case _:
            found = []
    stored = [None] if action.startswith("Store") else []
    return [*stored, *found, None, None, None][:3]


def called_name(node: ast.AST | None) -> str:
    """The last part of the name of what a call calls, or nothing."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""
