"""Random games on one core, against C that was written for each and counts the same events (gcc -O3)."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import fairgame as fg
from benchmarks.measuring import Ratio, Timing, Unavailable, deviations, fairgame_side, one_core, race
from fairgame.questions.subject import read_subject

SOURCES = Path(__file__).parents[1] / "c"
GAMES = {  # how many, and an event to check: its place in the C program's list, and its key
    "pig": (2_000_000, slice(0, 1), "event.bust.per_game"),
    "prince_pawn_con": (4_000_000, slice(0, 3), "event.triple.per_game"),
    "pyramid_dash": (4_000_000, slice(8, 16), "event.caught.per_game"),
    "tidewater": (200_000, slice(-4, None), "event.spoiled.per_game"),
}
CARD_COLUMNS = ("tier", "timber", "reed", "clay", "salt", "points", "effect", "good", "amount")


def measure(scale: float) -> dict[str, Ratio]:
    if not shutil.which("gcc"):
        raise Unavailable("gcc is not installed.")
    with tempfile.TemporaryDirectory() as folder, one_core():
        return {name: _race(name, Path(folder) / name, scale) for name in GAMES}


def _race(name: str, program: Path, scale: float) -> Ratio:
    games, (_, places, key) = int(GAMES[name][0] * scale), GAMES[name]
    subprocess.run(["gcc", "-O3", "-march=native", SOURCES / f"{name}.c", "-o", program], check=True)
    sheet = getattr(read_subject(name, {}).match.rules, "cards", ())
    cards = " ".join(str(int(getattr(sheet, column)[card])) for card in range(len(sheet)) for column in CARD_COLUMNS)

    def in_c(seed: int) -> Timing:
        means = json.loads(subprocess.check_output([program, str(games), str(seed)], input=cards, text=True))
        means[key] = sum(total for total, _, _ in means["events"][places]) / games
        return Timing(games, means["seconds"], means)

    # The C programs count no lifts, which `simulate` leaves out when metrics are named.
    same = [one for one in fg.simulate(name, n=1).metrics.index if not one.endswith(".lift")]
    ours = fairgame_side(name, games, play="random", threads=1, metric=same)
    return race(ours, in_c, deviations(name, ["win.seat1", "turns", key], play="random"), least=0.7 if cards else 0.8)
