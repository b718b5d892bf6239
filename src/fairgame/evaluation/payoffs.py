"""Each player's expected payoff in a match, which is what `best` maximises, and the gaps between payoffs."""

from dataclasses import dataclass

import numpy as np

from fairgame.evaluation.batch import Batch
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.simulation.runs import sample_with_fallback
from fairgame.simulation.samples import Sample, win_shares
from fairgame.simulation.tallies import Column
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments

ROUNDING = 1e-9  # an exact gap this close to 0 is 0


@dataclass(frozen=True)
class Payoff:
    """A share of the win, with draws and unfinished games shared by all; a chance to win together; or a mean score."""

    solved: Estimate | None = None
    sample: Moments | None = None
    share: bool = True

    @property
    def exact(self) -> bool:
        return self.solved is not None

    @property
    def value(self) -> float:
        return self.estimate().value or 0.0

    def estimate(self, alpha: float = DEFAULT_ALPHA) -> Estimate:
        if self.sample is None:
            return self.solved or Estimate()
        return (intervals.bounded_mean if self.share else intervals.mean)(self.sample, alpha)


@dataclass(frozen=True)
class Gap:
    """The difference `first - second` between two payoffs."""

    first: Payoff
    second: Payoff

    @property
    def exact(self) -> bool:
        return self.first.exact and self.second.exact

    @property
    def value(self) -> float:
        return self.estimate().value or 0.0

    def estimate(self, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Return the gap. An exact one that is within the solver's error is 0."""
        if self.first is self.second and self.exact:
            return Estimate(0.0, 0.0, 0.0)
        correlation = -1.0 if self.exact else 0.0  # the solver's errors are bounds, so they add in full
        found = intervals.difference(self.first.estimate(alpha), self.second.estimate(alpha), correlation)
        value, low, high = found
        if self.exact and value is not None and (low or 0) - ROUNDING <= 0 <= (high or 0) + ROUNDING:
            return Estimate(0.0, min(low or 0, 0.0), max(high or 0, 0.0))
        return found

    def sign(self, among: int = 1) -> int:
        """Return the sign of the gap, or 0 if it is not significant after Bonferroni correction for `among` tests."""
        _, low, high = self.estimate(DEFAULT_ALPHA / among)
        if low is not None and low > 0:
            return 1
        return -1 if high is not None and high < 0 else 0


def payoffs(batch: Batch, match: Match, among: int = 1) -> list[Payoff]:
    """Return each player's payoff, or raise `BeyondSolver`: `OverBudget` if a larger allowance might do."""
    plan = batch.plan(match, among)
    if plan.solution:
        return solved_payoffs(plan.solution)
    games = plan.run.n
    if match.rotate and games > match.seats:
        games -= games % match.seats  # so that each player has each seat equally often
    sample = sample_with_fallback(plan.run._replace(n=games))
    return [_simulated_payoff(match, sample, player) for player in range(match.seats)]


def solved_payoffs(solution: Solution) -> list[Payoff]:
    """Return each player's exact payoff."""
    match = solution.match
    who = "player" if match.rotate else "seat"
    players = range(1, match.seats + 1)

    def read(key: str) -> np.ndarray:
        return np.array(solution.estimate(match.catalogue.find(key)), float)

    if match.for_score:
        found = [read(f"score.{who}{player}") for player in players]
        found = [np.mean(found, axis=0)] * match.seats if match.has_no_rivals else found
    elif match.has_no_rivals:
        found = [read("win")] * match.seats
    else:
        undecided = (1 - read("win"))[[0, 2, 1]] / match.seats  # subtracting swaps the interval's ends
        found = [read(f"win.{who}{player}") + undecided for player in players]
    estimates = [Estimate(*one.tolist()) if np.isfinite(one).all() else Estimate() for one in found]
    return [Payoff(one, share=not match.for_score) for one in estimates]


def _simulated_payoff(match: Match, sample: Sample, player: int) -> Payoff:
    """Return one player's payoff from a sample of games."""
    seats = match.seats
    if match.for_score:
        weights = np.zeros(sample.tally.plan.score_count)
        if match.has_no_rivals:
            weights[:seats] = 1 / seats
        else:
            weights[seats + player if match.rotate else player] = 1
        return Payoff(sample=sample.weighted_score_moments(weights), share=False)
    if match.has_no_rivals:
        return Payoff(sample=sample.moments(match.catalogue.find("win")))
    if match.rotate and match.symmetric:
        return Payoff(Estimate(1 / seats, 1 / seats, 1 / seats))
    return Payoff(sample=sample.pooled(lambda part: _share_moments(match, part, player)))


def _share_moments(match: Match, sample: Sample, player: int) -> Moments:
    """Return the moments of a player's share of the win, with a game that nobody wins shared by all."""
    seats = match.seats
    winners = sample.tally.histogram(Column.WINNING_PLAYERS if match.rotate else Column.WINNERS)
    shares = np.where(winners.values == 0, 1 / seats, win_shares(winners.values.astype(np.int64), seats)[:, player])
    shares = np.append(shares, 1 / seats)  # for unfinished games
    games = np.append(winners.weights, sample.n - sample.finished)
    mean = float(shares @ games) / sample.n
    return Moments(sample.n, mean, float((shares - mean) ** 2 @ games) / sample.n, 0.0, 1.0)
