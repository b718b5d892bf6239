"""Has anything moved since the baseline?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fairgame.evaluation.evaluator import extend
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.measures import contrasts, fails_baseline, measures
from fairgame.questions.baseline.baseline_file import Baseline, recorded_rules
from fairgame.questions.compare.comparison import is_worth_more
from fairgame.stats.equivalence import Change, Measure, sequential_test

FALSE_ALARMS = 0.0005  # half of 1 run in 1,000. Targets and the stored intervals of spreads have the rest


@dataclass(frozen=True)
class Drift:
    """Each metric against the baseline, largest change first."""

    baseline: Baseline
    changes: tuple[Change, ...]
    point: float

    @property
    def failing(self) -> list[Change]:
        return [one for one in self.changes if fails_baseline(one)]


def extended(sizes: Sequence[int], most: int) -> list[int]:
    """Add looks at up to four times the games. Beyond that, the baseline's own error is nearly all that is left."""
    return [*sizes, *(games for games in (2 * sizes[-1], 4 * sizes[-1]) if games <= most)]


def drift_of(
    baseline: Baseline, measured: Callable[[int], Mapping[str, Measure]], sizes: Sequence[int], usual: int, point: float
) -> Drift:
    """Hold the metrics that are `measured` on ever more games against a baseline, which is a sample of its own."""
    changes = sequential_test(
        lambda games: contrasts(baseline.measures, measured(games)),
        sizes,
        FALSE_ALARMS,
        point,
        lambda change, games: not change.sides[-1].exact and is_worth_more(change, games, usual),
    )
    return Drift(baseline, tuple(changes), point)


def since(
    baseline: Baseline, evidence: Evidence, sizes: Sequence[int], usual: int, point: float
) -> tuple[Drift, Evidence]:
    """Hold a match against its baseline. Return the evidence too, with any further games that this took."""
    scored = "score.seat1" in baseline.measures and not evidence.solution  # its few scores may be yet to come

    def measured(games: int) -> dict[str, Measure]:
        nonlocal evidence
        metrics = evidence.match.catalogue.default_metrics(scored or evidence.scored)
        if any(evidence.exact(metric) is None for metric in metrics):
            evidence = extend(evidence, games)
        sampled = [one for one in metrics if (old := baseline.measures.get(one.key)) and not old.exact]
        return measures(evidence, metrics) | measures(evidence, sampled, against_games=True)

    found = drift_of(baseline, measured, sizes, usual, point)
    if scored and not evidence.scored and any(one.key.startswith("score.") for one in found.failing):
        kept = {key: one for key, one in measured(0).items() if not key.startswith("score.")}
        found = drift_of(baseline, lambda _: kept, sizes, 0, point)
    return found, evidence


def baseline_of(evidence: Evidence) -> Baseline:
    """Return a match's metrics as a baseline."""
    match, found = evidence.match, measures(evidence, evidence.usual, against_games=True)
    return Baseline(match.game.name, recorded_rules(match), tuple(map(str, match.players)), evidence.run.seed, found)
