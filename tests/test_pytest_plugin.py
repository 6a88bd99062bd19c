"""`pytest --pelamis`. These tests need an installed Pelamis, for its entry point."""

import pytest
from integration_support import RUNS_NATIVELY, examples


@pytest.fixture
def suite(python, tmp_path):
    """Run pytest on one test that makes an assertion, and return its outcome."""

    def suite(assertion, *command, **options):
        source = f"{RUNS_NATIVELY}\nimport os, pelamis\ndef test_it():\n    assert {assertion}\n"
        (tmp_path / "test_it.py").write_text(source)
        outcome = python(*command, "-Werror", **options)
        assert outcome.status == 0, outcome.stdout + outcome.stderr
        assert " 1 passed in " in outcome.stdout
        return outcome

    return suite


def test_the_flag(suite):
    [command] = examples("pytest")
    assert "\npelamis: on\n" in suite("runs_natively()", "-m", *command.split()).stdout


def test_the_workers_of_xdist(suite):
    assertion = "os.environ['PYTEST_XDIST_WORKER'] and runs_natively()"
    suite(assertion, "-m", "pytest", "--pelamis", "-n1")


def test_nothing_happens_without_the_flag(suite):
    assert "pelamis:" not in suite("not pelamis.is_enabled()", "-m", "pytest").stdout


def test_pytest_does_not_mind_that_pelamis_came_first(suite):
    suite("runs_natively()", "-m", "pytest", env={"PELAMIS": "1"})


def test_the_switch_in_the_environment_wins(suite):
    outcome = suite("not pelamis.is_enabled()", "-m", "pytest", "--pelamis", env={"PELAMIS": "0"})
    assert "pelamis: off (PELAMIS=0 is set)" in outcome.stdout


def test_an_unusable_interpreter_gets_one_line(suite, unavailable):
    outcome = suite("not pelamis.is_enabled()", "-m", "pytest", "--pelamis", env=unavailable)
    assert outcome.stderr == "pelamis: running without acceleration: the cause; the remedy\n"


def test_the_caller_of_main_is_left_as_it_was(suite):
    source = "import pelamis, pytest, sys; pytest.main(); sys.exit(pelamis.is_enabled())"
    suite("pelamis.is_enabled()", "-c", source, "--pelamis")
