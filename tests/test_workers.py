"""The workers of `multiprocessing` and `concurrent.futures` follow their parent."""

import ast
from textwrap import dedent, indent

import pytest
from integration_support import RUNS_NATIVELY, examples

METHODS = ["fork", "spawn", "forkserver"]

PRELUDE = f"""{RUNS_NATIVELY}
import sys
METHOD = sys.argv[1]

def context():
    import multiprocessing
    return multiprocessing.get_context(METHOD)

def in_worker(function, *arguments):
    from concurrent.futures import ProcessPoolExecutor
    with ProcessPoolExecutor(1, context()) as pool:
        return pool.submit(function, *arguments).result()

def is_enabled():
    import pelamis
    return pelamis.is_enabled()

def with_a_child():
    return runs_natively(), in_worker(runs_natively)

def compiles_at_once():
    import pelamis
    def once(x): pass
    once(1)
    return pelamis.is_compiled(once)

def surroundings():
    import os
    print(sys.argv, sys.path, os.environ, len(sys.meta_path), list(vars(sys.modules["__main__"])))
    1 / 0

def exit_with_the_state():
    sys.exit(is_enabled())
"""


@pytest.fixture
def parent(python, tmp_path):
    """Run source as the guarded part of a script, and return what it prints."""

    def parent(source, method, *launcher, **options):
        main = indent(dedent(source), "    ")
        (tmp_path / "app.py").write_text(f"{PRELUDE}\nif __name__ == '__main__':\n{main}")
        outcome = python(*launcher, "app.py", method, **options)
        assert (outcome.status, outcome.stderr) == (0, "")
        return outcome.stdout.strip()

    return parent


def test_the_example(python, tmp_path):
    [example] = examples("Process pools")
    (tmp_path / "app.py").write_text(example)
    assert ast.literal_eval(python("app.py").stdout) == [(40_000_001, True)] * 2


@pytest.mark.parametrize("method", METHODS)
def test_children_and_grandchildren_of_the_launcher(parent, method):
    source = "assert 'multiprocessing' not in sys.modules; print(in_worker(with_a_child))"
    assert parent(source, method, "-m", "pelamis") == "(True, True)"


@pytest.mark.parametrize("method", METHODS)
def test_workers_under_the_variable(parent, method):
    assert parent("print(in_worker(runs_natively))", method, env={"PELAMIS": "1"}) == "True"


@pytest.mark.parametrize("method", METHODS)
def test_what_counts_is_the_state_when_a_worker_starts(parent, method):
    source = """
        import pelamis
        print(in_worker(is_enabled))
        made_earlier = context().Process(target=exit_with_the_state)
        pelamis.enable()
        made_earlier.start()
        made_earlier.join()
        print(bool(made_earlier.exitcode))
        with context().Pool(1) as pool:
            print(pool.apply(runs_natively))
        pelamis.disable()
        print(in_worker(is_enabled))
    """
    assert parent(source, method).split() == ["False", "True", "True", "False"]


@pytest.mark.parametrize("method", METHODS)
def test_a_test_mode_is_passed_on(parent, method):
    source = "print(in_worker(in_worker, compiles_at_once))"
    assert parent(source, method, "-m", "pelamis", "--always") == "True"


def test_a_forked_worker_keeps_what_is_marked_for_compiling(parent):
    source = """
        import pelamis, time

        @pelamis.jit
        def spin():
            for i in range(100_000):
                pass

        def heat():
            deadline = time.monotonic() + 20
            while not pelamis.is_compiled(spin) and time.monotonic() < deadline:
                spin()
            return pelamis.is_compiled(spin)

        print(in_worker(heat))
    """
    assert parent(source, "fork") == "True"


def test_the_switch_in_the_environment_wins(parent):
    source = "import os; os.environ['PELAMIS'] = '0'; print(in_worker(is_enabled))"
    assert parent(source, "spawn", "-m", "pelamis") == "False"


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_workers_see_no_difference(parent, method):
    source = """
        try:
            in_worker(surroundings)
        except ZeroDivisionError as error:
            print(error.__cause__)
    """
    assert parent(source, method, "-m", "pelamis") == parent(source, method)


@pytest.mark.parametrize(
    "sabotage",
    [
        "sys.path[:] = [it for it in sys.path if not os.path.isdir(f'{it}/pelamis')]",
        "open('pelamis.py', 'w').write('raise SystemExit(1)'); sys.path_importer_cache.clear()",
        "del sys.modules['pelamis._children']",
    ],
    ids=["hidden", "shadowed", "forgotten"],
)
def test_a_worker_that_could_not_import_pelamis_still_works(parent, sabotage):
    source = f"import multiprocessing, os; {sabotage}; print(in_worker(abs, -3))"
    assert parent(source, "spawn", "-m", "pelamis") == "3"
