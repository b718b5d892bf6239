"""Random Pig on one core, against C that was written for the game (gcc -O3)."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measuring import Ratio, Timing, Unavailable, deviations, fairgame_side, one_core, race

COUNTED = ["win.seat1", "turns", "event.bust.per_game"]


def measure(scale: float) -> Ratio:
    if not shutil.which("gcc"):
        raise Unavailable("gcc is not installed.")
    games = int(2_000_000 * scale)
    with tempfile.TemporaryDirectory() as folder, one_core():
        program = Path(folder) / "pig"
        subprocess.run(["gcc", "-O3", "-march=native", Path(__file__).with_name("pig.c"), "-o", program], check=True)

        def in_c(seed: int) -> Timing:
            means = json.loads(subprocess.check_output([program, str(games), str(seed)]))
            return Timing(games, means.pop("seconds"), means)

        ours = fairgame_side("pig", games, play="random", threads=1)
        return race(ours, in_c, deviations("pig", COUNTED, play="random"), least=0.5)
