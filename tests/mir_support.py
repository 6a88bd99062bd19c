"""Looks at MIR through the public API alone, and checks what the manual promises of it."""

import dis
from collections import defaultdict
from functools import cache
from types import CodeType

from pelamis import mir

BASES = (mir.MirNode, mir.HasNextMirNode, mir.HasPrevMirNode, mir.SerialMirNode)
ACTIONS = mir.SerialMirNode.__subclasses__()
MAY_BE_NULL = ("implicit", "keywords")
LEAVING = (mir.ReturnMirNode, mir.RaiseMirNode, mir.ReraiseMirNode)


def kind(cls):
    return cls.__name__.removesuffix("MirNode")


@cache
def field_names(cls):
    return [name for name in vars(cls) if not name.startswith("_")]


def code_objects(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def successors(node):
    if isinstance(node, mir.IfMirNode):
        return [node.true, node.false]
    return [] if node.next is None else [node.next]


def names_in(value):
    """The `@` names in the value of a field."""
    if isinstance(value, tuple):
        return [name for item in value for name in names_in(item)]
    return [value] if isinstance(value, str) and value[:1] == "@" and value[1:].isdigit() else []


def check(code):
    """Check the MIR of a code object, and return its nodes."""
    entry = mir.build(code)
    nodes = list(mir.walk(entry))
    assert type(entry) is mir.JoinMirNode
    assert nodes[0] is entry
    assert entry.prev == set()
    assert len(set(nodes)) == len(nodes)
    check_links(nodes)
    check_single_assignment(nodes)
    check_fields(nodes, code)
    check_printing(nodes)
    return nodes


def check_links(nodes):
    sources = {node: set() for node in nodes}
    for node in nodes:
        for successor in successors(node):
            sources[successor].add(node)
    for node in nodes:
        assert type(node) not in BASES
        assert (node.prev if isinstance(node, mir.JoinMirNode) else {node.prev}) == sources[node]
        assert (not successors(node)) == isinstance(node, LEAVING)
        if isinstance(node, mir.IfMirNode):
            assert not hasattr(node, "next")
            assert node.true.prev == node.false.prev == {node}
        if node.handler is not None:
            assert node.handler in sources
            assert node.handler.prev == set()
            assert type(node.handler.next) is mir.CatchMirNode


def check_single_assignment(nodes):
    """A path through two Assigns into the same Join visits that Join twice, so it is a cycle."""
    assigners = defaultdict(list)
    for node in nodes:
        for name in getattr(node, "results", ()):
            assigners[name].append(node)
    for name, assigning in assigners.items():
        assert names_in(name) == [name]
        if len(assigning) > 1:
            assert len(set(assigning)) == len(assigning)
            assert {type(node) for node in assigning} == {mir.AssignMirNode}
            (join,) = {node.next for node in assigning}
            assert type(join) is mir.JoinMirNode
    for node in nodes:
        read = [node.cond] if isinstance(node, mir.IfMirNode) else getattr(node, "operands", ())
        assert all(name in assigners for name in read)


def check_fields(nodes, code):
    nulls = {node.result for node in nodes if isinstance(node, mir.NullMirNode)}
    for node in nodes:
        assert 0 <= node.offset < len(code.co_code)
        if isinstance(node, mir.LiteralMirNode):
            assert any(node.value is constant for constant in code.co_consts) or is_shared(
                node, code
            )
        elif isinstance(node, mir.SerialMirNode):
            fields = {name: getattr(node, name) for name in field_names(type(node))}
            assert sorted(names_in(tuple(fields.values()))) == sorted(node.operands + node.results)
            if not isinstance(node, mir.DiscardMirNode | mir.AssignMirNode):
                allowed = {fields.get(name) for name in MAY_BE_NULL}
                assert nulls.intersection(node.operands) <= allowed


def is_shared(literal, code):
    """Whether a literal comes from an instruction that needs no entry in `co_consts`."""
    opcode, argument = code.co_code[literal.offset : literal.offset + 2]
    name = dis.opname[opcode]
    return name == "LOAD_COMMON_CONSTANT" or (name, literal.value) == ("LOAD_SMALL_INT", argument)


def check_printing(nodes):
    lines = {line.strip().partition("  except n")[0] for line in mir.listing(nodes[0]).split("\n")}
    for node in nodes:
        text = str(node)
        assert kind(type(node)) in text
        assert text in repr(node)
        assert isinstance(node, mir.JoinMirNode) or text.partition("  except n")[0] in lines
