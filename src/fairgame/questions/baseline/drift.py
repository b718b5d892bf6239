"""Tests whether a game's metrics have drifted from its saved baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fairgame.evaluation.evaluator import extend
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.measures import contrasts, fails_baseline, measures
from fairgame.questions.baseline.baseline_file import Baseline, recorded_rules
from fairgame.questions.compare.comparison import is_worth_more
from fairgame.stats.equivalence import Change, Measure, sequential_test

# A check may fail falsely in 1 run of 1,000. Drift has half of that; targets and stored intervals have the rest.
DRIFT_ALPHA = 0.0005


@dataclass(frozen=True)
class Drift:
    """Each metric against the baseline, largest change first."""

    baseline: Baseline
    changes: tuple[Change, ...]
    tolerance: float

    @property
    def failing(self) -> list[Change]:
        return [one for one in self.changes if fails_baseline(one)]


def extend_looks(look_sizes: Sequence[int], max_games: int) -> list[int]:
    """Add looks at up to four times the games. Beyond that, the baseline's own error is nearly all that is left."""
    return [*look_sizes, *(games for games in (2 * look_sizes[-1], 4 * look_sizes[-1]) if games <= max_games)]


def measure_drift(
    baseline: Baseline,
    measured: Callable[[int], Mapping[str, Measure]],
    look_sizes: Sequence[int],
    usual_games: int,
    tolerance: float,
) -> Drift:
    """Compare metrics with a baseline by a sequential test that allows for the baseline's own sampling error.

    `measured(games)` returns the metrics after that many games, and is called for each look that is needed.
    """
    changes = sequential_test(
        lambda games: contrasts(baseline.measures, measured(games)),
        look_sizes,
        DRIFT_ALPHA,
        tolerance,
        lambda change, games: not change.sides[-1].exact and is_worth_more(change, games, usual_games),
    )
    return Drift(baseline, tuple(changes), tolerance)


def match_drift(
    baseline: Baseline, evidence: Evidence, look_sizes: Sequence[int], usual_games: int, tolerance: float
) -> tuple[Drift, Evidence]:
    """Compare a match with its baseline. Also return the evidence, with any further games that the test played."""
    expects_scores = "score.seat1" in baseline.measures and not evidence.solution  # its few scores may be yet to come

    def measured(games: int) -> dict[str, Measure]:
        nonlocal evidence
        metrics = evidence.match.catalogue.default_metrics(expects_scores or evidence.scored)
        if any(evidence.exact(metric) is None for metric in metrics):
            evidence = extend(evidence, games)
        sampled = [one for one in metrics if (old := baseline.measures.get(one.key)) and not old.exact]
        return measures(evidence, metrics) | measures(evidence, sampled, against_games=True)

    drift = measure_drift(baseline, measured, look_sizes, usual_games, tolerance)
    if expects_scores and not evidence.scored and any(one.key.startswith("score.") for one in drift.failing):
        kept = {key: one for key, one in measured(0).items() if not key.startswith("score.")}
        drift = measure_drift(baseline, lambda _: kept, look_sizes, 0, tolerance)
    return drift, evidence


def baseline_of(evidence: Evidence) -> Baseline:
    """Return a match's metrics as a baseline."""
    match, measured = evidence.match, measures(evidence, evidence.default_metrics, against_games=True)
    return Baseline(match.game.name, recorded_rules(match), tuple(map(str, match.players)), evidence.run.seed, measured)
