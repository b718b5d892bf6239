"""Pools the games of separately trained players into one sample, whose intervals allow for how the players differ."""

import copy
from collections.abc import Callable, Sequence

from fairgame.authoring.metrics import Metric
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally
from fairgame.stats import intervals
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments


class PooledSample(Sample):
    """The games of several players, from a tally for each."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        super().__init__(_merged(tallies))
        self._parts = [Sample(tally) for tally in tallies]

    @property
    def parts(self) -> Sequence[Sample]:
        return self._parts

    def pooled(self, moments_of: Callable[[Sample], Moments]) -> Moments:
        return intervals.with_spread(moments_of(self), [moments_of(part) for part in self._parts])

    def estimate(self, metric: Metric, alpha: float = DEFAULT_ALPHA) -> Estimate:
        value, low, high = whole = super().estimate(metric, alpha)
        if not (metric.spread or metric.kind == "lift") or value is None or low is None or high is None:
            return whole  # its moments allow for the spread already, or it is an extreme
        _, least, most = intervals.over_replicates([part.estimate(metric, alpha) for part in self._parts], alpha)
        return Estimate(value, low if least is None else min(low, least), high if most is None else max(high, most))


def pool(tallies: Sequence[Tally]) -> Sample:
    """Return the sample of one tally for each player."""
    return PooledSample(tallies) if len(tallies) > 1 else Sample(tallies[0])


def joined(first: Sample, second: Sample) -> Sample:
    """Return the sample of two runs of the same players."""
    both = first.parts, second.parts
    players = range(max(map(len, both)))
    return pool([_merged([parts[player].tally for parts in both if player < len(parts)]) for player in players])


def _merged(tallies: Sequence[Tally]) -> Tally:
    total = copy.deepcopy(tallies[0])
    for tally in tallies[1:]:
        total.merge(tally)
    return total
