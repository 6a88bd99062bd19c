"""What Pelamis does at its limits: the stack, a function's size, and memory for code."""

import json

import pytest

FRESH = """
import pelamis

def fresh(number):
    namespace = {}
    exec(f"def f(n):\\n for i in range(n): n += i + {number}\\n return n", namespace)
    function = namespace.pop("f")
    assert function(120) == 7260 + 120 * number
    return function
"""

# A seccomp filter, which answers with `action` if mmap or mprotect is asked for all of `bits`.
FORBID = """
import ctypes, struct

def forbid(bits, action):
    LOAD, AND, IF_EQUAL, RETURN, MMAP, MPROTECT, ALLOW = 0x20, 0x54, 0x15, 0x06, 9, 10, 0x7FFF0000
    rules = [
        (LOAD, 0, 0, 0), (IF_EQUAL, 1, 0, MMAP), (IF_EQUAL, 0, 4, MPROTECT), (LOAD, 0, 0, 32),
        (AND, 0, 0, bits), (IF_EQUAL, 0, 1, bits), (RETURN, 0, 0, action), (RETURN, 0, 0, ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in rules))
    words = lambda *values: map(ctypes.c_ulong, values)
    NO_NEW_PRIVILEGES, SECCOMP, FILTER, prctl = 38, 22, 2, ctypes.CDLL(None).prctl
    assert prctl(NO_NEW_PRIVILEGES, *words(1, 0, 0, 0)) == 0
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    assert prctl(SECCOMP, *words(FILTER), program) == 0

WRITE, EXECUTE, DENY, KILL = 2, 4, 0x50000 | 13, 0x80000000
"""

TURNOVER = """
import gc, json, sys

def measure():
    gc.collect()
    with open("/proc/self/statm") as sizes, open("/proc/self/maps") as maps:
        mappings = [line.split() for line in maps]
        ranges = [it[0].split("-") for it in mappings if "x" in it[1] and len(it) == 5]
        return {
            "resident": int(sizes.read().split()[1]) * 4096,
            "executable": sum(int(end, 16) - int(start, 16) for start, end in ranges),
            **pelamis.stats(),
        }

def turn_over(numbers):
    for number in numbers:
        fresh(number)
    return measure()

count = int(sys.argv[1])
json.dump([turn_over(range(count // 10)), turn_over(range(count // 10, count))], sys.stdout)
"""

SMALL_STACK = """
import sys, threading

def direct(n):
    return n and direct(n - 1) + 1

class Chain:
    def walk(self, n, step=1):
        try:
            return n and self.walk(n - step, step=1) + 1
        finally:
            n = None

    def __getitem__(self, n):
        return n and self[n - 1] + 1

def descend():
    print(direct(5000), Chain().walk(5000), Chain()[500])
    try:
        direct(10**6)
    except RecursionError as error:
        print(error)
        errors.append(error)

errors = []  # Plain 3.13 overflows a small stack when it frees a long traceback there.
for _ in range({warm_up}):
    direct(50), Chain().walk(50), Chain()[50]
sys.setrecursionlimit(6000)
threading.stack_size({kibibytes} << 10)
thread = threading.Thread(target=descend)
thread.start()
thread.join()
"""


def launch(python, mode, program, *arguments):
    outcome = python("-m", "pelamis", *mode.split(), "-c", program, *arguments)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


@pytest.mark.parametrize("kibibytes", [64, 256])
@pytest.mark.parametrize("warm_up", [0, 20], ids=["cold", "compiled"])
def test_recursion_in_a_thread_with_a_small_stack(compare, kibibytes, warm_up, mode):
    stats = compare(SMALL_STACK.format(kibibytes=kibibytes, warm_up=warm_up), mode)
    assert stats["native_entries"] > 0 or mode == "default" or not warm_up


@pytest.mark.parametrize(
    ("variables", "statements", "reason"),
    [(1, 4000, "over 10000 code units"), (600, 1000, "too many variables for its length")],
    ids=["long", "wide"],
)
def test_a_huge_function_stays_interpreted(python, variables, statements, reason):
    body = "".join(f" v{i % variables} = a + {i % 7}\\n" for i in range(statements))
    program = f"""
import pelamis
exec("def huge(a):\\n{body} return v0")
print(huge(1), pelamis.stats()["refused"], pelamis.explain(huge))
"""
    result, refused, explanation = launch(python, "--always", program).split(maxsplit=2)
    assert (int(result), refused) == (1 + (statements - 1) // variables * variables % 7, "1")
    assert explanation.startswith(f"huge is interpreted: it has {reason}\n")
    assert "Try: split it" in explanation


def test_code_memory_is_capped_and_comes_back(python):
    program = """
pelamis._native.limit_code_memory(4)
functions = [fresh(number) for number in range(1100)]
print(sum(map(pelamis.is_compiled, functions)), pelamis.explain(functions[-1]))
functions.clear()
print(pelamis.is_compiled(fresh(0)))
"""
    count, rest = launch(python, "--always", FRESH + program).split(maxsplit=1)
    assert 900 < int(count) <= 1024  # A page each, and start-up has taken some.
    assert rest == "f is interpreted: native code has filled its 4 MiB\nTrue\n"


@pytest.mark.parametrize("mode", ["", "--eager"], ids=["default", "eager"])
def test_a_program_goes_on_when_executable_memory_is_denied(python, mode):
    program = """
forbid(EXECUTE, DENY)
function = fresh(0)
while not pelamis.stats()["refused"]:
    function(100_000)
print(function(1000), pelamis.explain(function))
"""
    output = launch(python, mode, FORBID + FRESH + program)
    assert output.startswith("500500 f is interpreted: cannot map executable memory: Permission")


def test_dead_functions_give_their_memory_back(python, pytestconfig):
    count = pytestconfig.getoption("functions")
    program = f"{FORBID}{FRESH}forbid(WRITE | EXECUTE, KILL){TURNOVER}"
    early, late = json.loads(launch(python, "--stress 7", program, str(count)))
    print(early, late, sep="\n")
    assert late["compiled"] - early["compiled"] >= 0.9 * count
    assert late["executable"] - early["executable"] < 2**17
    assert late["resident"] - early["resident"] < 2**20


def test_the_filter_would_notice_writable_code(python):
    program = f"{FORBID}forbid(WRITE | EXECUTE, KILL)\nimport mmap\nmmap.mmap(-1, 1, prot=7)"
    assert python("-c", program).status == -31
