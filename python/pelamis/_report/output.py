"""Writes the report without changing how the program ends."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

_STANDARD_ERROR = 2


def write(text: str, stream: TextIO | None) -> None:
    """Text that the stream cannot take is lost."""
    is_standard = stream is sys.__stderr__
    if stream is None:
        return
    with suppress(OSError, ValueError), _surviving_broken_pipes():
        if is_standard:
            _write_beside(text, stream)
        else:
            print(text, end="", file=stream, flush=True)


def _write_beside(text: str, stderr: TextIO) -> None:
    """Text that stuck in the program's own buffer would make Python exit with status 120."""
    with suppress(ValueError):  # The program may have closed it, or wrapped its buffer anew.
        stderr.flush()
    with open(
        _STANDARD_ERROR, "w", encoding=stderr.encoding, errors="backslashreplace", closefd=False
    ) as ours:
        ours.write(text)


@contextmanager
def _surviving_broken_pipes() -> Iterator[None]:
    """Filters often restore the default action of SIGPIPE, which is to kill."""
    is_fatal = signal.getsignal(signal.SIGPIPE) == signal.SIG_DFL
    if not is_fatal or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
