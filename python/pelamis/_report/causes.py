"""Says why one instruction is slow, and what to try. Each rule knows one cause; the first wins."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pelamis._report.source import Place, called_name, operands, quote

if TYPE_CHECKING:
    from pelamis._native import _StepFacts

# Exits that are part of any program's life, and are no failed guess.
ROUTINE_EXITS = {"Callee", "Poll", "Return", "Stress", "Unlinked", "Unseen"}
FRAME_READERS = {"eval", "exec", "locals", "vars"}

_ARITHMETIC = {"Binary", "InPlace"}
_OPERATORS = {*_ARITHMETIC, "Compare", "CompareToBool"}
_LOOKUPS = {"LoadAttribute", "LoadMethod", "StoreAttribute"}
_GLOBAL_STORES = {"StoreGlobal", "StoreName"}
_SEARCHES = {"count", "index", "remove"}
_LIST_MAKERS = {"list", "sorted"}


@dataclass(frozen=True)
class Cause:
    words: str
    advice: str = ""
    is_vague: bool = False
    """It says where the time went, but not why."""
    is_wait: bool = False


GLOBALS = Cause(
    "This code assigns to globals, and each value has to be stored in the module.",
    "move the loop into a function, and work on local variables.",
)


@dataclass(frozen=True)
class Suspect:
    """An instruction, with its place in the source."""

    step: _StepFacts
    place: Place
    calls_library: bool = False

    @property
    def node(self) -> ast.AST | None:
        return self.place.node

    @property
    def action(self) -> str:
        return self.step["action"]

    def has(self, trait: str) -> bool:
        return trait in self.step["traits"]

    def exits(self, reason: str) -> int:
        return sum(count for name, _, count in self.step["exits"] if name == reason)

    def classes(self, operand: int) -> list[str]:
        return self.step["classes"][operand]

    def operand(self, index: int, otherwise: str = "an operand") -> str:
        return quote(operands(self.node, self.action)[index], otherwise)

    def whole(self, otherwise: str = "This line") -> str:
        return quote(self.node, otherwise)


def diagnose(suspect: Suspect) -> Cause | None:
    """A cause that the instruction's history shows, whatever time it took."""
    return next(filter(None, (rule(suspect) for rule in _RULES)), None)


def waiting(node: ast.AST | None, is_concurrent: bool = False) -> Cause:
    subject = quote(node, "This line")
    if is_concurrent:
        words = f"{subject} was waiting for other tasks, threads or processes, input or a timer."
        return Cause(words, is_wait=True)
    return Cause(
        f"{subject} was waiting, which no compiler can shorten.",
        "wait less, or overlap the waits with threads or asyncio.",
        is_wait=True,
    )


def importing() -> Cause:
    return Cause(
        "The time went into importing. Code that runs only once is not compiled.",
        "import only what this run needs.",
    )


def c_code(place: Place | None, library: str = "") -> Cause:
    """Without a place, it is about a whole line."""
    subject = quote(place.node if place else None, "This line")
    within = f" inside {library}" if library else ""
    advice = "if it gives the same each time, keep a result from before the loop."
    return Cause(
        f"{subject} spent its time in C code{within}, which Pelamis does not speed up.",
        advice if place and place.repeats_itself() else "",
        is_vague=True,
    )


def pattern_lookup(node: ast.AST | None) -> Cause:
    return Cause(
        f"{quote(node, 'This line')} has to find or compile its pattern on each call, and then"
        " matches in C code.",
        "`re.compile` the pattern once, which helps if there are many short texts.",
    )


def frozen_dataclass(name: str) -> Cause:
    subject = f"`{name}`" if name else "A dataclass"
    return Cause(
        f"{subject} is frozen, so making one sets each field by a slow call.",
        "drop `frozen=True`, unless its instances must be hashed.",
    )


def time_outside(suspect: Suspect) -> Cause:
    """What can be said of any time that an instruction has spent outside compiled code."""
    # Cold code has no history to say what it calls, so the source has to.
    if not any(suspect.step["classes"]) and suspect.place.calls_own_function():
        words = f"{suspect.whole('A call here')} took this long to enter and to free its variables."
        return Cause(words, is_vague=True)
    if not suspect.has("calls Python"):
        return c_code(suspect.place)
    return Cause(
        f"{suspect.whole('A call here')} was not built into its caller, so each call has a cost.",
        "call it less often, with more work in each call.",
        is_vague=True,
    )


def _imports(suspect: Suspect) -> Cause | None:
    if suspect.action not in ("Import", "ImportFrom") or not suspect.classes(0):
        return None
    return Cause(
        "The import is done again each time this line runs.",
        "move it to the top of the module.",
    )


def _reads_the_frame(suspect: Suspect) -> Cause | None:
    if called_name(suspect.node) not in FRAME_READERS or not suspect.exits("Opaque"):
        return None
    return frame_reader(suspect.node)


def frame_reader(node: ast.AST | None) -> Cause:
    return Cause(
        f"{quote(node, 'Something')} asks for the function's variables, so the rest of the call is"
        " interpreted.",
        "pass the values that it needs by name, or move the loop into a function of its own.",
    )


def _finalizes(suspect: Suspect) -> Cause | None:
    if not suspect.has("finalizes"):
        return None
    return Cause(
        "An object dies here and runs a finalizer: its `__del__`, a weak reference's callback, or"
        " the closing of a generator.",
        "drop the finalizer, or make fewer such objects.",
    )


def _raises(suspect: Suspect) -> Cause | None:
    if not suspect.has("raises"):
        return None
    return Cause(
        f"{suspect.whole()} raised exceptions, and each costs as much as many ordinary lines.",
        "test for the case first, or return a value for it.",
    )


def classes_changed(step: _StepFacts) -> set[str]:
    """The names of the classes that an instruction assigns to."""
    owners = step["classes"][1] if step["action"] == "StoreAttribute" else []
    return {name.removeprefix("class ") for name in owners if name.startswith("class ")}


def classes_searched(step: _StepFacts) -> set[str]:
    """The names of the classes in which it looks an attribute up each time."""
    if step["action"] not in _LOOKUPS or "generic" not in step["traits"]:
        return set()
    owners = step["classes"][step["action"] == "StoreAttribute"]
    return {name.removeprefix("class ") for name in owners}


def _changes_a_class(suspect: Suspect) -> Cause | None:
    if not classes_changed(suspect.step):
        return None
    return Cause(
        f"{suspect.operand(1, 'The owner')} is a class. Each assignment to it throws away what was"
        " known about it and its instances.",
        "keep the value in an instance or a local variable.",
    )


def _meets_a_changing_class(suspect: Suspect) -> Cause | None:
    if suspect.action not in _LOOKUPS or not suspect.has("generic") or not suspect.exits("Changed"):
        return None
    return Cause(
        f"The class behind {suspect.whole('an attribute here')} kept changing, so it is looked up"
        " each time.",
        "do not assign to the class's own attributes while this runs.",
    )


def _meets_many_classes(suspect: Suspect) -> Cause | None:
    if suspect.has("many callees"):
        words = f"{suspect.whole('A call here')} calls too many different functions to build in."
        return Cause(words, "group the work so that each loop calls only a few.")
    if not suspect.has("many classes"):
        return None
    owner = int(suspect.action == "StoreAttribute")
    some = ", ".join(suspect.classes(owner)[:3])
    return Cause(
        f"{suspect.operand(owner, 'An object here')} had too many classes ({some} and more), so the"
        " attribute is looked up each time.",
        "use one class and hold the differences as data, or give each class a loop of its own.",
    )


def _computes_an_attribute(suspect: Suspect) -> Cause | None:
    if suspect.action not in _LOOKUPS or not suspect.has("generic"):
        return None
    return Cause(
        f"{suspect.whole('An attribute here')} takes a full lookup each time, as with"
        " `__getattr__`, `__setattr__` or a descriptor.",
        "make it a plain attribute, or read it once before the loop.",
    )


def _outgrows_64_bits(suspect: Suspect) -> Cause | None:
    big = [index for index in (0, 1) if "big int" in suspect.classes(index)]
    if suspect.action not in _OPERATORS or not (big or suspect.exits("Overflow")):
        return None
    if suspect.place.is_reduced():
        return Cause(
            "An int here outgrew 64 bits before it was cut down, and such ints are computed by"
            " slower C code."
        )
    subject = suspect.operand(big[0], "An int here") if big else suspect.whole("An int here")
    return Cause(
        f"{subject} outgrew 64 bits, and such ints are computed by slower C code.",
        "if only a remainder is needed in the end, take it at each step.",
    )


def _changes_type(suspect: Suspect) -> Cause | None:
    mixed = [index for index in (0, 1) if len(suspect.classes(index)) > 1]
    # Ints and floats that mix from the start cost next to nothing.
    is_costly = suspect.exits("Type") or suspect.step["called_out"] or suspect.has("generic")
    if suspect.action not in _OPERATORS or not mixed or not is_costly:
        return None
    name = suspect.operand(mixed[0], "An operand")
    kinds = ", then ".join(map(_with_article, suspect.classes(mixed[0])[:4]))
    return Cause(f"{name} was {kinds}.", "keep it to one type, converting values as they come in.")


def _copies_to_search(suspect: Suspect) -> Cause | None:
    """The copy and the search have the same cause, whichever took longer."""
    for node in (suspect.node, *suspect.place.enclosing[:1]):
        match node:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [copy]) if suspect.node in (node, copy):
                if isinstance(copy, ast.ListComp) or called_name(copy) in _LIST_MAKERS:
                    return Cause(
                        f"{quote(copy, 'The container')} is a list, built and then searched item"
                        " by item.",
                        "ask a set or a dict, and do not build it anew for each test.",
                    )
    return None


def _searches_a_sequence(suspect: Suspect) -> Cause | None:
    if suspect.action != "Contains":
        return None
    name, container = suspect.operand(1, "The container"), operands(suspect.node, "Contains")[1]
    advice = "make it a set."
    match suspect.classes(1), container:
        case _, ast.List(items) | ast.Tuple(items) if not all(map(_is_literal, items)):
            return None  # A set of these would have to be built each time, which costs more.
        case ["list" | "tuple"], ast.List():
            kind = "a list"  # CPython has made it a tuple.
        case ["dict_values"], _:
            kind, advice = "a view of a dict's values", "keep a set of the values beside the dict."
        case ["list" | "tuple" as sequence], _:
            kind = f"a {sequence}"
        case _:
            return None
    return Cause(f"{name} is {kind}, so `in` goes through its items one by one.", advice)


def _is_literal(node: ast.AST) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _walks_a_list(suspect: Suspect) -> Cause | None:
    if "list" not in suspect.classes(1):
        return None
    match suspect.node:
        case ast.Call(ast.Attribute(_, "pop" | "insert"), [ast.Constant(0), *_]):
            words = f"{suspect.whole()} moves every other item of the list."
            return Cause(words, "use a `collections.deque`, with `popleft` and `appendleft`.")
        case ast.Call(ast.Attribute(_, name)) if name in _SEARCHES:
            words = f"{suspect.whole()} goes through the list's items one by one."
            return Cause(words, "keep a dict from each item to what you need of it.")
    return None


def _copies_a_sequence(suspect: Suspect) -> Cause | None:
    if suspect.action not in _ARITHMETIC or suspect.step["symbol"] != "+":
        return None
    if suspect.action == "Binary" and not suspect.place.accumulates():
        return None
    match suspect.classes(0):
        case ["bytes" | "str" as kind]:
            advice = "collect the pieces in a list, and join them once."
        case ["tuple" as kind]:
            advice = "append to a list."
        case ["list" as kind] if suspect.action == "Binary":
            advice = "append to it in place."
        case _:
            return None
    name = suspect.operand(0, "The left side")
    return Cause(f"{name} is {_with_article(kind)}, and each `+` may copy all of it.", advice)


def _computes_with_objects(suspect: Suspect) -> Cause | None:
    if suspect.action not in _ARITHMETIC:
        return None
    for index in (0, 1):
        name = suspect.operand(index, "An operand")
        match suspect.classes(index):
            case ["numpy.ndarray"]:
                return Cause(f"{name} is an array, so the time went into NumPy's C code.")
            case ["decimal.Decimal" | "Fraction" as kind]:
                words = f"{name} is {_with_article(kind)}, far slower to compute with than a float."
                return Cause(words, "use ints or floats, if they are exact enough.")
    return None


def _packs_arguments(suspect: Suspect) -> Cause | None:
    callees = suspect.classes(0) or suspect.classes(1)
    is_own = callees in (["function"], ["method"]) and not suspect.calls_library
    if not is_own or suspect.has("calls Python"):
        return None
    call = suspect.whole("A call here")
    if suspect.action == "CallUnpacked":
        words = f"{call} unpacks its arguments with `*` or `**`, which makes for a slow call."
        return Cause(words, "pass the arguments one by one, if their number is fixed.")
    if suspect.action == "Call" and suspect.has("generic"):
        words = f"{call} is a slow kind of call, as when the function takes `**kwargs`."
        return Cause(words, "if it or its decorator takes them, name the parameters instead.")
    return None


def stores_a_global_number(step: _StepFacts) -> bool:
    return step["action"] in _GLOBAL_STORES and bool({"float", "int"} & {*step["classes"][0]})


def _assigns_a_global(suspect: Suspect) -> Cause | None:
    if suspect.action not in _GLOBAL_STORES or not suspect.step["called_out"]:
        return None
    return GLOBALS


def _fails_a_guess(suspect: Suspect) -> Cause | None:
    failures = [exit for exit in suspect.step["exits"] if exit[0] not in ROUTINE_EXITS]
    if not failures or suspect.step["called_out"] or suspect.step["waiting"]:
        return None
    _, words, count = max(failures, key=lambda exit: exit[2])
    return Cause(
        f"Compiled code was left here {'once' if count == 1 else f'{count:,} times'}: {words}."
    )


def _with_article(name: str) -> str:
    name = name.rpartition(".")[2]
    article = "an" if name[:1].lower() in "aeiou" else "a"
    return "None" if name == "NoneType" else f"{article} {name}"


_RULES: list[Callable[[Suspect], Cause | None]] = [
    _imports,
    _reads_the_frame,
    _finalizes,
    _raises,
    _changes_a_class,
    _meets_many_classes,
    _meets_a_changing_class,
    _computes_an_attribute,
    _outgrows_64_bits,
    _changes_type,
    _copies_to_search,
    _searches_a_sequence,
    _walks_a_list,
    _copies_a_sequence,
    _computes_with_objects,
    _packs_arguments,
    _assigns_a_global,
    _fails_a_guess,
]
