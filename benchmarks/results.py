"""The shape of the JSON file, and the ratios that follow from it."""

import json
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import TypedDict

METRICS = {"steady": "Steady", "total": "Whole process", "memory": "Peak memory"}


class Cell(TypedDict):
    """One benchmark under one runner."""

    samples: dict[str, list[float]]  # For each metric, the seconds or MiB of each process.
    iterations: list[list[float]]  # For each process, the seconds of each, to show the warm-up.
    error: str


Row = dict[str, Cell]  # By runner. The first is the baseline.


class Results(TypedDict):
    processor: str
    rounds: int
    scale: float
    runners: dict[str, str]  # Each one's interpreter and version.
    sets: dict[str, dict[str, Row]]
    hello: Row


def new_cell() -> Cell:
    return {"samples": {}, "iterations": [], "error": ""}


def record(cell: Cell, **figures: float) -> None:
    for metric, figure in figures.items():
        cell["samples"].setdefault(metric, []).append(figure)


def load(path: Path) -> Results:
    results: Results = json.loads(path.read_text())
    return results


def save(results: Results, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results) + "\n")


def best(cell: Cell, metric: str) -> float | None:
    """The least over the rounds, since noise only adds. None if any round failed."""
    return None if cell["error"] else min(cell["samples"][metric])


def ratio(row: Row, runner: str, metric: str) -> float | None:
    """A speed-up over the baseline, or for memory a multiple of it."""
    base, own = best(next(iter(row.values())), metric), best(row[runner], metric)
    if not base or not own:
        return None
    return own / base if metric == "memory" else base / own


def summary(rows: dict[str, Row], runner: str, metric: str) -> tuple[float | None, float | None]:
    """The geometric mean and the worst ratio. Leaving out a failure would flatter both."""
    ratios = [each for row in rows.values() if (each := ratio(row, runner, metric))]
    if len(ratios) < len(rows):
        return None, None
    return geometric_mean(ratios), max(ratios) if metric == "memory" else min(ratios)


def failures(results: Results) -> list[str]:
    rows = [item for rows in results["sets"].values() for item in rows.items()]
    return failures_in([*rows, ("hello", results["hello"])])


def failures_in(rows: Iterable[tuple[str, Row]]) -> list[str]:
    return [
        f"{name} failed under {runner}: {cell['error']}"
        for name, row in rows
        for runner, cell in row.items()
        if cell["error"]
    ]
