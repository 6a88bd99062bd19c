"""The part of the command line that `run.py` and `numeric.py` share."""

import argparse
from collections.abc import Collection
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "target/bench"


class Parser(argparse.ArgumentParser):
    """Takes the names of groups or of benchmarks, `--rounds` and `--peers`."""

    def __init__(
        self, description: str | None, groups: Collection[str], benchmarks: Collection[str]
    ) -> None:
        super().__init__(
            description=description, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        self._groups = list(groups)
        self._known = [*groups, *benchmarks]
        add = self.add_argument
        add("names", nargs="*", help=f"{', '.join(groups)}, or single benchmarks (default: all)")
        add("--rounds", type=int, default=3, help="processes per benchmark and runner (default: 3)")
        add(
            "--peers",
            type=Path,
            default=OUTPUT / "peers",
            metavar="FOLDER",
            help="where the peers and packages are, or get installed (default: target/bench/peers)",
        )

    def parse(self) -> argparse.Namespace:
        options = self.parse_intermixed_args()
        options.names = options.names or self._groups
        options.peers = options.peers.resolve()
        if unknown := [name for name in options.names if name not in self._known]:
            self.error(f"{unknown[0]} is none of {', '.join(self._known)}")
        if options.rounds < 1:
            self.error("--rounds must be positive")
        return options
