"""Has the workers of `multiprocessing` accelerated whenever their parent is."""


def follow() -> None:
    """Called by each `enable()` that takes effect."""
