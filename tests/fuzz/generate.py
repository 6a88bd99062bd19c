"""Writes a random program from a seed: a function, generator or coroutine, and a call to drive it.

Every other program also has small callees of its own, and changes to make to them once they are
hot. The other names that a program uses are those of `prelude.py`.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field

ODD = [
    "0", "-1", "True", "2**30", "-2**31", "2**53 + 1", "2**62", "2**63 - 1", "-2**63", "2**64",
    "0.0", "-0.0", "2.5", "1e308", "INF", "NAN", "None", "''",
]  # fmt: skip
KINDS = [
    *[("def", [])] * 4,
    ("def", ["yield {object}", "{ivar} = {ivar} + ((yield {float}) or 0)", "yield from pause(0)"]),
    ("async def", ["await pause({object})", "{ovar} = [{object}, {int} + await pause({fvar})]"]),
]


def indent(lines):
    return ["    " + line for line in lines]


class Writer:
    int_names, float_names, object_names = "abcd", "xyzt", "pq"
    longest_block = 5
    early_return = "return {object}, {fvar}"

    def __init__(self, source_of_chance):
        self.random = source_of_chance
        self.calls = True
        self.suspensions = []
        self.is_async = False

    def pick(self, *templates):
        """Fill one of the templates, whose fields name the methods that fill them."""
        return self.random.choice(templates).format_map(self)

    def __getitem__(self, kind):
        return getattr(self, kind)()

    def rarely(self, chance):
        return self.random.random() < chance

    def ivar(self):
        return self.random.choice(self.int_names)

    def fvar(self):
        return self.random.choice(self.float_names)

    def ovar(self):
        return self.random.choice(self.object_names)

    def index(self):
        return self.pick("0", "1", "-1", "{ivar} & 3", "{ivar} % 4", "-1 - ({ivar} & 1)")

    def int(self):
        if self.rarely(0.55):
            return self.pick("{ivar}", "{ivar}", "{ivar}", "0", "1", "2", "-3", "7", "1000", "G")
        if self.calls and self.rarely(0.1):
            return self.pick(
                "same({int})", "o.get({int})", "o.get({int})", "sum(I)", "o[{index}]",
                "spread({int}, *I[:2], key={ivar})", "spread(second={int}, **{{'z': 0}})",
                "(lambda k=1: k + {ivar})()", "sum([k * {ivar} for k in I])",
                "max(k for k in N)",
            )  # fmt: skip
        return self.pick(
            "({int} + {int})", "({int} - {int})", "({int} * {int})", "({int} // ({int} | 1))",
            "({int} % ({int} | 1))", "({int} // 8)", "({int} % 10)", "({int} & {int})",
            "({int} ^ {int})", "({int} << ({ivar} & 31))", "({int} >> ({ivar} & 127))",
            "({int} ** 2)", "({ivar} ** ({ivar} & 3))", "(-{int})", "(~{int})", "abs({int})",
            "min({int}, {int})", "max({int}, {int})", "int({float})", "math.floor({float})",
            "min({int}, {int}, {int})",
            "I[{index}]", "N[{index}]", "B[{index}]", "D[{ivar} & 3]", "D.get({int}, {int})",
            "o.u", "o.scale", "len(L)", "({int} if {test} else {int})", "({int} + ({test}))",
            "(I if {test} else (5, 6, 7, 8000))[{index}]",
        )  # fmt: skip

    def float(self):
        if self.rarely(0.55):
            return self.pick("{fvar}", "{fvar}", "{fvar}", "0.0", "0.25", "-1.5", "3.0", "H")
        return self.pick(
            "({float} + {float})", "({float} - {int})", "({int} * {float})", "({float} * {float})",
            "({float} / 3)", "({int} / ({int} | 1))", "({float} % 2.5)", "({float} // -0.75)",
            "(abs({float}) ** 0.5)", "(-{float})", "float({int})", "float({float})", "(+{fvar})",
            "math.sqrt(abs({float}))", "math.sin({float})", "max({float}, {float})",
            "max({float}, {int}, {float})",
            "min({float}, {int})", "F[{index}]", "A[{index}]", "o.v", "({float} or {float})",
            "({float} if {test} else {float})", "o.twice" if self.calls else "o.v",
        )  # fmt: skip

    def object(self):
        if self.calls and self.rarely(0.3):
            return self.pick(
                "Noisy({ivar})", "[Noisy({fvar})]", "(Noisy(0), Noisy(1))", "Watched()"
            )
        return self.pick(
            "{ovar}", "None", "L[-1]", "L[0]", "o.w", "({int}, {float})", "[{fvar}, L[0]]",
            "I[1:3]", "F[::-1]", "{fvar}", "{int}", "'text'[{index}]", "f'{{{ivar}!r:>5}}'",
        )  # fmt: skip

    def test(self):
        return self.pick(
            "{int} < {int}", "{int} >= {int}", "{int} == {int}", "{float} <= {float}",
            "{float} != {int}", "{float} > {float}", "not {int}", "{ovar} is None",
            "{ivar} & 1 == 0", "{int} in D", "0 < {ivar} < 500", "not L",
        )  # fmt: skip

    def simple(self):
        if self.suspensions and self.rarely(0.2):
            return self.pick(*self.suspensions)
        if self.rarely(0.12):
            return self.pick(
                "len(I) < 9 and I.append({ivar})", "len(I) > 3 and I.pop()", "del F[4:]",
                "len(F) < 7 and F.append({fvar})", "D.pop({ivar} & 3 | 4, 0)",
                "del {ovar}", "I.append({int}); {ivar} = len(I); I.pop(0); {ivar} = len(I)",
            )  # fmt: skip
        if self.calls and self.rarely(0.25):
            return self.pick(
                "log.append(({fvar} in [{fvar}], {fvar} in F))", "log.append(repr({object}))",
                "same({object})", "({ivar} == 5) and peek()", "{ivar}, *{ovar}, {ivar} = I",
                "({test}) and ({object}, fail({ivar}))", "log.append(repr(sys.exception()))",
                "b > 110_000 and retune(o, b // 1000)", "{ovar} = Noisy({ivar}); {ovar} = None",
                "{ovar} = Watched(); {fvar} = H; {ovar} = H; {fvar} += H",
            )  # fmt: skip
        return self.pick(
            "{ivar} = {int} % 2**66", "{ivar} = {int} & 0xFFFFFFFFFF", "{ivar} += {int} % 99",
            "{ivar} = {ivar}", "{fvar} = {float}", "{fvar} += {float}", "{fvar} = {fvar}",
            "{fvar} = {ivar}", "{ovar} = {object}", "{ovar} = {object}",
            "{ivar}, {ivar} = {ivar}, {ivar}", "{fvar}, {fvar}, {fvar}, {fvar} = F[:4]",
            "I[{index}] = {int} % 2**40", "F[{index}] = {float}", "F[{index}] *= {float}",
            "F[{index}] = {fvar}", "A[{index}] += {float}", "N[{index}] = {int} % 1000",
            "B[{index}] = {int} & 255", "D[{ivar} & 7] = {ivar}", "L[-1] = {object}",
            "L.append({object}); {ovar} = L.pop(1)", "I.insert({int} % 5, I.pop())",
            "I[:2] = I[1::-1]", "o.u = {int} % 5000", "o.v += {float}", "o.w = {object}",
            "D['u'] = {int} % 5000", "G = {int} % 77",
            "H *= {float}", "log.append({fvar})", "log.append({ivar})",
        )  # fmt: skip

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.random.randint(1, self.longest_block)):
            lines += self.statement(depth, in_loop)
        return indent(lines)

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if depth == 0 or roll < 0.6:
            return [self.simple()]
        if roll < 0.7:
            lines = [self.pick("if {test}:", "if {ovar}:"), *self.block(depth - 1, in_loop)]
            if self.rarely(0.5):
                lines += ["else:", *self.block(depth - 1, in_loop)]
            return lines
        if roll < 0.75:
            jumps = [self.early_return, "raise KeyError({ivar})", "raise OverflowError"]
            jumps += ["break", "continue"] * 2 if in_loop else []
            return [self.pick("if {test}:"), "    " + self.pick(*jumps)]
        if roll < 0.82:
            return self.protected(depth, in_loop)
        if roll < 0.84:
            cases = ["case [0, *{ovar}] | (1000, {ovar}):", "case int(1 | 2) | Plain(u=1):"]
            case = self.random.choice(cases).replace("{ovar}", self.ovar())
            body = indent([case, *self.block(0, in_loop)])
            return [self.pick("match {object}:", "match o:", "match {int}, {ovar}:"), *body]
        if roll < 0.87:
            counter = f"n{depth}"
            loop = [f"{counter} = 0", f"while {counter} < 4:", f"    {counter} += 1"]
            return loop + self.block(depth - 1, True)
        header = self.pick(
            "for {ivar} in range({ivar} & 3):", "for {ivar} in range(5, 0, -2):",
            "for {ivar} in range(1000, 1004):", "for {fvar} in F:", "for {ivar} in (1, 2, 3000):",
            "for {ovar} in [{object}, {object}]:", "for {ivar} in iter(I):",
            "for {ivar} in (I if {test} else (1, 2000)):", "for {ivar} in I:",
            "for {ivar} in iter(I if {test} else (1, 2000)):",
            "for {ivar} in D:", "for {ivar}, {fvar} in enumerate(F):",
            *["async for {ivar} in ticks():"] * 3 * self.is_async,
        )  # fmt: skip
        return [header, *self.block(depth - 1, True)]

    def protected(self, depth, in_loop):
        body = self.block(depth - 1, in_loop)
        if self.rarely(0.6):
            body.append(self.pick("    1 // ({ivar} & 1)", "    D[{ivar} & 7]", "    fail({fvar})"))
        if self.rarely(0.2):
            header = self.pick("with Noisy({ivar} & 1):", "with Noisy(0) as {ovar}:")
            return ["async " * (self.is_async and self.rarely(0.5)) + header, *body]
        if self.rarely(0.15):
            clauses = self.random.sample(["KeyError", "ArithmeticError", "TypeError"], 2)
            lines = ["try:", *body, self.pick("    if {test}: fail_twice({ivar})")]
            for clause in clauses:
                lines += [f"except* {clause} as e:", "    log.append(places(e))"]
                lines += [self.pick("    if {test}: raise")] * self.rarely(0.2)
            return lines
        lines = ["try:", *body, self.pick("except ArithmeticError as e:", "except Exception as e:")]
        lines += ["    log.append(places(e))"] * self.rarely(0.5) + self.block(depth - 1, in_loop)
        lines += [self.pick("    if {test}: raise")] * self.rarely(0.3)
        # A jump out of `finally` is a SyntaxWarning from 3.14 on.
        return lines + (["finally:", *self.block(0, False)] if self.rarely(0.3) else [])

    def body(self, blocks):
        return [line for depth in blocks for line in self.block(depth, False)]

    def subject(self, blocks):
        self.calls = self.rarely(0.5)
        keyword, self.suspensions = self.random.choice(KINDS)
        self.is_async = keyword == "async def"
        return [
            f"{keyword} subject(a, b, x, y, I, F, L, A, N, B, D, o):",
            "    global G, H",
            "    c, d, z, t, p, q = 0, b, 0, x, None, L[0]",
            *self.body(blocks),
            "    return a, b, c, d, x, y, z, t, p, q",
        ]

    def odd_values(self):
        return f"[{', '.join(self.random.sample(ODD, 7))}]"

    def program(self, blocks):
        return [*self.subject(blocks), f"drive(subject, {self.odd_values()})"]


@dataclass
class Callees:
    """What the writers of one program share."""

    allowed: int
    begun: int = 0
    definitions: list = field(default_factory=list)
    changes: list = field(default_factory=list)
    # Templates by kind of result. Only finished callees are here, so that no calls form a cycle.
    calls: dict = field(default_factory=lambda: defaultdict(list))
    generators: dict = field(default_factory=lambda: defaultdict(list))


class CallerWriter(Writer):
    """Adds calls that can be inlined, the built-in iterators, and the built-in types' methods."""

    longest_block = 2

    def __init__(self, source_of_chance, callees):
        super().__init__(source_of_chance)
        self.callees = callees

    def call(self, kind):
        """A call of a new callee or an old one, or else an expression of the same kind."""
        known = self.callees.calls[kind]
        if self.callees.begun < self.callees.allowed and not (known and self.rarely(0.3)):
            known.append(CalleeWriter(self.random, self.callees, kind).define())
            return self.pick(known[-1])
        return self.pick(*known) if known else self[kind]

    def generator(self, kind):
        """A call of a new generator function or an old one, or else a generator expression."""
        known = self.callees.generators[kind]
        if self.callees.begun < self.callees.allowed and not known:
            known.append(CalleeWriter(self.random, self.callees, kind).generator_function())
        if known and self.rarely(0.7):
            return self.pick(*known)
        item = self.pick(YIELDS[kind].replace("{int}", "({int} + k)"))
        return f"({item} for k in {self.pick('I', 'range({ivar} & 3)', 'E', 'I if k & 1')})"

    def ints(self):
        return self.generator("int")

    def floats(self):
        return self.generator("float")

    def objects(self):
        return self.generator("object")

    def pairs(self):
        return self.generator("pair")

    def tests(self):
        return self.generator("test")

    def consuming(self):
        """A statement that is there for the generator which it consumes."""
        return self.pick(
            "{ivar} = sum({ints}) % 2**40", "{fvar} = sum({floats})", "{fvar} = max({floats})",
            "{ivar} = min({ints})", "log.append(any({tests}))", "log.append(all({tests}))",
            "log.append(repr(tuple({objects})))", "{ovar} = list({objects})", "any({objects})",
            "log.append(sorted({ints}))", "log.append(len(set({pairs})))", "sum({objects})",
            "log.append(len(frozenset({objects})))", "log.append([k for k in {pairs}])",
        )  # fmt: skip

    def int_call(self):
        return self.call("int")

    def pair_call(self):
        return self.call("pair")

    def held(self):
        """An object that the caller keeps alive through a call."""
        return self.pick("{ovar}", "None")

    def mortal(self):
        return self.pick("Noisy({ivar})", "Watched()", "(Noisy(0), {fvar})", "{object}")

    def thing(self):
        return self.pick("THINGS[{ivar} & 1]", "THINGS[{ivar} % 3]", "THINGS[{ivar} % 9]", "mirror")

    def pair(self):
        return self.pick(
            "({int}, {float})", "({ivar}, {fvar})", "({ivar}, {fvar})", "(1000, 0.5)",
            "(({ivar}, {fvar}) if {test} else (1, {fvar}))",
            "([{ivar}, {fvar}] if is_late else ({ivar}, {fvar}))",
        )  # fmt: skip

    def int(self):
        if self.rarely(0.05):
            return self.pick("{int_call}", "{int_call}", "{pair_call}[0]")
        if self.rarely(0.08):
            return self.pick(
                "{thing}.u", "{thing}.scale", "{thing}.get({ivar})", "(lambda: {int})()",
                "sum([{int} for {ivar} in (1, 2000)])", "len({{k: {ivar} for k in E if {test}}})",
                "len({{k & {ivar} for k in E.values()}})", "T.find('x')", "T.count('t')",
                "ord(T[{index}])", "len(T.split('e'))", "I.count({ivar})", "I.index(I[{index}])",
                "sum(k ^ {ivar} for k in relayed(I))", "E.get({ivar} * 3 - 1, 2)", "len(Q)",
                "len([k for k in T if k != 't'])", "(Q.append({ivar}) or Q.popleft())",
                "E.get({ivar}, -1)", "E.setdefault({ivar} & 3, {ivar})", "len(S)",
            )  # fmt: skip
        return super().int()

    def float(self):
        return self.call("float") if self.rarely(0.05) else super().float()

    def object(self):
        if self.rarely(0.12):
            return self.call(self.random.choice(["object", "pair"]))
        if self.rarely(0.2):
            return self.pick(
                "({ovar}, {ivar})", "(Noisy({ivar}), {fvar})", "(({ivar}, {fvar}), Watched())",
                "T.upper()", "T.strip('t')", "T.replace('t', '')", "'-'.join(T)", "I.copy()",
                "T.partition('e')", "[{pair} for {ivar} in (1, 2)]", "list(E.items())",
            )  # fmt: skip
        return super().object()

    def test(self):
        if self.rarely(0.08):
            return self.call("test")
        if self.rarely(0.25):
            return self.pick(
                "not {thing}", "{thing} == {thing}", "{thing} != {ovar}", "{ivar} in S",
                "isinstance({thing}, Child)", "isinstance({thing}, (Slim, Mirror))",
                "isinstance({ovar}, tuple)", "isinstance({ivar}, int)", "T.startswith('te')",
                "isinstance({fvar}, int | None)", "T.isalpha()", "is_late",
                "T[{index}] == 't'", "T == {ovar}", "not Q", "{ivar} - 1 in S", "is_late",
                "{ivar} & 7 in SCOPE", "range(9, -9, -2)[{ivar} % 5 :][{index}] > {ivar}",
            )  # fmt: skip
        return super().test()

    def calling(self):
        """A statement that is there for its call."""
        kind = self.random.choice(["int", "int", "float", "object", "pair", "test", "effect"])
        uses = {
            "int": ["{ivar} = CALL % 2**40", "{ivar} += CALL % 99", "I[0] += CALL % 9 + I[0] % 9"],
            "float": ["{fvar} = CALL", "{fvar} += CALL", "{fvar} = H + CALL + H"],
            "object": ["{ovar} = CALL", "CALL", "log.append(repr((Noisy(2), CALL)))"],
            "pair": ["{ivar}, {fvar} = CALL; {ivar} %= 2**40"] * 3
            + ["{ovar} = CALL", "p = q = CALL", "_, *{ovar} = CALL", "L[-1] = {ovar} = CALL"],
            "test": ["{ivar} += 1 if CALL else 2", "log.append(CALL)"],
            "effect": ["CALL"],
        }
        return self.pick(*uses[kind]).replace("CALL", self.call(kind))

    def effect(self):
        return self.pick(
            "meddle()", "meddle()", "meddle()", "walk()", "is_late and walk()", "keep_frame()",
            "is_late and keep_frame()", "is_late and peek_outward()", "log.append(shown(locals()))",
            "log.append(sys._getframe().f_lineno)", "log.append(sys._getframe(1).f_lineno)",
            "is_late and {ivar} & 1 and fail({ivar})", "{ivar} % 5 or fail({fvar})",
            "log.append((({ivar}, 1) if {ivar} & 1 else (2, {fvar}, {ivar}))[-1])",
            "{ovar} = Noisy({ivar})", "{ovar} = Watched()", "(Noisy(3), {int}, Watched())",
            "log.append((held := {fvar} * 1.5) is echo(5, held))",
            "log.append(type(p) is tuple and (p is q, p is L[-1], p is same(p)))",
            "{mutation}", "{mutation}", "is_late and log.append((lambda: ({ivar}, {fvar}))())",
        )  # fmt: skip

    def mutation(self):
        return self.pick(
            "E[{ivar} & 7] = {ivar}", "E[1] = {ivar}", "E.pop({ivar} & 7, 0)", "E.update(E)",
            "E[{ivar} & 7 | 8] = E.pop(0, 1)", "is_late and E.clear()", "S.add({ivar} & 7)",
            "S.discard({ivar} & 7)", "I.reverse()", "len(I) > 2 and I.remove(I[0])", "F.sort()",
            "len(I) < 8 and I.extend(({ivar}, 2))", "is_late and I.clear()", "del F[3:]",
            "SCOPE[{ivar} & 7] = {ivar}",
        )  # fmt: skip

    def read_twice(self):
        """The same question on both sides of a change that may alter its answer."""
        read = self.pick(
            "{ivar} & 7 in S", "len(S)", "{ivar} & 7 in E", "E.get({ivar} & 7)", "len(E)", "len(I)",
            "I[0]", "F[-1]", "isinstance({thing}, Child)", "{thing}.scale", "SCOPE[0]",
        )  # fmt: skip
        return f"log.append({read}); {self.mutation()}; log.append({read})"

    def simple(self):
        if self.rarely(0.15):
            return self.calling()
        if self.rarely(0.12):
            return self.read_twice()
        if self.rarely(0.06):
            return self.consuming()
        return self.effect() if self.rarely(0.3) else super().simple()

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if depth == 0 or roll > 0.3:
            return super().statement(depth, in_loop)
        if roll < 0.04:
            counter = self.ivar()
            closure = [f"nonlocal {counter}", self.pick(f"{counter} = ({{int}} + k) % 5000")]
            return ["def near(k=1):", *indent(closure), self.pick("near()", "near({int})")]
        if roll < 0.1:
            return self.loop_over_generator(depth)
        header = self.pick(
            "for {ivar}, {fvar} in enumerate(F, {ivar}):", "for {ovar} in enumerate(I):",
            "for {ivar}, {fvar} in zip(I, F):", "for {ovar} in zip(T, E, L):",
            "for {ivar}, {fvar} in zip(I, F, strict=True):", "for {ivar} in reversed(I):",
            "for {ivar}, ({ivar}, {fvar}) in enumerate(zip(E, reversed(F))):",
            "for {ivar} in reversed(range({ivar} & 3)):", "for {ivar} in E.keys():",
            "for {ivar} in E.values():", "for {ivar}, {ivar} in E.items():", "for {ivar} in S:",
            "for {ovar} in E.items():", "for {ovar} in T:", "for {ivar}, {ovar} in enumerate(T):",
            "for {ivar}, {ovar} in enumerate([{mortal}, {mortal}]):",
            "for _, {ovar} in zip(I, map(Noisy, T)):", "for p, q in D.items():",
        )  # fmt: skip
        mutation = [self.pick("if is_late: {mutation}", "{mutation}")] if self.rarely(0.4) else []
        return [header, *indent(mutation), *self.block(depth - 1, True)]

    def loop_over_generator(self, depth):
        header = self.pick(
            "for {ivar} in {ints}:", "for {fvar} in {floats}:", "for {ovar} in {objects}:",
            "for {ivar}, {fvar} in {pairs}:",
        )  # fmt: skip
        return [header, *self.block(depth - 1, True)]

    def sure_call(self):
        if self.rarely(0.2):
            return self.loop_over_generator(1) if self.rarely(0.6) else [self.consuming()]
        if self.rarely(0.75):
            return [self.calling()]
        handler = ["except Exception as e:", "    log.append((places(e), frames_of(e)))"]
        return ["try:", "    " + self.calling(), *handler]

    def body(self, blocks):
        call, others = indent(self.sure_call()), super().body(blocks)
        return others + call if self.rarely(0.3) else call + others

    def program(self, blocks):
        subject, changes = self.subject(blocks), self.callees.changes
        chosen = self.random.sample(changes, min(len(changes), 5))
        listed = ", ".join(f"lambda: {change}" for change in chosen)
        drive = f"drive(subject, {self.odd_values()}, [{listed}])"
        return [*self.callees.definitions, *subject, drive]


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
YIELDS = {
    "int": "{int} % 2**63",
    "float": "{float}",
    "object": "{object}",
    "pair": "({ivar}, {fvar})",
    "test": "({test})",
}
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
        self.add([f"class {name}(Plain):", *indent(members)], changes)
        return f"{name}({self.arguments()})" + ".u" * (self.kind == "int")


def program(seed):
    """Most are short, since compiling takes the time. One in 32 nests deeply."""
    blocks = [3, 3] if seed % 32 == 0 else [2 if seed % 4 == 0 else 1]
    chance = random.Random(seed)
    callees = Callees(allowed=(1, 2, 2, 3)[seed // 2 % 4])
    writer = CallerWriter(chance, callees) if seed % 2 else Writer(chance)
    return "\n".join(writer.program(blocks)) + "\n"
