"""Growth of a report's time and memory from 125 cards and 5 factions to 500 and 20, which is 4 times as many."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.card_game import write
from benchmarks.measuring import UNITS_A_MEGABYTE, Ratio, Unavailable

SIZES = (125, 5), (250, 10), (500, 20)
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measure(scale: float) -> Ratio:
    if os.name != "posix":
        raise Unavailable("This system does not report peak memory.")
    _report(*SIZES[0], scale)  # compiles, which is left out on all sides
    used = [_report(cards, factions, scale) for cards, factions in SIZES]
    details = [
        f"{cards} cards: {seconds:.0f} s of processor time, {peak:.0f} MB"
        for (cards, _), (seconds, peak) in zip(SIZES, used, strict=True)
    ]
    return Ratio(max(large / small for small, large in zip(used[0], used[-1], strict=True)), "; ".join(details), most=4)


def _report(cards: int, factions: int, effort: float) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        game = write(Path(folder), cards, factions)
        command = [sys.executable, "-m", "fairgame", "report", str(game), "--out", folder, "--effort", str(effort)]
        seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", LAUNCHER, *command]).split())
    return seconds, peak / UNITS_A_MEGABYTE
