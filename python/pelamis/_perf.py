"""Turns on the files that `--perf` writes."""


def start() -> None:
    """Describe all code that is compiled from now on. Raises UsageError if no file can be made."""
