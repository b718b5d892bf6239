"""Asks every question of a report about one match."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

from fairgame.players.match import Match
from fairgame.questions.agreement.checks import CrossChecks, cross_check, formula_values
from fairgame.questions.agreement.convergence import Convergence, converge
from fairgame.questions.changes.drift import Drift
from fairgame.questions.fairness.alternatives import Alternatives, by_player_count, by_variant
from fairgame.questions.fairness.cards import Deck, card_events, weigh_cards
from fairgame.questions.fairness.events import Events, count_events
from fairgame.questions.fairness.lengths import Lengths, measure_lengths
from fairgame.questions.fairness.outlooks import Outlook, look_ahead
from fairgame.questions.fairness.roles import Roles, judge_roles
from fairgame.questions.fairness.seats import Seats, judge_seats
from fairgame.questions.findings import CODES, Finding
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.gathering.inquiries import Inquiry, Settings, same_play
from fairgame.questions.luck.drama import Drama, watch_best
from fairgame.questions.luck.skill import Skill, climb
from fairgame.questions.strategy.reviews import StrategyReview, study_strategy
from fairgame.questions.studies.claims import Asked, Judged, judge_claims

SECONDS = 5.0  # for the match itself; each other question states its own


@dataclass(frozen=True)
class Review:
    """The answers of a report. Any answer that has `findings` adds them to the report's."""

    settings: Settings
    evidence: Evidence
    seats: Seats
    lengths: Lengths
    events: Events
    claims: tuple[Judged, ...]
    counts: Alternatives
    variants: Alternatives
    checks: CrossChecks
    convergence: Convergence | None
    skill: Skill
    drama: Drama
    strategy: StrategyReview | None = None
    outlook: Outlook | None = None
    forbidden: tuple[str, ...] = ()  # the codes of the findings that a study forbids
    command: str = ""  # that repeats it
    drift: Drift | None = None  # since a study's baseline
    roles: Roles = field(default_factory=Roles)
    cards: tuple[Deck, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        """All that was found about the rules analysed, worst first."""
        found = [one for part in fields(self) for one in getattr(getattr(self, part.name), "findings", ())]
        return sorted(found, key=lambda finding: CODES.index(finding.code))


def review(match: Match, settings: Settings, asked: Sequence[Asked] = ()) -> Review:
    """Review a match, and the claims and targets that are `asked` about it."""
    stated = formula_values(match)
    named = [(case.match, case.metrics) for one in asked for case in one.cases]
    named += [(played, tuple(one.metric for one in said)) for played, said in stated]
    wanted = [
        metric
        for other, metrics in named
        if other.rules == match.rules and same_play(other, match)
        for metric in metrics
    ]
    wanted += [metric for metric in match.catalogue.usual(scored=False, lifts=True) if metric.kind == "lift"][:1]
    inquiry = Inquiry(match, settings)
    inquiry.grant(SECONDS)
    evidence = inquiry.evidence(match, wanted=wanted, main=True)
    seats = judge_seats(evidence, settings.fair_within)
    claims = judge_claims(inquiry, asked)
    counts = by_player_count(inquiry, evidence, seats)
    variants = by_variant(inquiry, evidence, seats)
    strategy = study_strategy(inquiry, evidence)
    skill = climb(inquiry)
    drama = watch_best(inquiry, skill)
    checks = cross_check(inquiry, stated)  # last, since it checks all the evidence that the others gathered
    convergence = converge([one for one in checks.comparisons if one.evidence is evidence])
    lengths, events = measure_lengths(evidence), count_events(evidence)
    return Review(
        settings,
        evidence,
        seats,
        lengths,
        events,
        claims,
        counts,
        variants,
        checks,
        convergence,
        skill,
        drama,
        strategy,
        roles=judge_roles(evidence, settings.fair_within),
        cards=weigh_cards(evidence, card_events(match), settings.fair_within),
        outlook=look_ahead(evidence, seats),
    )
