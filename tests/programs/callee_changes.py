"""A change to a callee or its class holds from the next call on, even within a hot loop."""

import types

SETTING = """
OFFSET = 1

def plain(n, step=1, *, scale=2):
    return (n + step) * scale + OFFSET

def outer(n):
    return plain(n) + plain(n, scale=3)

def make(base):
    return lambda n: n + base

closure = make(5)

class Base:
    def __init__(self, n=3): self.n = n
    def method(self, n): return self.n + n
    @staticmethod
    def static(n): return n + 1
    @classmethod
    def named(cls): return len(cls.__name__)
    @property
    def value(self): return self.n
    def __getitem__(self, n): return n * 2
    def __add__(self, other): return self.n + other.n

class Child(Base):
    def method(self, n): return super().method(n) + 1

class Stranger:
    def method(self, n): return -n
    value = 70

class Pretender:
    __class__ = Child

one, two = Base(), Child()
bound = one.method

def change(n):
    pending.pop(n, int)()

def loop(results):
    for n in range(134):
        try:
            results.append((EXPRESSION, change(n), EXPRESSION))
        except Exception as error:
            results.append(repr(error))
"""

CHANGES = {
    "outer(n)": [
        "plain.__code__ = (lambda n, step, *, scale: n - step).__code__",
        "plain.__code__ = (lambda n, step, *, scale: (yield)).__code__",
        "plain.__code__ = (lambda step, n, *, scale: n - step).__code__",
        "plain.__defaults__ = (0.5,)",
        "plain.__defaults__ = None",
        "plain.__kwdefaults__['scale'] = 10",
        "plain.__kwdefaults__.clear()",
        "plain = FunctionType(plain.__code__, {'OFFSET': 9}, None, (1,));"
        "plain.__kwdefaults__ = {'scale': 2}",
        "OFFSET = 2**70",
        "del plain",
    ],
    "closure(n)": [
        "closure = make(6)",
        "closure.__closure__[0].cell_contents = 0.5",
        "del closure.__closure__[0].cell_contents",
    ],
    "one.method(n), two.method(n), bound(n)": [
        "Base.method = lambda self, n: 0",
        "Base.method.__code__ = (lambda self, n: 0).__code__",
        "Base.method = staticmethod(abs)",
        "del Child.method",
        "one.method = abs",
        "vars(two)['method'] = abs",
        "one.__class__ = Child",
        "Child.__bases__ = (Stranger,)",
        "Base.__getattribute__ = lambda self, name: abs if name == 'method' else 8",
    ],
    "two.static(n), Child.named(), two.named()": [
        "Base.static = lambda self, n: 0",
        "Child.named = staticmethod(lambda: 0)",
        "vars(Base)['static'].__init__(lambda n: 0)",
        "vars(Base)['named'].__init__(lambda cls: 0)",
    ],
    "one.value, two.value": [
        "Child.value = 4",
        "Base.value.fget.__code__ = (lambda self: 0).__code__",
        "vars(one)['value'] = 4",
        "del one.n; Base.__getattr__ = lambda self, name: name",
        "Base.value = property(lambda self: self.absent); Base.__getattr__ = lambda _, name: name",
    ],
    "two[n], one + two": [
        "Child.__getitem__ = lambda self, n: 0",
        "Base.__getitem__.__code__ = (lambda self, n, more: 0).__code__",
        "Child.__radd__ = lambda self, other: 'first'",
        "Base.__add__.__code__ = (lambda self, other: NotImplemented).__code__",
        "del Base.__add__",
    ],
    "Child(n).n": [
        "Base.__init__.__code__ = (lambda self, n: n).__code__",
        "Child.__init__ = lambda self, n: setattr(self, 'n', -n)",
        "Base.__new__ = lambda cls, n: one",
        "Base.__new__ = lambda cls, n: two",
        "Base.__setattr__ = lambda self, name, value: vars(self).update(n=0)",
        "Child.n = property(lambda self: 0, lambda self, value: None)",
        "Base.__del__ = lambda self: results.append('gone')",
    ],
    "not two, one == two, one != two": [
        "Base.__bool__ = lambda self: False",
        "Base.__bool__ = lambda self: 0",
        "Base.__len__ = lambda self: 0",
        "Child.__eq__ = lambda self, other: 'yes'",
        "Base.__eq__ = lambda self, other: NotImplemented",
    ],
    "isinstance(one, Child), isinstance(two, (int, Base))": [
        "one.__class__ = Child",
        "Child.__bases__ = (Stranger,)",
        "one = Pretender()",
        "Base.__getattribute__ = lambda self, name: Child",
        "Child = type('Meta', (type,), {'__instancecheck__': lambda *_: 1})('Any', (), {})",
        "isinstance = lambda *_: None",
    ],
}


for expression, changes in CHANGES.items():
    source = SETTING.replace("EXPRESSION", f"({expression})")
    for change in changes:
        names = {"FunctionType": types.FunctionType, "results": []}
        names["pending"] = {130: types.FunctionType(compile(change, "change", "exec"), names)}
        exec(source, names)
        names["loop"](names["results"])
        print(change, names["results"][129:])
