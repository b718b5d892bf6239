"""The distribution of a game's turns, of a score or of an event's sum: exact, simulated or both."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.authoring.metrics import Metric
from fairgame.errors import InputError
from fairgame.players.match import Match
from fairgame.stats.histograms import Histogram

SCORE_KINDS = ("score", "score_player")
SOLO_SCORE = "score.seat1"


@dataclass(frozen=True)
class Distribution:
    """The histograms of a metric's values: probabilities if `exact`, and counts of games if `simulated`."""

    metric: Metric
    exact: Histogram | None = None
    simulated: Histogram | None = None

    @property
    def main(self) -> Histogram:
        """The histogram that was asked for: the simulated one if there is one, as the exact one then only checks it."""
        return self.simulated or self.exact or Histogram()

    @property
    def chances(self) -> dict[int | float, float]:
        """The probability of each value, from the least."""
        shares = self.main.weights / (self.main.total or 1.0)
        pairs = zip(self.main.values.tolist(), shares.tolist(), strict=True)
        return {int(value) if value.is_integer() else value: share for value, share in pairs}


def distributed_metrics(match: Match, keys: Sequence[str], scored: bool = True) -> list[Metric]:
    """Return the metrics that some keys name, or raise `InputError` if one has no distribution."""
    metrics = list(dict.fromkeys(metric for key in keys for metric in match.catalogue.expand(key)))
    for metric in metrics:
        if metric.spread or metric.kind not in ("turns", "per_game", *SCORE_KINDS):
            raise InputError(
                f"{metric.key} is one number, and has no distribution. Ask for turns, score.seat1 or"
                " event.NAME.per_game."
            )
        if metric.kind in SCORE_KINDS and not scored:
            raise InputError(f"No game of {match.game.name} has scores, so {metric.key} has no distribution.")
    return metrics


def only_scores(match: Match, scored: bool, win: float | None) -> bool:
    """Return whether one seat plays for a score alone: it wins every game or none, so that says nothing."""
    return match.seats == 1 and scored and win is not None and min(win, 1 - win) < 1e-9
