"""Each instruction releases its operands in the order that this interpreter does."""

log = []


class Noisy:
    def __init__(self, name):
        vars(self)["name"] = name

    def __del__(self):
        log.append(self.name)

    def __hash__(self):
        return 0

    def __format__(self, specification):
        return ""

    @property
    def field(self):
        del self
        log.append("got")

    def answer(self, *arguments, **keywords):
        return 1

    __add__ = __iadd__ = __pow__ = __ipow__ = __lt__ = __eq__ = __contains__ = answer
    __getitem__ = __setitem__ = __delitem__ = __setattr__ = __call__ = answer


STATEMENTS = """
A + B; A ** B; A < B; A is B; A in B; not A < B; A[B]; A[B:C]; A[B:C:D]; A[B] = C; A[B:C] = D;
A[B:C:D] = 1; del A[B]; del A[B:C]; A.b = B; A(B, C); A(B, c=C); A(*[B], **{'c': C}); A.answer(B);
max(A, B, key=bool) and 0; {A, B, C} and 0; {A: B, C: D} and 0;
{0: A, 0.0: B, False: C} and 0; f'{A}{B}'; [A][0] += B;
[A][0] **= B; (A, B)[0:0]; [A, B][C is None:0]; isinstance(A, Noisy); A, B, C; f'{A:{B}}';
{A: B}[C] = D; {key: value for key, value in [(A, B), (C, D)]} and 0; getattr([A], 'count')(B);
A.field; A.answer(*(B,), **{'c': C})
"""


def report(statements, maker, template):
    for statement in map(str.strip, statements.split(";")):
        source = statement
        for name in "ABCD":
            source = source.replace(name, f'{maker}("{name.lower()}")')
        exec(template.format(source), globals())
        for _ in range(300):
            log.clear()
            globals()["probe"]()
        print(statement, log)


report(STATEMENTS, "Noisy", "def probe(): {}")


class Mute:
    __init__, __del__ = Noisy.__init__, Noisy.__del__


class Fresh(dict):
    __match_args__ = ("a", "b", "missing")
    a = property(lambda _: Mute("a"))
    b = property(lambda _: Mute("b"))

    def get(self, key, default):
        return Mute(key) if key in "ab" else default


FAILURES = """
A + B; A[B]; [A][B] = C; raise ValueError(A) from B; A(*B);
match Fresh(a=0, b=0, c=0):
   case Fresh(_, _, _) | {'a': _, 'b': _, 'c': _}: pass
"""

report(FAILURES, "Mute", "def probe():\n try:\n  {}\n except TypeError: pass")
