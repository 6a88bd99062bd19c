"""Writes the uses of a program's own callees, of iterators, and of the built-in types' methods."""

from collections import defaultdict
from dataclasses import dataclass, field

from .statements import Writer, indent

YIELDS = {
    "int": "{int} % 2**63",
    "float": "{float}",
    "object": "{object}",
    "pair": "({ivar}, {fvar})",
    "test": "({test})",
}


@dataclass
class Callees:
    """What the writers of one program share."""

    writer: type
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
            known.append(self.callees.writer(self.random, self.callees, kind).define())
            return self.pick(known[-1])
        return self.pick(*known) if known else self[kind]

    def generator(self, kind):
        """A call of a new generator function or an old one, or else a generator expression."""
        known = self.callees.generators[kind]
        if self.callees.begun < self.callees.allowed and not known:
            known.append(self.callees.writer(self.random, self.callees, kind).generator_function())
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
            "{{{ivar}, 'k'}}", "{fvar} = H; {{{ivar}, Watched()}}; {fvar} += H",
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
            "for {ivar}, {ivar} in enumerate(b'xyz', {ivar}):", "for {ovar}, {ivar} in zip(T, I):",
            "for {ivar}, {ovar} in zip(b'wxyz', [{mortal}, T]):", "for p, q in zip(L, T):",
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
