"""Writes expressions, statements, and the function, generator or coroutine that is the subject."""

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
                "Noisy({ivar})",
                "[Noisy({fvar})]",
                "(Noisy(0), Noisy(1))",
                "Watched()",
                "{{0, Noisy({ivar})}}",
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
