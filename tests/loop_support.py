"""Runs tables of loops over arrays. A table shares one process per mode, as NumPy is slow to load.

Each loop is called until it is warm, and then again after its `change`. Every call must give
CPython's result, stores, warnings and exception, bit for bit and with the same types.
"""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent, indent

DRIVER = Path(__file__).with_name("loop_driver.py").read_text()


@dataclass(frozen=True)
class Loop:
    setup: str  # Assigns the arguments, before each call. It may use the driver's `ramp` and `N`.
    body: str
    change: str = ""  # Statements that follow the setup, once the loop is warm.
    reports: str = ""  # A pattern for CPython's exception or warnings in the last call.
    helpers: str = ""
    calls: int = 0  # How many opaque calls the function needs outside its loops.

    def source(self):
        names = {
            node.id: None
            for node in ast.walk(ast.parse(self.setup))
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        body = indent(dedent(self.body).strip(), "    ")
        return f"def probe({', '.join(names)}):\n{body}\n{dedent(self.helpers)}"


def each(statement, before="", after="", over="i in range(len(a))"):
    """The body of a function with one loop."""
    return f"{before}\nfor {over}:\n{indent(statement, '    ')}\n{after}"


@dataclass(frozen=True)
class Trace:
    """How a loop ran while it was warmed."""

    counters: list[dict]  # What each call added.
    opaque_calls: list[int]  # In each version.

    def total(self, counter):
        return sum(moved[counter] for moved in self.counters)


class Table:
    def __init__(self, loops, prelude=""):
        """The prelude runs after NumPy's import, and before Pelamis has seen anything of it."""
        self.loops = loops
        texts = {name: (it.source(), it.setup, it.change) for name, it in loops.items()}
        self._program = f"{DRIVER}\n{prelude}\nmain({texts!r})\n"
        self._results = {}

    def _run(self, runs, mode=None, **variables):
        key = (mode, *variables.items())
        if key not in self._results:
            env = {"PELAMIS_LOG": "1", "OPENBLAS_NUM_THREADS": "1", **variables}
            outcome, stats = runs.get(self._program, mode, env)
            assert outcome.status == 0, outcome.stderr[-2000:]
            assert not mode or stats["internal_errors"] == 0
            self._results[key] = json.loads(outcome.stdout), outcome.stderr
        return self._results[key]

    def compare(self, runs, name, mode="eager", **variables):
        """Check that the loop was compiled, and did what it does in CPython."""
        expected = self._run(runs)[0][name]
        reports, log = self._run(runs, mode, **variables)
        for phase, report in reports[name].items():
            assert report["outcomes"] == expected[phase]["outcomes"], phase

        # A slip in a table must not pass as the same exception on both sides.
        (last,) = expected.get("changed", expected["warm"])["outcomes"]
        reported = "\n".join(filter(None, [*last["warnings"], last["error"]]))
        assert re.search(self.loops[name].reports or r"\A\Z", reported), reported

        log = log.partition(f"warming {name}\n")[2].partition(f"warmed {name}\n")[0]
        versions = re.findall(r"probe: .* is due: \d+ nodes, (\d+) opaque calls", log)
        trace = Trace(reports[name]["warm"]["counters"], [*map(int, versions)])
        assert versions, log
        assert trace.total("native_entries") + trace.total("osr_entries") > 0
        return trace

    def check_native(self, runs, name, **variables):
        """Also check that a warm call is native from end to end, and leaves nothing to NumPy."""
        trace = self.compare(runs, name, **variables)
        last = trace.counters[-1]
        assert last["native_entries"] > 0
        assert (last["deopts"], last["osr_entries"], last["compiled"]) == (0, 0, 0)
        assert trace.opaque_calls[-1] <= self.loops[name].calls
        return trace

    def check_generic(self, runs, name):
        """Also check that compiled code leaves the work to the objects themselves."""
        trace = self.compare(runs, name)
        assert min(trace.opaque_calls) > 0
        assert trace.total("vectorized") == 0
