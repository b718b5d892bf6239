"""Pools what several separately trained players measured, so that their spread is in every interval."""

from collections.abc import Sequence
from dataclasses import replace

from fairgame.stats import intervals
from fairgame.stats.equivalence import Contrast, Measure
from fairgame.stats.intervals import Estimate


def pool_contrasts(replicates: Sequence[Sequence[Contrast]]) -> list[Contrast]:
    """Return one contrast for each metric that every replicate has."""
    by_key = [{one.key: one for one in contrasts} for contrasts in replicates]
    pooled = []
    for key in by_key[0]:
        if all(key in others for others in by_key):
            own = [others[key] for others in by_key]
            before, after = pool_measures([one.before for one in own]), pool_measures([one.after for one in own])
            pooled.append(Contrast(key, before, after, replicates=own))
    return pooled


def pool_measures(measures: Sequence[Measure | None]) -> Measure | None:
    """Return the mean of one metric's simulated measures, or None if a replicate lacks it."""
    found = [one for one in measures if one]
    if len(found) < len(measures):
        return None
    estimate = intervals.over_replicates([one.estimate for one in found])
    if found[0].kind in ("share", "chance", "gap"):
        estimate = Estimate(*(None if end is None else min(max(end, 0.0), 1.0) for end in estimate))
    sample = found[0].sample._replace(n=sum(one.sample.n for one in found))
    return replace(found[0], estimate=estimate, sample=sample, games=sum(one.games for one in found), interval_at=None)
