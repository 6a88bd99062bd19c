"""`--perf` describes compiled code to perf, to gdb and to `backtrace(3)`."""

import itertools
import json
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
from perf_formats import read_jitdump, read_map

# Inlined from another file.
WAVES = """\
import math

def wave(x):
    return math.sin(x) * 2.5
"""

# `fib` calls itself directly, and `drain` frees each item on a slow path.
SUBJECT = """\
from waves import wave

def fib(n):
    if n < 2:
        return wave(n + 0.5)
    return fib(n - 1) + fib(n - 2)

def grow(count, depth=6):
    items = []
    for _ in range(count):
        items.append(fib(depth))
    return items

def drain(items):
    for index in range(len(items)):
        items[index] = None

def warm():
    for _ in range(5):
        drain(grow(200))
"""

PRELUDE = "import os, pelamis, subject, sys\n"


class Workshop:
    """Runs programs under `--perf`, and finds the files that they leave."""

    def __init__(self, run, folder):
        self._run, self.folder = run, folder
        (folder / "waves.py").write_text(WAVES)
        (folder / "subject.py").write_text(SUBJECT)

    def run(self, program, *, under=()):
        """Run a program, perhaps under a tool, and check that native code ran."""
        (self.folder / "main.py").write_text(PRELUDE + program, encoding="utf-8")
        launcher = ["-m", "pelamis", "--eager", "--stats", "stats", "--perf"]
        outcome = self.tool(*under, sys.executable, *launcher, "main.py")
        self.stats = json.loads((self.folder / "stats").read_text())
        assert self.stats["native_entries"] + self.stats["osr_entries"] > 0
        assert self.stats["internal_errors"] == 0
        return outcome

    def tool(self, *command):
        # perf keeps a cache in the home folder.
        settings = {"JITDUMPDIR": ".", "HOME": str(self.folder), "DEBUGINFOD_URLS": ""}
        outcome = self._run(*command, env=settings)
        assert outcome.status == 0, outcome.stdout + outcome.stderr
        return outcome

    def debug(self, program, *commands):
        """What gdb prints for the commands, given when the program calls `os.getppid`."""
        start = ["set breakpoint pending on", "tbreak getppid", "run"]
        script = [*start, *commands, "delete", "continue"]
        (self.folder / "commands").write_text("\n".join(script) + "\n")
        gdb = ["gdb", "-nx", "-batch", "-x", "commands", "--args"]
        return self.run(program, under=gdb).stdout

    def pids(self):
        return [int(path.stem.removeprefix("jit-")) for path in self.folder.glob("*/jit-*.dump")]

    def jitdump(self, pid):
        [path] = self.folder.glob(f"*/jit-{pid}.dump")
        return path

    def loads(self, pid=None):
        """What a process, or the only one, has in its jitdump. Its map must say the same."""
        [pid] = [pid] if pid else self.pids()
        loads = read_jitdump(self.jitdump(pid), pid)
        assert [load.symbol for load in loads] == read_map(map_of(pid))
        assert len({load.index for load in loads}) == len(loads)
        return loads

    def name(self, function, version):
        return f"py::{function}:{self.folder}/subject.py [{version}]"


def map_of(pid):
    return Path(f"/tmp/perf-{pid}.map")


@pytest.fixture
def workshop(run, tmp_path):
    workshop = Workshop(run, tmp_path)
    yield workshop
    for pid in workshop.pids():
        map_of(pid).unlink(missing_ok=True)


def test_the_files_give_each_versions_name_code_and_lines(workshop):
    program = """
import ctypes
subject.warm()
for row in open(f"/tmp/perf-{os.getpid()}.map"):
    address, size, name = row.split(" ", 2)
    if name.endswith("[direct call]\\n"):
        code = ctypes.string_at(int(address, 16), int(size, 16))
        print(name, code.hex(), sep="")
"""
    start = time.monotonic_ns()
    name, code = workshop.run(program).stdout.splitlines()
    loads = workshop.loads()
    assert len(loads) == workshop.stats["compiled"]
    assert sum(load.symbol.size for load in loads) == workshop.stats["code_bytes"]
    for load in loads:
        assert start < load.time < time.monotonic_ns()
        addresses = [address - load.symbol.address for address, _, _ in load.lines]
        assert addresses == sorted({0, *addresses, load.symbol.size})

    by_name = {load.symbol.name: load for load in loads}
    assert workshop.name("grow", "loop at 10") in by_name
    assert name == workshop.name("fib", "direct call")
    assert by_name[name].code.hex() == code
    lines = {(Path(file).name, line) for _, file, line in by_name[name].lines}
    assert lines - {("waves.py", 3)} == {("waves.py", 4), *(("subject.py", n) for n in range(3, 7))}


@pytest.mark.parametrize(
    ("given", "written"),
    [("größe 蛇", "größe 蛇"), ("a\nb\r", r"a\nb\r"), ("", "?"), ("\udc80", "�")],
)
def test_any_name_takes_one_line(workshop, given, written):
    workshop.run(f"""
def loop():
    for i in range(1000):
        pass
loop.__code__ = loop.__code__.replace(co_qualname={given!a}, co_filename={given!a})
loop()
""")
    load = workshop.loads()[-1]
    assert load.symbol.name == f"py::{written}:{written} [loop at 4]"
    assert {file for _, file, _ in load.lines} == {written}


SHORT_LIVED = """
import gc
def run_and_drop(name):
    scope = {}
    exec(f"def {name}():\\n for i in range(200): pass", scope)
    for _ in range(3):
        scope[name]()
    assert pelamis.is_compiled(scope.pop(name))
    gc.collect()
"""


def test_freed_code_keeps_its_addresses_to_itself(workshop):
    workshop.run(SHORT_LIVED + "for n in range(20): run_and_drop(f'brief_{n}')")
    symbols = sorted((load.symbol for load in workshop.loads()), key=lambda it: it.address)
    assert sum(bool(re.match(r"py::brief.*\[call]", it.name)) for it in symbols) == 20
    assert all(low.address + low.size <= high.address for low, high in itertools.pairwise(symbols))


def test_a_forked_child_lists_what_it_inherits_and_what_it_compiles(workshop):
    program = """
subject.warm()
run_and_drop("before")
os.chdir("/")
if (child := os.fork()) == 0:
    run_and_drop("in_child")
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
run_and_drop("in_parent")
print(os.getpid(), child)
"""
    pids = workshop.run(SHORT_LIVED + program).stdout.split()
    parent, child = ({load.symbol for load in workshop.loads(int(pid))} for pid in pids)

    def functions(symbols):
        return {symbol.name.split(":")[2] for symbol in symbols}

    assert {"fib", "grow"} <= functions(parent & child)
    assert {"before", "in_parent"} <= functions(parent) - functions(child)
    assert functions(child - parent) == {"in_child"}


def test_a_full_disk_costs_only_the_descriptions_that_do_not_fit(workshop):
    program = """
import resource
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
run_and_drop("lost_" + "x" * 50)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
run_and_drop("kept")
"""
    assert workshop.run(SHORT_LIVED + program).stderr == ""
    names = " ".join(load.symbol.name for load in workshop.loads())
    assert "kept" in names
    assert "lost" not in names


def test_a_program_may_close_every_descriptor(workshop):
    workshop.run("""
os.closerange(3, 100)
own = [open(f"own-{n}", "w") for n in range(5)]
subject.warm()
""")
    assert len(workshop.loads()) == workshop.stats["compiled"]
    assert [path.read_bytes() for path in workshop.folder.glob("own-*")] == [b""] * 5


def run_with_trampolines(workshop, backend):
    """Have CPython describe a function too. Returns the process's id and what is in our jitdump."""
    workshop.run(f"""
subject.warm()
sys.activate_stack_trampoline({backend!r})
exec("def interpreted(): pass\\ninterpreted()")
sys.deactivate_stack_trampoline()
""")
    [pid] = workshop.pids()
    return pid, {load.symbol for load in read_jitdump(workshop.jitdump(pid), pid)}


@pytest.mark.skipif(sys.version_info < (3, 12), reason="CPython writes no perf map")
def test_the_map_is_shared_with_cpython(workshop):
    pid, ours = run_with_trampolines(workshop, "perf")
    shared = set(read_map(map_of(pid)))
    assert ours <= shared
    assert "py::interpreted:<string>" in {symbol.name for symbol in shared}


@pytest.mark.skipif(sys.version_info < (3, 14), reason="a program cannot start CPython's jitdump")
def test_cpythons_jitdump_is_another_file(workshop):
    pid, ours = run_with_trampolines(workshop, "perf_jit")
    theirs = Path(f"/tmp/jit-{pid}.dump")
    contents = theirs.read_bytes()
    theirs.unlink()
    assert b"py::interpreted:" in contents
    assert len(ours) == workshop.stats["compiled"]


def launch_after(run, preparation):
    """Run the launcher in the process of a shell command, and return its outcome and its map."""
    command = f'echo $$; {preparation}; exec "$0" -m pelamis --perf -c "print(1)"'
    outcome = run("sh", "-c", command, sys.executable, env={"JITDUMPDIR": "."})
    pid, *printed = outcome.stdout.split()
    made = map_of(pid)
    contents = made.read_text() if made.is_file() else None
    made.unlink(missing_ok=True)
    return outcome, printed, contents


def test_the_map_is_appended_to(run):
    outcome, printed, contents = launch_after(run, "echo 10 20 earlier > /tmp/perf-$$.map")
    assert (outcome.status, printed, contents) == (0, ["1"], "10 20 earlier\n")


@pytest.mark.parametrize(
    ("preparation", "complaint"),
    [
        (
            'ln -s "$PWD/victim" /tmp/perf-$$.map',
            "the perf map '/tmp/perf-.*': it is a symbolic link",
        ),
        ("mkfifo /tmp/perf-$$.map", "the perf map '/tmp/perf-.*': it is not a plain file"),
        ("export JITDUMPDIR=missing", "a jitdump in '.*/missing': No such file or directory"),
    ],
)
def test_a_file_that_cannot_be_made_stops_the_launcher(run, tmp_path, preparation, complaint):
    outcome, printed, _ = launch_after(run, preparation)
    assert (outcome.status, printed) == (2, [])
    assert re.fullmatch(f"pelamis: can't write {complaint}.*\n", outcome.stderr)
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_written_where_nothing_is_compiled(python, tmp_path, unavailable):
    for settings in ({"PELAMIS": "0"}, unavailable):
        command = ["-m", "pelamis", "--perf", "-c", "import os; print(os.getpid())"]
        outcome = python(*command, env={"JITDUMPDIR": ".", **settings})
        assert outcome.status == 0
        assert not map_of(outcome.stdout.strip()).exists()
        assert not list(tmp_path.glob("pelamis-*"))


def test_backtrace_goes_through_compiled_code(workshop):
    program = """
import ctypes
backtrace, stack = ctypes.CDLL(None).backtrace, (ctypes.c_size_t * 1000)()
def loop(count):
    for _ in range(count):
        depth = backtrace(stack, 1000)
    return stack[:depth]
print(*loop(1))
for _ in range(3):
    trace = loop(200)
print(*trace)
"""
    lines = workshop.run(program).stdout.splitlines()
    interpreted, compiled = ([int(word) for word in line.split()] for line in lines)
    symbols = [load.symbol for load in workshop.loads() if "py::loop:" in load.symbol.name]
    assert any(0 < address - it.address < it.size for it in symbols for address in compiled)
    assert compiled[-8:] == interpreted[-8:]


def python_frames(backtrace):
    """The function, version, file and line of each compiled frame. The rest must be whole too."""
    frames = re.findall(r"^#\d+ .*", backtrace, re.MULTILINE)
    assert any("Py_RunMain" in frame or "Py_BytesMain" in frame for frame in frames), backtrace
    assert "_start" in frames[-1] or " main " in frames[-1], backtrace
    pattern = r"py::(\w+):\S+ \[(.*)\] \(\) at \S+/(\w+\.py):(\d+)"
    found = filter(None, (re.search(pattern, frame) for frame in frames))
    return [(it[1], it[2], it[3], int(it[4])) for it in found]


def test_gdb_unwinds_nested_direct_calls(workshop):
    # The C library chooses among several `sin`, which gdb cannot always follow.
    program = """
import ctypes, pathlib
sin = ctypes.cast(ctypes.CDLL("libm.so.6").sin, ctypes.c_void_p).value
pathlib.Path("stop").write_text(f"break *{sin}")
subject.warm(); os.getppid(); subject.grow(1)
"""
    *outer, grow = python_frames(workshop.debug(program, "source stop", "continue", "backtrace"))
    assert outer[0] == ("fib", "direct call", "waves.py", 4)
    assert set(outer[1:]) == {("fib", "direct call", "subject.py", 6)}
    assert grow[:2] == ("grow", "call")


def test_gdb_unwinds_a_slow_path(workshop):
    # A string of this size has a mapping of its own.
    program = "subject.warm(); items = ['x' * (40 << 20)]; os.getppid(); subject.drain(items)"
    stub, caller = python_frames(workshop.debug(program, "break munmap", "continue", "backtrace"))
    assert stub == ("drain", "call", "subject.py", 14)
    assert caller == ("drain", "call", "subject.py", 16)


STEPPING = """\
python
def is_compiled(frame):
    return (frame.name() or "").startswith("py::")

def caller():
    frame = gdb.newest_frame()
    while is_compiled(frame):
        frame = frame.older()
    return [int(frame.read_register(it)) for it in "rip rsp rbp rbx r12 r13 r14 r15".split()]

rows = open(f"/tmp/perf-{gdb.selected_inferior().pid}.map")
entry = [row.split()[0] for row in rows if "py::grow:" in row and "[call]" in row][-1]
gdb.execute(f"tbreak *0x{entry}")
gdb.execute("continue")
expected = caller()
while gdb.newest_frame().pc() != expected[0]:
    frame = gdb.newest_frame()
    if is_compiled(frame):
        instruction = frame.architecture().disassemble(frame.pc())[0]["asm"]
        print("step", caller() == expected, instruction)
        gdb.execute("stepi", to_string=True)
    else:
        word = gdb.selected_inferior().read_memory(frame.read_register("rsp"), 8)
        gdb.execute(f"tbreak *{int.from_bytes(word, 'little')}", to_string=True)
        gdb.execute("continue", to_string=True)
end"""


def test_gdb_finds_the_callers_registers_at_every_step(workshop):
    # The second call leaves through an exit, since its depth is a float.
    program = "subject.warm(); os.getppid(); subject.grow(1, 3); subject.grow(1, 2.0)"
    steps = re.findall(
        r"^step (\w+) (.*)", workshop.debug(program, STEPPING, STEPPING), re.MULTILINE
    )
    assert [instruction for is_right, instruction in steps if is_right != "True"] == []
    listing = "\n".join(instruction for _, instruction in steps)
    assert re.search(r"ret\w* +\$", listing), "no stub returned"
    assert re.search(r"and +\$0xf+0,%rsp", listing), "no exit aligned the stack"


def test_gdb_forgets_freed_code(workshop):
    program = (
        SHORT_LIVED + "run_and_drop('first'); subject.warm(); run_and_drop('last'); os.getppid()"
    )
    listed = workshop.debug(program, "info functions ^py::")
    assert workshop.name("fib", "direct call") in listed
    assert not re.search("py::(first|last):", listed)
    assert any("py::first:" in load.symbol.name for load in workshop.loads())


@pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")
def test_perf_shows_python_names_lines_and_callers(workshop, run):
    record = ["perf", "record", "-N", "-e", "cpu-clock:u", "-k", "1", "-o", "recorded"]
    if (trial := run(*record, "true")).status != 0:
        pytest.skip(f"this machine does not permit `perf record`: {trial.stderr.strip()}")
    program = """
import time
subject.warm()
end = time.process_time() + 0.5
while time.process_time() < end:
    subject.grow(1, 24)
"""
    workshop.run(program, under=[*record, "-F", "200", "--call-graph", "dwarf,65528"])
    fib = workshop.name("fib", "direct call")
    report = ["perf", "report", "--stdio", "--no-children", "--no-inline", "-g", "none"]
    assert fib in workshop.tool(*report, "-i", "recorded", "--sort", "symbol").stdout

    workshop.tool("perf", "inject", "--jit", "-i", "recorded", "-o", "injected")
    script = ["perf", "script", "-i", "injected", "--no-inline", "--max-stack", "500"]
    stacks = workshop.tool(*script, "-F", "ip,sym").stdout.split("\n\n")
    stacks = [stack for stack in stacks if stack.count(fib) > 5]
    assert stacks
    assert all("Py_BytesMain" in stack for stack in stacks)

    lines = workshop.tool(*script, "-G", "-F", "ip,sym,srcline", "--symbols", fib).stdout
    assert {"subject.py:6", "waves.py:4"} <= set(re.findall(r"\w+\.py:\d+", lines))
