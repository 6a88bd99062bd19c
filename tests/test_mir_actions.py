"""The class of each action, and what its fields hold."""

import ast
import dataclasses
import dis
import re
from pathlib import Path

import pytest
from mir_support import ACTIONS, check, code_objects, field_names, kind, names_in

from pelamis import mir

EXCEPT = "try: a\nexcept b: c"
EXCEPT_STAR = "try: a\nexcept* b as c: d"

# A source, and one of its nodes with each operand's origin in place of its `@` name.
EXAMPLES = [
    ("1", "Literal(value=1)"),
    ("f()", "Null()"),
    ("a or b", "Assign(sources=(a))"),
    ("import a.b as c", "Discard(value=Import)"),
    ("lambda a: a", "LoadLocal(name='a')"),
    ("def f(): a = b", "StoreLocal(name='a', value=b)"),
    ("def f(a): del a", "DeleteLocal(name='a')"),
    ("lambda a, b: lambda: b", "MakeCell(name='b')"),
    ("lambda a, b: lambda c: (a, b)", "CopyFreeVariables(names=('a', 'b'))"),
    ("lambda a: lambda b: a", "LoadCell(name='a')"),
    ("def f(b): a = b; lambda: a", "StoreCell(name='a', value=b)"),
    ("def f(a): del a; lambda: a", "DeleteCell(name='a')"),
    ("lambda: a", "LoadGlobal(name='a')"),
    ("global a; a = b", "StoreGlobal(name='a', value=b)"),
    ("global a; del a", "DeleteGlobal(name='a')"),
    ("a", "LoadName(name='a')"),
    ("a = b", "StoreName(name='a', value=b)"),
    ("del a", "DeleteName(name='a')"),
    ("a.b", "LoadAttribute(owner=a, attribute='b')"),
    ("a.b = c", "StoreAttribute(owner=a, attribute='b', value=c)"),
    ("del a.b", "DeleteAttribute(owner=a, attribute='b')"),
    ("a.b()", "LoadMethod(owner=a, attribute='b')"),
    ("a[b]", "LoadItem(container=a, key=b)"),
    ("a[b] = c", "StoreItem(container=a, key=b, value=c)"),
    ("del a[b]", "DeleteItem(container=a, key=b)"),
    ("-a", "Unary(operator='-', value=a)"),
    ("a - b", "Binary(operator='-', left=a, right=b)"),
    ("a -= b", "InPlace(operator='-', left=a, right=b)"),
    ("a < b", "Compare(operator='<', left=a, right=b)"),
    ("a is b", "Is(left=a, right=b, negated=False)"),
    ("a is not b", "Is(left=a, right=b, negated=True)"),
    ("a in b", "Contains(item=a, container=b, negated=False)"),
    ("a not in b", "Contains(item=a, container=b, negated=True)"),
    ("if a: b", "Truth(value=a)"),
    ("if a is None: b", "IsNone(value=a)"),
    ("for a in b: c", "GetIterator(iterable=b)"),
    ("for a in b: c", "Next(iterator=GetIterator)"),
    ("for a in b: c", "HasItem(item=Next)"),
    ("a, b = c", "Unpack(iterable=c)"),
    ("a, *b = c", "UnpackStarred(iterable=c)"),
    (
        "f(a, b, k=c, m=d)",
        "Call(callee=f, implicit=Null, arguments=(a, b), keywords=((k, c), (m, d)))",
    ),
    ("a.f(b)", "Call(callee=LoadMethod.callee, implicit=LoadMethod.implicit, arguments=(b))"),
    ("assert a, b", "Call(callee=LoadAssertionError, implicit=b)"),
    ("f(*a)", "CallUnpacked(callee=f, implicit=Null, arguments=a)"),
    ("f(*a, **b)", "CallUnpacked(callee=f, implicit=Null, arguments=a, keywords=BuildDict)"),
    ("f(**a)", "MergeKeywords(callee=f, keywords=BuildDict, mapping=a)"),
    ("def f(a=1): b", "MakeFunction(code=<code f>, defaults=(1,))"),
    (
        "def f(a=1, *, b=2): c",
        "MakeFunction(code=<code f>, defaults=(1,), keyword_defaults=BuildKeyedDict)",
    ),
    ("def f(a=1) -> 2: b", "MakeFunction(code=<code f>, defaults=(1,), annotations=('return', 2))"),
    (
        "lambda a: lambda b=1: a",
        "MakeFunction(code=<code <lambda>>, defaults=(1,), closure=BuildTuple)",
    ),
    ("lambda: a", "Return(value=a)"),
    ("a, b", "BuildTuple(items=(a, b))"),
    ("[a, b]", "BuildList(items=(a, b))"),
    ("{a, b}", "BuildSet(items=(a, b))"),
    ("{a: b, c: d}", "BuildDict(keys=(a, c), values=(b, d))"),
    ("{1: a, 2: b}", "BuildKeyedDict(keys=(1, 2), values=(a, b))"),
    ("f'a{b}'", "BuildString(parts=('a', Format))"),
    ("a[b:c]", "BuildSlice(start=b, stop=c)"),
    ("a[b:c:d]", "BuildSlice(start=b, stop=c, step=d)"),
    ("f'{a}'", "Format(value=a, conversion=None)"),
    ("f'{a!s}'", "Format(value=a, conversion='s')"),
    ("f'{a!a}'", "Format(value=a, conversion='a')"),
    ("f'{a!r:b}'", "Format(value=a, conversion='r', specification='b')"),
    ("[*a, b]", "ListAppend(container=BuildList, item=b)"),
    ("[*a, b]", "ListExtend(container=BuildList, iterable=a)"),
    ("(*a, b)", "ListToTuple(container=BuildList)"),
    ("{*a, b}", "SetAdd(container=BuildSet, item=b)"),
    ("{*a, b}", "SetUpdate(container=BuildSet, iterable=a)"),
    ("{a: b for c in d}", "DictAdd(container=BuildDict, key=a, value=b)"),
    ("{**a}", "DictUpdate(container=BuildDict, mapping=a)"),
    ("with a as b: c", "EnterContext(manager=a)"),
    ("with a as b: c", "StoreName(name='b', value=EnterContext)"),
    ("with a: b", "ExitContext(exit=EnterContext.exit, exception=EnterHandler)"),
    ("with a: b", "Reraise(exception=EnterHandler, origin=Catch.origin)"),
    ("async with a: b", "EnterAsyncContext(manager=a)"),
    ("async with a: b", "GetAwaitable(value=EnterAsyncContext, returned_by='__aenter__')"),
    ("async with a: b", "GetAwaitable(value=Call, returned_by='__aexit__')"),
    ("raise", "Raise()"),
    ("raise a from b", "Raise(exception=a, cause=b)"),
    (EXCEPT, "Catch()"),
    (EXCEPT, "EnterHandler(exception=Catch.exception)"),
    (EXCEPT, "ExceptionMatches(exception=EnterHandler, classes=b)"),
    (EXCEPT, "LeaveHandler(previous=EnterHandler.previous)"),
    (EXCEPT, "Reraise(exception=EnterHandler)"),
    (EXCEPT_STAR, "SplitExceptionGroup(exception=EnterHandler, classes=b)"),
    (EXCEPT_STAR, "StoreName(name='c', value=SplitExceptionGroup.match)"),
    (EXCEPT_STAR, "MergeExceptionGroups(original=EnterHandler, raised=BuildList)"),
    ("assert a", "LoadAssertionError()"),
    ("def f(): yield a", "StartGenerator()"),
    ("def f(): yield a", "Yield(value=a)"),
    ("def f(): yield from a", "GetDelegate(iterable=a)"),
    ("await a", "GetAwaitable(value=a, returned_by=None)"),
    ("await a", "Send(receiver=GetAwaitable, value=Assign.targets)"),
    ("await a", "HasYielded(reply=Send)"),
    ("async def f(): yield a", "WrapAsyncYield(value=a)"),
    ("async for a in b: c", "GetAsyncIterator(iterable=b)"),
    ("async for a in b: c", "AsyncNext(iterator=GetAsyncIterator)"),
    ("async for a in b: c", "EndAsyncFor(iterator=GetAsyncIterator, exception=Catch.exception)"),
    ("from ..a import b", "Import(name='a', level=2, names=('b',))"),
    ("from a import b", "ImportFrom(module=Import, name='b')"),
    ("from a import *", "ImportAll(module=Import)"),
    ("match a:\n case [b]: c", "IsSequence(subject=a)"),
    ("match a:\n case [b]: c", "Length(subject=a)"),
    ("match a:\n case {1: b}: c", "IsMapping(subject=a)"),
    ("match a:\n case {1: b}: c", "MatchKeys(subject=a, keys=(1,))"),
    (
        "match a:\n case C(_, k=_): b",
        "MatchClass(subject=a, cls=C, positional_count=1, keywords=('k',))",
    ),
    ("class C: a", "LoadClassBuilder()"),
    ("def f(a):\n class C: a", "LoadClassCell(name='a')"),
    ("a: b", "SetUpAnnotations()"),
    ("a", "Display(value=a)"),
]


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
    assert {text.partition("(")[0] for _, text in EXAMPLES} == set(variants)
    for cls in ACTIONS:
        assert cls.__name__ in mir.__all__
        assert getattr(mir, cls.__name__) is cls
        assert not set(field_names(cls)) & set(dir(mir.SerialMirNode))


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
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
        arguments = {it.offset: it.argval for it in dis.get_instructions(code)}
        for node in mir.walk(mir.build(code)):
            if name := getattr(node, "name", None) or getattr(node, "attribute", None):
                assert name == arguments[node.offset]
                compared.add(type(node))
    assert {mir.LoadLocalMirNode, mir.LoadCellMirNode, mir.LoadGlobalMirNode} <= compared
