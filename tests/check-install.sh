#!/bin/sh
# Installs Pelamis from a built wheel and from a git URL (which takes the last commit), each into a
# new virtual environment, and runs the example with both from outside the checkout.
#
# The argument is a folder that holds `python` and `maturin`.
set -eu
tools=$(cd "$1" && pwd)
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cd "$checkout"
"$tools/maturin" build --release --interpreter "$tools/python" --out "$scratch/wheels"
cp examples/mandelbrot.py "$scratch"
cd "$scratch"
unset PYO3_PYTHON VIRTUAL_ENV
"$tools/python" mandelbrot.py >expected

for source in "$scratch"/wheels/*.whl "git+file://$checkout"; do
    "$tools/python" -m venv --clear environment
    environment/bin/pip install --quiet "$source"
    environment/bin/pelamis --stats stats.json mandelbrot.py >actual
    cmp expected actual
    environment/bin/python -c 'import json; assert json.load(open("stats.json"))["compiled"] > 0'
    echo "The example runs natively when installed from $source"
done
