"""The commands that are compared, and how one of their processes is run and timed."""

import os
import re
import resource
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from peers import install_pypy

BUILT_IN = ("python", "pelamis", "pypy")
SECONDS_ALLOWED = 300


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Runner:
    name: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, script: Path, *arguments: str) -> tuple[float, str]:
        """Return a process's CPU seconds, over all its threads, and its output."""
        environment = {**os.environ, "PYTHONHASHSEED": "0", **self.variables}
        # Or every process would compile the libraries' source again.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        before = children_seconds()
        try:
            process = subprocess.run(
                [*self.command, script, *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=SECONDS_ALLOWED,
            )
        except subprocess.TimeoutExpired:
            raise RunFailed(f"still running after {SECONDS_ALLOWED} s") from None
        except OSError as error:
            raise RunFailed(str(error)) from None
        if process.returncode != 0:
            last_line = process.stderr.strip().rpartition("\n")[2]
            raise RunFailed(f"exit status {process.returncode}: {last_line}")
        return children_seconds() - before, process.stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def parse_runner(text: str, peers: Path) -> Runner:
    """Read a built-in runner's name, or `NAME=[VARIABLE=value ...] COMMAND`."""
    match text:
        case "python":
            return Runner(text, [sys.executable])
        case "pelamis":
            return Runner(text, [sys.executable, "-m", "pelamis"])
        case "pypy":
            return Runner(text, [str(install_pypy(peers))])
    name, _, command = text.partition("=")
    words, variables = shlex.split(command), {}
    while words and re.match(r"\w+=", words[0]):
        variable, _, value = words.pop(0).partition("=")
        variables[variable] = value
    if not name or not words:
        raise ValueError(f"{text!r} is neither NAME=COMMAND nor one of {', '.join(BUILT_IN)}")
    return Runner(name, words, variables)
