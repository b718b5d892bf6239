"""Intervals for a card's figures over a few trained players, whose spread is borrowed from all the cards."""

import math

import numpy as np
from scipy import special

from fairgame.arrays import Float64s
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

PRIOR_DEGREES = 4  # the weight of all cards' spread between players, beside one card's own


def mean_over_players(means: Float64s, variances: Float64s, spread: float, alpha: float) -> Estimate:
    """Return the mean of the players' estimates, which have these sampling variances.

    Players differ by `spread` times the true mean. A small mean thus varies less than a large one, so that part of the
    interval is a gamma distribution's, and lopsided. The rest is sampling error, and any spread beyond the usual.
    """
    value, count = float(means.mean()), len(means)
    variance = float(variances.mean())
    if count > 1:
        excess = float(means.var(ddof=1)) - variance - (spread * value) ** 2
        variance += max(excess, 0.0) * (count - 1) / (PRIOR_DEGREES + count - 1)
    margin = -special.ndtri(alpha / 2) * math.sqrt(variance / count)
    shape = count / max(spread, 1e-6) ** 2
    low, high = sorted(value * shape / special.gammaincinv(shape, [alpha / 2, 1 - alpha / 2]))
    return Estimate(value, value - math.hypot(margin, value - low), value + math.hypot(margin, high - value))


def share_over_players(shares: Float64s, counts: Float64s, card: int, alpha: float) -> Estimate:
    """Return the mean of a card's share over the players.

    Three players say little of their spread, so it is moderated by that of all the cards (Smyth, 2004), on the arcsine
    scale, where it depends least on the share.
    """
    players, value = len(shares), float(shares[:, card].mean())
    sampled = intervals.share(value * counts[:, card].sum(), counts[:, card].sum(), alpha)
    if players == 1 or sampled.low is None or sampled.high is None:
        return sampled
    variances = np.arcsin(np.sqrt(shares)).var(axis=0, ddof=1)
    degrees = PRIOR_DEGREES + players - 1
    variance = (PRIOR_DEGREES * np.median(variances) + (players - 1) * variances[card]) / degrees
    margin = special.stdtrit(degrees, 1 - alpha / 2) * math.sqrt(variance / players)
    low, high = np.sin(np.clip(math.asin(math.sqrt(value)) + np.array([-margin, margin]), 0, math.pi / 2)) ** 2
    return Estimate(value, min(float(low), sampled.low), max(float(high), sampled.high))
