"""The launcher is `python` in all that a program or its caller can see, and has clear options."""

import importlib.metadata
import json
import py_compile
import signal
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

LAUNCHERS = {
    "module": [sys.executable, "-m", "pelamis"],
    "script": [Path(sysconfig.get_path("scripts"), "pelamis")],
}

DESCRIBE = """\
import atexit, sys, traceback
print(sys.argv, sys.path, list(globals()), vars(sys.modules["__main__"]) is globals())
print(__name__, __doc__, __package__, __builtins__, __spec__ and __spec__.name)
print(globals().get("__file__"), globals().get("__cached__"), globals().get("__annotations__"))
print(type(__loader__), getattr(__loader__, "name", None), getattr(__loader__, "path", None))
print([frame.name for frame in traceback.extract_stack()])
def depth():
    try:
        return depth() + 1
    except RecursionError:
        return 0
print(depth())
def annotated(x: int): pass
print(annotated.__annotations__)
atexit.register(lambda: print("at exit", "__file__" in globals()))
"""

ENDINGS = {
    "returns": ("", 0),
    "exits": ("sys.exit(3)", 3),
    "exits_with_text": ("sys.exit('reason')", 1),
    "raises": ("def f(): 1 / 0\nf()", 1),
    "is_interrupted": ("raise KeyboardInterrupt", -signal.SIGINT),
    "has_a_syntax_error": ("def f(:", 1),
}

FORMS = {
    "source": ["app/__main__.py"],
    "directory": ["app"],
    "module": ["-m", "app"],
    "command": ["-c"],
    "stdin": ["-"],
}


@pytest.fixture
def same(run, python):
    """Check that a command line does under Pelamis what it does under `python`."""

    def same(*arguments, flags=(), launcher=None, **options):
        options["env"] = {"PYTHONMALLOC": "debug"}  # Makes a use after free crash every time.
        expected = python(*flags, *arguments, **options)
        command = launcher or [sys.executable, *flags, "-m", "pelamis"]
        assert run(*command, *arguments, **options) == expected
        return expected

    return same


@pytest.fixture
def pelamis(python):
    return lambda *arguments, **options: python("-m", "pelamis", *arguments, **options)


@pytest.fixture
def app(tmp_path):
    """Write app/__main__.py and return the arguments that run its source in a given form."""

    def app(source, form="source"):
        (tmp_path / "app").mkdir()
        contents = source if isinstance(source, bytes) else source.encode()
        (tmp_path / "app/__main__.py").write_bytes(contents)
        return [*FORMS[form], source] if form == "command" else FORMS[form]

    return app


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ending", ENDINGS)
def test_each_form_and_ending(same, app, form, ending):
    last_line, status = ENDINGS[ending]
    source = f"{DESCRIBE}{last_line}\n"
    outcome = same(*app(source, form), "a b", "--eager", "-m", stdin=source, merge_streams=True)
    assert outcome.status == status


@pytest.mark.parametrize("form", FORMS)
def test_the_console_script(same, app, form):
    source = DESCRIBE + "1 / 0\n"
    outcome = same(*app(source, form), launcher=LAUNCHERS["script"], stdin=source)
    assert "ZeroDivisionError" in outcome.stderr


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("flag", ["-P", "-I"])
def test_a_safe_path(same, app, form, flag):
    outcome = same(*app(DESCRIBE, form), flags=[flag], stdin=DESCRIBE)
    assert outcome.status == (1 if form == "module" else 0)


@pytest.mark.parametrize(
    "path", ["./app/../app/__main__.py", "link.py", "app/", "app.zip", "app.pyc", "bytecode"]
)
def test_ways_to_name_a_script(same, app, tmp_path, path):
    script = tmp_path / app(DESCRIBE)[0]
    (tmp_path / "link.py").symlink_to(script)
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.write(script, script.name)
    for name in ("app.pyc", "bytecode"):
        py_compile.compile(script, tmp_path / name)
    assert same(path).status == 0
    assert same(tmp_path / path).status == 0


def test_the_working_directory_as_the_script(same, app, tmp_path):
    app(DESCRIBE)
    assert same(".", cwd=tmp_path / "app").status == 0


def test_a_pipe_as_the_script(same):
    assert same("/dev/stdin", stdin=DESCRIBE).status == 0


def test_a_deleted_working_directory(run, app, tmp_path):
    script = tmp_path / app(DESCRIBE)[0]
    in_limbo = ["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh"]
    expected = run(*in_limbo, sys.executable, script)
    assert expected.status == 0
    assert run(*in_limbo, *LAUNCHERS["module"], script) == expected


def test_attached_values_and_the_end_of_options(same, app, tmp_path):
    app(DESCRIBE)
    (tmp_path / "-odd.py").write_text(DESCRIBE)
    for arguments in (["-mapp", "x"], ["-c" + DESCRIBE, "x"], ["--", "-odd.py", "--"]):
        assert same(*arguments).status == 0


@pytest.mark.parametrize(
    "source",
    ["\n  if 1:\n    print(repr('''\n     \n  '''))\n  1 / 0", " x = 1\n\ty = 2", "1 / 0\n  "],
)
def test_an_indented_command(same, source):
    assert same("-c", source).status == 1


@pytest.mark.parametrize("arguments", [["-m", "absent"], ["."]])
def test_nothing_to_import(same, arguments):
    assert same(*arguments).status == 1


@pytest.mark.parametrize("length", [2, 10, 20])
def test_a_truncated_pyc_file(same, app, tmp_path, length):
    pyc = Path(py_compile.compile(tmp_path / app("pass")[0], tmp_path / "app.pyc"))
    pyc.write_bytes(pyc.read_bytes()[:length])
    assert same(pyc).status == 1


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfprint(ascii('\xc3\xa9'))\n1 / 0\n",
        b"# coding: latin-1\nprint(ascii('\xe9'))\n1 / 0\n",
        b"print(ascii('''a\r\nb'''))\r\n1 / 0\r\n",
        b"print(1 is 1)\n1 / 0",
        b"if True:\n\tx = 1\n        y = 2\n",
        b"x = 1\nreturn x\n",
    ],
    ids=["bom", "latin-1", "crlf", "warning", "tabs", "misplaced-return"],
)
def test_reading_source(same, app, source):
    assert "line" in same(*app(source)).stderr


@pytest.mark.parametrize(
    "hook",
    [
        "def hook(kind, value, tb):\n"
        "    print(traceback.extract_tb(tb), traceback.extract_stack(), sys.exc_info())\n"
        "    print(tb is value.__traceback__ is sys.last_traceback, sys.excepthook is hook)\n"
        "    print(__file__)\n"
        "sys.excepthook = hook",
        "sys.excepthook = lambda *_: [][0]",
        "sys.excepthook = lambda *_: sys.exit(5)",
        "sys.excepthook = None",
        "del sys.excepthook",
    ],
    ids=["looks-around", "raises", "exits", "none", "deleted"],
)
def test_excepthook(same, app, hook):
    assert same(*app(f"import sys, traceback\n{hook}\n1 / 0\n")).status in (1, 5)


@pytest.mark.parametrize("ending", ["", "1 / 0", "raise SystemExit(4)"])
def test_the_prompt_after_the_program(same, app, ending):
    outcome = same(*app(f"answer = 42\n{ending}"), flags=["-i"], stdin="answer\n")
    assert outcome.stdout == "42\n"


@pytest.mark.parametrize("ending", ["", "1 / 0", "sys.exit()"])
def test_the_order_of_shutdown(same, app, ending):
    source = f"""\
import atexit, sys, threading
class Noisy:
    def __del__(self):
        print("released", sys.stdout is not None)
noisy = Noisy()
atexit.register(print, "handler")
threading.Thread(target=lambda: (threading.main_thread().join(), print("thread"))).start()
{ending}
"""
    assert same(*app(source)).stdout == "thread\nhandler\nreleased True\n"


@pytest.mark.parametrize("form", ["source", "module"])
def test_multiprocessing_spawn(same, tmp_path, form):
    (tmp_path / "work.py").write_text("""\
import multiprocessing, sys
def describe(number):
    return number, __name__, sys.argv, sys.path[0]
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.map(describe, [1, 2]))
""")
    assert "__mp_main__" in same(*(["work.py"] if form == "source" else ["-m", "work"])).stdout


def test_start_up_imports_little(python, pelamis, tmp_path):
    (tmp_path / "modules.py").write_text("import sys; print(*sys.modules)")
    plain = set(python("-m", "modules").stdout.split())
    launched = set(pelamis("--stats", "s", "-m", "modules").stdout.split())
    assert "pelamis" in launched
    assert {name.split(".")[0] for name in launched - plain} <= {"pelamis", "atexit", "__future__"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "no program"),
        (["--eager"], "no program"),
        (["absent.py"], "absent.py': No such file"),
        (["--fast", "-c", "print()"], "unknown option '--fast'"),
        (["--eager=1", "-c", "print()"], "unknown option"),
        (["-m"], "-m needs a value"),
        (["--stats"], "--stats needs a value"),
        (["--stress", "app.py"], "whole number"),
        (["--stress", "-1", "-c", "print()"], "whole number"),
        (["--stress", str(2**64), "-c", "print()"], "whole number"),
        (["--eager", "--always", "-c", "print()"], "cannot be combined"),
        (["--stats", "absent/stats.json", "-c", "print()"], "can't write statistics"),
        (["--stats", ".", "-c", "print()"], "can't write statistics"),
    ],
)
def test_a_mistake_gets_one_line(pelamis, arguments, complaint):
    outcome = pelamis(*arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    [line] = outcome.stderr.splitlines()
    assert line.startswith("pelamis: ")
    assert complaint in line


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_help_and_version(run, launcher):
    assert run(*LAUNCHERS[launcher], "--help").stdout.startswith("usage: pelamis")
    version = importlib.metadata.version("pelamis")
    assert run(*LAUNCHERS[launcher], "--version").stdout == f"pelamis {version}\n"


@pytest.mark.parametrize("ending", ENDINGS)
def test_stats_are_written_however_the_program_ends(pelamis, tmp_path, ending):
    last_line, status = ENDINGS[ending]
    outcome = pelamis("--stats=stats.json", "-c", f"import sys\n{last_line}")
    assert outcome.status == status
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["format"] == 1
    assert stats["internal_errors"] == 0


def test_stats_go_where_the_path_led_at_the_start(pelamis, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "json.py").write_text("raise AssertionError")
    pelamis("--stats", "stats.json", "-c", "import os; os.chdir('elsewhere')")
    assert json.loads((tmp_path / "stats.json").read_text())["format"] == 1


def test_a_forked_child_writes_no_stats(pelamis):
    source = "import os\nif os.fork():\n    os.wait()\n    print(os.path.getsize('stats.json'))"
    assert pelamis("--stats", "stats.json", "-c", source).stdout == "0\n"


def test_stats_that_cannot_be_written_at_exit(pelamis, tmp_path):
    (tmp_path / "out").mkdir()
    outcome = pelamis("--stats", "out/stats.json", "-c", "import shutil; shutil.rmtree('out')")
    assert outcome.status == 0
    [line] = outcome.stderr.splitlines()
    assert "can't write statistics" in line


def test_the_switch_in_the_environment(pelamis, tmp_path):
    source = "import pelamis; print((lambda: pelamis.is_enabled())())"
    assert pelamis("-c", source).stdout == "True\n"
    outcome = pelamis("--always", "--stats", "s", "-c", source, env={"PELAMIS": "0"})
    assert (outcome.stdout, outcome.stderr) == ("False\n", "")
    assert json.loads((tmp_path / "s").read_text())["compiled"] == 0


def test_the_program_runs_where_pelamis_cannot(python, unavailable):
    program = ["-c", "import pelamis; pelamis.enable(); print(pelamis.is_enabled()); 1 / 0"]
    outcome = python("-Werror", "-m", "pelamis", *program, env=unavailable)
    assert (outcome.status, outcome.stdout) == (1, "False\n")
    warning = "pelamis: running without acceleration: the cause; the remedy\n"
    assert outcome.stderr == warning + python(*program, env={"PELAMIS": "0"}).stderr


def test_statistics_are_written_where_atexit_leaks_its_arguments(python, tmp_path):
    (tmp_path / "leaky.py").write_text(
        "import atexit, ctypes, runpy\n"
        "def register(function, *arguments, register=atexit.register):\n"
        "    ctypes.pythonapi.Py_IncRef(ctypes.py_object(arguments))\n"
        "    register(function, *arguments)\n"
        "atexit.register = register\n"
        "runpy.run_module('pelamis', run_name='__main__')\n"
    )
    assert python("leaky.py", "--stats", "stats.json", "-c", "pass").status == 0
    assert json.loads((tmp_path / "stats.json").read_text())["format"] == 1


@pytest.mark.parametrize("option", ["--explore", "--stats"])
def test_an_option_that_lacks_its_file_does_not_empty_the_script(python, tmp_path, option):
    (tmp_path / "app.py").write_text("print('ran')")
    (tmp_path / "data.txt").touch()
    outcome = python("-m", "pelamis", option, "app.py", "data.txt")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "Python source file" in outcome.stderr
    assert (tmp_path / "app.py").read_text() == "print('ran')"
