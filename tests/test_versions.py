"""What only some versions of CPython have: their syntax, their tools and their frames."""

import sys

import pytest
from conftest import MODES


def since(minor):
    return pytest.mark.skipif(sys.version_info < (3, minor), reason=f"needs Python 3.{minor}")


def test_comprehensions_keep_the_variables_that_they_hide(check):
    check("""
def shadow(rows, x):
    squares = [x * x for x in range(x)]
    closures = [lambda: y for y in rows]
    pairs = {a: [b for b in row if b != a] for a, row in enumerate(rows)}
    return x, squares, closures[0](), pairs, sorted(locals())
for i in range(300):
    result = shadow([(0, 1), [1, 2], "ab", b"cd"], i % 4)
print(result, [i for i in range(500)][-1], i)
""")


def test_a_loop_over_any_sequence_is_entered_midway(check):
    check("""
def walk(sequence):
    seen = []
    for item in sequence:
        for again in sequence[:2]:
            seen.append((item, again))
    return hash(tuple(seen))
items = list(range(250))
for sequence in (items, tuple(items), bytes(items), "aé€𝄞" * 60, bytearray(items), range(250)):
    exec(compile("print(walk(sequence))", "", "exec"))
    walk.__code__ = walk.__code__.replace()
""")


def test_an_exhausted_iterator_stays_exhausted(check):
    check("""
def drain(iterator):
    for _ in iterator:
        pass
    return next(iterator, "spent"), iterator.__length_hint__(), iterator.__reduce__()[1:]
for source in ([1, 2], (1, 2), range(3, 9, 2)):
    print({repr(drain(iter(source))) for _ in range(300)})
""")


def test_immortal_objects_keep_their_counts(check):
    check("""
import sys
def shuffle(slots, values):
    for i in range(3000):
        slots[i % 4] = values[i % len(values)]
        held = slots[(i + 1) % 4]
        slots[(i + 2) % 4] = held is None or str(held)[:1]
values = [None, True, 7, "", (), int, ..., "a"]
before = [sys.getrefcount(value) for value in values]
for _ in range(5):
    shuffle([0] * 4, values)
after = [sys.getrefcount(value) for value in values]
print([old == new for old, new in zip(before, after) if old > 2**30])
""")


def test_attributes_follow_their_values_into_a_dict(check):
    check("""
import copy
class Point:
    def __init__(self, flip):
        if flip:
            self.y = 2
        self.x = 1
        self.y = 3
    def size(self):
        return self.x + self.y
class Wide(Point):
    __slots__ = ("z",)
def use(point):
    point.x += 1
    del point.y
    point.y = 5
    return point.size()
spoilers = [id, vars, copy.copy, lambda it: vars(it).update({1: 1}), lambda it: vars(it).clear()]
for spoil in spoilers[:4]:
    for i in range(300):
        point = (Wide if i % 7 == 0 else Point)(i % 2)
        if i > 200:
            spoil(point)
        total = use(point)
    print(total, vars(point), len(vars(point)))
""")


def test_a_constant_far_down_the_table_is_returned(check):
    cases = "".join(f"    if key == {n}: return 'is {n}'\n" for n in range(140))
    check(f"def name(key):\n{cases}print([name(n % 141) for n in range(900)][-141:])")


def test_deep_recursion_through_interpreted_frames_survives(check):
    check("""
import sys
sys.setrecursionlimit(100_000)
def compiled(depth):
    return left_alone(depth - 1) + 1 if depth else 0
def left_alone(depth):
    import sys
    return compiled(depth)
for _ in range(30):
    compiled(10)
print(compiled(30_000))
""")


@pytest.mark.parametrize(
    ("descent", "minor"),
    [("self.below", 12), ("self[0]", 11), ("descend(*(self,))", 12), ("Maker().made", 13)],
)
def test_recursion_that_the_interpreter_inlines_survives(check, descent, minor):
    if sys.version_info < (3, minor):
        pytest.skip("this interpreter makes the call through C")
    check(f"""
import sys
sys.setrecursionlimit(100_000)
def descend(self):
    self.left -= 1
    return self.left and {descent} + 1
class Walker:
    @property
    def below(self): return descend(self)
    def __getitem__(self, index): return descend(self)
class Maker:
    def __init__(self): self.made = descend(walker)
walker = Walker()
for walker.left in [20] * 200 + [20_000]:
    depth = descend(walker)
print(depth)
""")


@pytest.mark.parametrize("descent", ["await descend(n - 1)", "for _ in descend(n - 1): yield"])
def test_profiling_takes_none_of_a_generators_recursion(check, descent):
    check(f"""
{"async " * descent.startswith("await")}def descend(n):
    if n:
        {descent}
def survives(n):
    try:
        descend(n).send(None)
    except (StopIteration, RecursionError) as error:
        return type(error)
print([survives(n) for n in (5, 900, 5000) * 3 + (900,)])
""")


@pytest.mark.skipif(sys.version_info[:2] == (3, 13), reason="3.13.0 itself loses the handler")
@pytest.mark.parametrize(
    "loop",
    ["while n >= 0: n += 1", "while n is not None: n += 1", "[i for i in range(10**15) if i < 0]"],
)
def test_an_interrupt_in_a_loop_reaches_the_enclosing_handlers(check, loop):
    check(f"""
import signal, threading, traceback
def spin(n):
    with lock:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        {loop}
signal.signal(signal.SIGALRM, signal.default_int_handler)
lock = threading.Lock()
try:
    spin(0)
except KeyboardInterrupt as error:
    print(lock.locked(), traceback.extract_tb(error.__traceback__)[1].name)
""")


def test_a_signal_that_comes_as_native_code_leaves_finds_the_right_handler(check):
    check("""
import signal
class Stop(Exception): pass
def stop(*_): raise Stop
def spin():
    for outer in (1, 2):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            total = 0
            while True:
                for i in range(50):
                    total += i
        except Stop:
            pass
    return outer
signal.signal(signal.SIGALRM, stop)
fresh = lambda: type(spin)(spin.__code__.replace(), globals())
print({fresh()() for _ in range(40)})
""")


@since(12)
def test_a_tool_that_starts_beneath_native_code_hears_where_it_raises(check):
    check("""
import sys
monitoring, heard = sys.monitoring, []
monitoring.use_tool_id(2, "listener")
def hear(code, offset, exception):
    # Only the line: after a call that it has inlined, the interpreter names a neighbouring unit.
    heard.append(list(code.co_positions())[offset // 2][0])
monitoring.register_callback(2, monitoring.events.RAISE, hear)
def step(i, last):
    if i == last:
        monitoring.set_events(2, monitoring.events.RAISE)
        raise KeyError
def loop(last):
    for i in range(1000):
        step(i, last)
for last in 900, 10, 900:
    try:
        loop(last)
    except KeyError:
        monitoring.set_events(2, 0)
print(heard)
""")


@since(13)
@pytest.mark.parametrize(
    "driver", ["for i in range(451): leaf(i)", "loop()"], ids=["module", "function"]
)
def test_a_debugger_that_stops_in_a_hot_function_hears_its_next_instruction(check, driver):
    check(f"""
import sys
events = []
def tracer(frame, event, _):
    events.append(event)
    return tracer
def stop():
    frame = sys._getframe(1)
    frame.f_trace, frame.f_trace_opcodes = tracer, True
    sys.settrace(tracer)
def leaf(i):
    if i == 450:
        stop()
    return i + 1
def loop():
    for i in range(451):
        leaf(i)
{driver}
sys.settrace(None)
print(events)
""")


@since(12)
def test_no_events_are_set_for_all_code(compare):
    program = "import sys; print([sys.monitoring.get_events(tool) for tool in range(6)])"
    assert compare(program, "always")["native_entries"] > 0


def test_fork_does_not_warn_of_the_sampler(compare):
    stats = compare(
        """
import logging, os, warnings
warnings.simplefilter("error")
for _ in range(50):
    child = os.fork()
    if not child:
        os._exit(0)
    os.waitpid(child, 0)
total = 0
for i in range(3_000_000):
    total += i
print(total)
""",
        "default",
    )
    assert stats["osr_entries"] > 0


@since(12)
def test_type_parameters(check):
    check("""
def define(n):
    def first[T: int, *Ts, **P](item: T) -> T: return item
    class Box[T: (int, str)]:
        size = n
        type Alias[U] = list[U | T]
    return first(n), first.__type_params__, Box.Alias.__value__, Box.size
print([define(n) for n in range(150)][-1])
""")


@since(12)
@pytest.mark.parametrize("is_local", [False, True])
@pytest.mark.parametrize("events", ["LINE", "INSTRUCTION", "JUMP | PY_START", "CALL | PY_RETURN"])
def test_a_monitoring_tool_hears_everything(check, events, is_local):
    check(f"""
import sys
from sys import monitoring
log, TOOL = [], 2
wanted = eval({events!r}, vars(monitoring.events))
def switch(events):
    if {is_local}:
        for function in (loop, callee):
            monitoring.set_local_events(TOOL, function.__code__, events)
    else:
        monitoring.set_events(TOOL, events)
def listen(code, place, *_):
    if code.co_name in ("loop", "callee"):
        log.append((code.co_name, place))
def callee(i):
    return i + 1
def loop(count, actions):
    for i in range(count):
        actions[i == count - 3](wanted)
        callee(i)
monitoring.use_tool_id(TOOL, "test")
for name in {events!r}.split(" | "):
    monitoring.register_callback(TOOL, getattr(monitoring.events, name), listen)
for _ in range(3):
    loop(500, [abs, switch])
    switch(0)
print(log)
""")


@since(12)
def test_native_code_comes_back_when_a_tool_leaves(python):
    outcome = python("-m", "pelamis", "--eager", "-c", """
import sys, pelamis
def spin():
    for i in range(1000): pass
def entries():
    before = pelamis.stats()
    spin()
    return sum(pelamis.stats()[key] - before[key] for key in ("native_entries", "osr_entries"))
sys.monitoring.use_tool_id(1, "test")
sys.monitoring.set_events(1, sys.monitoring.events.LINE)
print(entries())
sys.monitoring.set_events(1, 0)
print(entries() > 0)
""")  # fmt: skip
    assert (outcome.stdout, outcome.stderr) == ("0\nTrue\n", "")


TAKE_IDS = """
import sys, pelamis
for id in {ids}:
    sys.monitoring.use_tool_id(id, "other")
pelamis.enable()
pelamis.enable()
total = 0
for i in range(3_000_000):
    total += i
print(pelamis.stats()["osr_entries"] > 0, [sys.monitoring.get_tool(id) for id in (3, 4, 5)])
"""


@since(12)
def test_another_id_is_used_if_the_optimizers_is_taken(python):
    outcome = python("-c", TAKE_IDS.format(ids=[5]))
    assert (outcome.stdout, outcome.stderr) == ("True [None, 'pelamis', 'other']\n", "")


@since(12)
def test_an_id_that_the_program_takes_away_is_its_own(check):
    check("""
import sys
monitoring, heard = sys.monitoring, []
def work(n):
    return sum(range(n))
def other(n):
    return n
def loop():
    for i in range(3000):
        work(3), other(i)
loop()
monitoring.free_tool_id(5)
monitoring.use_tool_id(5, "new owner")
for event in monitoring.events.PY_RESUME, monitoring.events.INSTRUCTION, monitoring.events.JUMP:
    monitoring.register_callback(5, event, None)
monitoring.register_callback(5, monitoring.events.PY_START, lambda code, _: heard.append(code))
monitoring.set_local_events(5, work.__code__, monitoring.events.PY_START)
loop()
print(heard.count(work.__code__))
""")


@since(14)
def test_hot_code_can_be_shared_with_a_subinterpreter(compare, mode):
    program = """
from concurrent import interpreters
def spin():
    for i in range(3_000_000): pass
spin()
other = interpreters.create()
print(other.exec(spin), other.call(spin), other.exec(spin.__code__))
other.close()
"""
    stats = compare(program, mode)
    assert stats["native_entries"] + stats["osr_entries"] > 0


@since(12)
def test_without_an_id_there_is_one_warning(python):
    outcome = python("-c", TAKE_IDS.format(ids=[3, 4, 5]))
    assert outcome.stdout == "False ['other', 'other', 'other']\n"
    assert outcome.stderr.count("run without one of them") == 1


@since(12)  # A warm 3.11 misses the change itself.
def test_a_module_in_a_class_can_become_a_descriptor(check):
    check("""
import types
class Shadowed:
    x = types.ModuleType("plain")
class Descriptor(types.ModuleType):
    def __set__(self, instance, value):
        print("set", value)
def touch(instance):
    instance.x = 2
instance = Shadowed()
for _ in range(300):
    touch(instance)
Shadowed.x.__class__ = Descriptor
touch(instance)
""")


@since(12)
def test_a_function_watcher_hears_of_a_death_before_the_next_read(check):
    pytest.importorskip("_testcapi")
    check("""
import _testcapi
heard = 0
def listen(*_):
    global heard
    heard += 1
def drop(box):
    before = heard
    box[0] = None
    return heard - before
for _ in range(400):
    drop([[1]])
box = [lambda: 0]
watcher = _testcapi.add_func_watcher(listen)
print(drop(box))
_testcapi.clear_func_watcher(watcher)
""")


@since(12)
def test_a_dict_watcher_hears_of_every_store(check):
    check("""
import ctypes
api, heard = ctypes.pythonapi, []
@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, *[ctypes.c_void_p] * 3)
def watcher(*_):
    heard.append(1)
    return 0
def store(table, count):
    global last
    for i in range(count):
        table["key"] = last = i + 0.5
table = {}
store(table, 500)
id = api.PyDict_AddWatcher(watcher)
for watched in (table, globals()):
    api.PyDict_Watch(id, ctypes.py_object(watched))
store(table, 500)
api.PyDict_ClearWatcher(id)
print(len(heard))
""")


@since(13)
def test_a_callee_writes_to_its_callers_locals(check):
    check("""
import sys
def poke(is_due, held):
    if is_due:
        variables = held or sys._getframe(1).f_locals
        variables["total"] += 0.5
        variables["total"] *= 2
def loop(keeps_proxy):
    held = sys._getframe().f_locals if keeps_proxy else None
    total = 0.0
    for i in range(2000):
        poke(i % 400 == 399, held)
        total += 1.0
    return total
print([loop(keeps_proxy) for keeps_proxy in (False, True) * 2])
""")


@since(14)
def test_template_strings_and_deferred_annotations(check):
    check("""
def define(n):
    def scale(x: n, y: later = 2) -> [n]: return x * y
    later = "bound afterwards"
    class Holder:
        field: n
    template = t"{n!r:>{n}} and {scale(n)}"
    parts = [(it.value, it.conversion, it.format_spec) for it in template.interpolations]
    return scale.__annotations__, scale.__annotate__.__qualname__, Holder.__annotations__, parts
print([define(n) for n in range(150)][-1])
""")


@since(14)
def test_inlined_built_ins_can_be_replaced(check):
    check("""
def ask(items):
    return any(x > 2 for x in items), all(x for x in items), tuple(x for x in items)
print([ask([n % 2, n % 5]) for n in range(300)][-5:])
any = all = tuple = list
print(ask([1, 3]))
""")


@since(15)
def test_a_lazy_import_happens_at_its_first_use(check):
    check("""
import sys
this = sys.modules[__name__]
def name():
    return module.__name__
def attribute():
    return this.module.__name__
for use in (name, attribute):
    import os as module
    print({use() for _ in range(300)})
    lazy import colorsys as module
    print("colorsys" in sys.modules, use(), "colorsys" in sys.modules)
    del sys.modules["colorsys"]
""")


@since(14)
def test_cpythons_own_jit_can_be_on(python, mode):
    program = """
import sys
def generate(count):
    for i in range(count):
        yield step(i, 3)
def step(i, modulus):
    global calls
    calls += 1
    for _ in range(2):
        i = i * 3 % 1009 + modulus
    return i
calls = 0
def total(count):
    result = 0
    for value in generate(count):
        result += value
    return result
print(sys._jit.is_enabled(), [total(60_000) for _ in range(5)], calls)
"""
    switched_on = {"PYTHON_JIT": "1"}
    expected = python("-c", program, env=switched_on)
    if not expected.stdout.startswith("True"):
        pytest.skip("this Python was built without its JIT")
    program += "import pelamis; assert pelamis.stats()['compiled'] > 0"
    assert python("-m", "pelamis", *MODES[mode], "-c", program, env=switched_on) == expected
