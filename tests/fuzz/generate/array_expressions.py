"""Writes expressions over the elements of arrays.

A kind is a letter, as in a dtype: "b" for truth values, "i" for integers of either sign, "f" for
floats and "c" for complex numbers. Exponents and shift counts are bounded, since the operands can
be Python's own integers.
"""

from dataclasses import dataclass

INTEGERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64".split()
COMPARISONS = "< <= > >= == !=".split()
CONSTANTS = {
    "b": ["True", "False"],
    "i": "1 1 2 2 3 4 5 7 k k 0 (-1) 100 127 255 256 65536 2**31 2**63".split(),
    "f": "0.5 2.0 0.25 1.5 0.1 3.0 x x x (-1.0) 0.0 (-0.0) 1e30 1e-30 INF".split(),
    "c": ["1j", "(0.5 - 2j)"],
}
FLOAT_FUNCTIONS = (
    "np.sqrt np.sqrt np.abs np.exp np.log np.sin np.cos np.tanh np.floor np.ceil float float"
    " np.float64 np.float32 math.sqrt math.exp math.log math.sin math.cos math.tanh math.fabs"
).split()
FLOAT_PAIRS = "np.arctan2 np.hypot math.atan2 math.hypot math.copysign blend".split()
TESTS = "np.isnan np.isinf np.isfinite math.isnan math.isinf math.isfinite bool np.bool_".split()
NARROWER = {"b": "b", "i": "iiiiiiib", "f": "fffffiib", "c": "cccfi"}


@dataclass(frozen=True)
class Array:
    name: str
    dtype: str
    axes: str
    form: str = "plain"
    style: str = "small"
    is_output: bool = False  # An input can hold objects, which stores could grow without limit.

    @property
    def kind(self):
        return "i" if "int" in self.dtype or "long" in self.dtype else self.dtype[0]

    def __str__(self):
        return f"{self.name} {self.dtype} {self.axes} {self.form} {self.style}"


class Expressions:
    """A simple writer keeps to what a vectorizer could take."""

    def __init__(self, chance, is_simple):
        self.chance, self.is_simple = chance, is_simple
        self.arrays = []  # With the rows that are in scope.
        self.counters = {}  # The variable that runs along each axis.
        self.offsets = {}  # For each axis, what the loop's bounds leave room to add.
        self.scalars = {}  # The kind of each variable.

    def pick(self, *options):
        return self.chance.choice(options)

    def odds(self, probability):
        return self.chance.random() < probability

    def index(self, axis):
        if not (counter := self.counters.get(axis)):
            return self.pick("0", "0", "1", "-1", "k")
        if self.offsets.get(axis) and self.odds(0.5):
            return f"{counter} {self.pick(*self.offsets[axis])}"
        if self.odds(0.97 if self.is_simple else 0.7):
            return counter
        options = [f"{axis} - 1 - {counter}", f"{counter} - 1", f"-1 - {counter}", "0", "-1"]
        options += [f"{counter} - k", f"({counter} + k) % {axis}", f"{counter} // 2"]
        if axis == "n" and any(it.name == "idx" for it in self.arrays):
            options += [f"idx[{counter}]"] * 6
        return self.pick(*options, f"np.int64({counter})")

    def element(self, array):
        indices = [self.index(axis) for axis in array.axes]
        if len(indices) == 2 and self.odds(0.04):
            return f"{array.name}[{self.pick('ORIGIN', 'CORNER')}]"
        separator = "][" if array.form not in ("memoryview", "cast") and self.odds(0.25) else ", "
        return f"{array.name}[{separator.join(indices)}]"

    def leaf(self, kind):
        arrays = [it for it in self.arrays if it.kind == kind]
        arrays = arrays or [it for it in self.arrays if it.kind in NARROWER[kind]]
        names = [name for name, it in self.scalars.items() if it == kind]
        if names and self.odds(0.35):
            return self.pick(*names)
        if kind == "i" and self.counters and self.odds(0.06 if arrays else 0.4):
            return self.pick(*self.counters.values())
        if arrays:
            return self.element(self.pick(*arrays))
        if kind == "b":
            return self.comparison(0)
        return f"int({self.element(self.pick(*self.arrays))})"

    def constant(self, kind):
        text = self.pick(*CONSTANTS[kind])
        return f"({text})" if "**" in text else text

    def operand(self, kind, depth):
        """A second operand, which may be of a narrower kind."""
        kind = self.pick(*NARROWER[kind]) if self.odds(0.2 if self.is_simple else 0.8) else kind
        return self.constant(kind) if self.odds(0.35) else self.value(kind, depth)

    def any_kind(self):
        return self.pick(*[it.kind for it in self.arrays])

    def comparison(self, depth):
        kind = self.any_kind()
        left = self.value(kind, depth)
        right = self.operand(kind if self.odds(0.7) else self.pick("i", "f"), depth)
        return f"({left} {self.pick(*COMPARISONS)} {right})"

    def condition(self):
        if self.odds(0.75):
            return self.comparison(self.pick(0, 0, 1))
        return self.value(self.pick("b", "b", self.any_kind()), 1)

    def value(self, kind, depth):
        if depth <= 0 or self.odds(0.12):
            return self.leaf(kind)
        if kind == "b":
            return self.truth(depth - 1)
        operands = [self.value(kind, depth - 1), self.operand(kind, depth - 1)]
        self.chance.shuffle(operands)
        left, right = operands
        roll = self.chance.random()
        if roll < (0.65 if self.is_simple else 0.45):
            extra = "& | ^" if kind == "i" else "/ *"
            return f"({left} {self.pick(*f'+ + - * {extra}'.split())} {right})"
        if roll < (0.8 if self.is_simple else 0.6):
            return self.selection(left, right)
        return {"i": self.integer, "f": self.real, "c": self.complex}[kind](depth - 1, right)

    def selection(self, left, right):
        if self.odds(0.5):
            return f"({left} if {self.condition()} else {right})"
        return (
            f"{self.pick('min', 'max', 'min', 'max', 'np.minimum', 'np.maximum')}({left}, {right})"
        )

    def truth(self, depth):
        left, roll = self.comparison(depth), self.chance.random()
        if roll < 0.35:
            return left
        if roll < 0.7:
            operator = self.pick("&", "|", "^", "and", "or", "+", "*", "==")
            return f"({left} {operator} {self.value('b', depth)})"
        if roll < 0.8:
            return f"({self.pick('not ', 'not ', '~')}{self.value('b', depth)})"
        if roll < 0.85:
            return f"(1 < {self.value(self.any_kind(), depth)} <= {self.operand('i', 0)})"
        return f"{self.pick(*TESTS)}({self.value(self.any_kind(), depth)})"

    def integer(self, depth, other):
        it, source = self.value("i", depth), self.value(self.any_kind(), depth)
        count = self.pick("1", "2", "3", "7", "33", f"({other} & 7)", f"({other} % 70)")
        options = [f"({it} >> {count})", f"({it} << {count})", f"(-{it})", f"(~{it})", f"abs({it})"]
        options += [f"int({source})", f"np.{self.pick(*INTEGERS)}({source})", f"np.int64({it})"]
        options += [f"({it} // {other})", f"({it} % {other})"]
        if self.is_simple:
            return self.pick(*options)
        name = self.pick(*self.arrays).name
        size = self.pick(f"len({name})", f"{name}.size", f"{name}.ndim", f"{name}.shape[-1]")
        options += [f"({it} ** {self.pick('2', '3', '0', f'({other} % 4)')})", f"(+{it})", size]
        options += [f"{self.pick('math.floor', 'math.ceil', 'round', 'np.abs')}({source})"]
        options += [f"TABLE[{it}]", f"divmod({it}, {other})[{self.pick(0, 1)}]"]
        return self.pick(*options, f"np.uint8({source})", f"{it}.{self.pick('real', 'imag')}")

    def real(self, depth, other):
        it, source = self.value("f", depth), self.value(self.any_kind(), depth)
        options = [f"(-{it})", f"abs({source})", f"({source} / {other})", f"({it} ** 2)"]
        if self.is_simple:
            function = self.pick("np.sqrt", "math.sqrt", "np.abs", "np.floor", "np.ceil", "float")
            cast = self.pick("np.float32", "np.float64")
            return self.pick(*options, f"{function}({source})", f"{cast}({source})")
        if self.odds(0.45):
            return f"{self.pick(*FLOAT_FUNCTIONS)}({self.pick(it, source)})"
        exponent = self.pick("0.5", "3", "-1", "1.5", f"({other} % 4)")
        options += [f"({it} // {other})", f"({it} % {other})", f"({it} ** {exponent})", f"(+{it})"]
        options += [f"{self.pick(*FLOAT_PAIRS)}({source}, {other})"] * 3
        return self.pick(*options, *[f"{self.value('c', depth)}.{it}" for it in ("real", "imag")])

    def complex(self, depth, other):
        it = self.value("c", depth)
        parts = f"{self.value('f', depth)}, {self.operand('f', 0)}"
        function = self.pick("complex", "np.complex128", "np.sqrt", "np.exp", "-", "+")
        options = [f"complex({parts})", f"{function}({it})", f"({it} ** 2)", f"({it} / {other})"]
        return self.pick(*options, f"{it}.conjugate()")
