"""Shrinks a program for as long as it goes on showing a fault."""

import ast
import copy

SHORTENABLE = "body", "orelse", "finalbody", "elts"


def reduce(source, shows_fault):
    """A program from which no statement or operand can be taken without losing the fault."""
    tree = ast.parse(source)
    while True:
        before, place = ast.unparse(tree), 0
        # After a success another node has the place, and the ones before it have been tried.
        while place < len(slots(tree)):
            smaller = next((it for it in variants(tree, place) if holds(it, shows_fault)), None)
            tree, place = (smaller, place) if smaller else (tree, place + 1)
        if ast.unparse(tree) == before:
            return before + "\n"


def holds(tree, shows_fault):
    try:
        return shows_fault(ast.unparse(tree) + "\n")
    except SyntaxError:
        return False


def slots(tree):
    """Each statement and expression as its parent, field and index, outermost first."""
    found = []
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            children = enumerate(value) if isinstance(value, list) else [(None, value)]
            kinds = ast.stmt, ast.expr
            found += [(parent, field, index) for index, it in children if isinstance(it, kinds)]
    return found


def variants(tree, place):
    """Copies of the tree, each with something smaller in one slot."""
    parent, field, index = slots(tree)[place]
    node = getattr(parent, field) if index is None else getattr(parent, field)[index]
    for replacement in smaller_than(node, index is not None and field in SHORTENABLE):
        variant = copy.deepcopy(tree)
        holder = slots(variant)[place][0]
        if index is None:
            setattr(holder, field, *copy.deepcopy(replacement))
        else:
            getattr(holder, field)[index : index + 1] = copy.deepcopy(replacement)
        yield variant


def smaller_than(node, is_optional):
    """Lists of nodes that could stand in a node's place."""
    if is_optional:
        yield []
    if isinstance(node, ast.stmt):
        blocks = (getattr(node, field, []) for field in ("body", "orelse", "finalbody"))
        yield from filter(None, blocks)
    elif not isinstance(node, ast.Name | ast.Constant | ast.Slice | ast.FormattedValue):
        operands = (it for it in ast.iter_child_nodes(node) if isinstance(it, ast.expr))
        yield from ([it] for it in operands if not isinstance(it, ast.Slice))
