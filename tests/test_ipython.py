"""The extension, in terminal IPython and in a Jupyter kernel."""

import os
import re
from dataclasses import dataclass

import pytest
from conftest import TIMEOUT_SECONDS
from integration_support import RUNS_NATIVELY, examples
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

LOAD, REPORTED_CELL = examples("IPython and Jupyter")

# The loop has native code by the time that it says so. It leaves the interrupt no call to land in.
ENDLESS_LOOP = """
import pelamis, threading, time

def spin():
    total = 0
    while True:
        total = (total + 1) % 1000

def announce(entries=pelamis.stats()["osr_entries"]):
    while not (pelamis.is_compiled(spin) and pelamis.stats()["osr_entries"] > entries):
        time.sleep(0.01)
    print("native", flush=True)

threading.Thread(target=announce).start()
spin()
"""


def test_the_terminal(python, tmp_path):
    (tmp_path / "heat.py").write_text(RUNS_NATIVELY)
    lines = [
        "from heat import runs_natively",
        "print('started', runs_natively())",
        "%unload_ext pelamis",
        "print('unloaded', runs_natively(), get_ipython().find_cell_magic('pelamis'))",
        "%load_ext pelamis",
        "%reload_ext pelamis",
        "print('reloaded', runs_natively())",
        "get_ipython().run_cell_magic('pelamis', '', '6 * 7')",
    ]
    command = ["-m", "IPython", "--ext", "pelamis", "--simple-prompt"]
    outcome = python(*command, stdin="\n".join(lines), env={"IPYTHONDIR": str(tmp_path)})
    for expected in "started True", "unloaded False None", "reloaded True", "Out[8]: 42":
        assert f"{expected}\n" in outcome.stdout, outcome
    assert "\x1b" not in outcome.stderr


@dataclass
class Cell:
    """What a front end has been told of a cell."""

    status: str = ""
    result: str | None = None
    stdout: str = ""
    stderr: str = ""
    error: str = ""


class Kernel:
    def __init__(self, manager, client):
        self._manager, self._client = manager, client

    def run(self, source, interrupt_at=None):
        cell = Cell()

        def hear(message):
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                setattr(cell, content["name"], getattr(cell, content["name"]) + content["text"])
                if content["name"] == "stdout" and content["text"].strip() == interrupt_at:
                    self._manager.interrupt_kernel()
            elif kind == "execute_result":
                cell.result = content["data"]["text/plain"]
            elif kind == "error":
                cell.error = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content["traceback"]))

        reply = self._client.execute_interactive(
            source, output_hook=hear, stop_on_error=False, timeout=TIMEOUT_SECONDS
        )
        cell.status = reply["content"]["status"]
        return cell


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    # With no folders to look in, the only kernel is that of this interpreter.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    env = {name: value for name, value in os.environ.items() if not name.startswith("PELAMIS")}
    # ipykernel behaves differently where it sees this.
    env.pop("PYTEST_CURRENT_TEST", None)
    manager.start_kernel(cwd=folder, env={**env, "IPYTHONDIR": str(folder)})
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(TIMEOUT_SECONDS)
        kernel = Kernel(manager, client)
        assert kernel.run(LOAD + RUNS_NATIVELY) == Cell("ok")
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    "source",
    [
        "runs_natively()",
        "import asyncio; await asyncio.sleep(0); runs_natively()",
        "import asyncio; await asyncio.to_thread(runs_natively)",
    ],
    ids=["cell", "coroutine", "thread"],
)
def test_a_kernel_runs_natively(kernel, source):
    assert kernel.run(source) == Cell("ok", "True")


@pytest.mark.parametrize("magic", ["", "%%pelamis"])
def test_an_interrupt_stops_a_compiled_loop(kernel, magic):
    cell = kernel.run(magic + ENDLESS_LOOP, interrupt_at="native")
    assert cell.status == "error"
    assert "KeyboardInterrupt" in cell.error
    assert "in spin()" in cell.error
    assert kernel.run("runs_natively()") == Cell("ok", "True")


def test_the_magic_runs_its_cell_natively(kernel):
    cell = kernel.run(REPORTED_CELL)
    assert (cell.status, cell.result) == ("ok", "40000001")
    assert kernel.run("import pelamis; pelamis.is_compiled(sum_of_squares)").result == "True"


def test_the_magic_shows_the_report(kernel):
    report = kernel.run(REPORTED_CELL).stderr
    assert re.search(r"\d+%  sum_of_squares +\S+:2 +compiled", report), report


def test_the_magic_reports_after_an_exception_and_passes_it_on(kernel):
    kernel.run("""
from unittest import mock
from pelamis import _report
patch = mock.patch.object(_report, "finish", wraps=_report.finish)
finish = patch.start()
""")
    cell = kernel.run("%%pelamis\n\nzero = 0\n1 / zero")
    assert kernel.run("patch.stop(); finish.call_count").result == "1"
    assert cell.status == "error"
    assert re.search(r"Cell In\[\d+\], line 4\n", cell.error), cell.error
    assert "_ipython.py" not in cell.error


@pytest.mark.parametrize(
    ("source", "status", "result"),
    [
        ("%%pelamis\nx = 1\nx + 1", "ok", "2"),
        ("%%pelamis\nx = 1\nx + 1;", "ok", None),
        ("%%pelamis\nx = %env IPYTHONDIR\nbool(x)", "ok", "True"),
        ("%%pelamis\n# nothing", "ok", None),
        ("%%pelamis\n1 +", "error", None),
        ("%%pelamis --fast\n1", "error", None),
    ],
)
def test_the_magic_treats_its_body_as_a_cell(kernel, source, status, result):
    cell = kernel.run(source)
    assert (cell.status, cell.result) == (status, result)
