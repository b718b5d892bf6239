"""Converts evidence into `Measure`s, the form in which two sides of a comparison are tested for equivalence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from fairgame.authoring.metrics import Metric
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.stats.equivalence import Change, Contrast, Kind, Measure
from fairgame.stats.intervals import Estimate, Moments

RESULT = "result"  # what `best` maximises against rivals: its share of the win, with a draw shared by all


def measures(
    evidence: Evidence, metrics: Sequence[Metric], against_games: bool = False, results: bool = True
) -> dict[str, Measure]:
    """Return a measure of each metric by key, exact where possible.

    `against_games` adds what an exact measure needs to be compared with a sample. `results` adds the `RESULT` keys.
    """
    found = {one.key: _exact_measure(evidence, one, against_games) or simulated(evidence, one) for one in metrics}
    return found | (_objective_measures(evidence) if results else {})


def simulated(evidence: Evidence, metric: Metric) -> Measure:
    """Return the measure of a metric from the simulated games."""
    sample = _moments(evidence, metric)
    interval_at = partial(evidence.sample.estimate, metric)
    return Measure(
        kind_of(metric, sample),
        interval_at(),
        sample,
        evidence.sample.n,
        unique=_is_unique(evidence, metric),
        interval_at=interval_at,
    )


def contrasts(
    before: Mapping[str, Measure], after: Mapping[str, Measure], correlations: Mapping[str, float] | None = None
) -> list[Contrast]:
    """Pair the measures of two sides by key. A metric that one side lacks is paired with None."""
    found = {
        key: Contrast(key, before.get(key), after.get(key), (correlations or {}).get(key))
        for key in {**before, **after}
    }
    seats = [one for key, one in found.items() if key.startswith("win.seat")]
    if "seat_gap" in found:
        found["seat_gap"] = found["seat_gap"]._replace(parts=seats)
    return list(found.values())


def _exact_measure(evidence: Evidence, metric: Metric, against_games: bool) -> Measure | None:
    """Return the measure of a metric from the solution, or None if the solver cannot give it."""
    if (exact := evidence.exact(metric)) is None:
        return None
    sample = _moments(evidence, metric)
    base = _without_spread(metric)
    if metric.kind in ("turns", "score") or (metric.kind == "per_game" and against_games):
        deviation = (evidence.exact(f"{base.key}.sd") or Estimate()).value
        sample = sample if deviation is None else sample._replace(variance=deviation**2)
    if metric.kind in ("turns", "score") and against_games:  # games may miss a rare large value
        least, most = ((evidence.exact(f"{base.key}.{end}") or Estimate()).value for end in ("min", "max"))
        default_max = evidence.match.game.max_turns if metric.kind == "turns" else sample.maximum
        sample = sample._replace(
            minimum=sample.minimum if least is None else least, maximum=default_max if most is None else most
        )
    stopped = evidence.solved(lambda solution: solution.as_simulated(metric)) if against_games else None
    kind = kind_of(metric, sample) if sample.n or metric.kind != "rate" or 0 <= (exact.value or 0) <= 1 else "rate"
    return Measure(kind, exact, sample, stopped=stopped, unique=_is_unique(evidence, metric))


def _without_spread(metric: Metric) -> Metric:
    return replace(metric, key=metric.key.removesuffix(f".{metric.spread}"), spread=None)


def _moments(evidence: Evidence, metric: Metric) -> Moments:
    if metric.kind in ("seat_gap", "lift"):
        return Moments(evidence.sample.n, 0.0, 0.0, 0.0, 1.0)
    return evidence.sample.moments(_without_spread(metric))


def kind_of(metric: Metric, sample: Moments) -> Kind:
    """Return the statistical kind of a metric, which decides how it is compared."""
    if metric.spread:
        if metric.spread == "sd":
            return "sd"
        return "extreme" if metric.quantile in (None, 0, 1) else "percentile"
    if metric.kind == "rate":
        return "chance" if not sample.n or (sample.minimum, sample.maximum) == (0, 1) else "rate"
    if metric.kind in ("win_role", "lift"):  # a role's share is a ratio, since several seats of a game may have it
        return "chance" if metric.kind == "win_role" else "lift"
    if metric.kind == "seat_gap":
        return "gap"
    return "share" if metric.is_share else "mean"


def _is_unique(evidence: Evidence, metric: Metric) -> bool:
    """Return whether a metric is the same whichever of several best strategies is played."""
    match = evidence.match
    if not _optimal_players(match):
        return True
    together = match.has_no_rivals
    maximised = metric.index in _optimal_players(match) or match.seats == 2 or together
    is_objective = maximised and not metric.spread and (metric.kind.endswith("player") == match.rotate or together)
    if match.for_score:
        alone = metric.index in _optimal_players(match) and not (match.game.cooperative and match.seats > 1)
        return is_objective and alone and metric.kind.startswith("score")
    if together:
        return metric.kind in ("win", "win_seat", "win_player")
    if metric.kind == "seat_gap":
        return match.seats == 2 and not match.rotate
    decisive = not evidence.solution or evidence.reading("win").value > 1 - 1e-9
    return is_objective and decisive and metric.kind in ("win_seat", "win_player")


def _optimal_players(match: Match) -> list[int]:
    return [place for place, player in enumerate(match.players) if player.kind.optimal]


def _objective_measures(evidence: Evidence) -> dict[str, Measure]:
    """Return measures of what `best` maximises, in the games where no ordinary metric is that quantity."""
    match = evidence.match
    who = "player" if match.rotate else "seat"
    if not evidence.solution or not _optimal_players(match) or match.seats == 1:
        return {}
    if match.for_score and match.game.cooperative:
        weights = {f"score.seat{seat + 1}": 1 / match.seats for seat in range(match.seats)}
        return {f"{RESULT}.team": _weighted_sum(evidence, "mean", weights)}
    if match.for_score or match.game.cooperative:
        return {}
    shared = {"draw": 1 / match.seats, "unfinished": 1 / match.seats}
    return {
        f"{RESULT}.{who}{place + 1}": _weighted_sum(evidence, "share", {f"win.{who}{place + 1}": 1.0, **shared})
        for place in _optimal_players(match)
    }


def _weighted_sum(evidence: Evidence, kind: Kind, weights: Mapping[str, float]) -> Measure:
    terms = [[weight * (end or 0.0) for end in evidence.reading(key).estimate] for key, weight in weights.items()]
    return Measure(kind, Estimate(*map(math.fsum, zip(*terms, strict=True))))


def fails_baseline(change: Change) -> bool:
    """Return whether a change fails a baseline: the metric has vanished, or it is unique and has changed."""
    if change.before is None or change.after is None:
        return change.after is None
    return change.verdict == "changed" and change.unique
