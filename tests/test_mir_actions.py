"""The class of each action, and what its fields hold."""

import ast
import dataclasses
import dis
import re
from pathlib import Path

import pytest
from mir_examples import EVERY_VERSIONS, THIS_VERSIONS
from mir_support import ACTIONS, check, code_objects, field_names, kind, names_in

from pelamis import mir


def compile_statement(source):
    return compile(source + "\n", "<test>", "single", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)


def explained(nodes):
    """The actions as text, without results, and with operands named for where they come from."""
    actions = [node for node in nodes if isinstance(node, mir.SerialMirNode)]
    origins = {}
    for node in actions:
        match node:
            case mir.LiteralMirNode():
                origins[node.result] = str(node).partition("value=")[2][:-1]
            case mir.LoadNameMirNode() | mir.LoadGlobalMirNode() | mir.LoadLocalMirNode():
                origins[node.result] = node.name
            case _:
                for field in field_names(type(node)):
                    origin = f"{kind(type(node))}.{field}".removesuffix(".result")
                    for name in set(names_in(getattr(node, field))) & set(node.results):
                        origins[name] = origin
    texts = (str(node).split(" = ")[-1] for node in actions)
    return [re.sub(r"@\d+", lambda name: origins[name[0]], text) for text in texts]


def only(cls, source):
    (node,) = [node for node in check(compile_statement(source)) if isinstance(node, cls)]
    return node


def test_there_is_a_class_for_each_action():
    rust = (Path(__file__).parent.parent / "crates/mir/src/action.rs").read_text("utf-8")
    enum = rust.partition("pub enum Action {")[2].partition("\n}")[0]
    variants = re.findall(r"^    ([A-Z]\w*)", enum, re.M)
    assert sorted(map(kind, ACTIONS)) == sorted(variants)
    assert {text.partition("(")[0] for _, text in EVERY_VERSIONS} == set(variants)
    for cls in ACTIONS:
        assert cls.__name__ in mir.__all__
        assert getattr(mir, cls.__name__) is cls
        assert not set(field_names(cls)) & set(dir(mir.SerialMirNode))


@pytest.mark.parametrize(("source", "expected"), THIS_VERSIONS)
def test_fields(source, expected):
    codes = code_objects(compile_statement(source))
    assert expected in [text for code in codes for text in explained(check(code))]


@pytest.mark.parametrize(
    ("cls", "template", "operators"),
    [
        (mir.UnaryMirNode, "{} a", "+ - ~ not"),
        (mir.BinaryMirNode, "a {} b", "+ - * / // % ** @ << >> & | ^"),
        (mir.InPlaceMirNode, "a {}= b", "+ - * / // % ** @ << >> & | ^"),
        (mir.CompareMirNode, "a {} b", "< <= == != > >="),
    ],
)
def test_operators_are_spelt_as_in_the_source(cls, template, operators):
    for operator in operators.split():
        assert only(cls, template.format(operator)).operator == operator


def test_unpacked_items_are_in_the_order_of_the_source():
    def variables(unpack, names):
        stores = (node for node in mir.walk(unpack) if isinstance(node, mir.StoreNameMirNode))
        variable_of = {store.value: store.name for store in stores}
        return "".join(variable_of[name] for name in names)

    node = only(mir.UnpackMirNode, "a, b, c = items")
    assert variables(node, node.items) == "abc"
    node = only(mir.UnpackStarredMirNode, "a, b, *c, d, e, f = items")
    parts = (node.leading, [node.starred], node.trailing)
    assert [variables(node, names) for names in parts] == ["ab", "c", "def"]


def test_absent_operands_are_none_or_empty():
    node = only(mir.RaiseMirNode, "raise")
    assert (node.exception, node.cause) == (None, None)
    node = only(mir.CallMirNode, "f()")
    assert (node.arguments, node.keywords) == ((), ())


def test_names_agree_with_dis():
    compared = set()
    for code in code_objects(compile(Path(dataclasses.__file__).read_bytes(), "<test>", "exec")):
        # A super-instruction has two names.
        arguments = {it.offset: it.argval for it in dis.get_instructions(code)}
        for node in mir.walk(mir.build(code)):
            if name := getattr(node, "name", None) or getattr(node, "attribute", None):
                named = arguments[node.offset]
                assert name in named if isinstance(named, tuple) else name == named
                compared.add(type(node))
    assert {mir.LoadLocalMirNode, mir.LoadCellMirNode, mir.LoadGlobalMirNode} <= compared
