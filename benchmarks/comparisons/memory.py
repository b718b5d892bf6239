"""Peak memory of the whole command for 100 million games of Pig, against 1 million."""

import os
import subprocess
import sys

from benchmarks.measuring import Ratio, Unavailable

# A process starts with its parent's peak, so a small process stands between this large one and the command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
UNITS_A_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


def measure(scale: float) -> Ratio:
    if os.name != "posix":
        raise Unavailable("This system does not report peak memory.")
    few, many = int(1e6 * scale), int(1e8 * scale)
    _peak(many // 10)  # compiles, which is left out on both sides
    small, large = _peak(few), _peak(many)
    return Ratio(large / small, f"{large:.0f} MB for {many:,} games against {small:.0f} MB for {few:,}", most=1.05)


def _peak(games: int) -> float:
    command = [sys.executable, "-m", "fairgame", "simulate", "pig", "-n", str(games)]
    return int(subprocess.check_output([sys.executable, "-c", LAUNCHER, *command])) / UNITS_A_MEGABYTE
