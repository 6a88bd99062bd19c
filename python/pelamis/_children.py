"""Has the workers of `multiprocessing` accelerated whenever their parent is.

A forked worker needs no help. Any other is sent its `Process`, pickled, and that holds a copy of
the parent's `_config`, the settings that all descendants inherit. One more entry there turns
Pelamis on as it is unpickled. No function is replaced, so no traceback changes.
"""

from __future__ import annotations

import os
import sys

# These are the classes of `importlib.machinery`, which is slow to import.
from _frozen_importlib_external import FileFinder, PathFinder

from pelamis import _runtime
from pelamis._compiler import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    from pelamis._native import _Mode


def follow() -> None:
    """Called by each `enable()` that takes effect."""
    if not _bequeath():
        _bequeath_on_import()


class _Legacy:
    """The entry in `_config`. It is pickled as a worker starts, and tells of that moment."""

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        if native.is_enabled() and _is_importable():
            return _inherit, (_runtime.mode, _runtime.seed)
        return bool, ()


def _inherit(mode: _Mode, seed: int) -> _Legacy:
    """Runs in the worker, once that has its parent's `sys.path` and main module."""
    from pelamis import _api

    if _api.is_available():
        _runtime.mode, _runtime.seed = mode, seed
        _api.enable()
    return _Legacy()


def _is_importable() -> bool:
    """Whether `_inherit` can be sent by name, whatever the program has done to its imports."""
    if getattr(sys.modules.get(__name__), "_inherit", None) is not _inherit:
        return False
    package = PathFinder.find_spec("pelamis")
    return package is not None and os.path.dirname(__file__) in (
        package.submodule_search_locations or ()
    )


def _bequeath() -> bool:
    """Add the entry, if enough of `multiprocessing` has been imported."""
    module = sys.modules.get("multiprocessing.process")
    # The module's last line makes this weak set of all `Process` objects.
    if module is None or not hasattr(module, "_dangling"):
        return False
    # Those that are yet to start have taken their copy. Other threads may be making more.
    others = [reference() for reference in module._dangling.data.copy()]
    for process in [module.current_process(), *others]:
        if process is not None:
            process._config["pelamis"] = _Legacy()
    return True


def _bequeath_on_import() -> None:
    """Listen in on the finder for the package's own folder.

    Unlike an entry in `sys.meta_path`, this adds nothing to any other import.
    """
    folder = os.path.join(os.path.dirname(getattr(os, "__file__", "")), "multiprocessing")
    PathFinder.find_spec("process", [folder])  # Makes the finder.
    finder = sys.path_importer_cache.get(folder)
    if not isinstance(finder, FileFinder):
        return

    def find_spec(name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if _bequeath():
            vars(finder).pop("find_spec", None)
        return type(finder).find_spec(finder, name, target)

    vars(finder)["find_spec"] = find_spec
