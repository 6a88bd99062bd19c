"""Calls are built into their callers, and the objects that only they see are never allocated."""

import pytest

PROGRAM = """
import abc, pelamis

def double(x): return 2 * x
def scaled(x, by=3): return by * x
def first(*items): return items[0]
def both(x): return x // 2, x % 2
def ordered(x, y):
    if x < y: return x, y
    return y, x
def twice(x): return double(double(x))
def triangle(n):
    total = 0
    for k in range(n): total += k
    return total
def adder(k): return lambda x: x + k
add_five = adder(5)

class Vector:
    def __init__(self, x): self.x = x
    def __add__(self, other): return Vector(self.x + other.x)
    def __getitem__(self, k): return self.x + k
    def __setitem__(self, k, value): self.x = value + k
    def __lt__(self, other): return self.x < other.x
    def __contains__(self, k): return k < self.x
    def __len__(self): return self.x
    def __neg__(self): return Vector(-self.x)
    def plus(self, k): return self.x + k
    @property
    def half(self): return self.x / 2
    @classmethod
    def unit(cls): return cls(1)
    @staticmethod
    def zero(): return 0

class Shifted(Vector):
    def __init__(self, x): super().__init__(x + 1)
    def plus(self, k): return super(Shifted, self).plus(k) + 1

class Concrete(Vector, abc.ABC): pass

def halves(n):
    while True:
        n += 1
        yield n // 2, n % 2
def seldom_closes(x):
    x += 1
    return x if x else lambda: x

class Other:
    def plus(self, k): return -k

VECTOR, ITEMS, HALVES = Vector(4), [7, 8, 9], halves(0)
BOUND, MIXED = VECTOR.plus, [VECTOR, Other(), VECTOR]

def probe(n):
    result = 0
    for i in range(n):
        {statement}
    return result

for _ in range(300):
    probe(3)
before = pelamis.stats()
print(probe(3))
after = pelamis.stats()
assert after["deopts"] == before["deopts"]
assert after["native_entries"] == before["native_entries"] + 1
"""

CASES = {
    "function": "result += double(i)",
    "default": "result += scaled(i)",
    "keyword": "result += scaled(by=i, x=2)",
    "gathered arguments": "result += first(i, n)",
    "nested": "result += twice(i)",
    "callee with a loop": "result += triangle(i)",
    "closure": "result += add_five(i)",
    "method": "result += VECTOR.plus(i)",
    "bound method": "result += BOUND(i)",
    "method bound on the spot": "plus = VECTOR.plus; result += plus(i); plus = None",
    "super": "result += Shifted(i).plus(n)",
    "cell": "result += seldom_closes(i)",
    "two classes": "result += MIXED[i].plus(i)",
    "class method": "result += Vector.unit().x",
    "static method": "result += Vector.zero() + i",
    "property": "result += VECTOR.half",
    "item": "VECTOR[i] = n; result += VECTOR[i]",
    "constructor": "result += Vector(i).plus(n)",
    "constructor with a metaclass": "result += Concrete(i).plus(n)",
    "operator": "result += (Vector(i) + VECTOR).x",
    "comparison": "result += 1 if Vector(i) < VECTOR else 2",
    "membership": "result += i not in VECTOR",
    "length": "result += len(VECTOR)",
    "prefix operator": "result += (-VECTOR).x",
    "returned tuple": "x, y = both(i); result += x - y",
    "either of two tuples": "x, y = ordered(i, 1); result += x - y",
    "either of two instances": "result += (Vector(i) if i else Vector(n)).plus(2)",
    "enumerate": "for k, x in enumerate(ITEMS, i): result += k * x",
    "enumerate of text": "for k, x in enumerate('abc'): result += k * ord(x)",
    "zip of bytes": "for x, y in zip(b'abc', ITEMS): result += x * y",
    "zip": "for x, y in zip(ITEMS, ITEMS): result += x * y",
    "reversed range": "for k in reversed(range(i)): result += k",
}


def assert_does_without(python, statement, calls):
    program = PROGRAM.format(statement=statement)
    outcome = python("-m", "pelamis", "--eager", "-c", program, env={"PELAMIS_DUMP": "probe"})
    assert outcome.status == 0, outcome.stderr[-2000:]
    latest = outcome.stderr.rpartition("probe: MIR")[2]
    assert "Return[1]" in latest
    for call in calls:
        assert f"Call[{call}]" not in latest

    plain = python("-c", program.partition("after =")[0])
    assert outcome.stdout == plain.stdout


@pytest.mark.parametrize("statement", CASES.values(), ids=CASES)
def test_needs_no_call_and_no_allocation(python, statement):
    allocations = "NewTuple", "NewInstance", "NewMethod", "NewCell"
    assert_does_without(python, statement, ["Opaque", "Quiet", "PushFrame", *allocations])


def test_a_loop_takes_a_generators_turns_itself(python):
    statement = "for x, y in HALVES:\n            result += x\n            if y: break"
    assert_does_without(python, statement, ["Opaque", "NewTuple"])


def test_recursion_needs_no_frame_and_no_box(python):
    program = """
def descend(depth, x): return -x if depth == 0 else descend(depth - 1, x * 3) + 1000
print(sum(descend(9, 3) for _ in range(300)))
"""
    outcome = python("-m", "pelamis", "--eager", "-c", program, env={"PELAMIS_DUMP": "descend"})
    assert outcome.stdout == python("-c", program).stdout
    direct = outcome.stderr.rpartition("descend: MIR")[2]
    assert "Call[Direct]" in direct
    for call in "Opaque", "PushFrame", "BoxInt":
        assert f"[{call}]" not in direct


def test_a_callee_that_is_too_large_to_inline_is_called_directly(compare):
    steps = "    x = (x * 3 + ITEMS[x & 1]) % 1009\n" * 60
    program = f"""
ITEMS = [1, 2]
def large(x):
{steps}    return x
def caller(x): return large(x) + 1
print(sum(map(large, range(300))), sum(map(caller, range(300))))
"""
    stats = compare(program, "eager")
    assert (stats["direct"], stats["inlined"]) == (1, 0)


def test_direct_calls_are_counted(compare):
    program = "def f(n): return n and f(n - 1) + 1\nprint(sum(map(f, [9] * 999)))"
    assert compare(program, "eager")["direct"] == 2


def test_inlined_calls_are_counted(compare):
    program = "def one(): return 1\ndef f(n): return n + one()\nprint(sum(map(f, range(999))))"
    assert compare(program, "eager")["inlined"] == 1


@pytest.mark.parametrize("body", ["pass", "def __add__(self, other): pass"])
def test_an_operator_that_declines_may_have_taught_the_other_operand(check, body):
    check(f"""
class Right:
    {body}
class Left:
    def __add__(self, other):
        return lesson() if lesson else 1
def teach():
    Right.__radd__ = Right.__add__ = lambda self, other: "reflected"
    return NotImplemented
def add(left, right):
    try:
        return left + right
    except TypeError as error:
        return error
for lesson in [None] * 300 + [teach]:
    result = add(Left(), Right())
print(result)
""")


def test_the_first_instances_of_a_class_are_really_made(check):
    check("""
class Noisy:
    def __init__(self, name): self.name = name
    def __del__(self): print(self.name)
class Point:
    def __init__(self, x): self.x = x
def total():
    result = 0
    for i in range(5000):
        if i % 40 == 0 or i > 200:
            result += Point(i).x
    return result
def decorate(names):
    point = Point(0)
    for name in names:
        setattr(point, name, Noisy(name))
print(total(), decorate("abc"), decorate("cba"))
""")


@pytest.mark.parametrize(
    "consumer", ["sum", "max", "sorted", "frozenset", "(lambda it, f=any: f(k < 0 for k in it))"]
)
def test_a_generator_runs_ahead_of_its_consumer(python, consumer):
    program = f"""
import pelamis

def probe(n):
    return {consumer}(k % 7 for k in range(n))

# A loop would inline it before it had been compiled on its own.
list(map(probe, [3] * 300))
before = pelamis.stats()["native_entries"]
probe(50)
print(pelamis.stats()["native_entries"] - before)
"""
    assert 2 <= int(python("-m", "pelamis", "--eager", "-c", program).stdout) <= 4
