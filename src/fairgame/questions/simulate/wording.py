"""The words and the JSON of `simulate --profile`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairgame.documents.document import Block, Paragraph, Section, Table
from fairgame.questions.simulate.hot_spots import Cause, hot_spots
from fairgame.simulation.profiler import Profile

MIN_SHOWN, MIN_CURED = 0.02, 0.08  # shares of the time
CURES: dict[Cause, str] = {
    "allocation": (
        "makes a new list or array each time. Use a generator inside sum, min or max, or fill a field of the state"
        " that has scratch=True"
    ),
    "sorting": "sorts. If you need only the best or the worst, use max or min",
    "recursion": "calls itself. Stop as soon as the answer is known, or keep a table of answers in the state",
    "nested_loops": "has a loop within a loop. Work the inner part out once, or keep its result in the state",
}


def profile_section(profile: Profile) -> Section:
    spots = hot_spots(profile)
    shown = [spot for spot in spots if spot.share >= MIN_SHOWN]
    rows = [[spot.function, f"{spot.share:.0%}", f"{Path(spot.file).name}, line {spot.line}"] for spot in shown]
    if others := sum(spot.share for spot in spots[len(shown) :]):
        rows.append(["Your other functions", f"{others:.0%}", ""])
    rows.append(["fairgame itself", f"{max(1 - sum(spot.share for spot in spots), 0):.0%}", ""])
    blocks: list[Block] = [Table(["Function", "Time", "Most of all at"], rows, align="lrl")]
    blocks += [
        Paragraph(f"{spot.function} {CURES[spot.cause]}.", "note")
        for spot in spots
        if spot.cause and spot.share >= MIN_CURED
    ]
    if profile.unfinished >= MIN_CURED:
        text = f"{profile.unfinished:.0%} of all turns are in games that never end. Lower max_turns, or end them."
        blocks.append(Paragraph(text, "note"))
    plays = ", ".join(dict.fromkeys(map(str, profile.match.players)))
    method = (
        f"Sampled from a second of games played by {plays}, at about {float(f'{profile.games_a_second:.2g}'):,.0f} a"
        " second on one core. A long run is faster. A function's time leaves out your functions that it calls."
    )
    return Section("Where the time goes", [*blocks, Paragraph(method, "quiet")])


def profile_record(profile: Profile) -> dict[str, Any]:
    return {"profile": [asdict(spot) for spot in hot_spots(profile)]}
