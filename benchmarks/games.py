"""Prints the games a second of every bundled game on one core, as a table: `python -m benchmarks.games`."""

from benchmarks.measuring import fairgame_side, one_core
from fairgame.authoring.loading import bundled_names
from fairgame.questions.option_values import read_match
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games

print("| game | play | turns a game | games a second |\n| --- | --- | ---: | ---: |")
with one_core():
    for name in bundled_names():
        match = read_match(name)
        timing = fairgame_side(name, affordable_games(match, 3 * WORK_PER_SECOND, 10_000_000), threads=1)(1)
        speed = float(f"{timing.games / timing.seconds:.2g}")
        print(f"| `{name}` | `{match.players[0]}` | {timing.means['turns']:,.0f} | {speed:,.0f} |", flush=True)
