"""`--report` and `explain` name the line that loses time, and say why."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
import textwrap
from pathlib import Path

import pytest

SLOW = Path(__file__).parent / "slow"
# For each program: the line to blame, a part of the cause, and a part of the advice.
EXPECTED = {
    "big_ints": ("value = value * 31", "`value` outgrew 64 bits", "remainder"),
    "changing_type": ("total += payment", "`total` was an int, then a Decimal", "one type"),
    "class_counter": ("Particle.moves += 1", "`Particle` is a class", "an instance"),
    "computed_attribute": ("settings.scale", "`__getattr__`", "once before the loop"),
    "exceptions": ("prices[order]", "`prices[order]` raised exceptions", "test for the case"),
    "finalizer": ("ticket = Ticket(number)", "`__del__`", "drop the finalizer"),
    "frame_reader": ("locals()", "`locals()` asks for the function's variables", "by name"),
    "frozen_dataclass": ("class Point", "`Point` is frozen", "drop `frozen=True`"),
    "global_variables": ("for number in", "assigns to globals", "into a function"),
    "import_in_loop": ("from math import", "import is done again", "top of the module"),
    "library_call": ("json.dumps", "C code inside json/encoder.py", "keep a result"),
    "list_queue": ("queue.pop(0)", "moves every other item", "deque"),
    "list_search": ("not in seen", "`seen` is a list", "a set"),
    "many_classes": ("shape.size", "`shape` had too many classes", "use one class"),
    "packed_arguments": ("+= area(", "takes `**kwargs`", "name the parameters"),
    "pattern_lookup": ("re.match(", "find or compile its pattern", "`re.compile`"),
    "string_copies": ("page.text +=", "`page.text` is a str", "join them once"),
    "waiting": ("time.sleep", "`time.sleep(0.02)` was waiting", "overlap the waits"),
}
SEARCH = """
def search(items):
    found = 0
    for item in items:
        found += item in items
    return found

search(list(range(6000)))
"""
SUM = """
def subject(count):
    total = 0
    for i in range(count):
        total += i * i % 7
    return total
"""


def findings(report):
    """Each as its place, and the rest of its text on one line."""
    blocks = re.findall(r"^ *(?:\d+%)? +(\S+:\d+)(.*(?:\n {6}\S.*)+)", report, re.MULTILINE)
    return [(place, " ".join(text.split())) for place, text in blocks]


@pytest.fixture
def report(python, tmp_path):
    def report(source, *options, **settings):
        (tmp_path / "app.py").write_bytes(source if isinstance(source, bytes) else source.encode())
        outcome = python("-m", "pelamis", "--report", *options, "app.py", **settings)
        assert outcome.status == 0, outcome.stderr
        return outcome.stderr

    return report


def test_every_slow_program_is_listed():
    assert {path.stem for path in SLOW.glob("*.py")} == EXPECTED.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_the_worst_finding_has_the_right_line_and_cause(python, name):
    if name == "frame_reader" and sys.version_info >= (3, 13):
        pytest.skip("`locals()` gives a copy, and no longer holds a function back")
    code, cause, advice = EXPECTED[name]
    lines = (SLOW / f"{name}.py").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if code in line)

    slow = python("-m", "pelamis", "--report", SLOW / f"{name}.py")
    place, text = findings(slow.stderr)[0]
    assert place == f"{name}.py:{number}", slow.stderr
    assert text.startswith(lines[number - 1].strip()[:40])
    assert cause in text
    assert advice in text.partition("Try:")[2]

    mended = python("-m", "pelamis", "--report", SLOW / "mended" / f"{name}.py")
    assert mended.stdout == slow.stdout
    is_gone = not any(cause in text for _, text in findings(mended.stderr))
    assert is_gone or name == "waiting"  # Waits that overlap are still waits.


def test_a_fast_program_has_its_function_listed_and_nothing_blamed(report):
    text = report(SUM + "subject(200_000_000)")
    assert re.match(r"Pelamis: [\d.]+ m?s = \d+% compiled code", text)
    assert re.search(r"\d+%  subject +app.py:2 +compiled +[\d.]+ ms\n", text)
    assert text.endswith("No one line held the program back.\n")


def test_time_that_has_no_place_is_not_a_clean_bill(python):
    facts = {"functions": [], "unplaced": 1.0}
    program = f"from pelamis._report.layout import *\nprint(report({facts}, Screen()), end='')"
    assert python("-c", program).stdout.splitlines() == [
        "Pelamis: 1.00 s = 100% other",
        "",
        "Most of the time went into code that could not be identified.",
    ]


def test_a_function_that_is_too_long(report):
    body = "".join(f"    a = a * 3 % {number + 2}\n" for number in range(2000))
    text = report(f"def huge(a):\n{body}    return a\nfor i in range(4000):\n    huge(i)")
    assert findings(text)[0][0] == "app.py:1"
    assert (
        "`huge` stays interpreted: it has over 10000 code units. Try: split" in findings(text)[0][1]
    )


def test_a_tool_that_watches(report):
    text = report(SUM + "import cProfile\ncProfile.Profile().runcall(subject, 3_000_000)")
    assert "profiler was watching it" in findings(text)[0][1]


def test_c_code_that_gives_up_the_gil_is_not_waiting(report):
    text = report("import hashlib\nhashlib.pbkdf2_hmac('sha1', b'a', b'b', 1_000_000)")
    assert findings(text)[0][0] == "app.py:2"
    assert "spent its time in C code" in findings(text)[0][1]


def test_waiting_in_a_library_is_blamed_on_its_caller(report):
    text = report("import threading\n\nthreading.Event().wait(0.4)")
    assert findings(text)[0][0] == "app.py:3"
    assert "was waiting" in findings(text)[0][1]


def loop(body, count, before=""):
    """A program that repeats the body in a function."""
    body = textwrap.indent(body, " " * 8)
    return f"{before}\ndef run():\n    for i in range({count}):\n{body}\nrun()"


@pytest.mark.parametrize(
    ("program", "cause", "advice"),
    [
        (loop("key = word + ':' + word", 300_000, "word = 'x' * 9000"), "C code", None),
        (loop("key = sorted(range(i, i + 5000))", 3000), "C code", None),
        (loop("[0 for _ in set(data)]", 300, "data = [0.5] * 100_000"), "C code", None),
        (loop("data.sort(key=abs)", 3000, "data = list(range(5000))"), "C code", None),
        (loop("a = (i * 6364136223846793005 + 1) & 0xFF", 2_000_000), "was cut down", None),
        (loop("i in table.values()", 5000, "table = dict.fromkeys(range(5000))"), "view", "a set"),
        (loop("-1 in list(table)", 5000, "table = set(range(5000))"), "is a list", "build it anew"),
        (loop("same(*[i])", 2_000_000, "def same(a): return a"), "unpacks", "one by one"),
        ("import asyncio\nasyncio.run(asyncio.sleep(3))", "waiting for other tasks", None),
        (
            "def grow(out):\n    for i in range(15_000):\n        out = out + [i]\ngrow([])",
            "`out` is a list",
            "in place",
        ),
    ],
    ids=[
        "key",
        "varies",
        "iterated",
        "effect",
        "masked",
        "values",
        "copy",
        "star",
        "asyncio",
        "accumulates",
    ],
)
def test_advice_is_given_only_where_it_applies(report, program, cause, advice):
    words, _, given = findings(report(program))[0][1].partition("Try:")
    assert cause in words
    assert advice in given if advice else not given


def test_a_library_s_parameters_are_not_the_user_s_to_change(report):
    text = report(loop("copy = json.loads('1', strict=False)", 100_000, "import json"))
    assert "json.loads" in findings(text)[0][1]
    assert "name the parameters" not in text


def test_freeing_a_function_s_variables_is_not_called_c_code(report):
    text = report("def build():\n    rows = [(str(i),) for i in range(2_000_000)]\nbuild()")
    assert "free its variables" in dict(findings(text))["app.py:3"]


def test_an_expression_on_several_lines_is_shown_whole(report):
    text = report(SEARCH.replace("item in items\n    return", "(item\n  in items)\n    return"))
    assert findings(text)[0][1].startswith("found += (item in items) `items` is a list")


def test_an_expression_too_deep_to_quote(report):
    text = report(SEARCH.replace("+= item in", f"+= item in [{'+'.join('0' * 400)}] * 0 +"))
    assert findings(text)[0][0] == "app.py:5"


def test_a_thread_is_followed(report):
    start = "import threading\nthreading.Thread(target=search, args=[list(range(6000))]).start()"
    text = report(SEARCH.replace("search(list(range(6000)))", start))
    assert findings(text)[0][0] == "app.py:5"


def test_a_loop_in_a_module_outlives_it(report):
    text = report("items = list(range(6000))\nfor item in items:\n    item in items\n")
    assert findings(text)[0][0] == "app.py:3"


def test_a_test_mode_is_reported_too(report):
    assert "`items` is a list" in findings(report(SEARCH, "--eager"))[0][1]


def test_many_findings_fit_one_screen(report):
    waits = "".join(
        f"def {'long' * 30}{n}():\n    time.sleep(0.0{n + 40})  # {'x' * 90}\n" for n in range(9)
    )
    calls = "".join(f"{'long' * 30}{n}()\n" for n in range(9))
    lines = report(f"import time\n{waits}{calls}").splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    assert lines[-1].endswith("more that lost less.")
    shares = [int(it[1]) for line in lines if (it := re.match(r" *(\d+)%  app.py", line))]
    assert len(shares) > 1
    assert shares == sorted(shares, reverse=True)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("# coding: latin-1" + text).encode("latin-1"),
        lambda text: text.replace("    ", "\t").replace("\n\n", "\n\f\n").encode(),
    ],
    ids=["windows", "latin-1", "tabs"],
)
def test_source_as_people_save_it(report, encode):
    place, text = findings(report(encode(SEARCH.replace("items", "années"))))[0]
    assert place == "app.py:5"
    assert text.startswith("found += item in années `années` is a list")


def test_source_cannot_steer_the_terminal(report):
    text = report(SEARCH.replace("+= item in items", "+= item in items  # \x1b[2J"))
    assert "# \\x1b[2J" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "change",
    ["unlink()", "write_text('# New.\\n' + path.read_text())", "write_bytes(b'\\xff\\0\\n' * 9)"],
    ids=["deleted", "moved", "garbled"],
)
def test_source_that_has_changed_is_not_quoted(report, change):
    text = report(f"{SEARCH}import pathlib\npath = pathlib.Path(__file__)\npath.{change}")
    assert dict(findings(text))["app.py:5"].startswith("The container is a list")


@pytest.mark.parametrize(
    "mischief",
    ["sys.setrecursionlimit(20)", "sys.stderr = io.TextIOWrapper(sys.stderr.detach())"],
    ids=["recursion limit", "detached"],
)
def test_what_the_program_leaves_behind_does_not_stop_the_report(report, mischief):
    text = report(f"{SEARCH}import io, sys\n{mischief}")
    assert text.startswith("Pelamis: ")
    assert "`items` is a list" in text


@pytest.mark.parametrize(
    "mischief",
    [
        "os.close(2)",
        "os.dup2(os.open('/dev/full', os.O_WRONLY), 2)",
        "os.dup2(writer, 2)",
        "os.dup2(writer, 2); signal.signal(signal.SIGPIPE, signal.SIG_DFL)",
    ],
    ids=["closed", "full", "broken pipe", "fatal broken pipe"],
)
def test_a_report_that_cannot_be_written_leaves_the_status_alone(report, mischief):
    setup = "import os, signal\nreader, writer = os.pipe()\nos.close(reader)"
    assert report(f"{SEARCH}{setup}\n{mischief}") == ""


def test_code_without_source(python):
    place, text = findings(python("-m", "pelamis", "--report", "-", stdin=SEARCH).stderr)[0]
    assert place == "<stdin>:5"
    assert "is a list" in text


def test_a_program_that_takes_over_names_streams_and_directories(report, tmp_path):
    (tmp_path / "ast.py").write_text("mine = True")
    (tmp_path / "textwrap.py").write_text("raise SystemExit('imported')")
    mischief = "import ast, io, os, sys\nassert ast.mine\nos.chdir('/')\nsys.stderr = io.StringIO()"
    assert "`items` is a list" in findings(report(mischief + SEARCH))[0][1]


def test_a_failed_run_is_reported_once_and_a_child_not_at_all(python):
    program = f"import os, sys\nif not os.fork(): sys.exit()\nos.wait(){SEARCH}1 / 0"
    outcome = python("-m", "pelamis", "--report", "-c", program)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert outcome.stderr.count("Pelamis: ") == 1
    assert outcome.stderr.index("ZeroDivisionError") < outcome.stderr.index("Pelamis: ")


def test_without_acceleration_it_says_so(report):
    assert report("", env={"PELAMIS": "0"}) == "Pelamis compiled nothing: PELAMIS=0 is set\n"


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_and_its_own_width(no_color, has_colour):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    command = [sys.executable, "-m", "pelamis", "--report", "-c", SEARCH]
    env = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, stderr=theirs, env=env, check=True, timeout=60)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        text = terminal.read(4096).decode()
    assert "is a list" in text
    assert ("\x1b[" in text) == has_colour
    assert max(map(len, re.sub(r"\x1b\[\d+m", "", text).splitlines())) <= 50


def test_explain_gives_one_function_s_findings(python, tmp_path):
    (tmp_path / "app.py").write_text(
        """import pelamis

def mean(values):
    total = 0
    for value in values:
        total += value
    return total / len(values)

mean([1] * 10_000 + [0.5] * 10_000)
print(pelamis.explain(mean))
"""
    )
    text = python("-m", "pelamis", "--eager", "app.py").stdout
    assert text.startswith("mean is ")
    assert "compiling took" in text
    ((place, finding),) = findings(text)
    assert place == "app.py:6"
    assert finding.startswith("total += value `total` was an int, then a float. Try: ")


def test_explain_says_that_a_function_was_inlined(python):
    program = loop("double(i)", 20_000_000, "def double(a): return 2 * a")
    program += "\nimport pelamis\nprint(pelamis.explain(double))"
    for options in [], ["--report"]:
        assert "it has been inlined" in python("-m", "pelamis", *options, "-c", program).stdout


def test_a_program_that_turns_pelamis_off_for_its_children(report):
    assert findings(report("import os\nos.environ['PELAMIS'] = '0'" + SEARCH))


def test_explain_has_shares_while_the_run_is_timed(python):
    program = SEARCH + "import pelamis\nprint(pelamis.explain(search))"
    text = python("-m", "pelamis", "--report", "-c", program).stdout
    assert re.search(r"it took \d+% of the time\n\n *\d+%  <string>:5", text)
