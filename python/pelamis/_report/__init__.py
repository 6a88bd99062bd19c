"""The report: where the time went, and what held the code back."""


def start() -> None:
    """Measure where the time goes, from now on, and forget any earlier measurement."""


def finish(*, colour: bool | None = None) -> None:
    """Stop measuring, and print the report to standard error.

    By default it is in colour on a terminal. `NO_COLOR` always wins.
    """
