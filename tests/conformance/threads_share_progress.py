"""A hot loop lets other threads run and sees their writes to globals, attributes, items and
cells.
"""

import sys
import threading

sys.setswitchinterval(0.001)


class Flag:
    done = False


ready = False


def on_global(progress):
    while not ready:
        progress[0] += 1


def on_attribute(progress):
    while not flag.done:
        progress[0] += 1


def on_item(progress):
    while progress[1] == 0:
        progress[0] += 1


def on_length(progress):
    while len(progress) == 2:
        progress[0] += 1


def cell_pair():
    done = False

    def on_cell(progress):
        while not done:
            progress[0] += 1

    def release(progress):
        nonlocal done
        done = True

    return on_cell, release


flag = Flag()
for spin, release in [
    (on_global, lambda p: globals().update(ready=True)),
    (on_attribute, lambda p: setattr(flag, "done", True)),
    (on_item, lambda p: p.__setitem__(1, 1)),
    (on_length, lambda p: p.append(0)),
    cell_pair(),
]:
    progress = [0, 0]
    thread = threading.Thread(target=spin, args=(progress,))
    thread.start()
    while progress[0] < 40000:
        pass
    release(progress)
    thread.join()
    print(spin.__name__, "stopped")

lock, shared, results = threading.Lock(), [0], {}


def accumulate(step):
    total = 0
    for _ in range(15000):
        total += step
        with lock:
            shared[0] += 1
    results[repr(step)] = total


threads = [threading.Thread(target=accumulate, args=(step,)) for step in (1, 0.5, 2**50, 1j)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(shared, sorted(results.items()))
