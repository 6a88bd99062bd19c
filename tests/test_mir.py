"""The API of `pelamis.mir`, and the classes that give MIR its shape."""

import copy
import dis
import functools
import pickle
import re
from textwrap import dedent

import pytest
from mir_support import ACTIONS, BASES, check, kind, successors

from pelamis import mir

GUARDED_SUM = """
def guarded_sum(items, scale):
    total = 0
    for item in items:
        try:
            total += scale // item if item != 5 else -1
        except ZeroDivisionError:
            total = max(total, 1, key=abs)
    return total
"""


def define(source):
    namespace = {}
    exec(dedent(source), namespace)
    return list(namespace.values())[-1]


def of_class(cls, function):
    return [node for node in mir.walk(mir.build(function)) if isinstance(node, cls)]


@pytest.fixture
def nodes():
    return check(define(GUARDED_SUM).__code__)


def test_inheritance():
    assert mir.MirNode.__bases__ == (object,)
    assert mir.HasNextMirNode.__bases__ == mir.HasPrevMirNode.__bases__ == (mir.MirNode,)
    assert mir.SerialMirNode.__bases__ == (mir.HasNextMirNode, mir.HasPrevMirNode)
    assert mir.JoinMirNode.__bases__ == (mir.HasNextMirNode,)
    assert mir.IfMirNode.__bases__ == (mir.HasPrevMirNode,)
    assert {cls.__bases__ for cls in ACTIONS} == {(mir.SerialMirNode,)}


@pytest.mark.parametrize(
    ("cls", "links"),
    [
        (mir.MirNode, ""),
        (mir.HasNextMirNode, "next"),
        (mir.HasPrevMirNode, "prev"),
        (mir.SerialMirNode, "next prev"),
        (mir.JoinMirNode, "next prev"),
        (mir.IfMirNode, "prev cond true false"),
    ],
)
def test_each_class_has_its_links(cls, links):
    assert [name for name in "next prev cond true false".split() if hasattr(cls, name)] == (
        links.split()
    )


@pytest.mark.parametrize("cls", [*BASES, mir.JoinMirNode, mir.IfMirNode, mir.CallMirNode])
def test_only_build_makes_nodes(cls):
    with pytest.raises(TypeError, match=r"nodes come from pelamis\.mir\.build"):
        cls()


def test_nodes_are_read_only(nodes):
    for node in nodes:
        for name in ("next", "prev", "true", "cond", "handler", "result"):
            with pytest.raises(AttributeError, match="read-only"):
                setattr(node, name, None)
            with pytest.raises(AttributeError, match="read-only"):
                delattr(node, name)
    for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
        with pytest.raises(TypeError, match="cannot be copied or pickled"):
            duplicate(nodes[1])


def test_a_join_has_a_set_of_predecessors(nodes):
    (head,) = [node.prev for node in nodes if isinstance(node, mir.NextMirNode)]
    assert type(head) is mir.JoinMirNode
    assert isinstance(head.prev, set)
    head.prev.clear()
    assert len(head.prev) > 1
    assert all(head in successors(source) for source in head.prev)
    assert nodes[0].prev == set()


def test_an_if_branches_on_a_name():
    (branch,) = of_class(mir.IfMirNode, lambda x: "yes" if x else "no")
    assert type(branch.prev) is mir.TruthMirNode
    assert branch.cond == branch.prev.result
    assert (branch.true.next.next.value, branch.false.next.next.value) == ("yes", "no")


def test_a_complex_condition_is_many_ifs():
    a, b, c = of_class(mir.IfMirNode, lambda a, b, c: "yes" if (a and not b) or c else "no")

    def following(node):
        while not isinstance(node, mir.LoadLocalMirNode | mir.LiteralMirNode):
            node = node.next
        return node.name if isinstance(node, mir.LoadLocalMirNode) else node.value

    sides = [(following(branch.true), following(branch.false)) for branch in (a, b, c)]
    assert sides == [("b", "c"), ("c", "yes"), ("yes", "no")]


def test_none_ends_a_chain():
    last = mir.build(lambda x: x).next.next
    assert type(last) is mir.ReturnMirNode
    assert last.next is None


def test_nodes_are_hashed_by_identity():
    def function():
        return [[], []]

    first, second = (list(mir.walk(mir.build(function))) for _ in range(2))
    assert len({*first, *second}) == 2 * len(first)
    assert first[0].next is first[1]


def test_nodes_print_readably():
    entry, load, _, branch, *_ = mir.walk(mir.build(lambda x: 1 if x is None else 2))
    assert repr(entry) == "<MIR n0: Join>"
    assert repr(load) == "<MIR n1: @0 = LoadLocal(name='x')>"
    assert re.fullmatch(r"If @1 then n[45] else n[45]", str(branch))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("@0", "'@0'"),
        ("\ud800\n", r"'\ud800\n'"),
        ((0,) * 1000, "(0, 0, 0, 0, 0, 0, ...)"),
        (1 << 100_000, "<int of 100001 bits>"),
        (functools.reduce(lambda inner, _: (inner,), range(5000), ()), "(((((((...),),),),),),)"),
    ],
    ids=["name", "surrogate", "long", "huge", "deep"],
)
def test_any_constant_prints(value, text):
    code = (lambda: 0.5).__code__
    constants = (value,) * len(code.co_consts)
    (node,) = of_class(mir.LiteralMirNode, code.replace(co_consts=constants))
    assert node.value is value
    assert str(node) == f"@0 = Literal(value={text})"


def test_offset_line_and_handler():
    function = define(GUARDED_SUM)
    instructions = {it.offset: it for it in dis.get_instructions(function)}
    (division,) = of_class(mir.BinaryMirNode, function)
    assert (instructions[division.offset].argrepr, division.line) == ("//", 6)
    assert type(division.handler.next) is mir.CatchMirNode
    for node in of_class(mir.MirNode, function):
        assert node.line == instructions[node.offset].positions.lineno
    assert [node.handler for node in of_class(mir.ReturnMirNode, function)] == [None]
    without_lines = function.__code__.replace(co_linetable=b"")
    assert {node.line for node in of_class(mir.MirNode, without_lines)} == {None}


def test_walk_and_listing_cover_the_function_from_any_node(nodes):
    assert list(mir.walk(nodes[-1])) == nodes
    assert mir.listing(nodes[-1]) == mir.listing(nodes[0])
    place = {node: index for index, node in enumerate(nodes)}
    backward = {to for node in nodes for to in successors(node) if place[to] <= place[node]}
    assert [type(head.next) for head in backward] == [mir.NextMirNode]


@pytest.mark.parametrize("function", [mir.walk, mir.listing])
def test_walk_and_listing_need_a_node(function):
    with pytest.raises(TypeError, match=rf"{function.__name__}\(\) takes a node.*not 'function'"):
        function(define)


def test_what_build_takes():
    class Sample:
        def method(self):
            return "method"

        @classmethod
        def on_class(cls):
            return "on_class"

        @staticmethod
        @functools.cache
        def cached():
            return "cached"

    def generator():
        yield "generator"

    async def coroutine():
        return "coroutine"

    async def stream():
        yield "stream"

    running = coroutine()
    for expected, *functions in [
        ("lambda", lambda: "lambda"),
        ("method", Sample.method, Sample().method, Sample.method.__code__),
        ("on_class", Sample.on_class, vars(Sample)["on_class"]),
        ("cached", Sample.cached, vars(Sample)["cached"]),
        ("generator", generator, generator()),
        ("coroutine", coroutine, running),
        ("stream", stream, stream()),
        ("module", compile("x = 'module'", "<test>", "exec")),
    ]:
        for function in functions:
            assert of_class(mir.LiteralMirNode, function)[0].value == expected
    running.close()


@pytest.mark.parametrize("other", [None, 3, "x = 1", len, int, pytest, functools.partial(define)])
def test_what_build_refuses(other):
    with pytest.raises(TypeError, match=rf"mir\.build\(\) takes .* not '{type(other).__name__}'$"):
        mir.build(other)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"co_code": b""}, "the code ends"),
        ({"co_code": bytes([dis.opmap["RETURN_VALUE"], 0])}, "the instruction at offset 0 needs"),
        ({"co_exceptiontable": b"\xff"}, "the exception table is malformed"),
        ({"co_names": ()}, "name 0 does not exist"),
        ({"co_consts": ()}, r"constant \d does not exist"),
        ({"co_consts": (None, 1, 2)}, r"constant \d does not name"),
        ({"co_consts": (("a", "b"),) * 3}, r"constant \d does not name"),
    ],
)
def test_malformed_code_is_refused(damage, cause):
    code = define("def f(): return g(key=0.5)").__code__.replace(**damage)
    with pytest.raises(ValueError, match=f"^f has no MIR: {cause}"):
        mir.build(code)


def test_it_is_the_mir_that_the_jit_compiles(python):
    source = GUARDED_SUM + "guarded_sum(range(9), 60)"
    outcome = python("-m", "pelamis", "--always", "-c", source, env={"PELAMIS_DUMP": "guarded_sum"})
    assert outcome.status == 0
    assert "guarded_sum: compiled" in outcome.stderr
    dump = outcome.stderr.split("pelamis: guarded_sum: MIR\n")[1].split("pelamis:")[0]
    without_points = re.sub(r"\d+\[.*?]", "", dump)
    dumped = {}
    for label, text, goto in re.findall(r"(n\d+): (.*)(\n  goto n\d+)?", without_points):
        action = re.search(r"[A-Z]\w+", text)[0]
        dumped[label] = (action, re.findall(r"@\d+|\bn\d+", text + goto))

    def label(node):
        return re.search(r"n\d+", repr(node))[0]

    built = {}
    for node in mir.walk(mir.build(define(GUARDED_SUM))):
        if isinstance(node, mir.JoinMirNode):
            mentions = [*map(label, node.prev)]
        elif isinstance(node, mir.IfMirNode):
            mentions = [node.cond, label(node.true), label(node.false)]
        else:
            mentions = [*node.results, *node.operands]
        joins = [node.handler, getattr(node, "next", None)]
        mentions += [label(join) for join in joins if isinstance(join, mir.JoinMirNode)]
        built[label(node)] = (kind(type(node)), mentions)

    for listing in (dumped, built):
        for action, mentions in listing.values():
            if action == "Join":
                mentions.sort()
    assert len(built) > 40
    assert built == dumped


@pytest.mark.parametrize("switch", [{}, {"PELAMIS": "0"}])
@pytest.mark.parametrize("imports", ["import pelamis.mir", "import pelamis"])
def test_either_import_works_and_starts_nothing(python, imports, switch):
    source = f"{imports}; print(pelamis.mir.build(lambda: 0).next, pelamis.is_enabled())"
    outcome = python("-c", source, env=switch)
    assert (outcome.stdout, outcome.stderr) == ("@0 = Literal(value=0) False\n", "")


def test_the_launcher_does_not_import_it(python):
    source = "import sys, pelamis; print('pelamis.mir' in sys.modules, hasattr(pelamis, 'other'))"
    assert python("-m", "pelamis", "-c", source).stdout == "False False\n"


@pytest.mark.parametrize("statement", ["x += 1", "if x: x -= 1"])
def test_a_long_function_needs_little_stack(python, statement):
    source = f"""
        import gc, sys, threading, weakref
        from pelamis import mir

        exec("def long(x):" + "\\n {statement}" * 10_000)

        def main():
            entry = mir.build(long)
            print(len(list(mir.walk(entry))) > 40_000, mir.listing(entry).count("InPlace"))
            watched = weakref.ref(entry)
            del entry
            gc.collect()
            print(watched())

        threading.stack_size(128 << 10)
        sys.setrecursionlimit(50)
        threading.Thread(target=main).start()
    """
    outcome = python("-c", dedent(source))
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "True 10000\nNone\n", "")


def test_type_checkers_see_the_classes(python, tmp_path):
    source = """
        import pelamis
        from typing import assert_type

        entry = pelamis.mir.build(print)
        assert_type(entry.prev, set[pelamis.mir.MirNode])
        for node in pelamis.mir.walk(entry):
            match node:
                case pelamis.mir.CallMirNode(keywords=keywords):
                    assert_type(keywords, tuple[tuple[str, str], ...])
                case pelamis.mir.IsMirNode():
                    assert_type(node.negated, bool)
                case pelamis.mir.IfMirNode():
                    node.next  # type: ignore[attr-defined]
    """
    (tmp_path / "user.py").write_text(dedent(source))
    outcome = python("-m", "mypy", "--strict", "user.py")
    assert outcome.status == 0, outcome.stdout
