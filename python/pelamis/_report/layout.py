"""Writes the report as text that fits one screen."""

from __future__ import annotations

import os
import textwrap
from dataclasses import dataclass
from types import CodeType
from typing import TYPE_CHECKING, TextIO

from pelamis._report.accounts import Account, Use
from pelamis._report.findings import Finding, Search, is_import_system, short_name

if TYPE_CHECKING:
    from pelamis._native import _Facts

# Smaller shares of the time are left out. One sample in a short run is not to be made much of.
_LEAST_SHARE = 0.04
_LEAST_SECONDS = 0.005
_SHORTEST_RUN = 0.02
# The parts of a finding are gathered from smaller shares.
_LEAST_PART = 0.005
_MOST_FUNCTIONS = 5
_MOST_EXPLAINED = 8
_WIDEST = 100
_INDENT = " " * 6

_BOLD, _DIM, _GREEN, _YELLOW = "1", "2", "32", "33"

# A function's seconds, and the rest of its cells.
_Row = tuple[float, tuple[str, str, str, str]]


@dataclass(frozen=True)
class Screen:
    columns: int = 80
    rows: int = 24
    has_colour: bool = False

    @classmethod
    def of(cls, stream: TextIO | None) -> Screen:
        try:
            if stream is None or not stream.isatty():
                return cls()
            columns, rows = os.get_terminal_size(stream.fileno())
        except OSError:  # A program's own stream may only claim to be a terminal.
            columns = rows = 0
        except ValueError:  # It is closed or detached.
            return cls()
        has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return cls(min(max(columns or cls.columns, 40), _WIDEST), rows or cls.rows, has_colour)

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.has_colour else text

    def wrap(self, text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(
            _printable(text), self.columns, initial_indent=indent, subsequent_indent=indent
        )


def report(facts: _Facts, screen: Screen) -> str:
    accounts = list(map(Account.of, facts["functions"]))
    total = _total(accounts, facts)
    if total < _SHORTEST_RUN:
        return "Pelamis: the run was too short to measure.\n"
    lines = [screen.paint(_BOLD, line) for line in screen.wrap(_summary(accounts, total, screen))]
    if facts["unplaced"] < (1 - _LEAST_SHARE) * total:
        lines += ["", *_table(accounts, total, screen)]
    least = max(_LEAST_SECONDS, _LEAST_SHARE * total)
    findings = [it for it in Search(accounts, _LEAST_PART * total).run() if it.seconds >= least]
    blocks = [["", *_block(finding, total, screen)] for finding in findings]
    # The last row is the prompt's. The worst finding is shown however small the screen is.
    for index, block in enumerate(blocks):
        if index and len(lines) + len(block) + (block is not blocks[-1]) >= screen.rows:
            lines.append(
                screen.paint(_DIM, f"{_INDENT}... and {len(blocks) - index} more that lost less.")
            )
            break
        lines += block
    if not blocks and 2 * facts["unplaced"] > total:
        lines += ["", *screen.wrap("Most of the time went into code that could not be identified.")]
    elif not blocks:
        lines += ["", "No one line held the program back."]
    return "\n".join(lines) + "\n"


def explanation(history: str, facts: _Facts, code: CodeType) -> str:
    """A function's history, and then its findings. They have shares only if it has been timed."""
    accounts = list(map(Account.of, facts["functions"]))
    own = next(account for account in accounts if account.facts["code"] is code)
    total, screen = _total(accounts, facts) if own.seconds else 0, Screen()
    lines = [history]
    if own.facts["was_native"] and own.facts["obstacle"] and not own.facts["compile_seconds"]:
        lines.append("  but it has been inlined, and there runs as part of its compiled caller")
    if (seconds := own.facts["compile_seconds"]) >= 0.0001:
        lines.append(f"  compiling took {_duration(seconds)}")
    if total:
        lines.append(f"  it took {own.seconds / total:.0%} of the time")
    findings = Search(accounts, _LEAST_PART * own.seconds).run(only=code)
    findings = [finding for finding in findings if total or not finding.cause.is_vague]
    for finding in findings[:_MOST_EXPLAINED]:
        lines += ["", *_block(finding, total, screen)]
    return "\n".join(lines)


def _total(accounts: list[Account], facts: _Facts) -> float:
    return facts["unplaced"] + sum(account.seconds for account in accounts)


def _summary(accounts: list[Account], total: float, screen: Screen) -> str:
    uses = [(sum(account.uses[use] for account in accounts), use.value) for use in Use]
    uses = [*sorted(uses, reverse=True), (total - sum(seconds for seconds, _ in uses), "other")]

    def listing(least: float) -> str:
        shares = (f"{it / total:.0%} {name}" for it, name in uses if it >= least * total)
        return f"Pelamis: {_duration(total)} = {', '.join(shares)}"

    full = listing(0.01)
    return full if len(full) <= screen.columns else listing(_LEAST_SHARE)


def _table(accounts: list[Account], total: float, screen: Screen) -> list[str]:
    importing = sum(it.seconds for it in accounts if is_import_system(it.facts["code"].co_filename))
    entries = [_row(it) for it in accounts if not is_import_system(it.facts["code"].co_filename)]
    entries.append((importing, ("(importing)", "", "interpreted", "-")))
    entries.sort(reverse=True)
    chief = [entry for entry in entries if entry[0] >= _LEAST_SHARE / 2 * total] or entries
    rows = [("time", "function", "defined at", "runs as", "compiling")]
    rows += ((f"{seconds / total:.0%}", *cells) for seconds, cells in chief[:_MOST_FUNCTIONS])
    _, names, places, states, costs = (max(map(len, column)) for column in zip(*rows, strict=True))
    room = screen.columns - len(_INDENT) - states - costs - 3 * 2
    names = min(names, max(room // 2, room - places))
    places = min(places, room - names)
    lines = [
        f"{share:>4}  {_cut_start(name, names):{names}}  {_cut_start(place, places):{places}}"
        f"  {state:{states}}  {cost:>{costs}}"
        for share, name, place, state, cost in rows
    ]
    return [screen.paint(_DIM, lines[0]), *lines[1:]]


def _row(account: Account) -> _Row:
    code, cost = account.facts["code"], account.facts["compile_seconds"]
    state = "interpreted"
    if not account.facts["obstacle"]:
        state = "compiled"
    elif account.facts["was_native"] and 2 * account.uses[Use.INTERPRETER] < account.seconds:
        state = "compiled" if cost else "inlined"
    name = _printable(code.co_qualname.replace(".<locals>", ""))
    where = _where(code, code.co_firstlineno)
    return account.seconds, (name, where, state, _duration(cost) if cost else "-")


def _block(finding: Finding, total: float, screen: Screen) -> list[str]:
    place, cause = finding.place, finding.cause
    share = f"{min(finding.seconds / total, 1):.0%}" if total else ""
    where = _cut_start(_where(place.code, place.line), screen.columns // 2)
    text, room = _printable(place.text), screen.columns - len(_INDENT) - len(where) - 2
    text = text if len(text) <= room else text[: room - 3] + "..."
    heading = f"{screen.paint(_YELLOW, f'{share:>4}')}  {screen.paint(_BOLD, where)}  {text}"
    advice = screen.wrap(f"Try: {cause.advice}", _INDENT) if cause.advice else []
    words = screen.wrap(cause.words, _INDENT)
    return [heading.rstrip(), *words, *(screen.paint(_GREEN, line) for line in advice)]


def _where(code: CodeType, line: int) -> str:
    file = os.path.basename(code.co_filename)
    is_telling = file not in ("__init__.py", "__main__.py")
    return _printable(f"{file if is_telling else short_name(code.co_filename)}:{line}")


def _cut_start(text: str, width: int) -> str:
    return text if len(text) <= width else "..." + text[len(text) - width + 3 :]


def _printable(text: str) -> str:
    """Users' names and lines must not steer the terminal."""
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text.replace("\t", " "))


def _duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"
