"""Writes the results of `numeric.py` as Markdown."""

from statistics import geometric_mean
from typing import NamedTuple

from results import Row, best
from tables import markdown, number

# The runners.
PYTHON, PELAMIS, SCALAR, PEER = "CPython", "Pelamis", "Pelamis without vectors", "Numba"


class Column(NamedTuple):
    """One runner's milliseconds, or their ratio to another's."""

    title: str
    metric: str
    runner: str
    over: str = ""
    lower_is_better: bool = False

    def figure(self, row: Row) -> float | None:
        own = best(row[self.runner], self.metric)
        unit = best(row[self.over], self.metric) if self.over else 0.001
        return own / unit if own and unit else None

    def cells(self, rows: list[Row]) -> list[str]:
        """One for each row, then the geometric mean and the worst."""
        figures = [self.figure(row) for row in rows]
        known = [figure for figure in figures if figure]
        if not self.over:
            summary = ["", ""]
        elif len(known) < len(figures):
            summary = [number(None)] * 2  # Leaving out a failure would flatter both.
        else:
            worst = max(known) if self.lower_is_better else min(known)
            summary = [rounded(geometric_mean(known)), rounded(worst)]
        return [*map(rounded, figures), *summary]


KERNEL_COLUMNS = [
    Column("CPython, ms", "steady", PYTHON),
    Column("Numba, ms", "steady", PEER),
    Column("Pelamis, ms", "steady", PELAMIS),
    Column("Pelamis / Numba", "steady", PELAMIS, PEER, lower_is_better=True),
    Column("CPython / Pelamis", "steady", PYTHON, PELAMIS),
    Column("Vectorizer off / on", "steady", SCALAR, PELAMIS),
    Column("First call: Numba, ms", "first", PEER),
    Column("First call: Pelamis, ms", "first", PELAMIS),
    Column("First call: Numba / Pelamis", "first", PEER, PELAMIS),
]
WHOLE_ARRAY_COLUMNS = [
    Column("Steady: CPython, ms", "steady", PYTHON),
    Column("Steady: CPython / Pelamis", "steady", PYTHON, PELAMIS),
    Column("Whole process: CPython, ms", "total", PYTHON),
    Column("Whole process: CPython / Pelamis", "total", PYTHON, PELAMIS),
]


def rounded(figure: float | None) -> str:
    return number(figure, digits=0 if figure and figure >= 100 else 2)


def table(rows: dict[str, Row], columns: list[Column]) -> str:
    ran = {"", *next(iter(rows.values()))}
    cells = [["Benchmark", *rows, "**Geometric mean**", "**Worst**"]] + [
        [column.title, *column.cells(list(rows.values()))]
        for column in columns
        if {column.runner, column.over} <= ran
    ]
    return markdown([list(line) for line in zip(*cells, strict=True)])


def verdict(rows: dict[str, Row], numba_differs: list[str]) -> str:
    """What the comparison of the results showed, if every process gave one."""
    runners = next(iter(rows.values()))
    if any(cell["error"] for row in rows.values() for cell in row.values()):
        return "Some runs failed."
    if PYTHON not in runners:
        return "Pelamis's values equal Numba's bit for bit. CPython was skipped."
    text = "Pelamis's results equal CPython's bit for bit, with the same types."
    if numba_differs:
        return f"{text} Numba's values differ on {', '.join(numba_differs)}."
    return f"{text} Numba's values equal them too." if PEER in runners else text
