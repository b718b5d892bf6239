"""Power analysis for playtests: what a few plays can show, and how many would settle seat fairness."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgame.evaluation.evidence import Evidence
from fairgame.questions.seats.fairness import SeatFairness
from fairgame.stats import power
from fairgame.stats.intervals import DEFAULT_ALPHA

PLAYS_PER_PLAYTEST = 30  # in a typical playtest
SIMULATED_PLAYTESTS = 20_000  # Monte Carlo samples of such a playtest


@dataclass(frozen=True)
class SampleSizes:
    """Sample sizes for 80% power, if the seats are as estimated. None means that no sample is large enough.

    `to_differ` shows that `seat`, the one furthest from even, is not even, and `to_unfair` that it is out of the
    tolerance. `to_fair` shows that all are within it, and `if_even` does so if the seats are in truth exactly even.
    """

    seat: int
    ahead: bool
    to_differ: int | None
    to_unfair: int | None
    to_fair: int | None
    if_even: int | None


@dataclass(frozen=True)
class Outlook:
    """A playtest of `plays` games. Ranges hold 19 times in 20, and `lead` is the median gap in wins."""

    plays: int
    wins: tuple[tuple[int, int], ...]  # a range for each seat, or for all together
    lead: int
    misleads: float  # the chance that the best seat does not win the most
    needs: SampleSizes | None


def needed_plays(seats: SeatFairness, deviations: Sequence[float] = ()) -> SampleSizes | None:
    """Return the plays that a verdict on seats needs. One on scores needs each seat's `deviations` from the table."""
    known = [seat for seat in seats.seats if seat.reading.estimate.value is not None]
    if not seats.judged or not known or (not seats.by_score and not seats.fair):
        return None
    count, fair, tolerance = len(seats.seats), seats.fair, seats.tolerance
    furthest = max(known, key=lambda seat: (round(abs(seat.reading.value - fair), 10), seat.reading.value > fair))
    edge = furthest.reading.value - fair
    judged = known[:1] if count == 2 else known  # of two seats, each mirrors the other
    if seats.by_score:
        spreads = [deviations[seat.number - 1] for seat in judged]
        won, even = 1.0, spreads
    else:
        won = fair * count  # shares are tested among the games that somebody won
        spreads = [math.sqrt(max(seat.reading.value * (won - seat.reading.value), 0)) for seat in judged]
        even = [math.sqrt(fair * (won - fair))] * len(judged)

    def to_pass(margin: float) -> int | None:
        if abs(edge) <= margin + 1e-12:
            return None
        if seats.by_score:
            return power.trials_to_pass_mean(abs(edge) - margin, deviations[furthest.number - 1], DEFAULT_ALPHA / count)
        limit = fair + math.copysign(margin, edge)
        return _total_plays(
            power.trials_to_pass(min(furthest.reading.value / won, 1), limit / won, DEFAULT_ALPHA / count), won
        )

    margins = [tolerance + side * (seat.reading.value - fair) for side in (1, -1) for seat in judged]
    to_fair = _total_plays(power.trials_to_clear(margins, spreads * 2), won)
    if_even = _total_plays(power.trials_to_clear([tolerance] * len(margins), even * 2), won)
    return SampleSizes(
        seat=furthest.number,
        ahead=edge > 0,
        to_differ=to_pass(0.0),
        to_unfair=to_pass(tolerance),
        to_fair=to_fair,
        if_even=if_even,
    )


def forecast_playtest(evidence: Evidence, seats: SeatFairness) -> Outlook:
    """Forecast a playtest by multinomial sampling. A shared win goes to one of its seats at random."""
    together = seats.verdict in ("solo", "cooperative")
    keys = ["win"] if together else [f"win.seat{seat.number}" for seat in seats.seats]
    shares = np.clip([evidence.reading(key).value for key in keys], 0, 1)
    chances = np.append(shares, max(1 - shares.sum(), 0))
    wins = np.random.default_rng(0).multinomial(
        PLAYS_PER_PLAYTEST, np.round(chances / chances.sum(), 6).clip(0, 1) * 0.99999, SIMULATED_PLAYTESTS
    )
    wins = wins[:, :-1]  # the last column counts games without a winner
    best = int(np.round(shares, 10).argmax())
    misleads = float((np.delete(wins, best, axis=1).max(axis=1, initial=-1) >= wins[:, best]).mean())
    ranges = tuple(power.binomial_range(float(share), PLAYS_PER_PLAYTEST) for share in shares)
    deviations = _contrast_deviations(evidence) if seats.by_score else ()
    return Outlook(
        plays=PLAYS_PER_PLAYTEST,
        wins=ranges,
        lead=int(np.median(np.ptp(wins, axis=1))),
        misleads=misleads,
        needs=needed_plays(seats, deviations),
    )


def _total_plays(won_plays: int | None, won: float) -> int | None:
    """Convert a number of games with a winner into a number of games played."""
    return None if won_plays is None else math.ceil(won_plays / won - 1e-6)


def _contrast_deviations(evidence: Evidence) -> list[float]:
    """Return the standard deviation of each seat's score minus the mean score of all seats."""
    count = evidence.match.seats
    weights = np.zeros((count, evidence.sample.tally.plan.score_count))
    weights[:, :count] = np.eye(count) - 1 / count
    return [math.sqrt(evidence.sample.weighted_score_moments(row).variance) for row in weights]
