"""Writes results as Markdown tables.

Usage: python tables.py RESULTS.json
"""

import sys
from pathlib import Path

from results import METRICS, Results, Row, best, load, ratio, summary


def report(results: Results) -> str:
    baseline, *others = results["runners"]
    runners = ", ".join(f"{name} ({version})" for name, version in results["runners"].items())
    parts = [
        f"Runners: {runners}.\n"
        f"Processor: {results['processor']}. Rounds: {results['rounds']}. "
        f"Scale: {results['scale']:g}.\n"
        f"Times are speed-ups over {baseline}, and memory is a multiple of its peak."
    ]
    for name, rows in results["sets"].items():
        parts += [f"### {name}", set_table(rows, baseline, others)]
    if results["hello"]:
        parts += ["### Hello world", hello_table(results["hello"], baseline)]
    return "\n\n".join(parts)


def set_table(rows: dict[str, Row], baseline: str, others: list[str]) -> str:
    columns = [(runner, metric) for metric in METRICS for runner in others]
    titles = [f"{METRICS[metric]}, {runner}" for runner, metric in columns]
    lines = [["Benchmark", f"{baseline}, s", *titles]]
    for name, row in rows.items():
        ratios = [number(ratio(row, *column)) for column in columns]
        lines.append([name, number(best(row[baseline], "total")), *ratios])
    summaries = [summary(rows, *column) for column in columns]
    lines.append(["**Geometric mean**", "", *(number(mean) for mean, _ in summaries)])
    lines.append(["**Worst**", "", *(number(worst) for _, worst in summaries)])
    return markdown(lines)


def hello_table(row: Row, baseline: str) -> str:
    lines = [["Runner", "ms", f"ms more than {baseline}", "Peak MiB"]]
    base = best(row[baseline], "total")
    for runner, cell in row.items():
        own = best(cell, "total")
        extra = (own - base) * 1000 if own and base else None
        figures = own and own * 1000, extra, best(cell, "memory")
        lines.append([runner, *(number(figure, digits=1) for figure in figures)])
    return markdown(lines)


def number(value: float | None, digits: int = 2) -> str:
    return "failed" if value is None else f"{value:.{digits}f}"


def markdown(lines: list[list[str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    first, *rest = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    return "\n".join(
        "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, rest)]) + " |"
        for name, *cells in [lines[0], rule, *lines[1:]]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(report(load(Path(sys.argv[1]))))
