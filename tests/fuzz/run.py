"""Compares random programs with and without Pelamis, and shrinks any that differ.

Each program that differs is saved, with the prelude, as a script. The exit status is then 1.
One that crashes the plain interpreter, if only once freed memory is spoilt, is named and not
counted. So is one for which a warm and a cold interpreter disagree, if Pelamis does in all things
as the cold one does.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from compare import FAMILIES, MODES, Comparer, InterpreterCrashed, InvalidProgram, WarmUpFailed
from generate import program as general_program
from reduce import reduce


def program(family, seed):
    if family == "general":
        return general_program(seed)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from generate import arrays  # Only this family needs NumPy.

    return arrays.program(seed)


def try_seeds(mode, family, folder, shrinks, seeds):
    """How many programs were tried, ran natively and were vectorized, and if the last differed."""
    tried = native = vectorized = 0
    try:
        comparer = Comparer(mode, family)
    except WarmUpFailed as failure:
        print(f"The warm-up programs of compare.py failed, with {failure}", flush=True)
        return 0, 0, 0, True
    with comparer:
        for seed in seeds:
            source = program(family, seed)
            try:
                verdict = comparer.judge(source, seed)
                if verdict.difference and is_due_to_warmth(verdict, mode, family, source, seed):
                    print(f"Seed {seed} tells a warm interpreter from a cold one", flush=True)
                    continue
            except InterpreterCrashed:
                print(f"Seed {seed} crashes the interpreter without Pelamis", flush=True)
                continue
            tried += 1
            native += verdict.is_native
            vectorized += verdict.is_vectorized
            if verdict.difference:
                name = mode if family == "general" else f"{family}-{mode}"
                report(comparer, source, seed, folder / f"{name}-{seed}.py", shrinks)
                return tried, native, vectorized, True
    return tried, native, vectorized, False


def is_due_to_warmth(verdict, mode, family, source, seed):
    """Whether Pelamis does the same again, and that is what a cold interpreter does."""
    with Comparer(mode, family, second_opinion=True) as comparer:
        second = comparer.judge(source, seed)
    return not second.difference and second.output == verdict.output


def report(comparer, original, seed, path, shrinks):
    def differs(source):
        try:
            return comparer.judge(source, seed).difference
        except InvalidProgram:
            return None

    source = reduce(original, differs) if shrinks else original
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(comparer.family.script(source), "utf-8")
    print(f"Seed {seed} differs, and is saved as {path}", *[source] * shrinks, sep="\n")
    print(differs(source))
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000, help="how many programs")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--mode", choices=MODES, default="stress")
    parser.add_argument("--family", choices=FAMILIES, default="general")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--save", type=Path, default="target/fuzz", metavar="FOLDER")
    parser.add_argument("--whole", action="store_true", help="do not shrink what differs")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    share = -(-len(seeds) // options.jobs)
    shares = [seeds[start : start + share] for start in range(0, len(seeds), share)]
    with ProcessPoolExecutor(options.jobs) as pool:
        work = partial(try_seeds, options.mode, options.family, options.save, not options.whole)
        results = list(pool.map(work, shares))
    tried, native, vectorized, different = map(sum, zip(*results, strict=True))
    print(f"{tried} programs, {native} ran natively, {vectorized} vectorized, {different} differed")
    sys.exit(different > 0)


if __name__ == "__main__":
    main()
