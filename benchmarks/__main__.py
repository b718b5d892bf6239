"""Runs the comparisons and prints their ratios: `python -m benchmarks [NAME...] [--scale 0.1]`."""

import argparse
import importlib
import pkgutil
import platform

from benchmarks import comparisons
from benchmarks.measuring import Disagreement, Unavailable
from fairgame.concurrency import cores


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(comparisons.__path__)]
    parser = argparse.ArgumentParser("python -m benchmarks", description="Exits with 1 unless every aim is reached.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply the number of games")
    given = parser.parse_args()
    if unknown := set(given.names) - set(known):
        parser.error(f"there is no comparison {min(unknown)}")
    print(f"{platform.system()} {platform.machine()}, {cores()} cores, Python {platform.python_version()}")
    reached = [_run(name, given.scale) for name in given.names or known]
    return 0 if all(reached) else 1


def _run(name: str, scale: float) -> bool:
    comparison = importlib.import_module(f"{comparisons.__name__}.{name}")
    print(f"\n{name}: {comparison.__doc__.splitlines()[0]}", flush=True)
    try:
        found = comparison.measure(scale)
    except (Unavailable, Disagreement) as reason:
        print(f"  NOT MEASURED: {reason}")
        return False
    ratios = found if isinstance(found, dict) else {name: found}
    for what, ratio in ratios.items():
        print(f"  {what}: {ratio}\n    {ratio.details}", flush=True)
    return all(ratio.reached for ratio in ratios.values())


raise SystemExit(main())
