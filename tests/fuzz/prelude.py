"""What every random program starts with: objects that tell what happens to them, and the driver."""

import contextlib
import gc
import math  # noqa: F401
import sys
import traceback
import types
import weakref
from array import array
from collections import deque

gc.disable()  # When it runs may differ.
log = []
NAN, INF = float("nan"), float("inf")
G, H = 3, 0.5
WARM_CALLS, ODD_CALLS = 106, 44
is_late = False
kept = []  # Frames and instances that outlive the callee which made them.
due_changes = []
other_globals = {}
# A new global would have each program compile all of this file again.
CALLEE_PREFIXES = "f", "g", "make", "K", "J", "k", "bound"
globals().update({f"{prefix}{number}": None for prefix in CALLEE_PREFIXES for number in "123"})


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        global G
        G = len(log) % 77
        caller = sys._getframe().f_back
        log.append(("del", self.name, caller and (caller.f_code.co_name, caller.f_lineno)))

    def __repr__(self):
        return f"Noisy({self.name!r})"

    def __hash__(self):
        log.append(("hash", self.name))
        return 1

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        log.append(("exit", kind, trace and trace.tb_lineno))
        return self.name == 0

    async def __aenter__(self):
        return await pause(self.name)

    async def __aexit__(self, *error):
        return self.__exit__(*error)


references = []


def forget(reference):
    global H
    H = len(log) / 4
    log.append(("weakly", references.remove(reference)))


class Watched:
    def __init__(self):
        references.append(weakref.ref(self, forget))

    def __repr__(self):
        return "Watched()"

    def __hash__(self):
        return 2  # Its address would decide the order in which a set releases it.


class Plain:
    scale = 2

    def __init__(self):
        self.u, self.v, self.w = 1, 0.5, None

    def get(self, n):
        return self.u + n

    def __getitem__(self, index):
        return (self.u, 7, 8, 9000)[index]

    def __repr__(self):
        return repr((self.u, self.v, self.w))

    twice = property(lambda self: self.v * 2)


class Child(Plain):
    def get(self, n):
        return super().get(n) - 1


class Slim:
    __slots__ = ("u", "v", "w")
    scale = 3
    __init__, get, __repr__ = Plain.__init__, Plain.get, Plain.__repr__
    __getitem__, twice = Plain.__getitem__, Plain.twice


class Mirror(Plain):
    """It answers when the left operand declines."""

    def __rsub__(self, other):
        return self.u - other.u

    def __gt__(self, other):
        return self.u > other.u


class Shadowed(Plain):
    u = property(lambda self: 12, lambda self, value: None)


class Empty(Plain):
    def __len__(self):
        return 0


class Agreeable(Plain):
    def __eq__(self, other):
        return True


def residents(*classes, count):
    """Instances that last the whole run, each of another class. Each call finds them reset."""
    more = [type("Relative", classes[:1], {"scale": it}) for it in range(len(classes), count)]
    instances = [kind() for kind in (*classes, *more)]
    all_residents.extend(instances)
    return instances


mirror = Mirror()
all_residents = [mirror]
THINGS = [kind() for kind in (Plain, Child, Slim, Mirror, Shadowed, Empty, Agreeable, Plain, Child)]
THINGS[-2].get, THINGS[-1].scale = abs, 9


def with_other_globals(function):
    other_globals.update(globals(), G=40, H=-1.25)
    twin = types.FunctionType(function.__code__, other_globals, None, function.__defaults__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def subclass(base, is_loud):
    """A loud one tells when it is read, so that a read which goes round it is noticed."""

    def announce(name):
        return lambda *arguments: log.append(name) or getattr(base, name)(*arguments)

    names = ["__getitem__", "__iter__", "__len__", "__add__", "__lt__"] * is_loud
    return type("Derived", (base,), {it: announce(it) for it in names if hasattr(base, it)})


def derived(value, is_loud):
    arguments = [value.typecode, value] if type(value) is array else [value]
    return SUBCLASSES[type(value), is_loud](*arguments)


BASES = list, array, bytearray, dict, int, float, str
SUBCLASSES = {(base, is_loud): subclass(base, is_loud) for base in BASES for is_loud in (0, 1)}
ODD_TEXTS = "t\xe9xt", "te\u20act", "\U0001f600ext", derived("text", 1), ""


def retune(instance, turn):
    """Change a class, or which class an instance has."""
    if turn % 4 == 0:
        Plain.scale = turn
    elif turn % 4 == 1:
        Plain.get = doubled if Plain.get is Slim.get else Slim.get
    elif type(instance) is Plain:
        instance.__class__ = Child
    elif type(instance) is Child:
        instance.scale = turn


def doubled(self, n):
    return n * 2


def same(value):
    return value


def echo(depth, number):
    """A recursion, which cannot all be inlined."""
    return echo(depth - 1, number) if depth else number


def spread(first=1, /, second=2, *rest, key=3, **others):
    return first + second * len(rest) - key + len(others)


def peek():
    log.append(variables(sys._getframe(1)))


def variables(frame):
    return shown(frame.f_locals)


def shown(names):
    """Functions, and the iterator of a comprehension, would show their addresses."""
    return repr(sorted(it for it in names.items() if it[0] not in ("near", ".0")))


def callers(frame):
    while frame and frame.f_code is not drive.__code__:
        yield frame
        frame = frame.f_back


def walk():
    log.append([(it.f_code.co_name, it.f_lineno) for it in callers(sys._getframe(1))])


def peek_outward():
    log.append([variables(it) for it in callers(sys._getframe(1)) if it.f_code.co_name != "finish"])


def keep_frame():
    kept.append(sys._getframe(1))


def frames_of(error):
    """The variables of the callees that an exception has left."""
    return [variables(frame) for frame, _ in traceback.walk_tb(error.__traceback__.tb_next)]


def meddle():
    """Make a change beneath running code, which has no branch of its own to give it away."""
    if due_changes:
        due_changes.pop()()


def fail(value):
    raise KeyError(value)


def fail_twice(value):
    raise ExceptionGroup("both", [KeyError(value), OverflowError()])


@types.coroutine
def pause(value):
    yield value
    return 5


def relayed(items, depth=2):
    yield from relayed(items, depth - 1) if depth else items
    yield depth


async def ticks():
    yield await pause(1)
    yield 2000


def places(error):
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    if type(error) is UnboundLocalError and sys.version_info < (3, 12):
        lines.pop()  # Once warm, 3.11 blames the instruction before the load.
    return repr(error), repr(error.__context__), lines


def finish(result, call):
    """Run a generator or a coroutine for a while. Anything else is a result already."""
    if not hasattr(result, "throw"):
        return result
    try:
        for step in range(8):
            if step == call % 17 + 1:
                log.append(repr(result.throw(OverflowError)))
            log.append(repr(result.send(step * 1000 or None)))
    except StopIteration as end:
        return end.value
    finally:
        result.close()


def assign(instance, **values):
    """Plain stores would be compiled again for each program's classes."""
    for name, value in values.items():
        setattr(instance, name, value)


def prepare_callees(call, state, odd, changes):
    """Share a call's state with the callees. Once they are hot, give them odd values too."""
    is_late = call >= WARM_CALLS and call % 4 == 0
    shared = dict(zip("IFLANBDo", state, strict=True), is_late=is_late)
    shared |= {"E": {0: 5, 1: 3000, 2: call}, "S": {1, 2, 5}, "T": "text", "Q": deque([7], 3)}
    shared["SCOPE"] = derived({0: call}, is_late)
    if call >= WARM_CALLS and call % 5 == 1:
        shared["T"] = ODD_TEXTS[call // 5 % len(ODD_TEXTS)]
    elif call >= WARM_CALLS and call % 10 == 3:
        shared["E"] = derived(shared["E"], call // 10 % 2)
    globals().update(shared)
    other_globals.update(shared)
    u = odd[call // 7 % len(odd)] if call >= WARM_CALLS and call % 7 == 4 else 1
    for resident in all_residents:
        assign(resident, u=u, v=0.5)
    with contextlib.suppress(AttributeError, ValueError):  # One change can undo another's ground.
        meddle()  # The last call did not.
    if call >= WARM_CALLS and call % 8 == 5:
        due_changes.append(next(changes, int))


def describe_kept(it):
    if type(it) is not types.FrameType:
        return repr(it)
    return it.f_lineno, variables(it), it.f_back and it.f_back.f_lineno


def release_callees():
    log.extend(map(describe_kept, kept))
    kept.clear()
    for names in globals(), other_globals:
        names.update(dict.fromkeys("IFLANBDo"))
    for resident in all_residents:
        assign(resident, w=None)


def drive(function, odd, changes=()):
    """Heat a function, then give it odd arguments, and print all that can be seen of each call.

    A program that has callees also gives a list of functions that change them.
    """
    global G, H
    sentinel, lines = Noisy("sentinel"), []
    Plain.scale, Plain.get = 2, Slim.get
    changes = iter(changes)
    has_slim = any(odd[:1])  # Testing each new type here would have this function compiled again.
    for call in range(WARM_CALLS + ODD_CALLS):
        G, H = 3, 0.5
        arguments = [call % 7, call * 1000 + 1, call / 8, 1.5 - call]
        instance = Slim() if call % 5 == 0 and has_slim else Plain()
        if call >= WARM_CALLS and call % 3 == 0:
            arguments[call % 4] = odd[call % len(odd)]
        elif call >= WARM_CALLS and call % 11 == 0:
            retune(instance, call // 11)
        state = [
            [3, 1000, -7, call], [0.5, 1.5, 2.5, -4.0], [sentinel, None, (1, 2)],
            array("d", [1, 2, 3, 4]), array("i", [5, 6, 7, 8]), bytearray(b"wxyz"),
            {0: 1, 1: 2000, 2: 3, 3: 4}, instance,
        ]  # fmt: skip
        if call >= WARM_CALLS and call % 6 == 1:
            state[:-1] = [derived(it, call // 6 % 2) for it in state[:-1]]
        elif call >= WARM_CALLS and call % 18 == 2:
            arguments = [derived(it, call // 18 % 2) for it in arguments]
        elif call >= WARM_CALLS and call % 6 == 4 and type(instance) is Plain:
            vars(instance).update(state[-2] if call % 4 else {})
            state[-2] = vars(instance)  # What is stored in the one shows in the other.
        prepare_callees(call, state, odd, changes)
        try:
            log.append(repr(finish(function(*arguments, *state), call)))
        except Exception as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            log.append([variables(it) for it in frames[1:] if it.f_code is not finish.__code__])
            log.append(places(error))
            del frames
        release_callees()
        lines.append(repr((call, log, state, G, H)))
        log.clear()
        del state, instance
    del sentinel  # It dies now, unless a reference was leaked or lost.
    print(*lines, log, sep="\n")
    log.clear()
