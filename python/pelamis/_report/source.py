"""Finds the line, and the expression, that an instruction was compiled from."""

from __future__ import annotations

import ast
import linecache
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from types import CodeType

# A longer expression is not quoted, since its line is shown anyway.
_LONGEST_QUOTE = 32
# The kinds of node that have an instruction of their own.
_OPERATIONS = (ast.Attribute, ast.AugAssign, ast.BinOp, ast.Call, ast.Compare, ast.Subscript)
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Place:
    """A line, and the operation on it that is meant. Without source, there is only its number."""

    code: CodeType
    line: int
    text: str
    node: ast.AST | None = None
    enclosing: tuple[ast.AST, ...] = ()
    """The nodes around that one, innermost first."""

    def repeats_itself(self) -> bool:
        """Whether this is a call in a loop, for a result, with arguments that seem not to vary."""
        loop = next((it for it in self.enclosing if isinstance(it, _LOOPS)), None)
        if not loop or not isinstance(self.node, ast.Call) or not self.node.args:
            return False
        is_discarded = isinstance(self.enclosing[0], ast.Expr)
        headers = (it for it in self.enclosing if isinstance(it, ast.For | ast.comprehension))
        is_iterated = any(self.node in ast.walk(header.iter) for header in islice(headers, 1))
        varies = _names(self.node, ast.Load) & _names(loop, ast.Store)
        return not (is_discarded or is_iterated or varies)

    def calls_own_function(self) -> bool:
        """Whether this calls a function that its module defines, with no decorator."""
        match self.node, self.enclosing:
            case ast.Call(ast.Name(name)), (*_, ast.Module(body)):
                functions = (it for it in body if isinstance(it, ast.FunctionDef))
                return any(it.name == name and not it.decorator_list for it in functions)
        return False

    def accumulates(self) -> bool:
        """Whether this is the first `+` of something like `text = text + word + " "`."""
        statement = next((it for it in self.enclosing if not isinstance(it, ast.BinOp)), None)
        match statement, self.node:
            case ast.Assign([target]), ast.BinOp(left):
                return _unparse(target) == _unparse(left)
        return False

    def is_reduced(self) -> bool:
        """Whether the expression goes on to take a remainder, or to mask."""
        nodes = (it for it in (self.node, *self.enclosing) if isinstance(it, ast.BinOp))
        return any(isinstance(node.op, ast.Mod | ast.BitAnd) for node in nodes)


class _File:
    """A source file as it is now. If it does not parse, it has no nodes."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        try:
            with warnings.catch_warnings(action="ignore"):
                everything = list(ast.walk(ast.parse("".join(lines))))
        except (MemoryError, RecursionError, SyntaxError, ValueError):
            everything = []
        # Outer ones first.
        self.nodes = [node for node in everything if isinstance(node, ast.expr | ast.stmt)]
        self._parents = {child: it for it in everything for child in ast.iter_child_nodes(it)}
        self._ends = {(node.end_lineno, node.end_col_offset) for node in self.nodes}

    def is_source_of(self, code: CodeType) -> bool:
        """Most instructions end where a node does, unless an edit has moved the function."""
        ends = {(line, column) for _, line, _, column in code.co_positions() if column}
        return 2 * len(ends & self._ends) >= len(ends)

    def place(self, code: CodeType, line: int, node: ast.AST | None) -> Place:
        """An operation that is spread over several lines is shown on one."""
        last = node.end_lineno if isinstance(node, _OPERATIONS) else line
        text = " ".join(map(str.strip, self.lines[line - 1 : last]))
        return Place(code, line, text, node, tuple(self._around(node)))

    def _around(self, node: ast.AST | None) -> Iterator[ast.AST]:
        while node and (node := self._parents.get(node)):
            yield node


class Sources:
    """Parses each file once."""

    def __init__(self) -> None:
        self._files: dict[str, _File] = {}

    def instruction(self, code: CodeType, offset: int) -> Place:
        file, positions = self._file(code), islice(code.co_positions(), offset, None)
        line, end_line, column, end_column = next(positions, (None,) * 4)
        if not line:
            return file.place(code, code.co_firstlineno, None)
        # A method's call and an attribute start at the name, if that is on a later line.
        ending = [
            node
            for node in file.nodes
            if (node.end_lineno, node.end_col_offset) == (end_line, end_column)
            and isinstance(node, _OPERATIONS)
        ]
        exact = [node for node in ending if (node.lineno, node.col_offset) == (line, column)]
        longer = [node for node in ending if node.lineno < line]
        return file.place(code, line, next(iter(exact or longer[::-1]), None))

    def search(self, code: CodeType, is_wanted: Callable[[ast.AST], bool]) -> Place:
        """The first such node on the function's own lines, or else its first line."""
        file, lines = self._file(code), {line for *_, line in code.co_lines()}
        nodes = (node for node in file.nodes if node.lineno in lines)
        node = min(filter(is_wanted, nodes), key=lambda node: node.lineno, default=None)
        return file.place(code, code.co_firstlineno if node is None else node.lineno, node)

    def innermost_loops(self, code: CodeType) -> set[int]:
        """The lines of the loops that have no other within them, in the code's file."""
        loops = (it for it in self._file(code).nodes if isinstance(it, _LOOPS))
        inner = (it for it in loops if sum(isinstance(node, _LOOPS) for node in ast.walk(it)) == 1)
        return {line for it in inner for line in range(it.lineno, (it.end_lineno or 0) + 1)}

    def class_named(self, name: str, neighbours: Iterable[CodeType]) -> Place | None:
        """The first definition of such a class in the files of these functions."""
        for code in neighbours:
            file = self._file(code)
            for node in file.nodes:
                if isinstance(node, ast.ClassDef) and node.name == name:
                    return file.place(code, node.lineno, node)
        return None

    def _file(self, code: CodeType) -> _File:
        """No source is better than another function's."""
        name = code.co_filename
        if name not in self._files:
            self._files[name] = _File(linecache.getlines(name))
        return self._files[name] if self._files[name].is_source_of(code) else _File([])


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """Those that are loaded, or stored. A store to an item or attribute counts for its owner."""
    kinds = (ast.Name, ast.Attribute, ast.Subscript)
    uses = (it for it in ast.walk(node) if isinstance(it, kinds) and isinstance(it.ctx, use))
    return {name.id for it in uses for name in ast.walk(it) if isinstance(name, ast.Name)}


def _unparse(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):  # A long chain of operators, or an odd f-string.
        return ""


def quote(node: ast.AST | None, otherwise: str) -> str:
    """An expression in backticks, or other words if it is unknown or long."""
    text = _unparse(node) if node else ""
    if isinstance(node, ast.Call) and len(text) > _LONGEST_QUOTE:
        text = f"{_unparse(node.func)}(...)"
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
