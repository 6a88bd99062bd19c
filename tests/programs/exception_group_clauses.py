"""`except*`: what each clause takes, what is left to raise, and the clauses that are errors."""

import sys
import traceback


class Tagged(ExceptionGroup):
    def derive(self, members):
        seen.append("derive")
        return Tagged(self.message, members)

    def split(self, condition):
        seen.append(("split", sys._getframe(1).f_lineno))
        return super().split(condition)


def describe(error):
    if error is None:
        return None
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    members = [describe(it) for it in getattr(error, "exceptions", ())]
    return repr(error), lines, members, repr(error.__context__)


def handle(error, first, reaction):
    try:
        raise error
    except* first as taken:
        seen.append((describe(taken), sys.exception() is taken, taken is error))
        if reaction == 1:
            raise
        if reaction == 2:
            raise OSError("new") from None
        if reaction == 3:
            error.__traceback__ = None
    except* TypeError:
        seen.append(describe(sys.exception()))
    seen.append(sys.exception())


ERRORS = [
    lambda: KeyError(1),
    lambda: TypeError(2),
    lambda: ValueError(3),
    lambda: ExceptionGroup("one", [KeyError(4)]),
    lambda: ExceptionGroup("other", [ValueError(5)]),
    lambda: Tagged("nested", [TypeError(6), Tagged("inner", [KeyError(7), ValueError(8)])]),
    lambda: BaseExceptionGroup("base", [KeyError(9), SystemExit(), TypeError(10)]),
]
CLAUSES = [KeyError, (LookupError, ValueError), Exception, (), (KeyError, ExceptionGroup), 1]

for turn in range(3):
    seen = []
    for make in ERRORS:
        for clause in CLAUSES:
            for reaction in range(4):
                try:
                    handle(make(), clause, reaction)
                except BaseException as left:
                    seen.append(describe(left))
    print(turn, *seen, sep="\n")
