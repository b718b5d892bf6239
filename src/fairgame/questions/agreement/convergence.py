"""Tracks how one metric's estimate converges on its expected value as more games are played."""

from dataclasses import dataclass

from fairgame.questions.agreement.cross_checks import CrossCheck
from fairgame.simulation.runs import sample_with_fallback
from fairgame.stats.intervals import Estimate

CHECKPOINT_MULTIPLES = (1, 3)  # checkpoints are these multiples of each power of ten
MAX_RERUN_SHARE = 0.1  # the largest part of a run that is played again for this


@dataclass(frozen=True)
class Convergence:
    """A metric after the first few games of a run, after more, and after all."""

    comparison: CrossCheck
    target: float
    games: tuple[int, ...]
    estimates: tuple[Estimate, ...]


def track_convergence(comparisons: list[CrossCheck]) -> Convergence | None:
    """Track one comparison, preferring a mismatch and then a seat's win share. Return None if none varies."""
    usable = [one for one in comparisons if _target(one) is not None and _varies(one)]
    if not usable:
        return None
    chosen = max(usable, key=lambda one: (one.simulation_differs or one.formula_differs, one.metric.kind == "win_seat"))
    run, metric = chosen.evidence.run, chosen.metric
    games = [
        step * 10**power
        for power in range(1, 6)
        for step in CHECKPOINT_MULTIPLES
        if step * 10**power <= max(run.n * MAX_RERUN_SHARE, 30)
    ]
    games = [n for n in games if n < run.n]
    estimates = [sample_with_fallback(run._replace(n=n)).estimate(metric) for n in games] + [
        chosen.evidence.simulated(metric)
    ]
    return Convergence(chosen, _target(chosen) or 0.0, (*games, run.n), tuple(estimates)) if games else None


def _target(comparison: CrossCheck) -> float | None:
    """Return the reference value: the formula's if it is disputed or stands alone, and else the exact one."""
    if comparison.stated and (comparison.formula_differs or comparison.expected is None):
        return comparison.stated.value
    return comparison.expected.value if comparison.expected else None


def _varies(comparison: CrossCheck) -> bool:
    metric = comparison.metric
    return not metric.spread and metric.kind != "seat_gap" and comparison.evidence.sample.moments(metric).variance > 0
