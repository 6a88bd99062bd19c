"""Every instruction runs in native code, but for those that are listed here with their reasons."""

import sys
import textwrap

import pytest
from mir_examples import THIS_VERSIONS
from mir_support import code_objects, kind

from pelamis import mir

ONCE = "runs once for each module or class"
DEFINITION = "runs once for each generic definition or alias"

# The reason, and a statement that shows the exit. Native code never gets to those without one.
LEFT_TO_THE_INTERPRETER = {
    "ImportAll": (ONCE, "from math import *"),
    "ImportLazily": (ONCE, "lazy import math"),
    "SetUpAnnotations": (ONCE, "a: int"),
    "LoadClassCell": (ONCE, "def f(a):\n class C: b = a\nf(1)"),
    "LoadNamespace": (ONCE, "def f(a):\n class C: b = a\nf(1)"),
    "LoadEntryOrCell": (f"follows LoadNamespace, which {ONCE}", None),
    "LoadEntryOrGlobal": (DEFINITION, "class C:\n type a = int\nC.a.__value__"),
    "Typing": (DEFINITION, "type a = int"),
    "Display": ("belongs to the interactive prompt", "exec(compile('None', '', 'single'))"),
    "StartGenerator": ("comes before a generator's first turn, where native code starts", None),
    "RecoverThrow": ("is reached only by `throw`, which the interpreter runs", None),
    "ConvertStopIteration": ("is reached only by an exception that ends its generator", None),
}

SETTING = """
import math, pelamis, types

@types.coroutine
def pause():
    yield

async def numbers():
    yield 1

def fail(*arguments, **keywords):
    raise KeyError

def anything(*arguments, **keywords):
    pass

class Base:
    def __enter__(self): pass
    def __exit__(self, *error): return True
    async def __aenter__(self): pass
    async def __aexit__(self, *error): return True
    def method(self): pass
    twice = property(lambda self: 2)
    __match_args__ = ("twice",)

def drain(result):
    if hasattr(result, "asend"):
        async def consume():
            async for _ in result: pass
        return drain(consume())
    try:
        while hasattr(result, "send"):
            result.send(None)
    except StopIteration:
        pass
"""

STAYS_NATIVE = """
def run(count):
    for i in range(count):
        drain(probe(i) if probe.__code__.co_argcount else probe())

def history():
    parts = [it for it in probe.__code__.co_consts if getattr(it, "co_name", "").endswith("comp>")]
    return "\\n".join(map(pelamis._native.explain, [probe.__code__, *parts]))

run(400)
before = history()
run(50)
after = history()
exits = [[line for line in text.splitlines() if "left native" in line] for text in (before, after)]
assert "is interpreted" not in after and after != before and exits[0] == exits[1], after
"""


def function(body, keyword="def"):
    return f"{keyword} probe(i):\n{textwrap.indent(body, '    ')}\n"


def coroutine(body):
    return function(body, "async def")


MODULE = "a = len; del a"
CONSTRUCTS = {
    "operators": function("a = -i; a += i * 2; return a < i or a is i, a in [i], not a, a and i"),
    "conditions": function("if i % 2 > 0: pass\nif i is None or i % 3: pass"),
    "except": function("try: fail()\nexcept (OSError, KeyError) as e: return i"),
    "missing key": function("try: return {}[i]\nexcept KeyError: return i"),
    "zero divisor": function("try: return 7 // (i & 1)\nexcept ZeroDivisionError: return i"),
    "raise": function("try: raise OSError(i) from None\nexcept OSError: pass"),
    "assert": function("try: assert i < 0, i\nexcept AssertionError: pass"),
    "finally": function("try:\n try: fail()\n finally: i += 1\nexcept KeyError: 0"),
    "except*": function(
        "try: raise ExceptionGroup('', [OSError(), KeyError()]) if i & 1 else OSError\n"
        "except* OSError as e: pass\nexcept* KeyError: pass"
    ),
    "with": function("with Base(): fail()"),
    "match": function(
        "match {0: [i, Base()]}:\n case {0: [int(first), Base(2), *_]}: return first"
    ),
    "unpacking": function("a, b = range(2); first, *rest = range(3)"),
    "displays": function("a = [i]; return {i, i}, {1: i, 2: i}, {**{i: i}}, (*a, i), {*a, i}"),
    "comprehensions": function(
        "return [a for a in (1, i)], {a: a for a in 'ab'}, {a for a in 'a'}"
    ),
    "strings": function("return f'{i!r:>{i % 4}} {i}'"),
    "items": function("a = [i, i, i]; a[0] = a[1]; del a[0]"),
    "slices": function("a = [i, i, i]; a[:1] = a[1:]; a[:i] = a[i:]; return a[:: i + 1]"),
    "attributes": function("a = Base(); a.b = a.twice; a.method(); del a.b, a"),
    "globals": function("global a; a = i; del a"),
    "calls": function("anything(i, key=i); anything(*[i], **{'key': i}, other=i)"),
    "definitions": function("def inner(a: int = i, *, b=i) -> int: return i\nreturn inner"),
    "closures": "def outer(a):\n def probe(i):\n  nonlocal a; b = a; del a; a = b\n return probe\n"
    "probe = outer(1)",
    "class": function("class Inner(Base): pass"),
    "super": "class Child(Base):\n def method(self, i): super().method()\nprobe = Child().method",
    "import": function("import os.path; from math import pi"),
    "module": f"probe = types.FunctionType(compile({MODULE!r}, '', 'exec'), {{}})",
    "yield": function("for j in range(3): i += (yield j * 0.5) or 0"),
    "yield from": function("yield from pause()"),
    "await": coroutine("await pause()"),
    "async for": coroutine("async for j in numbers(): i += j"),
    "async with": coroutine("async with Base(): await pause(); fail()"),
    "async generator": coroutine("yield i; await pause()"),
    **({"template": function("return t'{i!r:>4} a'")} if sys.version_info >= (3, 14) else {}),
}
ACTIONS = {text.partition("(")[0] for _, text in THIS_VERSIONS}


def actions_in(source):
    codes = code_objects(compile(source, "", "exec"))
    return {kind(type(node)) for code in codes for node in mir.walk(mir.build(code))}


@pytest.mark.parametrize("source", CONSTRUCTS.values(), ids=CONSTRUCTS)
def test_a_construct_stays_native(python, source):
    outcome = python("-m", "pelamis", "--eager", "-c", f"{SETTING}\n{source}\n{STAYS_NATIVE}")
    assert outcome.status == 0, outcome.stderr


def test_every_instruction_is_in_a_construct_or_is_listed():
    covered = set().union(*map(actions_in, [MODULE, *CONSTRUCTS.values()]))
    assert ACTIONS - covered - LEFT_TO_THE_INTERPRETER.keys() == set()


@pytest.mark.parametrize(
    "action",
    [it for it, (_, source) in LEFT_TO_THE_INTERPRETER.items() if source and it in ACTIONS],
)
def test_a_listed_instruction_still_exits(python, action):
    _, source = LEFT_TO_THE_INTERPRETER[action]
    outcome = python("-m", "pelamis", "--always", "-c", source, env={"PELAMIS_DUMP": "*"})
    assert outcome.status == 0, outcome.stderr[-2000:]
    assert ": Unsupported" in outcome.stderr


@pytest.mark.parametrize("body", ["raise KeyError(i)", "return int('x' * i)"])
def test_an_exception_that_keeps_escaping_takes_no_exit(python, body):
    program = f"""
import operator
def probe(i): {body}
for i in range(1, 1000):
    try: operator.call(probe, i)
    except Exception: pass
"""
    outcome = python("-m", "pelamis", "--eager", "-c", program, env={"PELAMIS_DUMP": "probe"})
    assert "Call[HandBack]" in outcome.stderr
    assert outcome.stderr.count("Call left at") < 10
