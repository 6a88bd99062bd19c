"""Native code beside what else a process can hold: tools, other threads and a memory limit."""

import sys

import pytest

THROWN_UNDER_A_TOOL = """
import sys

events = []

def listen(frame, event, argument):
    events.append((frame.f_code.co_name, event, frame.f_lineno))
    return listen

def inner(is_last, install):
    if is_last:
        install(listen)
        sys._getframe(1).f_trace = listen
        raise ValueError

def outer(is_last, install):
    try:
        inner(is_last, install)
    except ValueError:
        pass

for install in sys.settrace, sys.setprofile:
    for i in range(1001):
        outer(i == 1000, install)
    install(None)
print(events)
"""

TRACER_STARTS_IN_A_STORE = """
import sys

def listen(frame, event, argument):
    print(event, frame.f_lineno, frame.f_lasti)
    return listen

class Trap:
    def __setitem__(self, is_last, wants_instructions):
        if is_last:
            sys.settrace(listen)
            sys._getframe(1).f_trace = listen
            sys._getframe(1).f_trace_opcodes = wants_instructions

def loop(trap, wants_instructions):
    for i in range(1001):
        trap[i == 1000] = wants_instructions
        i += 1

loop(Trap(), False)
sys.settrace(None)
loop(Trap(), True)
sys.settrace(None)
"""

SLOW_PENDING_CALL = """
import ctypes, sys

def spin():
    total = 0
    for i in range(3_000_000):
        total += i

@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
def pending(_):
    for _ in range(100_000):
        (lambda: None)()
    print("called")
    return 0

spin()
sys.settrace(lambda *_: None)
ctypes.pythonapi.Py_AddPendingCall(pending, None)
for _ in range(10):
    pass
"""

ASYNCHRONOUS_EXCEPTION = """
import ctypes, threading

def spin():
    count = 0
    try:
        while True:
            count += 1
            if count == 200_000:
                state[0] = "ready"
    except ValueError:
        print("stopped")

state = [None]
thread = threading.Thread(target=spin)
thread.start()
while state[0] is None:
    thread.join(0.05)
thread.join(0.05)
ctypes.pythonapi.PyThreadState_SetAsyncExc(
    ctypes.c_ulong(thread.ident), ctypes.py_object(ValueError)
)
thread.join()
"""

COLLECTION_FALLS_DUE = """
def generate(count):
    while count:
        count -= 1
        yield count

def chain(count, ready):
    links = None
    for _ in range(count):
        links = [links]
        for _ in ready:
            break
    return len(links)

print(chain(5000, generate(5000)))
"""

OUT_OF_MEMORY = """
import resource

def tuples(count):
    chain = None
    for i in range(count):
        chain = (chain, i * 1.5, i + 1000)

def lists(count):
    rows = []
    for i in range(count):
        rows.append([i, i * 0.5])

tuples(100_000), lists(100_000)
with open("/proc/self/statm") as sizes:
    used = int(sizes.read().split()[5]) * resource.getpagesize()
# A limit on addresses would also stop the stack, which 3.14 needs to free a long chain.
resource.setrlimit(resource.RLIMIT_DATA, (used + (20 << 20),) * 2)
for fill in (tuples, lists) * 3:
    try:
        fill(10**9)
    except MemoryError:
        pass
print("survived")
"""

LONG_JOIN = """
import threading, time

class Box: pass
box, stop = Box(), threading.Event()
box.item = ["mine"]

def replace():
    while not stop.is_set():
        box.item = ["mine"]
        junk = ["junk"]
        time.sleep(0)

def join(parts):
    item = box.item
    return item, b"".join(parts)

list(map(join, [[b"a", b"b"]] * 300))
thread = threading.Thread(target=replace)
thread.start()
print({repr(item) for item, _ in map(join, [[bytes(1 << 20)] * 4] * 200)})
stop.set()
"""

# It would take hours to end by itself.
NESTED_INLINED_LOOPS = """
import signal

def work(n):
    total = 0
    for a in range(n):
        for b in range(n):
            for c in range(n):
                for d in range(n):
                    for e in range(n):
                        for f in range(n):
                            total ^= f
    return total

def caller(n):
    return work(n) + 1

list(map(caller, [2] * 300))
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    next(map(caller, [200]))
except KeyboardInterrupt:
    print("interrupted")
"""

TRACED_MEMORY = """
import tracemalloc

def build(count):
    rows = []
    for i in range(count):
        if i == count - 500:
            tracemalloc.start()
        text = str(i)
        rows.append([text, text, text])
    return rows

for _ in range(3):
    print(tracemalloc.get_object_traceback(build(5000)[-1])[0].lineno)
    tracemalloc.stop()
"""

FOREIGN_HOOK = """
import _testinternalcapi as hooks

def callee():
    pass

def loop(count, actions):
    for i in range(count):
        actions[i == count - 3](seen)
        callee()

seen = []
loop(5000, [len, hooks.set_eval_frame_record])
hooks.set_eval_frame_default()
print(seen)
"""

FOREIGN_CODE_EXTRA = """
import ctypes

freed = []
destructor = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(freed.append)
names = "PyUnstable_Eval_RequestCodeExtraIndex", "_PyEval_RequestCodeExtraIndex"
ctypes.pythonapi[names[not hasattr(ctypes.pythonapi, names[0])]](destructor)
for _ in range(3):
    exec("for i in range(1000): pass", {})
print(freed)
"""

SUSPENDED_GREENLET = """
import sys
from greenlet import getcurrent, greenlet

def produce():
    while True:
        main.switch()

def listen(frame, event, argument):
    events.append(event)

events, main = [], getcurrent()
for i in range(1000):
    pass
producer = greenlet(produce)
producer.switch()
producer.gr_frame.f_trace = listen
sys.settrace(listen)
producer.switch()
sys.settrace(None)
# With `sys.monitoring`, CPython misses a suspended greenlet's lines only until any tool changes.
print([event for event in events if event != "line" or not hasattr(sys, "monitoring")])
"""

UNFILLED_SEQUENCES = """
import ctypes

def drop(make):
    for _ in range(300):
        sequence = make(2)
    return len(sequence)

for make in ctypes.pythonapi.PyTuple_New, ctypes.pythonapi.PyList_New:
    make.argtypes, make.restype = [ctypes.c_ssize_t], ctypes.py_object
    print(drop(make))
"""


def test_a_sequence_that_was_never_filled_can_be_dropped(check):
    check(UNFILLED_SEQUENCES)


def test_a_tool_hears_no_call_when_an_exception_leaves_native_code(check):
    check(THROWN_UNDER_A_TOOL)


def test_a_tracer_hears_of_the_first_line_after_native_code(check):
    check(TRACER_STARTS_IN_A_STORE)


def test_the_sampler_does_not_hold_up_a_pending_call(compare):
    assert compare(SLOW_PENDING_CALL, "default")["osr_entries"] > 0


def test_threads_go_on_after_an_asynchronous_exception(check):
    check(ASYNCHRONOUS_EXCEPTION)


def test_interpreted_callees_start_while_a_collection_is_due(check):
    check(COLLECTION_FALLS_DUE)


def test_other_threads_can_run_during_a_long_join(check):
    check(LONG_JOIN)


def test_nested_loops_poll_when_inlined(compare):
    assert compare(NESTED_INLINED_LOOPS, "eager")["inlined"] > 0


def test_a_hot_initializer_is_credited_to_its_caller(compare):
    program = """
class Point:
    def __init__(self, x):
        self.x, self.y = x * x % 7, x + 1

def total(count):
    return sum([Point(i).y for i in range(count)])

print(total(3_000_000))
"""
    assert compare(program, "default")["inlined"] > 0


@pytest.mark.skipif(sys.version_info[:3] == (3, 15, 1), reason="it crashes without Pelamis")
def test_memory_can_run_out_again_and_again(check):
    check(OUT_OF_MEMORY)


def test_tracemalloc_sees_the_right_lines(check):
    check(TRACED_MEMORY)


def test_another_frame_hook_gets_every_call(check):
    pytest.importorskip("_testinternalcapi")
    check(FOREIGN_HOOK)


def test_another_tools_destructor_sees_only_its_own_code(check):
    check(FOREIGN_CODE_EXTRA)


def test_a_suspended_greenlet_reports_no_instructions(check):
    pytest.importorskip("greenlet")
    check(SUSPENDED_GREENLET)


@pytest.mark.parametrize(
    "expression",
    ["math.sqrt(n)", "max(n, 1)", "n < 2.5", "len({n})", "str(n)", "round(number=n)", "import os"],
)
def test_a_recursion_error_comes_from_the_same_operation(compare, expression):
    program = f"""
import math, sys
def descend(n, seen):
    {expression}
    seen.append(n)
    if n:
        descend(n - 1, seen)
for _ in range(1000):
    descend(10, [])
sys.setrecursionlimit(100)
seen = []
try:
    descend(1000, seen)
except RecursionError as error:
    print(error, len(seen))
"""
    assert compare(program, "eager")["native_entries"] > 0


def test_an_interrupt_is_blamed_on_the_loops_jump(compare):
    program = """
import signal, traceback
def counting():
    for i in range(10**15):
        x = i
        x += 1
def testing():
    x = 0
    while x >= 0:
        x ^= 1
def branching():
    x = 0
    while True:
        if x:
            x = 0
        else:
            x = 0
signal.signal(signal.SIGALRM, signal.default_int_handler)
for spin in (counting, testing, branching):
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        spin()
    except KeyboardInterrupt as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        print(last.name, last.lineno, last.colno)
"""
    assert compare(program, "eager")["osr_entries"] >= 3


MISFITS = """
class Loud:
    def __init__(self, name):
        self.name = name
    def __del__(self):
        print("released", self.name)
    def method(self, first, second): pass

def one(first): pass
def named(first, second, *, key): pass
def gathering(first, *rest, needed): pass

def by_position(callee):
    callee(Loud(1), Loud(2), Loud(3))
def by_keyword(callee):
    callee(Loud(1), Loud(2), other=Loud(3), first=Loud(4))
def by_method(_):
    Loud(0).method(Loud(1), Loud(2), Loud(3))

for caller in (by_position, by_keyword, by_method):
    for callee in (one, named, gathering):
        try:
            caller(callee)
        except TypeError as error:
            print(error)
"""


def test_arguments_that_do_not_fit_are_released_in_order(compare):
    # In other modes some of the calls are interpreted, and the promise lets those differ.
    assert compare(MISFITS, "always")["native_entries"] >= 9


def test_super_of_none_fails_as_in_a_warm_interpreter(compare):
    program = """
class Base:
    label = "base"

class Derived(Base):
    def inherited(self):
        return super(Derived, self).label

for receiver in [Derived()] * 300 + [None]:
    try:
        Derived.inherited(receiver)
    except (AttributeError, TypeError) as error:
        print(repr(error))
"""
    assert compare(program, "always")["native_entries"] > 300


def test_a_list_iterator_that_was_put_before_its_start(compare):
    program = """
def drain(iterator):
    for _ in iterator:
        pass

for position in [0] * 300 + [-1]:
    iterator = iter([1, 2])
    iterator.__setstate__(position)
    drain(iterator)
iterator.__setstate__(0)
print(list(iterator))
"""
    assert compare(program, "eager")["native_entries"] > 0


@pytest.mark.parametrize("pairs", ["zip(row, row)", "enumerate(row)"])
def test_a_handler_drops_nested_iterators_within_the_frame(python, pairs):
    loops = "".join(f"{'    ' * depth}for one, other in {pairs}:\n" for depth in range(2, 9))
    program = f"""
import pelamis
def turns(row, table):
    yield 0
    try:
{loops}{"    " * 9}table.pop(one)
    except KeyError:
        yield 1
print(sum(sum(turns([2], dict())) for _ in range(3000)), pelamis.stats()["native_entries"] > 0)
"""
    outcome = python("-m", "pelamis", "--eager", "-c", program, env={"PYTHONMALLOC": "debug"})
    assert (outcome.status, outcome.stdout) == (0, "3000 True\n"), outcome.stderr
