"""Native code among threads, forks, event loops, greenlets and signals, and at shutdown."""

import pytest

WORK = """
def work(count):
    total = 0
    for i in range(count):
        total += i * i % 7
    return total
"""

THREADS_SHARE_CHANGING_CODE = """
import sys, threading
sys.setswitchinterval(1e-5)

class Box:
    step = 1

def add(values, results):
    total = 0
    for value in values:
        total += value * Box.step
    results.append(total)

def churn():
    while len(results) < 4:
        Box.step = 1

results = []
kinds = [range(20_000), [0.5] * 20_000, [2**70] * 20_000, [1, 2.5, True] * 5000]
threads = [threading.Thread(target=add, args=(it, results)) for it in kinds]
threads.append(threading.Thread(target=churn))
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sorted(results))
"""

FORK_BESIDE_A_COMPILING_THREAD = """
import os, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)

def fresh():
    return type(work)(work.__code__.replace(), globals())

def compile_for_ever():
    while not done:
        fresh()(300)

done = False
thread = threading.Thread(target=compile_for_ever)
thread.start()
for _ in range(20):
    if (child := os.fork()) == 0:
        os._exit(fresh()(30_000) % 100)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
done = True
thread.join()
"""

FORK_WITHIN_A_NATIVE_LOOP = """
import os

def forking(count):
    total, child = 0, None
    for i in range(count):
        total += i
        if i == count // 2:
            child = os.fork()
    if child == 0:
        os._exit((total + work(100_000)) % 100)
    return total, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

print(forking(100_000), forking(100_002))
"""

POOLS = """
import multiprocessing

if __name__ == "__main__":
    print(work(100_000))
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(method, pool.map(work, [1000, 100_000, 5]))
"""

EVENT_LOOP = """
import asyncio

async def produce(queue, count):
    for i in range(count):
        await queue.put(work(i % 50))
    raise KeyError(count)

async def consume(queue, totals):
    try:
        while True:
            totals[0] += await queue.get()
    except asyncio.CancelledError:
        print("cancelled")
        raise

async def main():
    queue, totals = asyncio.Queue(2), [0]
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(consume(queue, totals))
            group.create_task(produce(queue, 500))
    except* KeyError as errors:
        print(errors.exceptions, totals)

async def time_out():
    try:
        async with asyncio.timeout(0.01):
            await consume(asyncio.Queue(), [0])
    except TimeoutError:
        print(await asyncio.to_thread(work, 100_000))

asyncio.run(main())
asyncio.run(time_out())
"""

GREENLETS = """
from greenlet import GreenletExit, getcurrent, greenlet

def descend(depth, total):
    if depth:
        return descend(depth - 1, total + 0.5) + 1
    try:
        for i in range(300):
            total += main.switch(total) * i
    except (KeyError, GreenletExit) as error:
        print(type(error).__name__, total)
    return total

main = getcurrent()
workers = [greenlet(descend) for _ in range(4)]
print([worker.switch(depth * 40, 0.0) for depth, worker in enumerate(workers)])
for turn in range(250):
    last = [worker.switch(turn if turn < 200 else 0.25) for worker in workers]
print(last, workers[0].throw(KeyError))
del workers[1:]
"""

SIGNAL_HANDLERS = """
import signal

def handle(number, frame):
    global scale
    seen.add(frame.f_code.co_name)
    work(200)
    scale = scale + 1 if scale < 20 else 0.0

def wait():
    while scale:
        pass
    return scale

seen, scale = set(), 1
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.02, 0.01)
print(wait())
signal.setitimer(signal.ITIMER_REAL, 0)
print("wait" in seen)
"""

SHUTDOWN = """
import atexit, threading, time

def spin(ready):
    work(100_000)
    ready.set()
    while True:
        work(1000)

def doze(ready):
    for i in range(10**9):
        if i == 1000:
            ready.set()
        time.sleep(0)

def suspended():
    try:
        for i in range(1000):
            yield work(i % 9)
    finally:
        print("closed", work(1000))

class Last:
    def __del__(self, work=work, print=print):
        print("finalized", work(100_000))

for target in spin, doze:
    ready = threading.Event()
    threading.Thread(target=target, args=(ready,), daemon=True).start()
    ready.wait()
generator = suspended()
print(sum(next(generator) for _ in range(500)))
time.last, time.generator = Last(), generator
atexit.register(lambda: print("at exit", work(100_000)))
"""


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(THREADS_SHARE_CHANGING_CODE, id="threads"),
        pytest.param(FORK_BESIDE_A_COMPILING_THREAD, id="fork-beside"),
        pytest.param(FORK_WITHIN_A_NATIVE_LOOP, id="fork-within"),
        pytest.param(POOLS, id="multiprocessing"),
        pytest.param(EVENT_LOOP, id="asyncio"),
        pytest.param(GREENLETS, id="greenlet"),
        pytest.param(SIGNAL_HANDLERS, id="signals"),
        pytest.param(SHUTDOWN, id="shutdown"),
    ],
)
def test_works_as_without_pelamis(compare, program, mode):
    # Only a long loop is sure to be compiled in the default mode.
    warm_up = "work(2_000_000 * (__name__ == '__main__'))" if mode == "default" else ""
    stats = compare(f"{WORK}\n{warm_up}\n{program}", mode)
    assert stats["native_entries"] + stats["osr_entries"] > 0


def test_each_child_of_forks_that_overlap_has_a_sampler(python):
    program = """
import os, threading, pelamis

def fork_often():
    for _ in range(40):
        if not (child := os.fork()):
            threads = len(os.listdir("/proc/self/task"))
            pelamis.disable()
            os._exit(threads)
        counts.add(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

counts = set()
threads = [threading.Thread(target=fork_often) for _ in range(3)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(counts)
"""
    assert python("-m", "pelamis", "-c", program).stdout == "{2}\n"


def test_the_report_runs_nothing_on_the_sampler_and_takes_no_descriptor(python):
    program = """
import gc, os, threading, time

def work():
    known.add(threading.get_ident())
    for _ in range(200):
        exec(compile("kept.append([]); time.sleep(0.001)", "caf\\udce9.py", "exec"))
        for _ in range(50):
            descriptors.add(descriptor := os.open(os.devnull, os.O_RDONLY))
            os.close(descriptor)

known, collectors, descriptors, kept = {threading.get_ident()}, set(), set(), []
gc.callbacks.append(lambda *_: collectors.add(threading.get_ident()))
gc.set_threshold(1)
thread = threading.Thread(target=work)
thread.start()
thread.join()
print(collectors - known, len(descriptors))
"""
    assert python("-m", "pelamis", "--report", "-c", program).stdout == "set() 1\n"
