"""Measures how win chances move in some games. Every rule here errs toward calm, so that noise is never drama."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.simulation.win_chances import WinChances
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments

LEAD = 0.1  # a seat takes the lead when its chance is this far above the leader's
SURE = 0.9  # a game is decided once its result stays this likely
CERTAIN = 0.99
NOISE = 3.3  # standard errors, which noise alone passes once in 1,000 looks
QUARTER = GAME_INTERVALS // 4


@dataclass(frozen=True)
class Swings:
    """A number for each game. `lead` is the least gap that counted as one."""

    lead: float
    lead_changes: Float64s
    comeback: Float64s  # NaN where nobody won
    decided: Float64s  # the part of its turns that had been played
    certain: Float64s  # whether it was so from the start
    covered: Float64s  # by the favourite at a quarter
    to_cover: Float64s

    def progress(self, alpha: float = DEFAULT_ALPHA) -> Estimate:
        """How much of the way from its starting chance to certainty the favourite has covered at a quarter."""
        n, whole = len(self.covered), float(self.to_cover.sum())
        if n < 2 or whole <= n * (1 - CERTAIN):
            return Estimate()
        ratio = float(self.covered.sum()) / whole
        variance = float(((self.covered - ratio * self.to_cover) ** 2).sum()) * n / whole**2
        return intervals.ratio(Moments(n, ratio, variance, min(-1.0, 2 * ratio), 1.0), alpha)


def measure(courses: WinChances, together: bool) -> Swings:
    """Measure some games. Seats that play `together` are one side, and losing is the other."""
    sides = [0, -1] if together else slice(0, -1)
    everything = courses.chances
    chances, first, second = (one[:, :, sides] for one in (everything, courses.first, courses.second))
    noise = NOISE / math.sqrt(courses.playouts) if courses.playouts else 0.0
    lead, games = max(LEAD, noise), np.arange(len(chances))
    doubt = np.abs(everything - everything[:, -1:]).max(axis=2, initial=0.0).round(9)
    last_open = GAME_INTERVALS - np.argmax(doubt[:, ::-1] > round(1 - SURE, 9), axis=1)
    moment = np.where((doubt > round(1 - SURE, 9)).any(axis=1), last_open + 1, 0)
    # The largest of noisy chances is too high, so one half of the playouts names the favourite and the other rates it.
    rated = [
        other[games, :, one[:, QUARTER].argmax(axis=1)][:, [0, QUARTER]]
        for one, other in ((first, second), (second, first))
    ]
    start, quarter = np.mean(rated, axis=0).T
    return Swings(
        lead,
        _lead_changes(chances, lead),
        _comebacks(chances[:, :, :1] if together else chances, noise),
        moment * courses.turns // GAME_INTERVALS / courses.turns,
        (doubt.max(axis=1) <= round(1 - CERTAIN, 9)).astype(float),
        quarter - start,
        1 - start,
    )


def mean_of(values: Float64s, share: bool = True) -> Estimate:
    """Return the mean over the games that have a value."""
    return (intervals.bounded_mean if share else intervals.mean)(Moments.of(values[~np.isnan(values)], share))


def _lead_changes(chances: Float64s, lead: float) -> Float64s:
    """Count how often the lead passes, the end included. The first seat to be that far ahead has changed nothing."""
    games, changes = np.arange(len(chances)), np.zeros(len(chances))
    leader: NDArray[np.intp] = np.full(len(chances), -1)
    # Partners have the same chance all along, so the first to lead has only the others to beat.
    partners = np.stack([(chances == one[:, :, None]).all(axis=1) for one in chances.transpose(2, 0, 1)], axis=1)
    for now in chances.transpose(1, 0, 2):
        top, others = now.max(axis=1), np.where(partners[games, now.argmax(axis=1)], 0.0, now)
        rival = np.where(leader < 0, others.max(axis=1), now[games, leader])
        takes = top - rival >= lead - 1e-9
        changes += takes & (leader >= 0)
        leader = np.where(takes, now.argmax(axis=1), leader)
    return changes


def _comebacks(chances: Float64s, noise: float) -> Float64s:
    """Say whether a winner's chance had fallen to half of its starting chance."""
    start, least, won = chances[:, 0], chances.min(axis=1), chances[:, -1] == 1
    fell = (least <= start / 2) & (start - least > noise * np.sqrt(2 * start * (1 - start)))
    return np.where(won.any(axis=1), (fell & won).any(axis=1), np.nan)
