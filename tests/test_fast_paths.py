"""Everyday operations need no opaque call once they are warm."""

import pytest

PROGRAM = """
import enum, io, math, pelamis, random
from array import array
from collections import deque

class Point:
    scale = 2
    def __init__(self):
        self.x = 1.5

class Slim:
    __slots__ = ("x",)
    __init__ = Point.__init__

LIMIT, Colour = 10, enum.Enum("Colour", "RED BLUE")

def probe(a, n):
    for i in range(n):
        result = {statement}
    return result

argument, before = {argument}, None  # A new global could move the others.
for _ in range(300):
    probe(argument, 3)
before = pelamis.stats()
print(probe(argument, 3), argument if isinstance(argument, (list, dict, bytearray, array)) else "")
after = pelamis.stats()
assert after["deopts"] == before["deopts"]
assert after["native_entries"] > before["native_entries"]
"""

CASES = {
    "ints": ("2**40", "(a + i) * 3 - a // 7 + a % 7 + (a >> i) + (i << 3 ^ ~a) + i**3 + a / 3"),
    "floats": ("2.5", "-a * i + a / 2 - a // 0.3 + a % 0.3 + a**i"),
    "bools": ("True", "(a & (i > 1)) + (not a) + (i if a else 0)"),
    "mixed comparison": ("1.5", "0 <= i < a or i == a"),
    "builtins": ("-2.5", "abs(a) + min(a, i) + max(i, 1, a) + int(a) + float(i) + LIMIT"),
    "types": ("Point()", "isinstance(a, (int, Slim)), isinstance(a, object), type(a) is Point"),
    "math": ("2.5", "math.sqrt(a) + math.sin(i) * math.pi + math.floor(a) + math.atan2(a, i)"),
    "list": ("[1, 2, 3]", "a[-1 - i] + len(a); a[i] = i; x, y, z = a"),
    "list methods": ("[1, 2, 3]", "a.append(i); a.insert(0, a.pop()); a.pop(1)"),
    "slices": ("[1, 2, 3]", "a[1:]; a[:i] = a[i::-1][1:]"),
    "tuple": ("(1, 2.5, None)", "a[i]; x, y, z = a; x = (y, [z])"),
    "list or tuple": (
        "[[1, 2], (3, 4), [5, 6]]",
        "a[i][1] + len(a[i][1:]); x, y = a[i]\n        for x in a[i]: result += x",
    ),
    "str": ("'añb'", "a[i] == 'b' or len(a); x, y, z = a"),
    "bytes": ("b'abc'", "a[i] + len(a); x, y, z = a"),
    "bytearray": ("bytearray(3)", "a[i]; a[i] = 200"),
    "array of doubles": ("array('d', [1, 2, 3])", "a[i]; a[i] = i * 0.5"),
    "array of shorts": ("array('h', [1, 2, 3])", "a[i]; a[-i] = -i"),
    "dict": ("{0: 1, 1: 2, 2: 3, 'k': 0}", "a[i] + a.get(9, 1) + ('k' in a); a['k'] = i"),
    "set": ("{1, 2}", "i in a"),
    "str methods": ("'a b'", "a.upper().split(), a.find('b'), a.startswith('a'), '-'.join([a, a])"),
    "string building": ("'a'", "f'{a}{i}' + a * i + str(i)"),
    "big integers": ("2**80", "(a + i ^ a >> 3) - (a & a << i)"),
    "dict views": ("{1: 2}", "0\n        for x, y in a.items(): result += x * y"),
    "displays": ("'k'", "{a: i}, {'x': i, 'y': a}, [*(i, a)]"),
    "reflection": ("Point()", "hasattr(a, 'y'), getattr(a, 'x'), issubclass(Point, Slim)"),
    "deque": ("deque([1])", "a.append(i), len(a), not a, a.popleft()"),
    "stream": ("io.BytesIO()", "a.write(b'x'), a.tell(), a.read(i)"),
    "random": ("random.Random(1)", "a.random(), a.getrandbits(i), a.uniform(0, i)"),
    "enum": ("Colour.RED", "a == Colour.BLUE, a != None, a in [Colour.RED]"),
    "instance": ("Point()", "a.x * a.scale * Point.scale; a.x = i * 0.5"),
    "slots": ("Slim()", "a.x; a.x = i"),
    "for over list": ("[1, 2, 3]", "0\n        for x in a: result += x"),
    "for over tuple": ("(1, 2, 3)", "0\n        for x in a: result += x"),
    "for over str": ("'abc'", "0\n        for x in a: result += x == 'b'"),
    "for over range": ("-2", "0\n        for x in range(9, i, a): result += x"),
}

# These need no quiet call either.
INLINE_CASES = {
    "ASCII": ("'abc'", "ord(a[i]) + (a[i] == 'b') + (a != a[i])"),
    "plain objects": ("Point()", "not a, a == a, a != None"),
    "mixed truth": ("[None, '', [1]]", "1 if a[i] else 0"),
    "list subclass": ("type('Rows', (list,), {})()", "a.append(i), len(a), not a, a.pop()"),
    "frozenset": ("frozenset({1, 2})", "i in a, len(a)"),
    "enum member": ("Colour.RED", "a is Colour.BLUE"),
}


@pytest.mark.parametrize("name", [*CASES, *INLINE_CASES])
def test_is_native(python, name):
    argument, statement = (CASES | INLINE_CASES)[name]
    program = PROGRAM.format(argument=argument, statement=statement)
    outcome = python("-m", "pelamis", "--eager", "-c", program, env={"PELAMIS_DUMP": "probe"})
    assert outcome.status == 0, outcome.stderr[-2000:]
    assert "Return[1]" in outcome.stderr
    assert "Call[Opaque]" not in outcome.stderr
    assert name in CASES or "Call[Quiet]" not in outcome.stderr

    plain = python("-c", program.partition("after =")[0])
    assert outcome.stdout == plain.stdout


@pytest.mark.parametrize("statement", ["text += piece", "text = text + piece"])
@pytest.mark.parametrize("mode", ["--eager", "--always"])
def test_a_string_grows_in_place(python, statement, mode):
    program = f"""
import pelamis

def moves(piece):
    text, count = "", 0
    for _ in range(20_000):
        before = id(text)
        {statement}
        count += id(text) != before
    return count

print(moves("x") < 2_000, pelamis.stats()["compiled"] > 0)
"""
    assert python("-m", "pelamis", mode, "-c", program).stdout == "True True\n"


@pytest.mark.parametrize(
    "statement",
    [
        "{1: Noisy('dict')}.get(Noisy('key'), Noisy('default'))",
        "fresh()[KEY] = Noisy('value')",
        "Takes(Noisy('argument'))[Noisy('key')]",
        "[Noisy('old'), Noisy('other')][0] = Noisy('value')",
        "Holds().first = Noisy('value')",
    ],
)
def test_temporaries_die_in_the_warm_interpreters_order(compare, statement):
    program = f"""
log, KEY = [], 1
class Noisy:
    def __init__(self, name): self.name = name
    def __del__(self): log.append(self.name)
class Takes:
    def __init__(self, argument): del argument; log.append("initialized")
    def __getitem__(self, key): del key; log.append("indexed")
class Holds:
    def __init__(self): self.first, self.second = Noisy("old"), Noisy("other")
def fresh(): return {{KEY: Noisy("old"), 2: Noisy("other")}}
def probe(): {statement}
for _ in range(1000):
    log.clear()
    probe()
print(log)
"""
    assert compare(program, "eager")["native_entries"] > 0
