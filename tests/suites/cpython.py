"""Runs CPython's own regression suite under Pelamis, and finds the cases that pass only without it.

The suite is the interpreter's `test` package. Every worker is `python -m pelamis MODE -m test` on a
batch of modules. What does not pass there is run again without Pelamis, for comparison.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from exclusions import reason, unexplained
from junit import run_suite

TIMEOUT_SECONDS = 1200
# Each worker compiles `unittest` and the like for itself, which takes a few seconds.
BATCH = 16
LANGUAGE_AND_CONTAINERS = """
    array asyncgen augassign baseexception binop bool builtin bytes call class compare complex
    contains contextlib coroutines decorators defaultdict deque descr dict dictcomps dictviews
    dynamic enumerate except_star exception_group exception_variations exceptions extcall
    finalization float frame fstring funcattrs generator_stop generators genexps global grammar
    index int isinstance iter iterlen keywordonlyarg list listcomps long math memoryview
    named_expressions opcodes ordered_dict patma positional_only_arg pow property raise range
    richcmp scope set setcomps slice sort subclassinit super tuple types unary unpack unpack_ex
    weakref with yield_from
"""


@dataclass
class Result:
    passed: int
    compiled: int
    lost: set[str] = field(default_factory=set)
    logs: list[str] = field(default_factory=list)


def regrtest(mode, *arguments):
    return run_suite(mode, "test", ["--timeout", str(TIMEOUT_SECONDS), *arguments])


def compare(mode, modules):
    run = regrtest(mode, *modules)
    result = Result(len(run.passed), run.compiled)
    doubtful = set(modules)
    if run.passed or run.others:
        lists = re.findall(r"^\d+ tests? (?!OK).*:\n((?:    .*\n)+)", run.output, re.MULTILINE)
        doubtful &= set("".join(lists).split())
    else:
        result.logs.append(f"A worker ended without a report:\n{run.output[-3000:]}")
    if run.others and (settled := set(modules) - doubtful):
        with tempfile.NamedTemporaryFile("w") as cases:
            print(*run.others, sep="\n", file=cases, flush=True)
            skipped = ["--matchfile", cases.name, *settled]
            result.lost = regrtest([], *skipped).passed & run.others
            if result.lost:  # Some skip themselves only after another case has run.
                result.lost -= regrtest(mode, *skipped).passed
    for module in sorted(doubtful):
        missing = regrtest([], module).passed - run.passed
        if unexplained(missing):
            # One module can upset the next, with Pelamis or without.
            alone = regrtest(mode, module)
            if recovered := missing & alone.passed & run.others:
                result.logs.append(f"Passed only when run alone: {sorted(recovered)}")
            result.passed += len(missing & alone.passed)
            result.compiled += alone.compiled
            missing -= alone.passed
            result.logs += [alone.output] if unexplained(missing) else []
        result.lost |= missing
    print(*result.logs, f"{' '.join(modules)}: {summary([result])}", sep="\n", flush=True)
    return result


def summary(results):
    lost = set().union(*(result.lost for result in results))
    return (
        f"{sum(result.passed for result in results)} cases pass, "
        f"{sum(result.compiled for result in results)} versions compiled, "
        f"{len(lost - unexplained(lost))} cases excluded, {len(unexplained(lost))} fail"
        + "".join(f"\n  {name}: {reason(name) or 'FAILS'}" for name in sorted(lost))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stress", metavar="SEED", help="use this mode instead of --always")
    parser.add_argument("--jobs", type=int, default=2 * os.cpu_count(), help="many tests sleep")
    parser.add_argument(
        "modules", nargs="*", help="by default all, or under stress the language and containers"
    )
    options = parser.parse_args()
    if options.stress:
        mode = ["--stress", options.stress]
        modules = options.modules or [f"test_{it}" for it in LANGUAGE_AND_CONTAINERS.split()]
    else:
        listing = [sys.executable, "-m", "test", "--list-tests"]
        mode = ["--always"]
        modules = options.modules or subprocess.check_output(listing, text=True).split()

    # A background job's children would inherit an ignored signal, for which some tests wait.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    batches = [modules[start : start + BATCH] for start in range(0, len(modules), BATCH)]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(partial(compare, mode), batches))
    print(f"In all, of {len(modules)} modules: {summary(results)}")
    if not any(result.passed and result.compiled for result in results):
        sys.exit("nothing passed in native code: does this Python have its test package?")
    sys.exit(any(unexplained(result.lost) for result in results))


if __name__ == "__main__":
    main()
