"""Turns Pelamis on for a program that did not ask for it, and so must not be disturbed."""

from pelamis import _api, _runtime

_has_seen_site = False


def on_site() -> None:
    """Called by `pelamis_startup.pth` under `PELAMIS=1`."""
    global _has_seen_site
    # A virtual environment has the file read twice, and `site.addsitedir` can read it at any time.
    if _has_seen_site:
        return
    _has_seen_site = True
    # Each subinterpreter reads it too, but the variable speaks of processes.
    if "subinterpreter" not in (_runtime.obstacle() or ""):
        enable()


def enable() -> None:
    """As the public function, but its warning is a plain line, which `-W error` cannot raise."""
    if warning := _runtime.take_warning():
        _runtime.complain(warning)
    _api.enable()
