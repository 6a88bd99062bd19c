"""A hot caller keeps no callee alive, and takes no newcomer at the same address for the old one."""

import gc
import types
import weakref

HOT = 250
gc.disable()


class Payload:
    def __init__(self, number):
        self.number = number


def define(source, number):
    """A function with code and globals of its own, and no cycle to keep it."""
    names = {"payload": Payload(number), "Payload": Payload}
    exec(source.replace("NUMBER", str(number)), names)
    return names.pop("callee")


def call_often(callee):
    total = 0
    for n in range(HOT):
        total += callee(n)
    return total


def alive(references):
    return [name for name, reference in references.items() if reference() is not None]


def fresh(function):
    function.__code__ = function.__code__.replace()


for source in (
    "def callee(n): return n + NUMBER",
    "def callee(n): return n + payload.number",
    "def callee(n, extra=Payload(NUMBER)): return n + extra.number",
    "def callee(n, *, extra=payload): return n + extra.number",
    "callee = (lambda held: lambda n: n + held.number)(payload)",
    "def callee(n): return sum([n + NUMBER for _ in (1, 2)])",
):
    fresh(call_often)
    for number in range(1000, 1004):
        callee = define(source, number)
        parts = {"function": callee, "code": callee.__code__}
        parts["global"] = callee.__globals__["payload"]
        references = {name: weakref.ref(part) for name, part in parts.items()}
        del parts
        total = call_often(callee)
        del callee
        print(total, alive(references))

# The function stays while its code goes, and then the other way round.
fresh(call_often)
callee = define("def callee(n): return n", 0)
for number in range(4):
    print(call_often(callee))
    references = {"code": weakref.ref(callee.__code__)}
    callee.__code__ = define("def callee(n): return n * NUMBER", number).__code__
    print(alive(references))

fresh(call_often)
code = define("def callee(n): return n + payload.number", 0).__code__
for number in range(4):
    callee = types.FunctionType(code, {"payload": Payload(number)})
    references = {"global": weakref.ref(callee.__globals__["payload"])}
    total = call_often(callee)
    del callee
    print(total, alive(references))

CLASS = """
class callee:
    def __init__(self, n): self.n = n + NUMBER
    def method(self): return self.n * NUMBER
    value = property(lambda self: self.n - NUMBER)
    def __getitem__(self, index): return index + NUMBER
    def __add__(self, other): return other ^ NUMBER
"""


def use_often(kind):
    total = 0
    for n in range(HOT):
        instance = kind(n)
        total += instance.method() + instance.value + instance[n] + (instance + n)
        total += isinstance(instance, kind)
    return total


for number in range(5):
    kind = define(CLASS, number)
    total = use_often(kind)
    references = {"method": weakref.ref(kind.method)}
    del kind.method
    print(total, alive(references))
    references = {"class": weakref.ref(kind), "code": weakref.ref(kind.__init__.__code__)}
    del kind
    gc.collect()
    print(alive(references))

# A callee loses its last reference while it runs, and lives until it returns.
VANISHING = """
def callee(n):
    table.pop(n, None)
    return n + payload.number + len(table) + (n == 200 and len(alive(references)))
"""


def call_from(table):
    total = 0
    for n in range(201):
        total += table[200](n)
    return total, alive(references)


for number in range(3):
    table = {200: define(VANISHING, number)}
    references = {"function": weakref.ref(table[200]), "code": weakref.ref(table[200].__code__)}
    table[200].__globals__.update(table=table, alive=alive, references=references)
    print(call_from(table))
