"""Writes random programs from a seed, to be run with and without Pelamis.

Each program has several functions, generators and coroutines of numeric, container, attribute and
exception code. A driver heats each on well-behaved arguments, then feeds it odd ones, and prints a
digest of all that it could see: results, the state of the containers, exceptions with their lines
and locals, and the moments at which finalizers and weak-reference callbacks ran.
`python random_programs.py SEED` prints a program.
"""

import random
import sys

PRELUDE = """\
import gc, math, sys, traceback, types, weakref, zlib
from array import array

gc.disable()  # When it runs may differ.
log = []
NAN, INF = float("nan"), float("inf")
G, H = 3, 0.5

class Noisy:
    def __init__(self, name):
        self.name = name
    def __del__(self):
        caller = sys._getframe().f_back
        log.append(("del", self.name, caller and caller.f_code.co_name))
    def __repr__(self):
        return f"Noisy({self.name!r})"
    def __enter__(self):
        return self
    def __exit__(self, kind, error, trace):
        log.append(("exit", kind, trace and trace.tb_lineno))
        return self.name == 0

class Watched:
    references = set()
    def __init__(self):
        self.references.add(weakref.ref(self, lambda it: log.append(Watched.references.remove(it))))
    def __repr__(self):
        return "Watched()"

class Plain:
    scale = 2
    def __init__(self):
        self.u, self.v, self.w = 1, 0.5, None
    def get(self, n):
        return self.u + n
    def __repr__(self):
        return repr((self.u, self.v, self.w))

class Slim:
    __slots__ = ("w", "v", "u")
    scale = 3
    __init__, get, __repr__ = Plain.__init__, Plain.get, Plain.__repr__

def same(value):
    return value

def peek():
    log.append(sorted((k, repr(v)) for k, v in sys._getframe(1).f_locals.items()))

def fail(value):
    raise KeyError(value)

@types.coroutine
def pause(value):
    yield value
    return 5

def places(error):
    trace = traceback.walk_tb(error.__traceback__)
    return repr(error), repr(error.__context__), [line for _, line in trace]

def finish(result, call):
    if not hasattr(result, "throw"):
        return result
    try:
        for step in range(12):
            if step == call % 17 + 1:
                log.append(repr(result.throw(OverflowError)))
            log.append(repr(result.send(step * 1000 or None)))
    except StopIteration as end:
        return end.value
    finally:
        result.close()

def drive(function, odd):
    global G, H
    sentinel, digest = Noisy("sentinel"), 0
    for call in range(260):
        arguments = [call % 7, call * 1000 + 1, call / 8, 1.5 - call]
        if call > 170 and call % 3 == 0:
            arguments[call % 4] = odd[call % len(odd)]
        G, H = 3, 0.5
        if call % 100 == 0:
            Plain.scale, Plain.get = 2 + call, [Slim.get, lambda self, n: n * 2][call // 200]
        state = [
            [3, 1000, -7, call], [0.5, 1.5, 2.5, -4.0], [sentinel, None, (1, 2)],
            array("d", [1, 2, 3, 4]), array("i", [5, 6, 7, 8]), bytearray(b"wxyz"),
            {0: 1, 1: 2000, 2: 3, 3: 4}, Slim() if call % 5 == 0 and odd[0] else Plain(),
        ]
        try:
            log.append(repr(finish(function(*arguments, *state), call)))
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            shown = [repr(it.f_locals) for it, _ in frames if it.f_code is function.__code__]
            log.append((places(error), shown))
        log.append(repr((state, G, H)))
        digest = zlib.crc32(repr(log).encode(), digest)
        if len(sys.argv) > 1:
            print(call, log)
        log.clear()
        del state
    del sentinel  # It dies now, unless a reference was leaked or lost.
    print(function.__name__, digest, log)
    log.clear()
"""

ODD = [
    "0", "-1", "True", "2**30", "-2**31", "2**53 + 1", "2**62", "2**63 - 1", "-2**63", "2**64",
    "0.0", "-0.0", "2.5", "1e308", "INF", "NAN", "None", "'a'",
]  # fmt: skip
KINDS = [
    ("def", []),
    ("def", []),
    ("def", ["yield {object}", "{ivar} = {ivar} + ((yield {float}) or 0)", "yield from pause(0)"]),
    ("async def", ["await pause({object})", "{ovar} = [{object}, {int} + await pause({fvar})]"]),
]
INTS, FLOATS, OBJECTS = "abcd", "xyzt", "pq"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.calls = True
        self.suspensions = []

    def pick(self, *templates):
        """Fill one of the templates, whose fields name the methods that fill them."""
        return self.random.choice(templates).format_map(self)

    def __getitem__(self, kind):
        return getattr(self, kind)()

    def rarely(self, chance):
        return self.random.random() < chance

    def ivar(self):
        return self.random.choice(INTS)

    def fvar(self):
        return self.random.choice(FLOATS)

    def ovar(self):
        return self.random.choice(OBJECTS)

    def index(self):
        return self.pick("0", "1", "-1", "{ivar} & 3", "{ivar} % 4", "-1 - ({ivar} & 1)")

    def int(self):
        if self.rarely(0.55):
            return self.pick("{ivar}", "{ivar}", "{ivar}", "0", "1", "2", "-3", "7", "1000", "G")
        if self.calls and self.rarely(0.1):
            return self.pick("same({int})", "o.get({int})", "sum(I)")
        return self.pick(
            "({int} + {int})", "({int} - {int})", "({int} * {int})", "({int} // ({int} | 1))",
            "({int} % ({int} | 1))", "({int} // 8)", "({int} % 10)", "({int} & {int})",
            "({int} ^ {int})", "({int} << ({ivar} & 31))", "({int} >> ({ivar} & 127))",
            "({int} ** 2)", "({ivar} ** ({ivar} & 3))", "(-{int})", "(~{int})", "abs({int})",
            "min({int}, {int})", "max({int}, {int})", "int({float})", "math.floor({float})",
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
            "min({float}, {int})", "F[{index}]", "A[{index}]", "o.v", "({float} or {float})",
            "({float} if {test} else {float})",
        )  # fmt: skip

    def object(self):
        if self.calls and self.rarely(0.3):
            return self.pick(
                "Noisy({ivar})", "[Noisy({fvar})]", "(Noisy(0), Noisy(1))", "Watched()"
            )
        return self.pick(
            "{ovar}", "None", "L[-1]", "L[0]", "o.w", "({int}, {float})", "[{fvar}, L[0]]",
            "I[1:3]", "F[::-1]", "{fvar}", "{int}", "'text'[{index}]",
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
        if self.calls and self.rarely(0.15):
            return self.pick(
                "log.append(({fvar} in [{fvar}], {fvar} in F))", "log.append(repr({object}))",
                "same({object})", "({ivar} == 5) and peek()", "{ivar}, *{ovar}, {ivar} = I",
                "({test}) and ({object}, fail({ivar}))", "log.append(repr(sys.exception()))",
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
            "G = {int} % 77", "H *= {float}", "log.append({fvar})", "log.append({ivar})",
        )  # fmt: skip

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.random.randint(1, 5)):
            lines += self.statement(depth, in_loop)
        return ["    " + line for line in lines]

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
            jumps = ["return {object}, {fvar}", "raise KeyError({ivar})", "raise OverflowError"]
            jumps += ["break", "continue"] * 2 if in_loop else []
            return [self.pick("if {test}:"), "    " + self.pick(*jumps)]
        if roll < 0.82:
            return self.protected(depth, in_loop)
        if roll < 0.84:
            cases = ["case [0, *{ovar}] | (1000, {ovar}):", "case int(1 | 2) | Plain(u=1):"]
            case = self.random.choice(cases).replace("{ovar}", self.ovar())
            body = ["    " + line for line in (case, *self.block(0, in_loop))]
            return [self.pick("match {object}:", "match o:", "match {int}, {ovar}:"), *body]
        if roll < 0.87:
            counter = f"n{depth}"
            loop = [f"{counter} = 0", f"while {counter} < 4:", f"    {counter} += 1"]
            return loop + self.block(depth - 1, True)
        header = self.pick(
            "for {ivar} in range({ivar} & 3):", "for {ivar} in range(5, 0, -2):",
            "for {ivar} in range(1000, 1004):", "for {fvar} in F:", "for {ivar} in (1, 2, 3000):",
            "for {ovar} in [{object}, {object}]:", "for {ivar} in iter(I):",
            "for {ivar} in (I if {test} else (1, 2000)):",
        )  # fmt: skip
        return [header, *self.block(depth - 1, True)]

    def protected(self, depth, in_loop):
        body = self.block(depth - 1, in_loop)
        if self.rarely(0.6):
            body.append(self.pick("    1 // ({ivar} & 1)", "    D[{ivar} & 7]", "    fail({fvar})"))
        if self.rarely(0.2):
            return [self.pick("with Noisy({ivar} & 1):", "with Noisy(0) as {ovar}:"), *body]
        lines = ["try:", *body, self.pick("except ArithmeticError as e:", "except Exception as e:")]
        lines += ["    log.append(places(e))"] * self.rarely(0.5) + self.block(depth - 1, in_loop)
        lines += [self.pick("    if {test}: raise")] * self.rarely(0.3)
        # A jump out of `finally` is a SyntaxWarning from 3.14 on.
        return lines + (["finally:", *self.block(0, False)] if self.rarely(0.3) else [])

    def function(self, name):
        self.calls = self.rarely(0.5)
        keyword, self.suspensions = self.random.choice(KINDS)
        odd = ", ".join(self.random.sample(ODD, 7))
        return [
            f"{keyword} {name}(a, b, x, y, I, F, L, A, N, B, D, o):",
            "    global G, H",
            "    c, d, z, t, p, q = 0, b, 0, x, None, L[0]",
            *self.block(3, False),
            *self.block(3, False),
            "    return a, b, c, d, x, y, z, t, p, q",
            f"drive({name}, [{odd}])",
        ]


def program(seed, functions=4):
    writer = Writer(seed)
    lines = [line for number in range(functions) for line in writer.function(f"f{number}")]
    return PRELUDE + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(program(int(sys.argv[1])))
