"""Writes a random program of loops over arrays from a seed. It uses `array_prelude.py`.

The loops are laid out first, with holes for their statements. Each statement is then tried on the
steady inputs, and written afresh if it raises or warns, which keeps trouble for the later calls.
So another version of NumPy may give another program for a seed.
"""

import copy
import random
import warnings
from dataclasses import replace

from .array_expressions import INTEGERS, Array, Expressions

if "." in __package__:  # As `fuzz.generate`, which is how the tests import it.
    from .. import array_prelude as prelude
else:
    import array_prelude as prelude

COMMON_DTYPES = [*["float64"] * 7, *["int64"] * 4, *["float32", "int32", "uint8"] * 2, *INTEGERS]
HELPERS = {
    "blend": "def blend(u, v):\n    return u * 0.5 + v if u > v else v - u",
    "fetch": "def fetch(items, at):\n    return items[at]",
    "put": "def put(items, at, value):\n    items[at] = value",
}
STARTS = {
    "total": ["0", "0", "0", "np.int64(0)", "np.uint64(0)", "np.int32(1)", "k"],
    "mass": ["0.0", "0.0", "0", "np.float32(0)", "x"],
    "best": ["-INF", "0", "0", "0.0", "5"],
    "count": ["0"],
    "last": ["0", "0.0", "None"],
}
# The first leave the types alone, so code that was compiled for the steady calls meets them.
MILD = "edge,edge,edge,edge,overlap,overlap,overlap,edges,mixed,wide,same,short,overlap edge"
HARSH = "dtype,dtype,layout,layout,layout,rare,container,frozen,step,step,factor,factor,rank"
HARSH += ",dtype edge,dtype overlap,layout edge,layout short,container edge,container frozen"
SETTINGS = "all=ignore all=ignore all=raise all=warn under=raise under=warn over=raise".split()
SETTINGS += ["invalid=raise", "divide=raise over=ignore", "warnings=error"]
TRIES = 6


class ArrayWriter(Expressions):
    def __init__(self, chance, is_simple):
        super().__init__(chance, is_simple)
        self.lines = []  # A hole is None.
        self.holes = []  # Each one's place, indentation, and the writer that knows its scope.
        self.results = []
        self.starts = {name: self.pick(*options) for name, options in STARTS.items()}
        self.depth = 1 if is_simple else self.pick(1, 1, 1, 2, 2, 2, 3)
        self.arrays = self.choose_arrays()
        self.descriptions = [str(it) for it in self.arrays]
        self.parameters = ", ".join([*[it.name for it in self.arrays], "n, m, p, k, x"])
        self.sizes = self.pick(2, 3, 3, 4, 5, 9 if self.depth < 3 else 2), self.pick(2, 3)
        self.longest = (300 if is_simple else 150, 30, 10)[self.depth - 1]
        # Some get hot by their calls, and the rest by their iterations.
        self.repeats = 104 if self.odds(0.15) else 6
        length = (6, 3, 3) if self.repeats > 100 else (chance.randint(40, 70), 18, 9)
        self.steady = f"{chance.randrange(1000)} {length[self.depth - 1]}"

    def choose_arrays(self):
        has_containers = self.odds(0.14)
        dtypes = COMMON_DTYPES + ["bool", "complex128"] * (not has_containers)
        dtypes += ["complex128", "bool"] * (not has_containers and not self.is_simple)
        main, arrays = self.pick(*dtypes), []
        variety = self.pick(0, 0, 0.4) if self.is_simple else self.pick(0, 0.5, 1)
        for name in ["out", "a", "b", "out2"][: self.pick(2, 3, 3, 4)]:
            dtype = self.pick(*dtypes) if self.odds(variety) else main
            axes, form = "nmp"[: self.depth], self.pick("plain", "plain", "owner")
            if name != "a" and self.depth > 1 and self.odds(0.4):
                axes = self.pick("n", "m", "mn", "nm", "mp" if self.depth > 2 else "n")
            if has_containers:
                form = self.pick(*prelude.CONTAINERS[: 4 if self.is_simple else 5])
            elif not self.is_simple and self.odds(0.25):
                form = self.pick(*prelude.LAYOUTS)
            elif not self.is_simple and self.odds(0.03):
                form = self.pick(*prelude.RARE_FORMS)
            elif not self.is_simple and self.odds(0.03):
                dtype = self.pick(*prelude.RARE_DTYPES)
            if has_containers and len(axes) > 1:
                form = self.pick("memoryview", "strided-memoryview")
            style = self.pick("small", "small", "small", "mixed")
            arrays.append(Array(name, dtype, axes, form, style, name.startswith("out")))
        if not self.is_simple and self.odds(0.35):
            arrays.append(Array("idx", self.pick("int64", *INTEGERS), "n", style="indices"))
        return arrays

    def add(self, indent, *lines):
        self.lines += ["    " * indent + it for it in lines]

    def add_holes(self, indent, count):
        for _ in range(count):
            self.holes.append((len(self.lines), indent, self))
            self.lines.append(None)

    def inner_scope(self):
        inner = copy.copy(self)
        for name in "arrays", "counters", "offsets", "scalars":
            setattr(inner, name, copy.copy(getattr(self, name)))
        return inner

    def extent(self, axis):
        options = [axis]
        for it in self.arrays:
            if it.axes[0] == axis:
                options.append(f"len({it.name})")
            if axis in it.axes and it.form not in prelude.CONTAINERS:
                options.append(f"{it.name}.shape[{it.axes.index(axis)}]")
                options += [f"{it.name}.size"] * (it.axes == axis)
        return self.pick(axis, *options)

    def counted(self, axis):
        """A range along an axis."""
        end = self.extent(axis)
        options = [(end, [])] * 5
        options += [(f"1, {end} - 1", ["+ 1", "- 1"])] * 2 + [(f"1, {end}", ["- 1"])]
        options += [(f"{end} - k", ["+ k"]), (f"{end} - 1", ["+ 1"])]
        if axis == "n":
            options.append((f"2, {end} - 2", ["+ 1", "- 1", "+ 2", "- 2"]))
        if not self.is_simple or self.odds(0.15):
            options += [(f"{end} - 1, -1, -1", []), (f"0, {end} - 1, 2", ["+ 1"])]
            options += [(f"0, {end}, k", []), (f"np.int64({end})", [])]
        if axis != "n":
            options += [(f"i % {axis}", []), (f"i, {end}", []), (str(min(self.sizes[0], 3)), [])]
            options += [("-1, 2", [])]
        bounds, self.offsets[axis] = self.pick(*options)
        return f"range({bounds})"

    def bind(self, name, array):
        """Name an item of an array, which is a row unless the array has one dimension."""
        if array.axes[1:]:
            self.arrays.append(replace(array, name=name, axes=array.axes[1:]))
        else:
            self.scalars[name] = array.kind
        self.results.append(name)
        return name

    def loop(self, level, indent):
        axis, counter = "nmp"[level], "ijh"[level]
        sources = [it for it in self.arrays if it.axes[0] == axis]
        sources = [it for it in sources if not it.axes[1:] or "memoryview" not in it.form]
        inner, roll = self.inner_scope(), 0 if self.is_simple else self.chance.random()
        inner.counters[axis] = counter
        first, second = f"u{level}", f"v{level}"
        if roll < 0.62 or not sources:
            self.add(indent, f"for {counter} in {inner.counted(axis)}:")
        elif roll < 0.7:
            self.add(indent, f"{counter} = -1", f"while {counter} < {self.extent(axis)} - 1:")
            self.add(indent + 1, f"{counter} += 1")
        else:
            one, two = self.pick(*sources), self.pick(*sources)
            names, items = inner.bind(first, one), one.name
            if self.odds(0.4):
                names, items = f"({names}, {inner.bind(second, two)})", f"zip({items}, {two.name})"
            if roll < 0.88:
                self.add(indent, f"for {counter}, {names} in enumerate({items}):")
            else:
                self.add(indent, f"{counter} = -1", f"for {names} in {items}:")
                self.add(indent + 1, f"{counter} += 1")
        self.results.append(counter)
        inner.body(level, indent + 1, sources)

    def body(self, level, indent, sources):
        if self.is_simple:
            return self.add_holes(indent, self.pick(1, 1, 2, 2, 3))
        if (tables := [it for it in sources if it.axes[1:]]) and self.odds(0.5):
            table, row = self.pick(*tables), f"row{level}"
            item = f"{table.name}[{'ijh'[level]}]"
            if table.axes[1:] == "m" and self.sizes[0] < 5 and self.odds(0.5):
                names = [f"e{it}" for it in range(self.sizes[0])]
                self.scalars |= dict.fromkeys(names, table.kind)
                self.add(indent, f"{', '.join(names)} = {item}")
            else:
                self.add(indent, f"{self.bind(row, table)} = {item}")
        if self.odds(0.15):
            self.add(indent, "meddle()")
        if level + 1 < self.depth:
            self.add_holes(indent, self.pick(0, 0, 1))
            self.loop(level + 1, indent)
            self.inner_scope().add_holes(indent, self.pick(0, 0, 1))
        else:
            self.add_holes(indent, self.pick(1, 2, 2, 3, 4))

    def target(self):
        array = self.pick(*[it for it in self.arrays if it.is_output])
        kind = array.kind if self.odds(0.9 if self.is_simple else 0.7) else self.pick(*"biiffc")
        return self.element(array), kind, lambda: self.value(kind, self.pick(1, 1, 2, 2, 3))

    def store(self):
        target, kind, value = self.target()
        roll = self.chance.random()
        if roll < 0.55:
            return [f"{target} = {value()}"]
        if roll < 0.78:
            operators = {"b": "& | ^ +", "i": "+ + - * & | ^ // %"}.get(kind, "+ + - * /")
            return [f"{target} {self.pick(*operators.split())}= {value()}"]
        lines = [f"if {self.condition()}:", f"    {target} = {value()}"]
        other = value() if self.odds(0.5) else self.operand(kind, 0)
        return lines if roll < 0.83 else [*lines, "else:", f"    {target} = {other}"]

    def reduction(self):
        """No expression reads an accumulator, so it grows by a bounded factor at most."""
        kind = self.any_kind()
        if self.is_simple and self.odds(0.8):
            kind = "i" if any(it.kind == "i" for it in self.arrays) else "b"
        it = self.value(kind, self.pick(0, 0, 1, 2))
        options = [
            [f"count += {self.comparison(0)}"],
            [f"if {self.condition()}:", "    count += 1"],
        ]
        name = "total" if kind in "bi" else "mass"
        options += [[f"{name} += {it}"]] * 3 + [[f"{name} = {it} + {name}"], [f"{name} -= {it}"]]
        options += [[f"if {self.condition()}:", f"    {name} += {it}"]]
        if kind in "bi":
            options += [[f"total {self.pick('^', '^', '|', '&')}= {it}"], [f"total += int({it})"]]
        if kind != "b":
            pair = self.pick(f"best, {it}", f"{it}, best")
            options += [[f"best = {function}({pair})"] for function in ("min", "max")]
            options += [[f"if {it} {self.pick('>', '<', '>=')} best:", f"    best = {it}"]]
        if not self.is_simple:
            options += [[f"{name} = ({name} * 3 + {it}) % 101"], [f"mass = mass * 0.5 + {it}"]]
            options += [[f"{name} += {it}", f"{self.element(self.arrays[0])} = {name}"]]
        return self.pick(*options)

    def oddity(self):
        one, two = self.element(self.arrays[0]), self.element(self.arrays[0])
        source, value = self.pick(*self.arrays), self.value(self.any_kind(), 1)
        item, at = self.element(source), self.counters.get("n", "0")
        errors = self.pick("IndexError", "(ArithmeticError, ValueError)", "Exception")
        risky = self.pick(self.store(), [f"last = {source.name}[{at} + k]"])
        guarded = [f"    {it}" for it in risky]
        setting = f"{self.pick('all', 'over', 'under')}={self.pick('ignore', 'raise', 'warn')!r}"
        identity = self.pick("alias is last", "last in [last]", "[alias] == [last]")
        shift = f"{source.name}[({at} + d) % n]" if source.axes == "n" else f"{item} * d"
        small = self.pick("3", "-1, 2", "2", "0", f"{self.leaf('i')} % 3")
        window = [f"for d in range({small}):", f"    mass += {shift}"]
        nested = ["for e in range(-1, 2):", *[f"    {it}" for it in window]]
        nested[-1] += " * e"
        return self.pick(
            [f"{one}, {two} = {two}, {one}"],
            [f"if {self.condition()}:", "    continue"],
            [f"if {item} {self.pick('> 100', '!= ' + item, '== 0', '< -4')}:", "    break"],
            [
                f"if {at} > 30 and {self.condition()}:",
                self.pick("    break", f"    return {value}"),
            ],
            [
                "try:",
                *guarded,
                f"except {errors} as error:",
                "    count += 1",
                "    last = str(error)",
            ],
            [f"last = {value}", "alias = last", f"count += {identity}"],
            [f"if {self.condition()}:", f"    last = {value}", "else:", f"    last = {item}"],
            [f"last = {value} if {self.condition()} else {self.constant(self.pick(*'bifc'))}"],
            [f"{one} = last or 1", f"last = {item}"],
            [f"put(out, ({one[4:-1].replace('][', ', ')}), {value})"],
            [f"last = fetch({source.name}, {self.index(source.axes[0])})"],
            self.pick(window, window, nested, [f"with np.errstate({setting}):", *guarded]),
        )

    def statement(self, name, is_last):
        """Its lines, and the kind of value that it gives to `name`, if any."""
        roll = self.chance.random()
        if not is_last and roll < 0.3:
            kind = self.any_kind() if self.is_simple or self.odds(0.6) else self.pick(*"biffc")
            return [f"{name} = {self.value(kind, self.pick(0, 1, 2))}"], kind
        if not self.is_simple and self.odds(0.3):
            return self.oddity(), None
        return self.reduction() if self.odds(0.3) else self.store(), None

    def outline(self):
        if self.arrays[1].form not in prelude.CONTAINERS and self.odds(0.3):
            self.add(1, f"{', '.join(self.arrays[1].axes)}, = a.shape")
        self.loop(0, 1)
        if not self.is_simple and self.odds(0.3):
            model = self.pick(*self.arrays[:2])
            made = [f"np.zeros(({', '.join(model.axes)},), {model.dtype!r})"]
            made += [f"{model.name}.copy()"] * (model.name == "out")
            text = made[0] if model.form in prelude.CONTAINERS else self.pick(*made)
            self.add(1, f"work = {text}")
            later = self.inner_scope()
            later.arrays.append(replace(model, name="work", form="owner", is_output=True))
            later.loop(0, 1)
            self.results.append("work")

    def source(self, results=()):
        body = "\n".join(it or "" for it in self.lines)
        used = [name for name in self.starts if name in body]
        lines = [text for name, text in HELPERS.items() if f"{name}(" in body]
        lines += [f"def subject({self.parameters}):"]
        lines += [f"    {name} = {self.starts[name]}" for name in used]
        returned = "locals()" if results is None else f"[{', '.join([*used, *results])}]"
        return "\n".join([*lines, body, f"    return {returned}"])

    def is_quiet(self, results=()):
        names = dict(vars(prelude))
        arguments, _ = prelude.make_arguments(self.descriptions, self.sizes, self.steady)
        try:
            with warnings.catch_warnings(action="error"):
                exec(self.source(results), names)
                names["subject"](*arguments)
        except Exception:
            return False
        return True

    def fill(self, is_careful):
        for place, indent, _ in self.holes:
            self.lines[place] = "    " * indent + "pass"
        for number, (place, indent, scope) in enumerate(self.holes):
            name, blank = f"t{number}", self.lines[place]
            is_last = all(it is not scope for *_, it in self.holes[number + 1 :])
            for _ in range(TRIES):
                lines, kind = scope.statement(name, is_last)
                self.lines[place] = "\n".join("    " * indent + it for it in lines)
                if not is_careful or self.is_quiet():
                    if kind:
                        scope.scalars[name] = kind
                        self.results.append(name)
                    break
            else:
                self.lines[place] = blank

    def trial(self, variation):
        length = self.chance.randint(0, min(40, self.longest))
        if self.odds(0.12):
            length = self.chance.randint(self.longest // 2, self.longest)
        setting = self.pick(*SETTINGS) if self.odds(0.4) else ""
        return f"{self.chance.randrange(1000)} {length} {variation} {setting}".strip()

    def trials(self):
        mild, harsh = MILD.split(","), HARSH.split(",")
        if "    meddle()" in "".join(self.lines):
            mild += ["meddle"] * 8
        if self.depth > 1:
            mild += ["inner"] * 2
        if self.arrays[0].form in prelude.CONTAINERS:
            harsh += ["released", "container", "frozen"]
        lengths = range(41) if self.is_simple else [0, 1, 2]
        first = [f"{self.chance.randrange(1000)} {it}" for it in lengths]
        first += map(self.trial, self.chance.choices(mild, k=40 if self.is_simple else 24))
        self.chance.shuffle(first)
        later = self.chance.choices(harsh, k=14) + self.chance.choices(mild, k=2)
        self.chance.shuffle(later)
        return [*first, *map(self.trial, later), self.steady]

    def program(self):
        self.outline()
        self.fill(is_careful=self.odds(0.92))
        results = list(dict.fromkeys(self.results))
        if self.odds(0.6 if self.is_simple else 0.3) or not self.is_quiet(results):
            results = [it for it in results if it == "work"]
        elif not self.is_simple and self.odds(0.3):
            results = None
        arguments = [self.descriptions, self.sizes, self.steady, self.repeats, self.trials()]
        return f"{self.source(results)}\ndrive(subject, {', '.join(map(repr, arguments))})\n"


def program(seed):
    """One in three is a single loop of the kind that can be vectorized."""
    return ArrayWriter(random.Random(seed), seed % 3 == 0).program()
