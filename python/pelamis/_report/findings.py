"""Lists what held the program back, each with its line and the time that it lost, worst first."""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING

from pelamis._report import causes
from pelamis._report.accounts import Account, Use
from pelamis._report.causes import Cause, Suspect
from pelamis._report.source import Place, Sources, called_name

if TYPE_CHECKING:
    from pelamis._native import _StepFacts

# About what one exit from compiled code loses.
_EXIT_SECONDS = 6e-6
# In compiled code, a number's store in a global takes about as long as this many operations.
_GLOBAL_STORE_COST = 4
_HANDLING = {"Catch", "EnterHandler", "ExceptionMatches", "LeaveHandler", "Reraise"}
# For the reasons why a function stays interpreted that something can be done about.
_ADVICE = {
    "large": "split it, so that its loops are in smaller functions.",
    "scopes": "give it a plain dict for its globals.",
    "turns": "yield more at a time, or move the loop into the code that consumes it.",
    "watched": "run without that tool, for which Pelamis stands down.",
}
# Whoever waits in these modules has no need to hear of threads or asyncio.
_CONCURRENCY = {"asyncio", "concurrent", "multiprocessing", "selectors.py", "threading.py"}


@dataclass
class Finding:
    place: Place
    cause: Cause
    seconds: float


@dataclass
class _LibraryCall:
    """The seconds that one of the program's instructions has spent in libraries."""

    is_import: bool = False
    seconds: float = 0
    waiting: float = 0
    in_c: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By the file that called the C code."""
    is_concurrent: bool = False


class Search:
    """Looks only at what lost `least` seconds or more, since each look parses a file."""

    def __init__(self, accounts: list[Account], least: float) -> None:
        self._accounts = accounts
        self._least = least
        self._sources = Sources()
        self._class_stores = {
            name: (account.facts["code"], step)
            for account in accounts
            for step in account.facts["steps"]
            for name in causes.classes_changed(step)
        }

    def run(self, only: CodeType | None = None) -> list[Finding]:
        """A line gets one finding for all the time that it lost, and one for its waits."""
        wanted = [it for it in self._accounts if only is None or it.facts["code"] is only]
        has_own_code = any(not it.facts["is_library"] for it in wanted)
        found = [it for it in self._in_libraries() if only is None or it.place.code is only]
        library_calls = {it.place.node for it in found if it.place.node}
        for account in wanted:
            is_foreign = has_own_code and account.facts["is_library"]
            findings = _with_globals_as_one(list(self._in_function(account, library_calls)))
            found += (it for it in findings if not (is_foreign and it.cause.is_vague))
        by_line: dict[tuple[str, int, bool], list[Finding]] = defaultdict(list)
        for it in found:
            by_line[it.place.code.co_filename, it.place.line, it.cause.is_wait].append(it)
        return sorted(map(_merge, by_line.values()), key=lambda it: it.seconds, reverse=True)

    def _in_function(self, account: Account, library_calls: set[ast.AST]) -> Iterator[Finding]:
        code, steps = account.facts["code"], account.facts["steps"]
        if _is_frozen_initializer(code):
            if account.seconds and account.seconds >= self._least:
                yield self._frozen_dataclass(account)
            return
        yield from self._numbers_in_globals(account)
        unexplained = account.uses[Use.INTERPRETER]
        if obstacle := self._obstacle(account):
            yield obstacle
            unexplained = 0
        # Failed guesses are what sent it back to the interpreter, and had it compiled again.
        failures = [_failures(step) for step in steps]
        per_failure = (unexplained + account.uses[Use.COMPILER]) / max(sum(failures), 1)
        for step, outside, count in zip(steps, _own_seconds(account), failures, strict=True):
            seconds = outside + count * (_EXIT_SECONDS + per_failure)
            has_history = outside or step["exits"] or any(step["classes"]) or step["traits"]
            if seconds >= self._least and has_history:
                blamed_code, blamed = self._spoiler(step) or (code, step)
                place = self._sources.instruction(blamed_code, blamed["offset"])
                suspect = Suspect(blamed, place, calls_library=place.node in library_calls)
                if cause := _cause(suspect, outside):
                    yield Finding(place, cause, seconds)

    def _numbers_in_globals(self, account: Account) -> Iterator[Finding]:
        """Compiled code's own time has no lines, so its part in these stores is an estimate."""
        code, seconds = account.facts["code"], account.uses[Use.NATIVE]
        profiled = [step for step in account.facts["steps"] if any(step["classes"])]
        stores = list(filter(causes.stores_a_global_number, profiled))
        if not stores or not seconds or seconds < self._least:
            return
        lines = self._sources.innermost_loops(code)
        places = (self._sources.instruction(code, step["offset"]) for step in stores)
        hot = [place for place in places if place.line in lines]
        operations = len(profiled) + (_GLOBAL_STORE_COST - 1) * len(hot)
        for place in hot:
            yield Finding(place, causes.GLOBALS, seconds * _GLOBAL_STORE_COST / operations)

    def _frozen_dataclass(self, account: Account) -> Finding:
        """The class takes the blame. Its instance is the first argument of each call."""
        code = account.facts["code"]
        calls = (step for step in account.facts["steps"] if step["action"] == "Call")
        name = next((name for step in calls for name in step["classes"][2]), "")
        own = (it.facts["code"] for it in self._accounts if not it.facts["is_library"])
        place = self._sources.class_named(name, own) or Place(code, code.co_firstlineno, "")
        return Finding(place, causes.frozen_dataclass(name), account.seconds)

    def _spoiler(self, step: _StepFacts) -> tuple[CodeType, _StepFacts] | None:
        """The assignment to a class that has made a lookup slow, if one has."""
        names = causes.classes_searched(step) & self._class_stores.keys()
        return self._class_stores[min(names)] if names else None

    def _in_libraries(self) -> Iterator[Finding]:
        """People can change their own calls, so those take the blame."""
        for (code, offset), call in _library_calls(self._accounts).items():
            if call.seconds < self._least:
                continue
            place = self._sources.instruction(code, offset)
            if call.is_import:
                yield Finding(place, causes.importing(), call.seconds)
                continue
            if call.waiting:
                yield Finding(place, causes.waiting(place.node, call.is_concurrent), call.waiting)
            if _is_call_of_re(place.node):
                yield Finding(place, causes.pattern_lookup(place.node), call.seconds - call.waiting)
            elif call.in_c:
                library = short_name(max(call.in_c, key=call.in_c.__getitem__))
                yield Finding(place, causes.c_code(place, library), sum(call.in_c.values()))

    def _obstacle(self, account: Account) -> Finding | None:
        """What keeps the whole function interpreted, unless it has only not run for long."""
        code, seconds = account.facts["code"], account.uses[Use.INTERPRETER]
        kind, reason = account.facts["obstacle"] or ("cold", "")
        has_failed = any(map(_failures, account.facts["steps"]))
        is_told_elsewhere = has_failed and kind in ("refused", "reverted", "small")
        if kind == "cold" or is_told_elsewhere or seconds < self._least:
            return None
        if kind == "exposed":
            place = self._sources.search(code, _reads_the_frame)
            return Finding(place, causes.frame_reader(place.node), seconds)
        place = self._sources.search(code, lambda it: kind == "turns" and isinstance(it, ast.Yield))
        advice = "" if account.facts["is_library"] else _ADVICE.get(kind, "")
        name = f"`{code.co_name}`"
        if code.co_name == "<genexpr>":
            name = "The generator expression"
            advice = "write it as a `for` loop." if advice and kind == "turns" else advice
        cause = Cause(f"{name} stays interpreted: {reason}.", advice, is_vague=not advice)
        return Finding(place, cause, seconds)


def is_import_system(file: str) -> bool:
    return file.startswith("<frozen importlib.")


def _cause(suspect: Suspect, outside: float) -> Cause | None:
    if 2 * suspect.step["waiting"] > outside:
        return causes.waiting(suspect.node)
    return causes.diagnose(suspect) or (causes.time_outside(suspect) if outside else None)


def _own_seconds(account: Account) -> list[float]:
    """Each step's time outside, unless a caller takes the blame. What raised pays for handlers."""
    steps = account.facts["steps"]
    seconds = [
        0 if step["callers"] else it for step, it in zip(steps, account.outside, strict=True)
    ]
    raisers = [index for index, step in enumerate(steps) if "raises" in step["traits"]]
    for index, step in enumerate(steps):
        if raisers and step["action"] in _HANDLING:
            handling, seconds[index] = seconds[index], 0
            seconds[max(raisers, key=seconds.__getitem__)] += handling
    return seconds


def _library_calls(accounts: list[Account]) -> dict[tuple[CodeType, int], _LibraryCall]:
    calls: dict[tuple[CodeType, int], _LibraryCall] = defaultdict(_LibraryCall)
    for account in accounts:
        file = account.facts["code"].co_filename
        is_concurrent = not _CONCURRENCY.isdisjoint(file.split(os.sep))
        for step, outside in zip(account.facts["steps"], account.outside, strict=True):
            whole = step["interpreted"] + step["called_out"] + step["waiting"]
            for code, offset, seconds in step["callers"] if whole else ():
                call, share = calls[code, offset], seconds / whole
                call.is_import |= is_import_system(file)
                call.seconds += seconds
                call.waiting += share * step["waiting"]
                call.is_concurrent |= is_concurrent and step["waiting"] > whole / 2
                if in_c := outside - step["waiting"]:
                    call.in_c[file] += share * in_c
    return calls


def _with_globals_as_one(findings: list[Finding]) -> list[Finding]:
    """One change mends all of a function's assignments to globals, so the first stands for all."""
    stores = [it for it in findings if it.cause is causes.GLOBALS]
    if not stores:
        return findings
    first = min((it.place for it in stores), key=lambda place: place.line)
    others = (it for it in findings if it.cause is not causes.GLOBALS)
    return [*others, Finding(first, causes.GLOBALS, sum(it.seconds for it in stores))]


def _merge(findings: list[Finding]) -> Finding:
    """One finding for several on a line. A small part of it is not named as if it were all."""
    chief, seconds = max(findings, key=_weight), sum(finding.seconds for finding in findings)
    is_minor = chief.cause.is_vague and 2 * chief.seconds < seconds
    return Finding(chief.place, causes.c_code(None) if is_minor else chief.cause, seconds)


def _weight(finding: Finding) -> float:
    """A cause that is known speaks for its line, unless it is a small part."""
    return finding.seconds / (5 if finding.cause.is_vague else 1)


def _failures(step: _StepFacts) -> int:
    """How often it is known to have spoilt a guess. A store to a class spoils those of others."""
    own = sum(count for reason, _, count in step["exits"] if reason not in causes.ROUTINE_EXITS)
    return own + bool(causes.classes_changed(step))


def _reads_the_frame(node: ast.AST) -> bool:
    is_peek = isinstance(node, ast.Attribute) and node.attr == "f_locals"
    return is_peek or called_name(node) in causes.FRAME_READERS


def _is_call_of_re(node: ast.AST | None) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name("re"), name)):
            return name != "compile"
    return False


def _is_frozen_initializer(code: CodeType) -> bool:
    """`dataclasses` writes such a function, and its source is nowhere."""
    is_generated = code.co_filename == "<string>" and code.co_name == "__init__"
    return is_generated and "__dataclass_builtins_object__" in code.co_freevars


def short_name(path: str) -> str:
    """Such as `json/encoder.py` or `threading.py`."""
    folder, file = os.path.split(path)
    is_package = folder and os.path.exists(os.path.join(folder, "__init__.py"))
    return os.path.join(os.path.basename(folder), file) if is_package else file
