"""The `pelamis` command: reads its options, starts the compiler and runs the program."""

import sys

from pelamis import _api, _program, _runtime
from pelamis._options import HELP, Options, UsageError
from pelamis._stats_file import StatsFile


def main() -> None:
    """Run the command line. However the program ends, the interpreter sets the exit status."""
    try:
        options = Options(sys.argv[1:])
        if options.action == "help":
            sys.stdout.write(HELP)
            return
        if options.action == "version":
            from importlib.metadata import version

            print("pelamis", version("pelamis"))
            return
        program = _program.find(options)
        if options.stats_path is not None:
            _runtime.stats_file = StatsFile(options.stats_path)
            _runtime.finish_at_exit()
    except UsageError as error:
        print(f"pelamis: {error}", file=sys.stderr)
        sys.exit(2)

    # Not through `warnings`: under `-W error` that would keep the program from running.
    if warning := _runtime.take_warning():
        print(f"pelamis: {warning}", file=sys.stderr)
    _runtime.mode, _runtime.seed = options.mode, options.seed
    program.run(options.arguments, on_start=_api.enable)
