"""The long run: compares many generated programs with CPython, and prints those that differ."""

import argparse
import collections
import gc
import sys

from fuzz.comparison import Verdict, compare
from fuzz.generator import program

BATCH_SIZE = 40


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--programs", type=int, default=2000, help="how many to compare")
    parser.add_argument("--reasons", action="store_true", help="also say why each program is not compiled")
    options = parser.parse_args()
    gc.set_threshold(50_000)  # Numba makes millions of objects
    counts = collections.Counter()
    end = options.first + options.programs
    for first in range(options.first, end, BATCH_SIZE):
        seeds = range(first, min(first + BATCH_SIZE, end))
        for seed, outcome in zip(seeds, compare([program(seed) for seed in seeds]), strict=True):
            counts[outcome.verdict] += 1
            if outcome.verdict is Verdict.WRONG:
                print(f"\n# seed {seed}\n{outcome.body}\n{outcome.detail}\n")
            elif options.reasons and outcome.detail:
                print(f"Seed {seed} is {outcome.verdict.value}: {outcome.detail}")
        print(f"To seed {seeds[-1]}:", "; ".join(f"{counts[one]} {one.value}" for one in Verdict), flush=True)
    return int(counts[Verdict.WRONG] > 0)


sys.exit(main())
