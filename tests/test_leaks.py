"""A million calls that allocate, raise and deoptimize leave counts and memory where they were."""

import json

import pytest

PROGRAM = """
import gc, json, sys
import pelamis

class Point:
    def __init__(self, x, tag):
        self.x, self.tag = x, tag

TAG, KEY, BIG, HALF = object(), "k" * 40, 2**40, 0.5

def work(i, divisor, table):
    point = Point(i * HALF, TAG)
    items = [point, (TAG, BIG + i), KEY]
    for item in items[1:]:
        table[KEY] = item
    point.x += 1.0
    return BIG // divisor, items[i % 3]

def turns(table):
    for item in (TAG, KEY):
        try:
            yield table[item], BIG + 1
        except KeyError as error:
            yield error

def calls(count):
    table, raised = {}, 0
    for i in range(count):
        try:
            work(i, 0 if i % 50 == 0 else 3, table)
        except ZeroDivisionError:
            raised += len(list(turns(table)))
    return raised

def renewed(count):
    # A site that keeps failing turns generic, so only fresh code goes on deoptimizing.
    for _ in range(count // 10_000):
        work.__code__ = work.__code__.replace()
        calls(10_000)
        work(1, 2.5, {})

def measure():
    gc.collect()
    with open("/proc/self/statm") as statm:
        resident = int(statm.read().split()[1]) * 4096
    watched = (TAG, KEY, BIG, HALF, Point, work, Point.__init__)
    return {
        "counts": [sys.getrefcount(thing) for thing in watched],
        "singletons": [sys.getrefcount(thing) for thing in (None, True, False, 0, 1, 3)],
        "blocks": sys.getallocatedblocks(),
        "resident": resident,
        **pelamis.stats(),
    }

renewed(200_000)
before = measure()
renewed(1_000_000)
json.dump([before, measure()], sys.stdout)
"""


@pytest.mark.parametrize("options", [["--eager"], ["--stress", "7"]], ids=["eager", "stress"])
def test_a_million_calls_leak_nothing(python, options):
    outcome = python("-m", "pelamis", *options, "-c", PROGRAM)
    assert outcome.status == 0, outcome.stderr
    before, after = json.loads(outcome.stdout)

    assert after["native_entries"] - before["native_entries"] > 1_000_000
    assert after["deopts"] - before["deopts"] >= 100
    assert after["counts"] == before["counts"]
    for old, new in zip(before["singletons"], after["singletons"], strict=True):
        assert abs(new - old) < 50
    assert after["blocks"] - before["blocks"] < 200
    assert after["resident"] - before["resident"] < 2**20
