"""What is measured. The worker imports this, so it is light and runs on Python 3.9."""

import os
from collections.abc import Sequence
from typing import NamedTuple

HERE = os.path.dirname(os.path.abspath(__file__))


class Benchmark(NamedTuple):
    name: str
    source: str  # A pyperformance name, or the path of a script that has a `run()`.
    loops: int = 1  # Calls of the body in one iteration, to make that about 0.1 s on CPython.
    iterations: int = 10
    argv: Sequence[str] = ()
    select: str = ""  # Which result to take, where a script registers several.
    edit: Sequence[str] = ()  # Old and new source text, to shrink the input.
    whole_call: bool = False  # Time it from outside: the body reads the clock too often.

    @property
    def is_ours(self) -> bool:
        return self.source.endswith(".py")


def scripts_in(folder: str) -> list[Benchmark]:
    return [
        Benchmark(name.removesuffix(".py"), os.path.join(HERE, folder, name))
        for name in sorted(os.listdir(os.path.join(HERE, folder)))
        if name.endswith(".py")
    ]


SETS = {
    "core": [
        Benchmark("nbody", "nbody"),
        Benchmark("spectral_norm", "spectral_norm"),
        Benchmark("fannkuch", "fannkuch", iterations=5),
        Benchmark("float", "float", 2),
        Benchmark("scimark_fft", "scimark", iterations=5, argv=["fft"]),
        Benchmark("scimark_lu", "scimark", argv=["lu"]),
        Benchmark("scimark_monte_carlo", "scimark", 2, argv=["monte_carlo"]),
        Benchmark("scimark_sor", "scimark", argv=["sor"]),
        Benchmark("scimark_sparse", "scimark", 30, argv=["sparse_mat_mult"]),
        Benchmark("nqueens", "nqueens"),
        Benchmark("richards", "richards", 3),
        Benchmark("deltablue", "deltablue", 30),
        Benchmark("chaos", "chaos", 2),
        Benchmark("raytrace", "raytrace", iterations=5),
        Benchmark("go", "go"),
        Benchmark("hexiom", "hexiom", 20),
        Benchmark("crypto_pyaes", "crypto_pyaes", 2),
        Benchmark("pyflate", "pyflate", iterations=5),
        Benchmark("generators", "generators", 2, iterations=8),
    ],
    "apps": [
        Benchmark("django_template", "django_template", 3),
        Benchmark("mako", "mako", 12),
        Benchmark("sqlglot_parse", "sqlglot_v2", 90, argv=["parse"]),
        Benchmark("sqlglot_transpile", "sqlglot_v2", 75, argv=["transpile"]),
        Benchmark(
            "tomli_loads",
            "tomli_loads",
            edit=("read_text('utf-8')", "read_bytes()[:10**6].rpartition(b'[[data]]')[0].decode()"),
        ),
        Benchmark("pickle_pure_python", "pickle", 20, argv=["--pure-python", "pickle"]),
        Benchmark("unpickle_pure_python", "pickle", 25, argv=["--pure-python", "unpickle"]),
        Benchmark("deepcopy", "deepcopy", 350, select="deepcopy", whole_call=True),
        Benchmark("pprint", "pprint", select="pprint_pformat", edit=("100_000", "10_000")),
        Benchmark("regex_compile", "regex_compile"),
        Benchmark("logging", "logging", 1800, argv=["format"]),
    ],
    "libraries": scripts_in("libraries"),
    "programs": scripts_in("programs"),
}
BENCHMARKS = {benchmark.name: benchmark for members in SETS.values() for benchmark in members}

# For `numeric.py`, which reports each set apart. These scripts have `inputs()` and `kernel()`.
NUMERIC_SETS = {name: scripts_in(name) for name in ["kernels", "untuned", "whole_array"]}
NUMERIC_BENCHMARKS = {each.name: each for members in NUMERIC_SETS.values() for each in members}
