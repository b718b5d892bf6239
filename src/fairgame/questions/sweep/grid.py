"""Evaluates a match at every point of a grid of parameter values."""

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
from fairgame.questions.sweep.goals import Goals, Pin, has_own_match
from fairgame.questions.sweep.parameters import PLAY, GridIndex, Parameter, apply_values, grid_size, values_at
from fairgame.questions.sweep.readings import Measurement, Problem
from fairgame.simulation.progress import progress

MAX_POINTS = 10_000
MIN_SHARE, MAX_SHARE = 0.005, 0.2  # of the sweep's allowance, for one point


@dataclass(frozen=True)
class Point:
    """One combination of values: its metrics and its verdicts, or else its `problem`."""

    index: GridIndex
    values: dict[str, Any]
    measures: dict[str, Measurement] = field(default_factory=dict)
    seats: str | None = None
    targets: str | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class Sweep:
    """Every point of the grid, with the last parameter varying fastest. `headline` is the key to chart first."""

    match: Match
    seed: int
    parameters: tuple[Parameter, ...]
    points: tuple[Point, ...]
    keys: tuple[str, ...]
    headline: str
    pins: tuple[Pin, ...]


def sweep_over(
    evaluator: Evaluator,
    match: Match,
    allowance: Allowance,
    parameters: Sequence[Parameter],
    goals: Goals,
    requested: Sequence[str],
) -> Sweep:
    """Measure the metrics that were `requested`, or else those that suit the game and its targets."""
    if (count := grid_size(parameters)) > MAX_POINTS:
        raise InputError(
            f"A sweep may have {MAX_POINTS:,} points, and this has {count:,}. Give larger steps, or use `tune`."
        )
    for key in requested:
        _check_metric_key(match, parameters, key)
    targeted = [one.statement.metric for one in goals.targets if not has_own_match(one)]
    series = Series(evaluator, allowance.part(min(max(1 / count, MIN_SHARE), MAX_SHARE)))
    points = []
    with progress(f"Sweeping {match.game.name}", count, "points") as update:
        for index in itertools.product(*(range(len(parameter.values)) for parameter in parameters)):
            points.append(
                _evaluate_point(
                    match, index, values_at(parameters, index), series, goals, requested or targeted, not requested
                )
            )
            update(len(points))
    if all(point.problem for point in points):
        raise nothing_playable_error([point.problem for point in points if point.problem])
    keys = _keys_to_show(
        points, [] if requested else [one.key for one in _existing_metrics(match, targeted)], bool(requested)
    )
    headline = keys[0] if requested or targeted else _headline(match, parameters, keys)
    return Sweep(
        match=match,
        seed=evaluator.settings.seed,
        parameters=tuple(parameters),
        points=tuple(points),
        keys=keys,
        headline=headline,
        pins=tuple(goals.pins),
    )


def nothing_playable_error(problems: Sequence[Problem]) -> Exception:
    """Return the error to raise when no values could be evaluated, from the most telling of their problems."""
    error = next((one.error for one in problems if one.kind != "refused"), problems[0].error)
    return type(error)(f"None of the values tried can be played. {error}")


def main_metrics(match: Match) -> list[Metric]:
    """Return the metrics that say who wins, and how soon."""
    no_rivals = match.has_no_rivals
    sides = [f"{'player' if match.rotate else 'seat'}{seat + 1}" for seat in range(match.seats)]
    wins = ["win"] if no_rivals else [*(f"win.{one}" for one in sides), "draw", "seat_gap"]
    scores = [f"score.{one}" for one in sides] if match.for_score or match.seats == 1 else []
    first = [*scores, *wins] if match.for_score else [*wins, *scores]
    return [match.catalogue.find(key) for key in (*first, "unfinished", "turns")]


def _evaluate_point(
    base: Match,
    index: GridIndex,
    chosen: dict[str, Any],
    series: Series,
    goals: Goals,
    keys: Sequence[str],
    with_main: bool,
) -> Point:
    """Evaluate the metrics of `keys` at one point, and the main metrics too if `with_main` is set."""
    try:
        match = apply_values(base, chosen)
        metrics = [*_existing_metrics(match, keys), *(main_metrics(match) if with_main else ())]
        wanted = [*metrics, match.catalogue.find("win")]
        try:
            scorecard, evidence = goals.judge(match, chosen, series, wanted)
            targets: str | None = scorecard.verdict if scorecard.scores else None
        except InputError:  # a target may name a seat or a label that these rules lack
            evidence = series.evaluate_all([(match, wanted)])[0]
            targets = None
        assert evidence is not None
        seats = judge_seats(evidence, series.evaluator.settings.fair_within)
        measures = {metric.key: Measurement.of(evidence, metric) for metric in metrics}
    except (InputError, BeyondSolver) as error:
        return Point(index, chosen, problem=Problem.of(error))
    varies_one_seat = any((found := PLAY.fullmatch(key)) and found[1] for key in chosen)
    between_equals = seats.judged and (match.rotate or (match.symmetric and not varies_one_seat))
    return Point(index, chosen, measures, seats=seats.verdict if between_equals else None, targets=targets)


def _existing_metrics(match: Match, keys: Sequence[str]) -> list[Metric]:
    metrics = []
    for key in keys:
        with suppress(InputError):  # a seat or a label may exist at other points only
            metrics += match.catalogue.expand(key)
    return metrics


def _check_metric_key(match: Match, parameters: Sequence[Parameter], key: str) -> None:
    """Raise `InputError` unless a metric's key exists in the match, or at some value of some parameter."""
    if _existing_metrics(match, [key]):
        return
    for parameter in parameters:
        for value in parameter.values:
            with suppress(InputError):
                apply_values(match, {parameter.key: value}).catalogue.expand(key)
                return
    match.catalogue.expand(key)  # raises the catalogue's own error, with its suggestions


def _keys_to_show(points: Sequence[Point], targeted: Sequence[str], requested: bool) -> tuple[str, ...]:
    """Return the metric keys of all points. One that nobody asked for is left out if it is never informative."""
    widest = sorted(points, key=lambda point: -len(point.measures))
    keys = list(dict.fromkeys(key for point in widest for key in point.measures))
    if not keys:
        raise InputError(
            "None of the values that can be played has such a metric. `fairgame simulate` shows those that there are."
        )

    def is_informative(key: str) -> bool:
        found = {point.measures[key].reading.estimate.value for point in points if key in point.measures}
        return any(value and value > 1e-12 for value in found) if key in ("draw", "unfinished") else found != {None}

    return tuple(key for key in keys if requested or key in targeted or is_informative(key))


def _headline(match: Match, parameters: Sequence[Parameter], keys: Sequence[str]) -> str:
    """Return the key to chart first: the result of a seat whose play is varied, or the seat gap, or the first."""
    measure = "score" if match.for_score else "win"
    numbers = [parameter.key.partition(".")[0][len("play") :] for parameter in parameters if parameter.is_play]
    preferred = [f"{measure}.{'player' if match.rotate else 'seat'}{number}" for number in numbers]
    if measure == "win" and not match.rotate:
        preferred.append("seat_gap")
    return next(key for key in (*preferred, *keys) if key in keys)
