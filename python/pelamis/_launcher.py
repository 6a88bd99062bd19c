"""The `pelamis` command: reads its options, starts the compiler and runs the program."""

import sys

from pelamis import _api, _program, _runtime
from pelamis._options import HELP, Options, UsageError
from pelamis._outputs import OutputFile, stats_json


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
        _arrange_outputs(options)
    except UsageError as error:
        _runtime.complain(str(error))
        sys.exit(2)

    # Not through `warnings`: under `-W error` that would keep the program from running.
    if warning := _runtime.take_warning():
        _runtime.complain(warning)
    _runtime.mode, _runtime.seed = options.mode, options.seed
    program.run(options.arguments, on_start=_api.enable)


def _arrange_outputs(options: Options) -> None:
    """Imports only what is asked for, and does so before the program can change `sys.path`."""
    if options.stats_path is not None:
        stats = OutputFile(options.stats_path, "statistics")
        _runtime.write_at_exit(lambda: stats.write(stats_json()))
    if options.explore_path is not None:
        from pelamis import _explorer

        page = OutputFile(options.explore_path, "the explorer")
        recording = _explorer.Recording()
        _runtime.write_at_exit(lambda: page.write(recording.page()))
    if options.perf:
        from pelamis import _perf

        _perf.start()
    if options.report:
        from pelamis import _report

        _report.start()
        _runtime.write_at_exit(lambda: _report.finish(sys.__stderr__))
