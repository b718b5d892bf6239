"""Games a second between `learned` players in Tidewater, against `search(n=1000)`, and which is the stronger."""

import fairgame as fg
from benchmarks.measuring import Disagreement, Ratio, fairgame_side

SEARCH = "search(n=1000)"


def measure(scale: float) -> Ratio:
    games = max(int(30 * scale), 9)
    met = fg.simulate("tidewater", n=games, play=["learned", SEARCH, SEARCH], rotate=True).metrics.value["win.player1"]
    if met <= 1 / 3:
        raise Disagreement(f"learned wins only {met:.0%} among players that search")
    sides = ("learned", int(100_000 * scale)), (SEARCH, 2)
    timings = [fairgame_side("tidewater", n, play=play, metric="turns")(1) for play, n in sides]
    fast, slow = (timing.games / timing.seconds for timing in timings)
    details = f"{fast:,.0f} against {slow:.2f} games a second; learned wins {met:.0%} of {games} among two of them"
    return Ratio(fast / slow, details, least=1000)
