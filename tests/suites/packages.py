"""Runs the suites of popular packages, unchanged, with `--eager` and without Pelamis.

Each comes from the package's source release. The exit status is 1 if a case passes only without.
"""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from junit import run_suite

FOLDER = Path(__file__).parents[2] / "target/packages" / sys.implementation.cache_tag


@dataclass(frozen=True)
class Package:
    version: str
    needs: str = ""
    tests: str = "tests"


PACKAGES = {
    "jinja2": Package("3.1.6", "trio"),
    "attrs": Package("25.3.0", "cloudpickle hypothesis pympler"),
    "more-itertools": Package("10.7.0"),
    "networkx": Package("3.4.2", tests="networkx"),
    # Its parser and emitter are a C extension.
    "pyyaml": Package("6.0.2"),
}


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def fetch(name, package):
    """The folder of the source release, and that in which it is installed with what it needs."""
    folder, release = FOLDER / f"{name}-{package.version}", f"{name}=={package.version}"
    if not (folder / "source").exists():
        shutil.rmtree(folder, ignore_errors=True)
        pip("install", "--target", folder / "site", release, "pytest<9", *package.needs.split())
        pip("download", "--dest", folder, "--no-deps", "--no-binary", name, release)
        shutil.unpack_archive(*folder.glob("*.tar.gz"), folder / "source")
    return next((folder / "source").iterdir()), folder / "site"


def compare(name):
    package = PACKAGES[name]
    source, site = fetch(name, package)
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONHASHSEED": "0"}
    # Without a file of its own, a package would get ours.
    arguments = ["--rootdir", source, "--config-file", source / "pyproject.toml", package.tests]
    plain, compiled = (
        run_suite(mode, "pytest", arguments, cwd=source, env=environment)
        for mode in ([], ["--eager"])
    )
    lost = plain.passed - compiled.passed
    is_good = plain.passed and compiled.compiled and not lost
    if not is_good:
        print(compiled.output[-6000:], *sorted(lost), sep="\n  ")
    print(
        f"{name} {package.version}: {len(plain.passed)} cases pass without Pelamis, "
        f"{len(lost)} of them fail with it, {compiled.compiled} versions compiled",
        flush=True,
    )
    return is_good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default {', '.join(PACKAGES)}")
    names = parser.parse_args().names or PACKAGES
    if unknown := set(names) - PACKAGES.keys():
        parser.error(f"no suite is known for {', '.join(unknown)}")
    verdicts = [compare(name) for name in names]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
