"""Random programs behave as they do without Pelamis, and the fuzzer's own parts work."""

import subprocess
import sys

import pytest
from fuzz.compare import FAMILIES, Comparer, InterpreterCrashed
from fuzz.generate import arrays, program
from fuzz.plant import FAULTS, ROOT
from fuzz.reduce import reduce

CRASH = "import signal; signal.raise_signal(signal.SIGSEGV)"


@pytest.mark.parametrize(
    ("mode", "seeds"),
    [("stress", range(200)), ("eager", range(200, 250)), ("always", range(250, 400))],
    ids=["stress", "eager", "always"],
)
def test_random_programs(mode, seeds):
    with Comparer(mode) as comparer:
        verdicts = {seed: comparer.judge(program(seed), seed) for seed in seeds}
    assert {seed: it.difference for seed, it in verdicts.items() if it.difference} == {}
    assert sum(it.is_native for it in verdicts.values()) > 0.9 * len(seeds)


@pytest.mark.parametrize(
    ("mode", "seeds"),
    [("stress", range(60)), ("eager", range(60, 120)), ("always", range(120, 150))],
    ids=["stress", "eager", "always"],
)
def test_random_programs_over_arrays(mode, seeds):
    with Comparer(mode, "arrays") as comparer:
        verdicts = {seed: comparer.judge(arrays.program(seed), seed) for seed in seeds}
    assert {seed: it.difference for seed, it in verdicts.items() if it.difference} == {}
    assert sum(it.is_native for it in verdicts.values()) > 0.8 * len(seeds)
    steady_calls = [it.output.splitlines()[0] for it in verdicts.values()]
    assert sum(b": returned" in it and b"| [] |" in it for it in steady_calls) > 0.75 * len(seeds)


def test_a_saved_program_over_arrays_runs_alone(tmp_path):
    path = tmp_path / "saved.py"
    path.write_text(FAMILIES["arrays"].script(arrays.program(0)), "utf-8")
    assert b": returned" in subprocess.check_output([sys.executable, path])


@pytest.mark.parametrize(
    ("statement", "difference"),
    [
        ("print('pelamis' in sys.modules)", "b'True'"),
        ("sys.modules['pelamis'].x", "exit status 1"),
        (CRASH, "exit status -11"),
    ],
    ids=["output", "failure", "crash"],
)
def test_a_difference_is_noticed(statement, difference):
    with Comparer("always") as comparer:
        source = f"def subject(): pass\nif 'pelamis' in sys.modules: {statement}"
        assert difference in comparer.judge(source, 0).difference


def test_a_crash_of_the_plain_interpreter_is_told_apart():
    with Comparer("always") as comparer:
        with pytest.raises(InterpreterCrashed):
            comparer.judge(CRASH, 0)
        assert comparer.judge("def subject(): pass", 1).difference is None


def test_a_second_opinion_still_tells_a_difference():
    with Comparer("always", second_opinion=True) as comparer:
        assert comparer.judge("def subject(): pass\nprint('pelamis' in sys.modules)", 0).difference


def test_the_reducer_keeps_only_what_shows_the_fault():
    source = "def f(a, b):\n c = 1\n for i in a:\n  if i:\n   g([3, (a + 2) // (b or c)], 4)\nf()"
    assert reduce(source, lambda text: "//" in text and compile(text, "", "exec")) == "a // b\n"


@pytest.mark.parametrize(("file", "text", "_"), FAULTS.values(), ids=FAULTS)
def test_each_fault_can_still_be_planted(file, text, _):
    assert (ROOT / file).read_text("utf-8").count(text) == 1
