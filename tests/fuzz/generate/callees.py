"""Writes functions, closures and classes for the subject to call, and changes to make to them."""

import re

from .calls import YIELDS, CallerWriter
from .statements import ODD, Writer, indent

# By kind of result: a method's name, its parameters after `o`, and how it is reached.
SPECIAL_METHODS = {
    "int": [
        ("__getitem__", "a", "RECEIVER[{int}]"), ("__add__", "a", "(RECEIVER + {int})"),
        ("__sub__", "other", "(RECEIVER - {thing})"), ("__rmul__", "a", "({ivar} * RECEIVER)"),
        ("__sub__", "other", "(RECEIVER - RECEIVER)"), ("__neg__", "", "(-RECEIVER)"),
        ("__getattr__", "name", "RECEIVER.absent"), ("value", "", "RECEIVER.value"),
        ("__len__", "", "len(RECEIVER)"),
    ],
    "float": [("__truediv__", "x", "(RECEIVER / {float})"), ("value", "", "RECEIVER.value")],
    "object": [("__getitem__", "a", "RECEIVER[{ivar}]"), ("value", "", "RECEIVER.value")],
    "pair": [("__getitem__", "a", "RECEIVER[{ivar}]"), ("value", "", "RECEIVER.value")],
    "test": [
        ("__eq__", "other", "RECEIVER == {thing}"), ("__eq__", "other", "RECEIVER != RECEIVER"),
        ("__eq__", "a", "{ivar} == RECEIVER"), ("__lt__", "other", "RECEIVER < mirror"),
        ("__lt__", "other", "RECEIVER > RECEIVER"), ("__contains__", "a", "{ivar} in RECEIVER"),
        ("__contains__", "a", "{ivar} not in RECEIVER"), ("__bool__", "", "not RECEIVER"),
    ],
    "effect": [
        ("__setitem__", "a, x", "RECEIVER[{int}] = {float}"),
        ("__setitem__", "a, x", "RECEIVER[{index}] += 1"),
        ("value", "a", "RECEIVER.value = {int}"),
        ("__iadd__", "a", "_ = RECEIVER; _ += {int}"),
    ],
}  # fmt: skip
MAY_DECLINE = "__add__", "__sub__", "__rmul__", "__truediv__", "__eq__", "__lt__", "__iadd__"
# Parameters, the arguments that pass them on, and ways to call. `R` is an object.
SIGNATURES = [
    ("a", "a", ["{int}"]),
    ("a, x", "a, x", ["{int}, {float}", "{ivar}, {fvar}", "x={fvar}, a={int}", "*{pair}"]),
    ("a, r", "a, r", ["{int}, R", "{ivar}, r=R"]),
    ("r, x, a", "r, x, a", ["R, {float}, {ivar}"]),
    ("a=2, x=0.5, r=None", "a, x, r", ["", "{int}", "x={float}", "{ivar}, r=R"]),
    ("a, /, r=None, *, x=1.5", "a, r, x=x", ["{int}", "{ivar}, R", "{ivar}, x={float}"]),
    ("a, *rest, **others", "a, *rest", ["{int}", "{ivar}, R", "{ivar}, 1, key={fvar}"]),
]
# No sequence may stand for a number: a product could fill the memory.
OTHER_RESULTS = {
    "int": ["1000", "G", "2.5", "2**63", "None"],
    "float": ["0.25", "H", "7", "None"],
    "object": ["None", "Noisy(9)", "(G, H)"],
    "pair": ["(G, H)", "(2**64, 1)", "[1, 2.5]", "(1, 2.5, 3)", "None"],
    "test": ["True", "False", "0", "None"],
    "effect": ["None", "log.append('other')"],
}


def mentions(lines, names):
    return re.search(rf"\b({names})\b", "\n".join(lines)) is not None


class CalleeWriter(CallerWriter):
    """Writes one callee. Its containers are globals, and in a method `o` is the receiver."""

    int_names, float_names = "aac", "xxz"

    def __init__(self, source_of_chance, callees, kind):
        super().__init__(source_of_chance, callees)
        callees.begun += 1
        self.kind, self.number = kind, callees.begun
        self.calls = self.rarely(0.3)
        self.early_return = "return" if kind == "effect" else f"return {{{kind}}}"
        self.parameters, self.forwarded, self.ways_to_call = self.random.choice(SIGNATURES)
        self.has_object_locals = False

    def define(self):
        """Add the definition and its changes to the program, and return a template that calls."""
        forms = [self.function, self.function, self.closure, self.recursive, *[self.direct] * 2]
        forms += [self.method] * 3 + [self.unbound_method] + [self.special_method] * 4
        forms += [self.constructor] * (12 if self.kind == "object" else 2 * (self.kind == "int"))
        return self.random.choice(forms)()

    def held(self):
        return self.pick("r", "r", "None", "{ovar}")

    def object(self):
        return "r" if self.rarely(0.25) else super().object()

    def middle(self):
        may_nest = self.callees.begun < self.callees.allowed
        lines = self.sure_call() if may_nest and self.rarely(0.8) else []
        if self.rarely(0.6):
            lines += self.statement(int(self.rarely(0.5)), False)
        return [self.effect(), *lines] if self.rarely(0.35) else lines

    def definition(self, name, parameters, *, first=(), middle=None, last=None, free=""):
        lines = [*first, *(middle or self.middle()), *(last or [self.pick(self.early_return)])]
        self.has_object_locals = mentions(lines, "p|q")
        starts = {"z": "x", "c": "a", "b": "G", "x": "H", "a": "G", "p": "r", "q": "None"}
        starts |= {"r": "None"} | ({"a": "other.u"} if mentions([parameters], "other") else {})
        for variable, start in starts.items():
            if mentions(lines, variable) and not mentions([parameters, free], variable):
                lines.insert(0, f"{variable} = {start}")
        declarations = ["global G, H"] * mentions(lines, "G|H") + [f"nonlocal {free}"] * bool(free)
        return [f"def {name}({parameters}):", *indent(declarations + lines)]

    def arguments(self):
        """An argument may die as late as the return, so none may die with a local or another."""
        passed = "{held}" if self.has_object_locals else "{mortal}"
        return self.random.choice(self.ways_to_call).replace("R", passed)

    def substitute(self, parameters):
        return f"(lambda {parameters}: {self.random.choice(OTHER_RESULTS[self.kind])})"

    def add(self, definitions, changes):
        self.callees.definitions += definitions
        self.callees.changes += changes

    def function_changes(self, function, parameters):
        changes = [f"setattr({function}, '__code__', {self.substitute(parameters)}.__code__)"]
        if "a=" in parameters:
            defaults = self.pick("(1000, 2, None)", "(7, 8, 0.25, ())", "(None,)")
            changes += [f"setattr({function}, '__defaults__', {defaults})"] * 2
        if "*, x=" in parameters:
            changes += [f"{function}.__kwdefaults__.update(x=-4)"] * 2
        return changes

    def function(self):
        name, twin = f"f{self.number}", f"g{self.number}"
        changes = self.function_changes(name, self.parameters)
        changes += [f"globals().update({name}={self.substitute(self.parameters)})"]
        changes += [f"globals().update({name}=with_other_globals({name}))"]
        self.add(self.definition(name, self.parameters), changes)
        if self.rarely(0.7):
            return f"{name}({self.arguments()})"
        self.add([f"{twin} = with_other_globals({name})"], [])
        callee = self.random.choice([twin, f"({name} if {{test}} else {twin})"])
        return f"{callee}({self.arguments()})"

    def generator_function(self):
        name, suspension = f"f{self.number}", f"yield {YIELDS[self.kind]}"
        self.suspensions, self.early_return = (
            [suspension],
            self.pick("return", "return", "return r"),
        )
        header = self.pick("for c in range(a & 3):", "for c in I[:3]:", "for c in (1, 2000):")
        last = [header, *self.block(int(self.rarely(0.3)), True), "    " + self.pick(suspension)]
        last += [self.pick(suspension)] * self.rarely(0.3)
        changes = self.function_changes(name, self.parameters)
        self.add(self.definition(name, self.parameters, last=last), changes)
        return f"{name}({self.arguments()})"

    def closure(self):
        maker, one, two = (f"{prefix}{self.number}" for prefix in ("make", "f", "g"))
        inner = self.definition("inner", self.parameters, first=["a += c % 5"], free="c")
        lines = [f"def {maker}(c):", *indent([*inner, "return inner"])]
        cell = f"{one}.__closure__[0]"
        changes = [f"setattr({cell}, 'cell_contents', {self.random.choice(ODD)})"]
        changes += [f"delattr({cell}, 'cell_contents')", f"globals().update({one}={maker}(7))"]
        self.add([*lines, f"{one}, {two} = {maker}(1), {maker}(2000)"], changes)
        callee = self.random.choice([one, f"({one} if {{test}} else {two})", f"{maker}({{ivar}})"])
        return f"{callee}({self.arguments()})"

    def recursive(self):
        name, parameters = f"f{self.number}", f"depth, {self.parameters}"
        again = f"{name}(depth - 1, {self.forwarded})" + " + 1" * (self.kind in ("int", "float"))
        last = ["if depth > 0:", f"    return {again}", self.pick(self.early_return)]
        changes = self.function_changes(name, parameters)
        self.add(self.definition(name, parameters, last=last), changes)
        depth = self.random.choice(["1", "2", "{ivar} % 3 > 0", "3 if is_late else 1"])
        return f"{name}({depth}, {self.arguments()})"

    def direct(self):
        """A recursion that needs no frame until it is hot, and so is called without one."""
        self.calls = False
        name, parameters = f"f{self.number}", f"depth, {self.parameters}"
        forwarded = re.sub(r"\ba\b", self.pick("a", "a + 1000", "c"), self.forwarded)
        forwarded = re.sub(r"\bx\b(?!=)", self.pick("x", "x * 0.5", "z"), forwarded)
        again = f"{name}(depth - 1, {forwarded})" + self.pick("", " + a") * (self.kind == "int")
        late = self.pick("{effect}", "{effect}", "p = Noisy(depth); q = Watched(); r = r or p")
        middle = [Writer.simple(self), f"if is_late and depth == {self.pick('0', '1')}: {late}"]
        last = ["if depth > 0:", f"    return {again}", self.pick(self.early_return)]
        definition = self.definition(name, parameters, middle=middle, last=last)
        self.add(definition, self.function_changes(name, parameters))
        return (
            f"{name}({self.random.choice(['3', '4', '{ivar} % 3 > 0 and 5'])}, {self.arguments()})"
        )

    def family(self, name, members, override, replacement):
        """Define a class, a subclass and their instances. Return a template for a receiver."""
        base, child, instances = (f"{prefix}{self.number}" for prefix in ("K", "J", "k"))
        count = self.random.choice([2, 2, 3, 8])
        lines = [f"class {base}(Plain):", *indent(members)]
        lines += [f"class {child}({base}):", *indent(override if self.rarely(0.6) else ["pass"])]
        lines += [f"{instances} = residents({base}, {child}, count={count})"]
        changes = [f"setattr({it}, '{name}', {replacement})" for it in (base, child)]
        changes += [f"setattr({instances}[0], '__class__', {child})", f"delattr({base}, '{name}')"]
        self.add(lines, changes)
        places = ["0", "0", "1", f"{{ivar}} % {count}", f"{{ivar}} % {count}", "is_late"]
        return f"{instances}[{self.random.choice(places)}]"

    def method(self):
        name, parameters = self.pick("act", "act", "act", "__call__"), f"o, {self.parameters}"
        parent = self.random.choice(["super()", "super()", f"super(J{self.number}, o)"])
        override = [f"def {name}({parameters}):", f"    return {parent}.{name}({self.forwarded})"]
        members = self.definition(name, parameters)
        receiver = self.family(name, members, override, self.substitute(parameters))
        shadow = f"setattr(k{self.number}[0], '{name}', {self.substitute(self.parameters)})"
        self.add([], [shadow, *self.function_changes(f"K{self.number}.{name}", parameters)])
        if name == "__call__":
            return f"{receiver}({self.arguments()})"
        if self.rarely(0.15):
            self.add([f"bound{self.number} = k{self.number}[0].act"], [])
            return f"bound{self.number}({self.arguments()})"
        callee = self.random.choice([f"{receiver}.act"] * 5 + [f"same({receiver}.act)"])
        return f"{callee}({self.arguments()})"

    def unbound_method(self):
        decorator = self.pick("staticmethod", "classmethod")
        is_static = decorator == "staticmethod"
        parameters = self.parameters if is_static else f"cls, {self.parameters}"
        first = [] if is_static else ["log.append(cls.__name__)"]
        members = [f"@{decorator}", *self.definition("act", parameters, first=first)]
        replacement = decorator + self.substitute(parameters)
        receiver = self.family("act", members, ["scale = 5"], replacement)
        owner = self.random.choice([receiver, f"K{self.number}", f"J{self.number}"])
        return f"{owner}.act({self.arguments()})"

    def special_method(self):
        name, operands, use = self.random.choice(SPECIAL_METHODS[self.kind])
        parameters, first = f"o, {operands}".rstrip(", "), []
        if name in MAY_DECLINE and self.rarely(0.6):
            first = [self.pick("if is_late:", "if a & 3 == 3:"), "    return NotImplemented"]
        members = self.definition(name, parameters, first=first)
        if name == "__getitem__":  # It must not reach itself.
            members = [re.sub(r"\bo\[", "I[", line) for line in members]
        replacement, override = self.substitute(parameters), self.substitute(parameters)
        if name == "value":
            wrapper = "property(None, {})" if operands else "property({})"
            members += ["value = " + wrapper.format("value")]
            replacement, override = wrapper.format(replacement), wrapper.format(override)
        reflected = {"__sub__": "__rsub__", "__lt__": "__gt__"}.get(name, name)
        receiver = self.family(name, members, [f"{reflected} = {override}"], replacement)
        return use.replace("RECEIVER", receiver)

    def constructor(self):
        name, parameters = f"K{self.number}", f"o, {self.parameters}"
        first = [self.pick("o.u, o.v, o.w = a, x, None", "super().__init__()")]
        first += [self.pick("kept.append(o)", "is_late and kept.append(o)")] * self.rarely(0.3)
        last = [self.pick("o.u = {int}", "o.w = r", "o.extra = a", "if is_late: return a or None")]
        self.early_return = "return"
        members = self.definition("__init__", parameters, first=first, last=last)
        self.has_object_locals = True  # The instance is one, if the call fails.
        members += ["name, __del__ = 'made', Noisy.__del__"] * self.rarely(0.3)
        initializer = f"lambda {parameters}: Plain.__init__(o)"
        changes = [
            f"setattr({name}, '__init__', {initializer})",
            f"setattr({name}, '__new__', lambda *_, **__: mirror)",
            f"setattr({name}, '__setattr__', lambda o, name, value: vars(o).update({{name: 4}}))",
            f"setattr({name}, '__del__', lambda o: log.append('gone'))",
        ]
        header = [f"class {name}(Plain):"]
        if self.rarely(0.4):
            header = [f"class M{name}(type): pass", f"class {name}(Plain, metaclass=M{name}):"]
            changes += [f"setattr(M{name}, '__call__', lambda *_, **__: mirror)"] * 3
        self.add([*header, *indent(members)], changes)
        return f"{name}({self.arguments()})" + ".u" * (self.kind == "int")
