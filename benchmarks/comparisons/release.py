"""Whole commands by the clock on the wall, over those of the first release, which is taken from git."""

import math
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import long_game
from benchmarks.measuring import Disagreement, Outcome, Ratio, Unavailable, rounds_at, run_command

RELEASE = "edc3eb8"
ROOT = Path(__file__).parents[2]
Both = Callable[..., list[Outcome]]  # runs a command on our side, and then on the release's


def measure(scale: float) -> dict[str, Ratio]:
    with tempfile.TemporaryDirectory() as name:
        folder, rounds = Path(name), rounds_at(scale)
        archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise Unavailable(f"This checkout lacks commit {RELEASE}.")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

        def both(*words: object, out: bool = False) -> list[Outcome]:
            return [
                run_command(
                    *words,
                    *(["--out", folder / f"{side} report"] if out else []),
                    PYTHONPATH=root / "src",
                    FAIRGAME_CACHE=folder / f"{side} cache",
                )
                for side, root in (("our", ROOT), ("their", folder))
            ]

        ratios = {"the first report, on Pig": _ratio([both("report", "pig", out=True)], 0.5)}
        both("report", "pyramid_dash", out=True)
        for game in ("pig", "pyramid_dash"):
            runs = [both("report", game, out=True) for _ in range(rounds)]
            ours, theirs = (max(one.megabytes for one in side) for side in zip(*runs, strict=True))
            ratios[f"a report on {game}"] = _ratio(runs, 0.5)
            ratios[f"its memory on {game}"] = Ratio(ours / theirs, f"{ours:.0f} MB against {theirs:.0f} MB", most=2)
        for lines, most in ((250, 1 / 2), (1000, 1 / 3)):
            files = (long_game.write(folder / "long.py", lines, edit) for edit in range(rounds))
            runs = [both("simulate", file, "-n", 1000) for file in files]
            ratios[f"an edit of {lines} lines"] = _ratio(runs, most)
        return ratios


def _ratio(runs: list[list[Outcome]], most: float) -> Ratio:
    ours, theirs = (one.answer for one in runs[0])
    if dropped := theirs.keys() - ours.keys():
        raise Disagreement(f"we give no {min(dropped)}")
    wins = [(one.get("exact") or one["metrics"])["win.seat2"]["value"] for one in (ours, theirs)]
    if not math.isclose(*wins, abs_tol=1e-9):
        raise Disagreement(f"seat 2 wins {wins[0]} against {wins[1]}")
    quick, slow = (statistics.median(one.seconds for one in side) for side in zip(*runs, strict=True))
    return Ratio(quick / slow, f"{quick:.1f} s against {slow:.1f} s; seat 2 wins {wins[0]:.6f} in both", most=most)
