"""The extension module, or a stand-in where that cannot be loaded."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pelamis import _native as native
# Loading the module would switch the GIL back on.
elif "t" in sys.abiflags:
    from pelamis import _absent as native

    native.reason = "this Python is free-threaded; use a build that has the GIL"
else:
    try:
        import pelamis._native as native
    except ImportError as error:
        from pelamis import _absent as native

        native.reason = native.describe(error)

__all__ = ["native"]
