"""Computes each game's lead changes, comeback and point of decision from its win chances.

Every threshold is conservative, so that the noise of playouts is not counted as drama.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.simulation.win_chances import WinChances
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments

MIN_LEAD = 0.1  # a seat takes the lead when its chance is this far above the leader's
DECIDED_CHANCE = 0.9  # a game is decided once its result stays this likely
CERTAIN_CHANCE = 0.99  # a result that is this likely throughout was certain from the start
NOISE_Z = 3.3  # standard errors, which noise alone passes once in 1,000 looks
QUARTER = GAME_INTERVALS // 4  # the index of the moment a quarter of the way through a game


@dataclass(frozen=True)
class Swings:
    """Arrays with one measurement for each game. `lead` is the smallest gap that counted as a lead."""

    lead: float
    lead_changes: Float64s
    comeback: Float64s  # NaN where nobody won
    decided: Float64s  # the part of its turns that had been played
    certain: Float64s  # 1 if the result was certain from the start
    covered: Float64s  # the win chance that the favourite had gained at a quarter
    to_cover: Float64s  # 1 minus that favourite's starting chance

    def progress(self, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """Estimate the share of the way from its starting chance to certainty that the favourite covers by a quarter.

        This is a ratio estimator, with its variance by the delta method.
        """
        n = len(self.covered)
        whole = float(self.to_cover.sum())
        if n < 2 or whole <= n * (1 - CERTAIN_CHANCE):
            return Estimate()
        ratio = float(self.covered.sum()) / whole
        variance = float(((self.covered - ratio * self.to_cover) ** 2).sum()) * n / whole**2
        return intervals.ratio(Moments(n, ratio, variance, min(-1.0, 2 * ratio), 1.0), alpha)


def measure_swings(paths: WinChances, no_rivals: bool) -> Swings:
    """Measure the swings of each game. With `no_rivals`, the seats count as one side, and losing as the other."""
    sides = [0, -1] if no_rivals else slice(0, -1)
    everything = paths.chances
    chances, first, second = (one[:, :, sides] for one in (everything, paths.first, paths.second))
    noise = NOISE_Z / math.sqrt(paths.playouts) if paths.playouts else 0.0
    lead = max(MIN_LEAD, noise)
    games = np.arange(len(chances))
    distance_to_result = np.abs(everything - everything[:, -1:]).max(axis=2, initial=0.0).round(9)
    last_open = GAME_INTERVALS - np.argmax(distance_to_result[:, ::-1] > round(1 - DECIDED_CHANCE, 9), axis=1)
    moment = np.where((distance_to_result > round(1 - DECIDED_CHANCE, 9)).any(axis=1), last_open + 1, 0)
    # The largest of noisy chances is too high, so one half of the playouts names the favourite and the other rates it.
    rated = [
        other[games, :, one[:, QUARTER].argmax(axis=1)][:, [0, QUARTER]]
        for one, other in ((first, second), (second, first))
    ]
    start, quarter = np.mean(rated, axis=0).T
    return Swings(
        lead=lead,
        lead_changes=_lead_changes(chances, lead),
        comeback=_comebacks(chances[:, :, :1] if no_rivals else chances, noise),
        decided=moment * paths.turns // GAME_INTERVALS / paths.turns,
        certain=(distance_to_result.max(axis=1) <= round(1 - CERTAIN_CHANCE, 9)).astype(float),
        covered=quarter - start,
        to_cover=1 - start,
    )


def mean_of(values: Float64s, share: bool = True) -> Estimate:
    """Return the mean over the games that have a value."""
    return (intervals.bounded_mean if share else intervals.mean)(Moments.of(values[~np.isnan(values)], share))


def _lead_changes(chances: Float64s, lead: float) -> Float64s:
    """Count how often the lead passes, the end included. The first seat to be that far ahead has changed nothing."""
    games = np.arange(len(chances))
    changes = np.zeros(len(chances))
    leader: NDArray[np.intp] = np.full(len(chances), -1)
    # Partners have the same chance all along, so the first to lead has only the others to beat.
    partners = np.stack([(chances == one[:, :, None]).all(axis=1) for one in chances.transpose(2, 0, 1)], axis=1)
    for now in chances.transpose(1, 0, 2):
        top = now.max(axis=1)
        others = np.where(partners[games, now.argmax(axis=1)], 0.0, now)
        rival = np.where(leader < 0, others.max(axis=1), now[games, leader])
        takes = top - rival >= lead - 1e-9
        changes += takes & (leader >= 0)
        leader = np.where(takes, now.argmax(axis=1), leader)
    return changes


def _comebacks(chances: Float64s, noise: float) -> Float64s:
    """Return 1 for each game whose winner had fallen to half of its starting chance, else 0. NaN if nobody won."""
    start = chances[:, 0]
    least = chances.min(axis=1)
    won = chances[:, -1] == 1
    fell = (least <= start / 2) & (start - least > noise * np.sqrt(2 * start * (1 - start)))
    return np.where(won.any(axis=1), (fell & won).any(axis=1), np.nan)
