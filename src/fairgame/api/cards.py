"""`roles` and `cards`: which faction beats which, and which card goes with winning?"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.reports import Found
from fairgame.api.results import Result, described, table_of
from fairgame.api.subjects import Subject, read_subject
from fairgame.authoring.parts import Event, snake_case
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.players.player import Play
from fairgame.questions.fairness.cards import Deck, card_events, weigh_cards
from fairgame.questions.fairness.roles import Roles, judge_roles
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.gathering.inquiries import Inquiry
from fairgame.reporting import numbers
from fairgame.reporting.document import Block, Document, Section
from fairgame.reporting.metric_tables import setting
from fairgame.reporting.records.roles import cards_record, roles_record
from fairgame.reporting.sections.cards import card_blocks
from fairgame.reporting.sections.roles import role_blocks, role_remarks
from fairgame.simulation.runs import retrying

if TYPE_CHECKING:
    import pandas as pd

SECONDS = 10.0
USUAL_TOP, MOST_TOP = 20, 100_000
NUMBER = ["value", "low", "high"]


@dataclass(frozen=True, repr=False, eq=False)
class RoleBalance(Result):
    """Wins by role and by matchup, cycles, and the mix that good players would pick."""

    _evidence: Evidence
    _roles: Roles

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each `role` and `label`: its result, the share of seats it is `dealt` to, and its `verdict`."""
        rows = [
            {"role": role, "label": label, **row}
            for role, cast in self._record.items()
            for label, row in cast["labels"].items()
        ]
        return table_of(rows, [*NUMBER, "exact", "dealt", "verdict"], ["role", "label"])

    @cached_property
    def matchups(self) -> "pd.DataFrame":
        """The share of the win of each `role` and `label`, `against` each."""
        rows = [
            {"role": role, "label": label, "against": other, **cell}
            for role, cast in self._record.items()
            for label, row in (cast["matchups"] or {}).items()
            for other, cell in row.items()
        ]
        return table_of(rows, [*NUMBER, "exact"], ["role", "label", "against"])

    @cached_property
    def mix(self) -> "pd.DataFrame":
        """How often good players would pick each `role` and `label`. It is empty where no mix is given."""
        rows = [
            {"role": role, "label": label, **share._asdict()}
            for role, cast in self._record.items()
            for label, share in (cast["mix"] or {}).items()
        ]
        return table_of(rows, NUMBER, ["role", "label"])

    @property
    def findings(self) -> list[Found]:
        """The roles that are unfair."""
        said = role_remarks(self._evidence, self._roles)
        return [Found(one.finding.code, one.text, one.command or None) for one in said if one.finding]

    def data(self) -> dict[str, Any]:
        findings = [one._asdict() for one in self.findings]
        return _played(self._evidence) | {"roles": self._record, "findings": findings}

    def document(self) -> Document:
        verdict: list[Block] = [remark.paragraph for remark in role_remarks(self._evidence, self._roles)]
        return _document(self._evidence, "roles", verdict, role_blocks(self._evidence, self._roles, folded=False))

    @cached_property
    def _record(self) -> dict[str, Any]:
        return roles_record(self._roles)


@dataclass(frozen=True, repr=False, eq=False)
class CardStrength(Result):
    """How often each label of an event happens, and its lift."""

    _evidence: Evidence
    _decks: tuple[Deck, ...]
    _top: int

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each `event` and `label`, highest `lift` first. All the ranges, `low` to `high`, hold at once."""
        rows = [
            {"event": event, **card, "ever": card["ever"].value, "per_game": card["per_game"].value}
            | dict(zip(("lift", "low", "high"), card["lift"], strict=True))
            for event, deck in self.data()["cards"].items()
            for card in deck["labels"]
        ]
        return table_of(rows, ["ever", "per_game", "lift", "low", "high", "outlier"], ["event", "label"])

    def data(self) -> dict[str, Any]:
        return _played(self._evidence) | {"cards": cards_record(self._evidence, self._decks)}

    def document(self) -> Document:
        return _document(self._evidence, "cards", card_blocks(self._evidence, self._decks, -(-self._top // 2), False))


def roles(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
) -> RoleBalance:
    """Return how each role does, in all and against each other. The figures are exact where the game can be solved."""
    typed = {"variant": variant, "rules": rules, "play": play, "rotate": rotate, "n": n, "seed": seed}
    subject = read_subject(game, **typed, threads=threads, fair_within=fair_within, effort=effort)
    if not subject.match.game.roles:
        raise InputError(
            f'{subject.match.game.name} has no roles. Declare one with FACTION = game.role("faction", labels), and'
            " give it to a seat with table.assign(FACTION, seat, label)."
        )

    def ask() -> RoleBalance:
        evidence = _evidence(subject, lifts=False)
        return RoleBalance(evidence, judge_roles(evidence, subject.settings.fair_within))

    return retrying(ask)


def cards(
    game: AnyGame,
    *,
    event: Names = None,
    top: Count = USUAL_TOP,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
) -> CardStrength:
    """Return the lift of each label of an `event`: by default of those that look like cards, or else of all."""
    shown = options.read_count(top, "The number of cards (--top)", most=MOST_TOP)
    typed = {"variant": variant, "rules": rules, "play": play, "rotate": rotate, "n": n, "seed": seed}
    subject = read_subject(game, **typed, threads=threads, fair_within=fair_within, effort=effort)
    events = _events(subject.match, options.read_names(event))

    def ask() -> CardStrength:
        evidence = _evidence(subject, lifts=True)
        return CardStrength(evidence, weigh_cards(evidence, events, subject.settings.fair_within), shown)

    return retrying(ask)


def _events(match: Match, names: list[str]) -> list[Event]:
    labelled = {snake_case(slot.event.name): slot.event for slot in match.catalogue.slots if slot.label is not None}
    if not labelled:
        raise InputError(
            f'{match.game.name} has no event with labels. Declare one with PLAYED = game.event("played", labels=...),'
            " and count a card with table.note(PLAYED, label=card)."
        )
    for name in names:
        if snake_case(name) not in labelled:
            raise InputError(f'{match.game.name} has no event "{name}" with labels.{suggest(name, labelled)}')
    return [labelled[snake_case(name)] for name in names] or card_events(match) or list(labelled.values())


def _evidence(subject: Subject, lifts: bool) -> Evidence:
    inquiry = Inquiry(subject.match, subject.settings)
    inquiry.grant(SECONDS)
    wanted = [one for one in subject.match.catalogue.usual(False, lifts) if one.kind == "lift"]
    return inquiry.evidence(subject.match, wanted=wanted[:1], main=True)


def _played(evidence: Evidence) -> dict[str, Any]:
    return described(evidence.match) | {"n": evidence.sample.n, "seed": evidence.run.seed}


def _document(evidence: Evidence, title: str, *parts: list[Block]) -> Document:
    how = f"{numbers.count(evidence.sample.n, 'game')} of seed {evidence.run.seed}."
    how += " A number without a range is exact." * bool(evidence.solution)
    sections = [Section("", blocks) for blocks in parts]
    return Document(f"{evidence.match.game.name}: {title}", sections, f"{setting(evidence.match)} {how}")
