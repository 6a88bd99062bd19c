"""Installs PyPy, Numba, pyperformance and the benchmarks' libraries, each when first needed."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

PYPY = "pypy3.9=7.3.16"
NUMBA = ["numba==0.68.1", "llvmlite==0.50.0", "numpy==2.4.6"]
# Each is a folder that all runners import from, so all of it is pure Python that runs on 3.9.
# Dependencies are listed too, so that no version floats.
PACKAGES = {
    "suite": "pyperformance==1.14.0",
    # pyperformance's own pins, except Django: its 3.2.4 needs distutils, which 3.12 removed.
    "libs": """
        asgiref==3.8.1 django==4.2.16 mako==1.1.4 pyaes==1.6.1 sqlglot==4.6.0 sqlparse==0.5.1
        tomli==2.0.1 typing_extensions==4.12.2
    """,
    "libraries": """
        markdown-it-py==3.0.0 mdurl==0.1.2 networkx==3.2.1 pygments==2.21.1 pyparsing==3.3.4
        sortedcontainers==2.4.0
    """,
}
NEEDS = {"core": ["suite", "libs"], "apps": ["suite", "libs"], "libraries": ["libraries"]}


def install_pypy(peers: Path) -> Path:
    """Return the interpreter's path."""
    prefix = peers / "pypy"
    done = prefix / ".done"
    if not done.exists():
        if not shutil.which("micromamba"):
            sys.exit(
                "PyPy is installed with micromamba, which was not found. Install that, or choose "
                "the runners: --runner python --runner pelamis [--runner pypy=/path/to/pypy3]"
            )
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        install("PyPy", [*create, "--prefix", str(prefix), PYPY])
        done.touch()
    return prefix / "bin/pypy3"


def install_numba(peers: Path) -> Path:
    """Return the interpreter of a virtual environment that has it."""
    prefix = peers / "numba"
    python = prefix / "bin/python"
    if missing_from(prefix.glob("lib/python*/site-packages"), NUMBA):
        install("an environment for Numba", [sys.executable, "-m", "venv", str(prefix)])
        install("Numba", [str(python), "-m", "pip", "install", "--quiet", "--no-deps", *NUMBA])
    return python


def install_for_set(peers: Path, set_name: str) -> None:
    for name in NEEDS.get(set_name, []):
        folder, pins = peers / name, PACKAGES[name].split()
        if not folder.exists():
            install_packages(folder, pins)
        if missing := missing_from([folder], pins):
            sys.exit(f"{folder} lacks {', '.join(missing)}: delete it to have it installed again")


def missing_from(folders: Iterable[Path], pins: list[str]) -> list[str]:
    installed = distributions(path=[str(folder) for folder in folders])
    return sorted(set(pins) - {f"{each.name.lower()}=={each.version}" for each in installed})


def install_packages(folder: Path, pins: list[str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    # Moved into place when whole, so that an interrupted installation is simply begun again.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, folder.name)
        install(folder.name, [*pip, "--target", str(staged), *pins])
        staged.rename(folder)


def install(name: str, command: list[str]) -> None:
    print(f"installing {name}", file=sys.stderr)
    if subprocess.run(command, stdout=sys.stderr).returncode != 0:
        sys.exit(f"{name} could not be installed")
