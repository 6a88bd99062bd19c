"""Draws results as bars that start at the baseline, on a log scale, so losses point the other way.

Usage: python chart.py RESULTS.json CHART.svg
"""

# Only `make bench-chart` installs matplotlib.
# mypy: disable-error-code="import-not-found"

import sys
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from results import METRICS, Results, load, ratio, summary

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
WORSE = "#fbe4e1"
TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]
SPARSE_TICKS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]


class Line(NamedTuple):
    label: str
    ratios: dict[tuple[str, str], float | None]  # By runner and metric.
    is_mean: bool = False


def lines_of(results: Results, runners: list[str]) -> list[Line]:
    keys = [(runner, metric) for runner in runners for metric in METRICS]
    lines = []
    for set_name, rows in results["sets"].items():
        means = {key: summary(rows, *key)[0] for key in keys}
        lines.append(Line(f"{set_name}, geometric mean", means, is_mean=True))
        lines += [Line(name, {key: ratio(row, *key) for key in keys}) for name, row in rows.items()]
    return lines


def draw_panel(axes: Axes, lines: list[Line], colours: dict[str, str], metric: str) -> None:
    height = 0.8 / len(colours)
    values = [1.0]
    for position, line in enumerate(lines):
        weight = "bold" if line.is_mean else "normal"
        if line.is_mean:
            axes.axhline(position - 0.5, color="black", linewidth=0.6)
        for index, (runner, colour) in enumerate(colours.items()):
            y = position - 0.4 + (index + 0.5) * height
            value = line.ratios[runner, metric]
            end = value or 1
            values.append(end)
            axes.barh(y, end - 1, height, left=1, color=colour)
            axes.annotate(
                f"{value:.{2 if value < 10 else 0}f}" if value else "failed",
                (end, y),
                (-2 if end < 1 else 2, 0),
                textcoords="offset points",
                ha="right" if end < 1 else "left",
                va="center",
                size=7,
                weight=weight,
            )

    margin = max(1.5, (max(values) / min(values)) ** 0.16)  # Room for the figures.
    low, high = min(values) / margin, max(values) * margin
    worse = (1, high) if metric == "memory" else (low, 1)
    ticks = [tick for tick in (TICKS if high / low < 200 else SPARSE_TICKS) if low <= tick <= high]
    axes.axvspan(*worse, color=WORSE, zorder=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(low, high), ylim=(len(lines) - 0.5, -0.5), axisbelow=True)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.tick_params(length=0, labeltop=True)
    axes.grid(axis="x", color="#dddddd", linewidth=0.5)
    axes.set_title(f"{METRICS[metric]}, {'multiple' if metric == 'memory' else 'speed-up'}")


def draw(results: Results, path: Path) -> None:
    baseline, *runners = results["runners"]
    if not results["sets"] or not 1 <= len(runners) <= len(COLOURS):
        sys.exit(f"a chart needs a benchmark, and 1 to {len(COLOURS)} runners beside the baseline")
    lines, colours = lines_of(results, runners), dict(zip(runners, COLOURS, strict=False))
    matplotlib.rc("font", size=9)
    # Text stays text, and the same results give the same file.
    matplotlib.rc("svg", fonttype="none", hashsalt="pelamis")
    inches = 1.2 + len(lines) * (0.06 + 0.11 * len(runners))
    figure = Figure(figsize=(10, inches), layout="constrained")
    panels = figure.subplots(1, len(METRICS), sharey=True, width_ratios=[3, 3, 2])
    for axes, metric in zip(panels, METRICS, strict=True):
        draw_panel(axes, lines, colours, metric)
    panels[0].set_yticks(range(len(lines)), [line.label for line in lines])
    for label, line in zip(panels[0].get_yticklabels(), lines, strict=True):
        label.set_fontweight("bold" if line.is_mean else "normal")

    names = {name: f"{name} ({version})" for name, version in results["runners"].items()}
    keys = [Patch(color=colour, label=names[runner]) for runner, colour in colours.items()]
    keys.append(Patch(color=WORSE, label=f"worse than {names[baseline]}"))
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(load(Path(sys.argv[1])), Path(sys.argv[2]))
