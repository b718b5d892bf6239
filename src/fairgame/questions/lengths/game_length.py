"""How long is a game, and does it always end?"""

from dataclasses import dataclass
from typing import Literal

from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.evaluation.findings import Finding
from fairgame.exact.lockups import is_locked_up
from fairgame.simulation.conditions import find_game
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Estimate

# `locks_up` is proved for some game; `ends_late` is proved of all; `still_going` is only what was seen.
Ending = Literal["always_ends", "all_ended", "locks_up", "ends_late", "still_going"]


@dataclass(frozen=True)
class Lengths:
    """The turns of finished games. `short` is the share of them with fewer turns than there are seats."""

    mean: Reading
    median: Reading
    p95: Reading
    simulated: Histogram
    exact: Histogram | None
    short: Estimate
    ending: Ending
    findings: tuple[Finding, ...]


def measure_lengths(evidence: Evidence) -> Lengths:
    """Measure the length of a match's games."""
    simulated, exact = evidence.sample.lengths, evidence.solved(lambda solution: solution.lengths())
    best = exact or simulated
    early = float(best.weights[best.values < evidence.match.seats].sum())
    short = Estimate(*[early / exact.total] * 3) if exact and exact.total else intervals.share(early, best.total)
    ends, stuck = ending(evidence), evidence.seen("unfinished")
    finding = Finding("unfinished_games", ("unfinished",), ends == "locks_up", "unfinished" if stuck else "")
    mean, median, p95 = map(evidence.reading, ("turns", "turns.median", "turns.p95"))
    return Lengths(mean, median, p95, simulated, exact, short, ends, (finding,) if stuck or finding.proved else ())


def ending(evidence: Evidence) -> Ending:
    """Say what is known about whether games end."""
    stuck = evidence.seen("unfinished")
    if evidence.solved(lambda solution: solution.impossible(evidence.metric("unfinished"))):
        return "ends_late" if stuck else "always_ends"
    if (exact := evidence.exact("unfinished")) and (exact.low or 0) > 0:
        return "locks_up"
    if not stuck:
        return "all_ended"
    game = find_game(evidence.run, "unfinished")
    return "locks_up" if game is not None and is_locked_up(evidence.match, evidence.run.seed, game) else "still_going"
