"""Measures the distribution of game length, and classifies whether games terminate."""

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
    """Turn counts of finished games. `short` is the share of them with fewer turns than there are seats."""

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
    histogram = exact or simulated
    short_weight = float(histogram.weights[histogram.values < evidence.match.seats].sum())
    short = (
        Estimate(*[short_weight / exact.total] * 3)
        if exact and exact.total
        else intervals.share(short_weight, histogram.total)
    )
    termination = ending(evidence)
    saw_unfinished = evidence.seen("unfinished")
    finding = Finding(
        "unfinished_games", ("unfinished",), termination == "locks_up", "unfinished" if saw_unfinished else ""
    )
    mean, median, p95 = map(evidence.reading, ("turns", "turns.median", "turns.p95"))
    return Lengths(
        mean=mean,
        median=median,
        p95=p95,
        simulated=simulated,
        exact=exact,
        short=short,
        ending=termination,
        findings=(finding,) if saw_unfinished or finding.proved else (),
    )


def ending(evidence: Evidence) -> Ending:
    """Classify termination, from the exact solution if there is one, and else from the first unfinished game."""
    saw_unfinished = evidence.seen("unfinished")
    if evidence.solved(lambda solution: solution.impossible(evidence.metric("unfinished"))):
        return "ends_late" if saw_unfinished else "always_ends"
    if (exact := evidence.exact("unfinished")) and (exact.low or 0) > 0:
        return "locks_up"
    if not saw_unfinished:
        return "all_ended"
    game = find_game(evidence.run, "unfinished")
    return "locks_up" if game is not None and is_locked_up(evidence.match, evidence.run.seed, game) else "still_going"
