"""`tournament`, `choices` and `restrict`: how should it be played, and do all its options earn their place?"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.reports import Found
from fairgame.api.results import Result, described, table_of
from fairgame.api.subjects import read_subject
from fairgame.errors import BeyondSolver, InputError
from fairgame.players.match import Match
from fairgame.players.player import Play, read_player
from fairgame.questions.gathering.inquiries import Inquiry
from fairgame.questions.strategy.choices import USUAL_SHOWN, Advice, advise
from fairgame.questions.strategy.dominance import Dominance, judge_options
from fairgame.questions.strategy.experts import Expert, find_expert, find_reply
from fairgame.questions.strategy.restrictions import Restrictions, restrict_best, restrict_play
from fairgame.questions.strategy.tournaments import Tournament, hold_tournament, usual_plays
from fairgame.reporting.choices import choice_blocks, choice_chart, why_not
from fairgame.reporting.document import Block, Document, Paragraph, Section
from fairgame.reporting.payoffs import moves_named
from fairgame.reporting.phrases import listed
from fairgame.reporting.records import strategy as records
from fairgame.reporting.restrictions import dominance_remarks, restriction_blocks
from fairgame.reporting.tournaments import tournament_blocks
from fairgame.simulation.cost_model import game_cost
from fairgame.simulation.runs import retrying

if TYPE_CHECKING:
    import pandas as pd

SECONDS = 12.0  # of work for one question, apart from best play in every seat
MOST_SHOWN = 10_000
NUMBER = ["value", "low", "high", "exact"]


@dataclass(frozen=True, repr=False, eq=False)
class Standings(Result):
    """How each play does among each other."""

    _found: Tournament

    @cached_property
    def table(self) -> "pd.DataFrame":
        """What one player of `play` gets among `others`."""
        return table_of(self.data()["grid"], NUMBER, ["play", "others"])

    @cached_property
    def deviations(self) -> "pd.DataFrame":
        """What one player gains by taking up `play` among `others`, in one `seat` or over all."""
        return table_of(self.data()["deviations"], ["others", "play", "seat", *NUMBER])

    @property
    def ranking(self) -> list[str]:
        """The plays, best first."""
        return [play for play, _ in self._found.ranking]

    def data(self) -> dict[str, Any]:
        return described(self._found.match) | {"play": self._found.plays} | records.tournament_record(self._found)

    def document(self) -> Document:
        found = self._found
        return _document(found.match, "tournament", tournament_blocks(found, False), listed(found.left_out))


@dataclass(frozen=True, repr=False, eq=False)
class BestChoices(Result):
    """The best choices in the most common situations."""

    _match: Match
    _advice: Advice

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each option of each situation: its `worth`, its `cost`, and the `chance` that it is taken."""
        rows = [
            {"situation": number, "seat": one.seat, "decision": one.decision, "times": one.times}
            | {"fields": ", ".join(f"{name}={value}" for name, value in one.fields.items())}
            | {"option": option.name, "worth": option.worth, "cost": option.cost, "chance": option.chance}
            for number, one in enumerate(self._advice.choices)
            for option in one.options
        ]
        return table_of(rows, ["situation", "seat", "decision", "fields", "times", "option", "worth", "cost", "chance"])

    def data(self) -> dict[str, Any]:
        return described(self._match) | (records.advice_record(self._advice) or {})

    def document(self) -> Document:
        blocks = choice_blocks(self._advice)
        blocks = [*blocks, choice_chart(self._advice)] if blocks else [Paragraph("Best play never meets a choice.")]
        return _document(self._match, "the best choices", blocks)


@dataclass(frozen=True, repr=False, eq=False)
class Restricted(Result):
    """What a player loses without each option."""

    _found: Restrictions
    _dominance: Dominance

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The loss of a `seat` that is barred from an `option`. With no seat, the player takes each in turn."""
        return table_of(self.data()["bars"], ["decision", "option", "seat", *NUMBER, "verdict"])

    @property
    def findings(self) -> list[Found]:
        """The options that are dominant or never best."""
        said = dominance_remarks(self._found.match, self._dominance)
        return [Found(one.finding.code, one.text, one.command) for one in said if one.finding]

    def data(self) -> dict[str, Any]:
        findings = [{"code": one.code, "text": one.text} for one in self.findings]
        record = records.restriction_record(self._found, self._dominance)
        return described(self._found.match) | record | {"findings": findings}

    def document(self) -> Document:
        match = self._found.match
        blocks: list[Block] = [remark.paragraph for remark in dominance_remarks(match, self._dominance)]
        blocks += restriction_blocks(self._found, self._dominance, False)
        missed = f"some bars on {moves_named(match, self._found.left_out)}" * bool(self._found.left_out)
        return _document(match, "playing without an option", blocks, missed)


def tournament(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    effort: float | str | None = None,
) -> Standings:
    """Play each strategy and `random`, or each of `play`, against each, with the seats rotated.

    A stronger player is then tried against the first. `n` is the most games for a pairing that cannot be solved.
    """
    given = options.read_plays(play) or []
    asked = _inquiry(game, variant=variant, rules=rules, play=given[:1], n=n, seed=seed, threads=threads, effort=effort)
    match = asked.match
    plays = list(dict.fromkeys(str(read_player(match.game, one)) for one in given)) or usual_plays(match)
    for one in plays:
        match.replace(play=one)  # a bar on an unknown option is refused here

    def ask() -> Tournament:
        inquiry = _afresh(asked)
        expert = find_reply(inquiry, inquiry.left / 4)
        return hold_tournament(inquiry, plays, inquiry.left * 0.7, inquiry.left * 0.4, expert)

    return Standings(retrying(ask))


def choices(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    top: Count = USUAL_SHOWN,
    effort: float | str | None = None,
) -> BestChoices:
    """Return the best choice in the `top` most common situations, or raise `BeyondSolver`.

    That is under best play by all where it has a meaning, and else for seat 1 against the default play. To choose for
    yourself, give `play` with `best` in the seats to advise, or one fixed play for seat 1 to face.
    """
    shown = options.read_count(top, "The number of situations (--top)", most=MOST_SHOWN)
    inquiry = _afresh(_inquiry(game, variant=variant, rules=rules, play=play, effort=effort))
    match = inquiry.match
    if match.has_player("best"):
        expert = Expert(inquiry.solve(match, inquiry.left))
    else:
        expert = (find_reply if play else find_expert)(inquiry, inquiry.left)
    advice = advise(expert, shown)
    if not expert.solution:
        raise BeyondSolver(
            f"No best choices can be given: {why_not(advice)}. Try smaller rules or a larger --effort. For an estimate"
            f" of what each option is worth: {match.command('restrict')}"
        )
    return BestChoices(match, advice)


def restrict(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    effort: float | str | None = None,
) -> Restricted:
    """Return what one player loses when barred from each option, under `play` or else the best play available."""
    asked = _inquiry(game, variant=variant, rules=rules, play=play, n=n, seed=seed, threads=threads, effort=effort)

    def ask() -> Restricted:
        inquiry, match = _afresh(asked), asked.match
        if play and not match.has_player("best"):
            return Restricted(restrict_play(inquiry, match, inquiry.left), Dominance("search"))
        expert = Expert(inquiry.solve(match, inquiry.left)) if play else find_expert(inquiry, inquiry.left / 4)
        found = restrict_best(inquiry, expert, inquiry.left * 0.8)
        judged = expert.everywhere or not play
        return Restricted(found, judge_options(inquiry, expert, found) if judged else Dominance("replies"))

    return retrying(ask)


def _inquiry(game: AnyGame, **typed: Any) -> Inquiry:
    subject = read_subject(game, **typed)
    if not subject.match.has_choices:
        raise InputError(
            f"{subject.match.game.name} has no choices to make under these rules, so it has no strategy."
            " Try `fairgame report`."
        )
    game_cost(subject.match)  # a fault in the rules is met here, where it comes with a game to watch
    return Inquiry(subject.match, subject.settings)


def _afresh(asked: Inquiry) -> Inquiry:
    inquiry = Inquiry(asked.match, asked.settings)
    inquiry.grant(SECONDS)
    return inquiry


def _document(match: Match, title: str, blocks: list[Block], missed: str = "") -> Document:
    more = [Paragraph(f"Left out: {missed}. A larger --effort brings in more.", "quiet")] * bool(missed)
    return Document(f"{match.game.name}: {title}", [Section("", [*blocks, *more])])
