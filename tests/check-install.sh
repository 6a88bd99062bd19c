#!/bin/sh
# Installs Pelamis from a built wheel, from a source archive and from a git URL (which takes the
# last commit), each into a new virtual environment, and runs the example from outside the checkout.
#
# The first argument is a folder that holds `python` and `maturin`. Any others choose among `wheel`,
# `sdist` and `git`.
set -eu
tools=$(cd "$1" && pwd)
shift
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints what to give to pip.
make_source() {
    case $1 in
    wheel)
        (cd "$checkout" && PYO3_PYTHON=$tools/python "$tools/maturin" build --release \
            --compatibility pypi --interpreter "$tools/python" --out "$scratch/dist" >&2) \
            && ls "$scratch"/dist/*-manylinux*.whl ;;
    sdist)
        (cd "$checkout" && "$tools/maturin" sdist --out "$scratch/dist" >&2) \
            && ls "$scratch"/dist/*.tar.gz ;;
    git) echo "git+file://$checkout" ;;
    *) echo "$1 is none of wheel, sdist and git" >&2 && false ;;
    esac
}

cd "$scratch"
unset PELAMIS PYO3_PYTHON PYTHONPATH VIRTUAL_ENV
cp "$checkout/examples/mandelbrot.py" .
"$tools/python" mandelbrot.py >expected

for kind in ${*:-wheel sdist git}; do
    source=$(make_source "$kind")
    "$tools/python" -m venv --clear environment
    environment/bin/pip install --quiet --no-cache-dir "$source"

    environment/bin/pelamis --help >/dev/null
    environment/bin/pelamis --version
    test -f environment/lib/*/site-packages/pelamis/py.typed

    environment/bin/pelamis --stats stats.json mandelbrot.py >actual
    cmp expected actual
    environment/bin/python -c 'import json; assert json.load(open("stats.json"))["compiled"] > 0'

    PELAMIS=1 environment/bin/python -c '
import runpy, sys
runpy.run_path("mandelbrot.py", run_name="__main__")
assert sys.modules["pelamis"].stats()["compiled"] > 0' >actual
    cmp expected actual

    # pip then runs on the very files that it removes.
    PELAMIS=1 environment/bin/pip uninstall --quiet --yes pelamis
    test -z "$(PELAMIS=1 environment/bin/python -c pass 2>&1)"
    echo "The example runs natively when installed from $source"
done
