"""What the default mode decides: which code it reverts or replaces, and which memory it keeps."""

import sys

import pytest


def race(python, slower):
    """Call from the interpreter, and hold up the calls that start in native code, or the others."""
    program = f"""
import pelamis, time
from pelamis._native import is_compiled, stats

def subject(before):
    total = sum(range(200)) % 7 + len(str(before))
    total += int(str(total)) + abs(total - 3) * 2
    if delay and (stats()["native_entries"] > before) == {slower == "native"}:
        time.sleep(delay)
    return total

# Code with globals of a subclass stays interpreted, so that it cannot inline `subject`.
exec('''
def call(count):
    for _ in range(count):
        subject(stats()["native_entries"])
''', scope := type("Scope", (dict,), {{}})(globals()))

delay = 0
while not is_compiled(subject.__code__):
    scope["call"](100)
delay = 0.0002
scope["call"](8000)
print(pelamis.explain(subject).splitlines()[0])
"""
    outcome = python("-m", "pelamis", "-c", program)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def test_code_that_loses_to_the_interpreter_is_reverted(python):
    assert race(python, "native") == "subject is interpreted: its native code was slower\n"


def test_code_that_wins_is_kept(python):
    assert race(python, "interpreted") == "subject is compiled\n"


def test_a_loop_is_not_compiled_again_for_its_way_out(python):
    program = """
import pelamis

def subject(count):
    total = 0
    for i in range(count):
        total += i % 7
    return total // 2 + 1

subject(20_000_000)
print(pelamis.explain(subject))
"""
    history = python("-m", "pelamis", "-c", program).stdout
    assert "version for the loop" in history
    assert "line 8: the path had not run before" in history
    assert "discarded" not in history


def test_empty_arenas_are_kept_until_the_program_rests(python):
    program = """
import pelamis, time

def resident():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) // 256

def chain(length):
    link = None
    for _ in range(length):
        link = [link]
    return link

while not pelamis.stats()["compiled"]:
    chain(1000)
chain(1_500_000)
busy = resident()
for _ in range(40):
    time.sleep(0.5)
    if busy - resident() >= 30:
        break
print(busy - resident())
"""
    assert 30 <= int(python("-m", "pelamis", "-c", program).stdout) <= 34


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="later versions schedule collections")
@pytest.mark.parametrize(
    ("statement", "expected"),
    [("kept.append(item)", range(5, 20)), ("item.append(item)", range(150, 200))],
)
def test_the_collector_waits_longer_only_while_it_finds_nothing(python, statement, expected):
    program = f"""
import gc

def make(count, kept):
    for i in range(count):
        item = [i]
        {statement}

def collections(): return sum(it["collections"] for it in gc.get_stats())

for _ in range(300):
    make(3, [])
before = collections()
make(1_000_000, [])
print(collections() - before)
"""
    collections = int(python("-m", "pelamis", "--eager", "-c", program).stdout)
    assert collections in expected


def test_large_garbage_does_not_pile_up_after_a_phase_without_any(python):
    program = """
import resource

def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10

def build(count, kept):
    for i in range(count):
        kept.append([[i]])

def litter(count):
    for _ in range(count):
        item = [[0] * 256]
        item.append(item)

for _ in range(300):
    build(3, []), litter(3)
build(200_000, kept := [])
before = peak()
litter(60_000)
print(peak() - before)
"""
    assert int(python("-m", "pelamis", "--eager", "-c", program).stdout) < 30


def test_short_tasks_in_another_thread_are_compiled(python):
    program = """
import time, pelamis
from concurrent.futures import ThreadPoolExecutor

def task(count):
    total = 0
    for i in range(count):
        total += i * i
    return total

deadline = time.monotonic() + 60
with ThreadPoolExecutor(1) as pool:
    while not pelamis.is_compiled(task) and time.monotonic() < deadline:
        pool.submit(task, 10_000).result()
print(pelamis.is_compiled(task))
"""
    assert python("-m", "pelamis", "-c", program).stdout == "True\n"


def test_a_generator_that_was_traced_can_end_in_native_code(python):
    program = """
import pelamis

def pair():
    yield 1
    yield 2

def subject(count):
    total = 0
    for _ in range(count):
        for item in pair():
            total += item
    return total

for _ in range(20):
    subject(100_000)
print(pelamis.is_compiled(subject), pelamis.explain(pair))
"""
    history = python("-m", "pelamis", "-c", program).stdout
    assert history.startswith("True")
    assert "left to the interpreter" not in history
