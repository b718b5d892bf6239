"""Finds the smallest change that meets a study's targets: screens candidates, then confirms on fresh seeds."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Series
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.settings import Settings
from fairgame.players.match import Match
from fairgame.questions.sweep.goals import Goals, Scorecard
from fairgame.questions.sweep.grid import main_metrics, nothing_playable_error
from fairgame.questions.sweep.parameters import GridIndex, Parameter, apply_values, grid_size, values_at
from fairgame.questions.sweep.readings import Measurement, Problem
from fairgame.questions.tune import local_search
from fairgame.questions.tune.local_search import StageExhausted, change_size, nearest_first
from fairgame.simulation.progress import progress
from fairgame.stats.intervals import DEFAULT_ALPHA

MAX_EXHAUSTIVE_POINTS = 300  # a grid of up to this many points is searched exhaustively
TRIES_PER_STAGE = 100  # for each stage of a larger search
MIN_SHARE, MAX_SHARE = 0.005, 0.05  # of the allowance for screening, for one try
SECOND_LOOK_FACTOR = 8  # multiplies the games for a candidate that is too close to call
CONFIRMATION_QUOTA = 4  # each for undecided candidates, for clear passes, and for the rest


@dataclass(frozen=True)
class Candidate:
    """One set of values and its scorecard or problem. If measured in full, it has its `match` and main `measures`."""

    values: dict[str, Any]
    scorecard: Scorecard | None = None
    problem: Problem | None = None
    seed: int = 0
    match: Match | None = None
    measures: dict[str, Measurement] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        if self.scorecard:
            return self.scorecard.verdict
        return self.problem.kind if self.problem else ""


@dataclass(frozen=True)
class Tuning:
    """The `best` values found, which are `chosen` if they were confirmed, and else only the nearest."""

    match: Match
    seed: int
    parameters: tuple[Parameter, ...]
    goals: Goals
    method: str
    current: Candidate
    best: Candidate
    chosen: bool
    tried: tuple[Candidate, ...]  # from the smallest change, each with its latest result

    @property
    def undecided(self) -> bool:
        """Whether nothing was chosen, but some values may yet meet the targets."""
        return not self.chosen and any(one.verdict in ("undecided", "holds", "unsolved") for one in self.tried)


def tune_to(
    match: Match, settings: Settings, allowances: Allowances, parameters: Sequence[Parameter], goals: Goals
) -> Tuning:
    """Search the parameters for the values nearest to the current ones that meet the goals."""
    for pin in goals.pins:
        if len(pin.targets) == len(goals.targets) and not pin.lifted and not goals.forbid:
            raise InputError(
                f'Every target sets "{pin.key}" for itself, so tuning it would change nothing. Tune another rule.'
            )
    with progress(f"Tuning {match.game.name}", None, "tries") as update:
        tuner = Tuner(match, settings, allowances, parameters, goals, update)
        lifted = {pin.key for pin in goals.pins if pin.lifted}
        current = tuner.candidate(
            {parameter.key: parameter.current for parameter in parameters if parameter.key in lifted}, tuner.screening
        )
        if grid_size(parameters) <= MAX_EXHAUSTIVE_POINTS * max(settings.effort, 1):
            method, indices = "grid", nearest_first(parameters)
        elif tuner.screen(start := next(nearest_first(parameters))).verdict == "holds" and tuner.confirm(start):
            method, indices = "grid", iter([start])
        else:
            method = tuner.search()
            indices = iter(tuner.in_order())
        winner = tuner.first_confirmed(indices)
        best = tuner.confirmed[tuner.nearest() if winner is None else winner]
    tried = tuple(tuner.latest(index) for index in tuner.in_order())
    chosen = best.verdict == "holds"
    current = best if all(best.values[parameter.key] == parameter.current for parameter in parameters) else current
    return Tuning(
        match=match,
        seed=settings.seed,
        parameters=tuple(parameters),
        goals=goals,
        method=method,
        current=current,
        best=best,
        chosen=chosen,
        tried=tried,
    )


class Tuner:
    """Screens and confirms candidates, and remembers each result.

    Screening uses common random numbers, so that luck does not decide between candidates.
    """

    def __init__(
        self,
        match: Match,
        settings: Settings,
        allowances: Allowances,
        parameters: Sequence[Parameter],
        goals: Goals,
        update: Callable[[float], None],
    ) -> None:
        self.match = match
        self.settings = settings
        self.parameters = parameters
        self.goals = goals
        self.update = update
        self.allowances = allowances
        per_try = allowances["screening"].part(
            min(max(1 / min(grid_size(parameters), MAX_EXHAUSTIVE_POINTS), MIN_SHARE), MAX_SHARE)
        )
        self.screening = Series(Evaluator(settings), per_try)
        second_look = replace(per_try.part(SECOND_LOOK_FACTOR), max_games=per_try.max_games * SECOND_LOOK_FACTOR)
        self.second_look = Series(Evaluator(settings), second_look)
        self.screened: dict[GridIndex, Candidate] = {}
        self.confirmed: dict[GridIndex, Candidate] = {}

    def candidate(self, chosen: dict[str, Any], series: Series, alpha: float | None = None) -> Candidate:
        """Judge some values. With an `alpha` they are measured in full."""
        try:
            match = apply_values(self.match, chosen)
            metrics = main_metrics(match) if alpha else []
            scorecard, evidence = self.goals.judge(match, chosen, series, metrics, alpha or DEFAULT_ALPHA)
            measures = {one.key: Measurement.of(evidence, one) for one in metrics if evidence}
        except (InputError, BeyondSolver) as error:
            return Candidate(chosen, problem=Problem.of(error))
        return Candidate(
            chosen, scorecard, seed=series.evaluator.settings.seed, match=match if alpha else None, measures=measures
        )

    def screen(self, index: GridIndex) -> Candidate:
        """Return the result of a cheap evaluation of a point, which is made only once."""
        if index not in self.screened:
            self.screened[index] = self.candidate(values_at(self.parameters, index), self.screening)
            self.update(len(self.screened))
        return self.screened[index]

    def look_again(self, index: GridIndex) -> Candidate:
        """Screen a point, and again with more games if it is undecided, while the allowance for that lasts."""
        affordable = self.second_look.spent < self.allowances["screening"].playing
        if self.screen(index).verdict == "undecided" and affordable:
            self.screened[index] = self.candidate(values_at(self.parameters, index), self.second_look)
        return self.screened[index]

    def confirm(self, index: GridIndex) -> bool:
        """Say whether a point meets the goals on a fresh seed. The error rates of all confirmations sum to 5%."""
        number = len(self.confirmed) + 1
        fresh = replace(self.settings, seed=(self.settings.seed + number) % 2**64)
        series = Series(Evaluator(fresh), self.allowances["confirming"])
        self.confirmed[index] = self.candidate(
            values_at(self.parameters, index), series, DEFAULT_ALPHA / (number * (number + 1))
        )
        return self.confirmed[index].verdict == "holds"

    def latest(self, index: GridIndex) -> Candidate:
        return self.confirmed.get(index) or self.screened[index]

    def in_order(self) -> list[GridIndex]:
        """Return the points screened so far, from the smallest change to the largest."""
        return sorted(self.screened, key=lambda index: change_size(self.parameters, index))

    def first_confirmed(self, indices: Iterable[GridIndex]) -> GridIndex | None:
        """Return the first point that is confirmed, or None.

        Undecided points and clear passes have separate quotas, so that the former cannot use up every confirmation.
        """
        quotas = dict.fromkeys(("undecided", "holds"), math.ceil(CONFIRMATION_QUOTA * max(self.settings.effort, 1)))
        final_quota = quotas["holds"]
        for index in indices:
            if index in self.confirmed:
                if self.confirmed[index].verdict == "holds":
                    return index
            elif quotas.get(verdict := self.look_again(index).verdict):
                quotas[verdict] -= 1
                if self.confirm(index):
                    return index
        unconfirmed = {
            index: one.scorecard
            for index, one in self.screened.items()
            if one.scorecard and one.verdict != "fails" and index not in self.confirmed
        }
        likeliest = sorted(
            unconfirmed, key=lambda index: (unconfirmed[index].verdict != "holds", unconfirmed[index].excess)
        )
        return next(filter(self.confirm, likeliest[:final_quota]), None)

    def nearest(self) -> GridIndex:
        """Return the point of least loss, measured afresh because the least of many noisy losses is biased low."""
        while scorecards := {
            index: scorecard for index in self.in_order() if (scorecard := self.latest(index).scorecard)
        }:
            index = min(scorecards, key=lambda index: (scorecards[index].verdict == "fails", scorecards[index].loss))
            if index not in self.confirmed:
                self.confirm(index)
            if measured := {one: scorecard for one, found in self.confirmed.items() if (scorecard := found.scorecard)}:
                return min(measured, key=lambda one: (measured[one].verdict == "fails", measured[one].loss))
        raise nothing_playable_error([problem for index in self.in_order() if (problem := self.latest(index).problem)])

    def search(self) -> str:
        """Screen part of a large grid, and return the name of the method that explored it.

        The stages are global exploration, single changes, coordinate descent from the current values and from the best
        point, simplification, and a scan outward from the current values.
        """
        parameters = self.parameters
        start = next(nearest_first(self.parameters))
        tries = math.ceil(TRIES_PER_STAGE * self.settings.effort)
        method = local_search.explore(parameters, self._stage(tries), tries, self.settings.seed)
        with suppress(StageExhausted):
            loss = self._stage(tries)
            for index in local_search.single_changes(parameters, start):
                loss(index)
        for origin in (start, None):
            with suppress(StageExhausted):
                local_search.descend(parameters, self._stage(3 * tries), origin or self._best_screened())
        with suppress(StageExhausted):
            local_search.simplify(parameters, self._stage(2 * tries), self._best_screened())
        with suppress(StageExhausted):
            loss = self._stage(tries)
            for index in nearest_first(parameters):
                if not loss(index):
                    break
        return method

    def _best_screened(self) -> GridIndex:
        return min(self.in_order(), key=self._loss)

    def _loss(self, index: GridIndex) -> float:
        scorecard = self.screen(index).scorecard
        if scorecard is None:
            return math.inf
        # An undecided candidate has a slight loss, so that the search also finds values that pass with room to spare.
        return scorecard.loss if scorecard.verdict == "holds" else scorecard.loss + 1e-6

    def _stage(self, tries: int) -> local_search.LossFunction:
        """Return a loss function that raises `StageExhausted` after `tries` new points, or one stage's allowance."""
        max_screened = len(self.screened) + tries
        max_spent = self.screening.spent + self.allowances["screening"].playing

        def loss(index: GridIndex) -> float:
            if index not in self.screened and (len(self.screened) >= max_screened or self.screening.spent > max_spent):
                raise StageExhausted
            return self._loss(index)

        return loss
