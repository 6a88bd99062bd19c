"""Hot functions survive fork, process pools, pickling and copying, and still look like
plain functions.
"""

import copy
import inspect
import marshal
import multiprocessing
import os
import pickle
import sys
import types
import warnings
from functools import partial


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


warnings.simplefilter("ignore", DeprecationWarning)
SCALE = 2


def weigh(n: int, start=0) -> int:
    """Sum of scaled indexes."""
    for i in range(n):
        start += i * SCALE
    return start


def accumulate(calls):
    total = 0
    for call in calls:
        call()
        total += SCALE
    return total


def split():
    global child, SCALE
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        SCALE = 0.5


if __name__ == "__main__":
    bytecode = weigh.__code__.co_code
    print(sum(weigh(5) for _ in range(6000)), weigh(20000))
    print(
        type(weigh).__name__,
        weigh.__doc__,
        inspect.signature(weigh),
        vars(weigh),
        weigh.__code__.co_code == bytecode,
    )
    print(pickle.loads(pickle.dumps(weigh)) is weigh, copy.deepcopy(weigh) is weigh)
    print(types.FunctionType(marshal.loads(marshal.dumps(weigh.__code__)), {"SCALE": 3})(20000, 0))
    total = accumulate(hooks(9000, split))
    if child == 0:
        print("child", total, weigh(20000), flush=True)
        os._exit(7)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print("parent", total, weigh(20000), status, flush=True)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.starmap(weigh, [(20000, 0), (20000, 2**63 - 10**8), (20000, 0.5)]))
