"""Measures how much better a player does than `random`: alone against random rivals, or as a whole team."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.game_loop import Row
from fairgame.exact.graph import Effect
from fairgame.exact.objective import seat_payoffs
from fairgame.exact.solution import Solution
from fairgame.players.kinds import RANDOM
from fairgame.players.match import Match
from fairgame.simulation.runs import Run, rows_of, with_interpreter_fallback
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate, Moments


@dataclass(frozen=True)
class Gain:
    """A player's `result` (its share of the win, or its mean score), and how far that is above a random player's.

    `skill` is on a scale from 0, no better than random, to 1, always better. For scores it is always simulated.
    """

    result: Estimate
    gain: Estimate
    skill: Estimate
    games: int  # 0 if the result and the gain are exact


def against_random(match: Match, play: str) -> Match:
    """Return the match that tests a play: against random rivals with seats rotated, or in every seat of a team."""
    if match.has_no_rivals:
        return match.replace(play=play, rotate=False)
    return match.replace(play=[play, *[RANDOM] * (match.seats - 1)], rotate=True)


class RandomBaseline:
    """The results of `random`, against which other players are measured.

    All players use the same seeds (common random numbers), so a choice that changes nothing adds no noise.
    """

    def __init__(self, run: Run, solution: Solution | None) -> None:
        self.match = run.match
        self.results = _first_player_payoffs(run)
        self.by_score = run.match.for_score
        self.exact = bool(solution) or not (self.by_score or run.match.has_no_rivals)
        if solution:
            self.result = _solved_payoff(solution, every_seat=True)
        elif self.exact:  # by symmetry
            share = 1 / run.match.seats
            self.result = Estimate(share, share, share)
        else:
            self.result = estimate_of(self.match, self.results)

    @property
    def scale(self) -> float:
        """The scale of tolerances: a score's standard deviation, or the smaller of the chances to win and not to."""
        share = self.result.value or 0.0
        return float(self.results.std()) if self.by_score else min(share, 1 - share)

    def own(self) -> Gain:
        """Return the `Gain` of `random` itself, which is zero."""
        zero = Estimate(0.0, 0.0, 0.0)
        return Gain(result=self.result, gain=zero, skill=zero, games=0 if self.exact else len(self.results))

    def gain(self, run: Run, solution: Solution | None = None) -> Gain:
        """Return the gain of a match's first player, from its solution if it has one, and else from a run."""
        results = _first_player_payoffs(run) if self.by_score or not solution else np.zeros(0)
        result = _solved_payoff(solution) if solution else estimate_of(self.match, results, run.replicates)
        gain = intervals.difference(result, self.result)
        if not solution:  # use the paired difference if its interval is narrower
            gain = min(
                gain,
                estimate_of(self.match, results - self.results[: run.n], run.replicates, least=-1.0),
                key=_interval_width,
            )
        skill = self._cliffs_delta(results) if self.by_score else _normalised(gain, 1 - (self.result.value or 0.0))
        return Gain(result=result, gain=gain, skill=skill, games=0 if solution and self.exact else run.n)

    def _cliffs_delta(self, results: Float64s) -> Estimate:
        """Return Cliff's delta over pairs of different games in the same seat, divided by its maximum."""
        others = np.roll(self.results, -self.match.seats)[: len(results)]
        delta = intervals.bounded_mean(Moments.of(np.sign(results - others))._replace(minimum=-1.0, maximum=1.0))
        return _normalised(delta, float((self.results < max(results.max(), self.results.max())).mean()))


def _first_player_payoffs(run: Run) -> Float64s:
    """Return the first player's result in each game."""
    return _payoffs_by_game(run, lambda by_seat, rows: by_seat[np.arange(len(rows)), rows[:, Row.ROTATION]])


def _payoffs_by_game(run: Run, reduce: Callable[[Float64s, Int64s], Float64s]) -> Float64s:
    """Return a number for each game of a run, which `reduce` makes of the seats' payoffs and the rows."""

    def of_chunk(rows: Int64s) -> Float64s:
        scores = rows.view(np.float64)[:, Row.RECORD : Row.RECORD + run.match.seats]
        return reduce(seat_payoffs(run.match, rows[:, Row.WINNERS], scores), rows)

    return with_interpreter_fallback(lambda: np.concatenate([of_chunk(rows) for rows in rows_of(run)]))


def _solved_payoff(solution: Solution, every_seat: bool = False) -> Estimate:
    """Return the exact expected payoff of the first player, or with `every_seat` the mean over all seats."""
    match = solution.match
    labels = solution.chain.labels
    scores = np.column_stack([labels.scores(seat) for seat in range(match.seats)])
    by_seat = seat_payoffs(match, labels.column(Effect.WINNERS), scores)
    own = by_seat.mean(axis=1) if every_seat else by_seat[np.arange(len(labels)), labels.column(Effect.ROTATION)]
    unfinished_payoff = float(seat_payoffs(match, np.zeros(1, np.int64), np.zeros((1, match.seats)))[0, 0])
    value, error = solution.chain.terminal_mean((own - unfinished_payoff) * labels.flag(Effect.OVER))
    value = round(value + unfinished_payoff, 12)
    if solution.best:
        error += solution.best.error
    return Estimate(value, value - error, value + error)


def _interval_width(estimate: Estimate) -> float:
    return np.inf if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def _normalised(gain: Estimate, most: float) -> Estimate:
    """Return a gain divided by its largest possible value, capped at 1. It is undefined if no gain is possible."""
    return Estimate(*(min((one or 0.0) / most, 1.0) for one in gain)) if most > 1e-9 else Estimate()


def mean_payoffs(run: Run) -> Float64s:
    """Return the mean payoff of the seats in each game of a run."""
    return _payoffs_by_game(run, lambda by_seat, _rows: by_seat.mean(axis=1))


def estimate_of(match: Match, payoffs: Float64s, replicates: int = 1, least: float = 0.0) -> Estimate:
    """Return the mean of some payoffs, of which each replicate has an even part. A share is from `least` to 1."""
    parts = [Moments.of(part) for part in np.array_split(payoffs, replicates)]
    moments = intervals.with_spread(Moments.of(payoffs), parts)
    if match.for_score:
        return intervals.mean(moments)
    return intervals.bounded_mean(moments._replace(minimum=least, maximum=1.0))
