"""Reads the launcher's command line, without `argparse`, which is slow to import."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from pelamis._native import _Mode

HELP = """\
usage: pelamis [options] (script | -m module | -c code | -) [arguments]

Runs a Python program as `python` would, and compiles its hot code to native code.
A script is a source file, a .pyc file, or a directory or zip file with a __main__.py.
With -, the program is read from standard input.

options:
  --report        at exit, say where the time went and what held the program back
  --explore FILE  at exit, write a web page that shows each stage of each compilation
  --stats FILE    at exit, write the counters as one JSON object
  --perf          describe compiled code to perf and gdb, by Python names and lines
  -h, --help      show this help
  -V, --version   show the version

modes for testing Pelamis itself:
  --eager         compile after 100 calls or iterations, whatever it costs
  --always        compile every function at its first call, without feedback
  --stress SEED   as --eager, and guards also fail at random

In the environment, PELAMIS=1 turns Pelamis on in every Python process, and PELAMIS=0 off.
Python's own options go first: python -u -m pelamis script.py
"""

_TEST_MODES: dict[str, _Mode] = {"--eager": "eager", "--always": "always", "--stress": "stress"}
_MAX_SEED = 2**64 - 1


class UsageError(Exception):
    """A mistake on the command line, described in one line."""


class Options:
    """A command line. Everything after the program's name belongs to the program."""

    action: Literal["script", "module", "command", "stdin", "help", "version"]
    target = ""
    """The script's path, the module's name or the command's text."""
    mode: _Mode = "default"
    seed = 0
    report = False
    perf = False
    explore_path: str | None = None
    stats_path: str | None = None

    def __init__(self, words: list[str]) -> None:
        self.arguments = list(words)
        while self._read_option():
            pass

    def _read_option(self) -> bool:
        """Consume one option and return True, or else what ends the options."""
        word = self._take("no program to run; give a script, -m module, -c code or -")
        name, equals, attached = word.partition("=")
        if name in ("--explore", "--stats", "--stress"):
            value = attached if equals else self._take(f"{name} needs a value")
            if name == "--explore":
                self.explore_path = value
            elif name == "--stats":
                self.stats_path = value
            else:
                self._choose_mode(name)
                self.seed = _parse_seed(value)
        elif word == "--report":
            self.report = True
        elif word == "--perf":
            self.perf = True
        elif word in _TEST_MODES:
            self._choose_mode(word)
        else:
            self._read_action(word)
            return False
        return True

    def _read_action(self, word: str) -> None:
        if word in ("-h", "--help"):
            self.action = "help"
        elif word in ("-V", "--version"):
            self.action = "version"
        elif word.startswith(("-m", "-c")):
            self.action = "module" if word.startswith("-m") else "command"
            self.target = word[2:] or self._take(f"{word} needs a value")
        elif word in ("-", "--") or not word.startswith("-"):
            self.target = self._take("no script follows --") if word == "--" else word
            self.action = "stdin" if self.target == "-" else "script"
        else:
            raise UsageError(f"unknown option {word!r}; see pelamis --help")

    def _choose_mode(self, option: str) -> None:
        if self.mode not in ("default", _TEST_MODES[option]):
            raise UsageError(f"--{self.mode} and {option} cannot be combined")
        self.mode = _TEST_MODES[option]

    def _take(self, complaint: str) -> str:
        if not self.arguments:
            raise UsageError(complaint)
        return self.arguments.pop(0)


def _parse_seed(text: str) -> int:
    if text.isdecimal() and len(text) <= len(str(_MAX_SEED)) and int(text) <= _MAX_SEED:
        return int(text)
    raise UsageError(f"--stress needs a whole number from 0 to {_MAX_SEED}, not {text!r}")
