"""The functions of the `pelamis` module. Whatever starts the compiler runs in its own process."""

import functools
from textwrap import dedent

import pytest

import pelamis

PRELUDE = """\
import time
import pelamis

def squares(count):
    total = 0
    for i in range(count):
        total += i * i
    return total

def heat(function):
    deadline = time.monotonic() + 20
    while not pelamis.is_compiled(function) and time.monotonic() < deadline:
        assert function(10_000) == 333_283_335_000
    return pelamis.is_compiled(function)
"""


@pytest.fixture
def script(python):
    """Run source after PRELUDE, and check that it succeeds."""

    def script(source, **options):
        outcome = python("-c", PRELUDE + dedent(source), **options)
        assert outcome.status == 0, outcome.stderr
        return outcome

    return script


def test_the_public_names():
    public = [name for name in dir(pelamis) if not name.startswith("_")]
    assert public == pelamis.__all__


def test_importing_starts_nothing(script):
    script("""
        assert pelamis.is_available() and not pelamis.is_enabled()
        squares(1_000_000)
        assert not pelamis.is_compiled(squares) and pelamis.stats()["compiled"] == 0
    """)


def test_enable_and_disable_can_be_repeated(script):
    script("""
        for switch in [pelamis.disable, pelamis.enable, pelamis.enable, pelamis.disable] * 2:
            switch()
            assert pelamis.is_enabled() == (switch is pelamis.enable)
    """)


def test_enable_compiles_hot_code(script):
    script("""
        cold = pelamis.explain(squares)
        pelamis.enable()
        assert heat(squares)
        assert pelamis.explain(squares) != cold
        stats = pelamis.stats()
        assert stats["compiled"] > 0 and stats["code_bytes"] > 0 and stats["compile_seconds"] > 0
    """)


def test_jit_compiles_one_function_and_not_the_rest(script):
    script("""
        other = type(squares)(squares.__code__.replace(), globals())
        assert pelamis.jit(squares) is squares
        assert heat(squares)
        other(1_000_000)
        assert not pelamis.is_enabled() and not pelamis.is_compiled(other)
    """)


@pytest.mark.parametrize(
    "wrapped",
    [
        "types.MethodType(squares, 1)",
        "staticmethod(squares)",
        "classmethod(squares)",
        "functools.cache(squares)",
        "functools.wraps(squares)(lambda count: squares(count))",
        "types.MethodType(functools.cache(squares), 1)",
    ],
)
def test_methods_and_wrappers_stand_for_their_function(script, wrapped):
    script(f"""
        import functools, types
        wrapped = {wrapped}
        assert not pelamis.is_compiled(wrapped)
        assert pelamis.jit(wrapped) is wrapped
        assert heat(squares) and pelamis.is_compiled(wrapped)
    """)


def test_a_function_that_wraps_itself():
    def function():
        pass

    function.__wrapped__ = function
    assert pelamis.is_compiled(function) is False


@pytest.mark.parametrize("name", ["jit", "is_compiled", "explain"])
@pytest.mark.parametrize("value", [None, 3, len, dict, functools.cache(len)], ids=type)
def test_other_objects_are_refused(name, value):
    message = rf"pelamis\.{name}\(\) takes a function .* not '{type(value).__name__}'"
    with pytest.raises(TypeError, match=message):
        getattr(pelamis, name)(value)


def test_stats_are_a_copy_of_the_documented_counters():
    pelamis.stats().clear()
    assert pelamis.stats().keys() >= {
        "compiled",
        "inlined",
        "direct",
        "vectorized",
        "native_entries",
        "osr_entries",
        "deopts",
        "refused",
        "internal_errors",
        "compile_seconds",
        "code_bytes",
    }


def test_the_switch_in_the_environment_wins(script):
    source = """
        pelamis.enable()
        pelamis.jit(squares)(1_000_000)
        assert not (pelamis.is_available() or pelamis.is_enabled() or pelamis.is_compiled(squares))
        assert "PELAMIS=0" in pelamis.explain(squares)
    """
    assert script(source, env={"PELAMIS": "0"}).stderr == ""


def test_an_unusable_interpreter_gets_one_warning(script, unavailable):
    source = """
        assert not pelamis.is_available()
        assert pelamis.jit(squares)(4) == 14
        pelamis.enable()
        assert not pelamis.is_enabled() and "the remedy" in pelamis.explain(squares)
    """
    lines = script(source, env=unavailable).stderr.splitlines()
    [warning] = [line for line in lines if not line.startswith("  ")]  # Not its quoted source.
    assert warning.startswith("<string>:")
    assert warning.endswith("RuntimeWarning: running without acceleration: the cause; the remedy")


@pytest.mark.parametrize("start", ["pelamis.enable()", "pelamis.jit(squares)"])
def test_shutdown_follows_every_atexit_handler(script, start):
    outcome = script(f"""
        import atexit
        shutdown = pelamis._native.shutdown
        pelamis._native.shutdown = lambda: (shutdown(), print("shutdown"))
        atexit.register(print, "earlier")
        {start}
        {start}
        atexit.register(print, "later")
    """)
    assert outcome.stdout.split() == ["later", "earlier", "shutdown"]


def test_enable_keeps_the_mode_of_the_launcher(python):
    source = PRELUDE + dedent("""
        pelamis.disable()
        pelamis.enable()
        squares(1)
        print(pelamis.is_compiled(squares))
    """)
    assert python("-m", "pelamis", "--always", "-c", source).stdout == "True\n"
