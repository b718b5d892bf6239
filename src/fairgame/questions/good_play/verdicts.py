"""Judges a game under the best play available, and finds any play that soundly beats the analysed one."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.good_play import GoodPlay, is_sound
from fairgame.questions.lengths.game_length import Lengths, measure_lengths
from fairgame.questions.roles.role_balance import Roles, judge_roles
from fairgame.questions.seats.fairness import SeatFairness, judge_seats, score_deviation
from fairgame.questions.tournament.round_robin import Deviation
from fairgame.stats.intervals import Estimate


@dataclass(frozen=True)
class Verdicts:
    """The main verdicts on one match."""

    evidence: Evidence
    seats: SeatFairness
    roles: Roles
    lengths: Lengths
    within: float  # the tolerance

    @staticmethod
    def of(evidence: Evidence, within: float) -> "Verdicts":
        return Verdicts(
            evidence, judge_seats(evidence, within), judge_roles(evidence, within), measure_lengths(evidence), within
        )

    @property
    def flaws(self) -> tuple[Finding, ...]:
        return *self.seats.findings, *self.lengths.findings, *self.roles.findings


@dataclass(frozen=True)
class Beating:
    """What one player of a `play` gains at a table of the analysed play, and what it then gets."""

    play: str
    gain: Estimate
    result: Estimate
    exact: bool = False
    seat: int | None = None  # from 1, if it does not take each in turn


@dataclass(frozen=True)
class GoodPlayReview:
    """The `verdicts` under good play, unless a play was asked for, and the worst `beating` of the analysed play."""

    verdicts: Verdicts | None = None
    beating: Beating | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (Finding("play_is_beatable", proved=self.beating.exact),) if self.beating else ()


def find_beating(analysed: Evidence, deviations: Sequence[Deviation], good: GoodPlay | None) -> Beating | None:
    """Return the play that gains most at a table of the analysed play, if any beats it soundly."""
    match = analysed.match
    if not match.symmetric or match.needs_solution:
        return None
    play = str(match.players[0])
    found = [
        Beating(one.play, one.gain.estimate(), one.gain.first.estimate(), one.gain.exact, one.seat)
        for one in deviations
        if one.field == play
    ]
    if good and (contest := good.contest(play)):
        found.append(Beating("learned", contest.gain, contest.result))
    deviation = score_deviation(analysed) if match.for_score else 0.0
    sound = [one for one in found if is_sound(match, one.gain, deviation)]
    return max(sound, key=lambda one: round(one.gain.value or 0.0, 9), default=None)
