"""How do the metrics depend on some rules? Measures every combination of their values."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.batch import Series
from fairgame.evaluation.evaluator import Evaluator
from fairgame.players.match import Match
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.sweep.goals import Goals, Pin, sets_match
from fairgame.questions.sweep.parameters import PLAY, Dial, Spot, count_spots, turned, values_at
from fairgame.questions.sweep.readings import Probed, Problem
from fairgame.simulation.progress import progress

MOST_POINTS = 10_000
MIN_SHARE, MAX_SHARE = 0.005, 0.2  # of the sweep's allowance, for one point


@dataclass(frozen=True)
class Point:
    """One combination of values: its metrics and its verdicts, or else its `problem`."""

    spot: Spot
    values: dict[str, Any]
    measures: dict[str, Probed] = field(default_factory=dict)
    seats: str | None = None
    targets: str | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class Sweep:
    """Every point in order, the last dial turning fastest. The `headline` is the key that is drawn first."""

    match: Match
    seed: int
    dials: tuple[Dial, ...]
    points: tuple[Point, ...]
    keys: tuple[str, ...]
    headline: str
    pins: tuple[Pin, ...]


def sweep_over(
    evaluator: Evaluator, match: Match, allowance: Allowance, dials: Sequence[Dial], goals: Goals, asked: Sequence[str]
) -> Sweep:
    """Measure the metrics that were `asked` for, or else those that suit the game and its targets."""
    if (count := count_spots(dials)) > MOST_POINTS:
        raise InputError(
            f"A sweep may have {MOST_POINTS:,} points, and this has {count:,}. Give larger steps, or use `tune`."
        )
    for key in asked:
        _refuse_unknown(match, dials, key)
    aimed = [one.statement.metric for one in goals.targets if not sets_match(one)]
    series = Series(evaluator, allowance.part(min(max(1 / count, MIN_SHARE), MAX_SHARE)))
    points = []
    with progress(f"Sweeping {match.game.name}", count, "points") as update:
        for spot in itertools.product(*(range(len(dial.values)) for dial in dials)):
            points.append(_point(match, spot, values_at(dials, spot), series, goals, asked or aimed, not asked))
            update(len(points))
    if all(point.problem for point in points):
        raise none_playable([point.problem for point in points if point.problem])
    keys = _keys(points, [] if asked else [one.key for one in _expanded(match, aimed)], bool(asked))
    headline = keys[0] if asked or aimed else _headline(match, dials, keys)
    return Sweep(match, evaluator.settings.seed, tuple(dials), tuple(points), keys, headline, tuple(goals.pins))


def none_playable(problems: Sequence[Problem]) -> Exception:
    """Return the error for values of which none gave any numbers."""
    error = next((one.error for one in problems if one.kind != "refused"), problems[0].error)
    return type(error)(f"None of the values tried can be played. {error}")


def main_metrics(match: Match) -> list[Metric]:
    """Return the metrics that say who wins, and how soon."""
    together = match.has_no_rivals
    who = [f"{'player' if match.rotate else 'seat'}{seat + 1}" for seat in range(match.seats)]
    wins = ["win"] if together else [*(f"win.{one}" for one in who), "draw", "seat_gap"]
    scores = [f"score.{one}" for one in who] * (match.for_score or match.seats == 1)
    first = [*scores, *wins] if match.for_score else [*wins, *scores]
    return [match.catalogue.find(key) for key in (*first, "unfinished", "turns")]


def _point(
    base: Match, spot: Spot, chosen: dict[str, Any], series: Series, goals: Goals, keys: Sequence[str], usual: bool
) -> Point:
    try:
        match = turned(base, chosen)
        metrics = [*_expanded(match, keys), *(main_metrics(match) if usual else ())]
        wanted = [*metrics, match.catalogue.find("win")]
        try:
            card, evidence = goals.judge(match, chosen, series, wanted)
            targets: str | None = card.verdict if card.marks else None
        except InputError:  # a target may name a seat or a label that these rules lack
            (evidence,), targets = series.evaluate_all([(match, wanted)]), None
        assert evidence is not None
        seats = judge_seats(evidence, series.evaluator.settings.fair_within)
        measures = {metric.key: Probed.of(evidence, metric) for metric in metrics}
    except (InputError, BeyondSolver) as error:
        return Point(spot, chosen, problem=Problem.of(error))
    one_differs = any((found := PLAY.fullmatch(key)) and found[1] for key in chosen)
    between_equals = seats.judged and (match.rotate or (match.symmetric and not one_differs))
    return Point(spot, chosen, measures, seats.verdict if between_equals else None, targets)


def _expanded(match: Match, keys: Sequence[str]) -> list[Metric]:
    metrics = []
    for key in keys:
        with suppress(InputError):  # a seat or a label may exist at other points only
            metrics += match.catalogue.expand(key)
    return metrics


def _refuse_unknown(match: Match, dials: Sequence[Dial], key: str) -> None:
    if _expanded(match, [key]):
        return
    for dial in dials:
        for value in dial.values:
            with suppress(InputError):
                turned(match, {dial.key: value}).catalogue.expand(key)
                return
    match.catalogue.expand(key)


def _keys(points: Sequence[Point], aimed: Sequence[str], asked: bool) -> tuple[str, ...]:
    """Return the keys of all points. One that nobody named is left out if it never says anything."""
    widest = sorted(points, key=lambda point: -len(point.measures))
    keys = list(dict.fromkeys(key for point in widest for key in point.measures))
    if not keys:
        raise InputError(
            "None of the values that can be played has such a metric. `fairgame simulate` shows those that there are."
        )

    def speaks(key: str) -> bool:
        found = {point.measures[key].reading.estimate.value for point in points if key in point.measures}
        return any(value and value > 1e-12 for value in found) if key in ("draw", "unfinished") else found != {None}

    return tuple(key for key in keys if asked or key in aimed or speaks(key))


def _headline(match: Match, dials: Sequence[Dial], keys: Sequence[str]) -> str:
    measure = "score" if match.for_score else "win"
    numbers = [dial.key.partition(".")[0][len("play") :] for dial in dials if dial.is_play]
    own = [f"{measure}.{'player' if match.rotate else 'seat'}{number}" for number in numbers]
    return next(key for key in (*own, *["seat_gap"] * (measure == "win" and not match.rotate), *keys) if key in keys)
