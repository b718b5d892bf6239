"""Phrases, table cells and example commands that the sections of a report share."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.authoring import values
from fairgame.authoring.metrics import EventCounter, Metric
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet
from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Chart, Paragraph, ScoreLine, Status, Tone
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.settings import Settings
from fairgame.players.match import Match
from fairgame.simulation.runs import Run, default_games
from fairgame.stats.intervals import TINY_SAMPLE, Estimate, unseen_event_bound

MAX_LISTED = 6  # items of a list in a sentence
TONES: dict[str, Tone] = {
    **dict.fromkeys(("fair", "holds", "pass"), "good"),
    **dict.fromkeys(("unfair", "fails", "fail"), "bad"),
    "undecided": "warning",
}
FAIRNESS_CELLS = {
    standing: Cell(word, tone=TONES[word])
    for standing, word in (("inside", "fair"), ("outside", "unfair"), ("undecided", "undecided"))
}


@dataclass(frozen=True)
class Remark:
    """A sentence or two for a report's verdict. Findings come after a negative `rank`, and before the others."""

    text: str
    tone: Tone
    command: str = ""
    finding: Finding | None = None
    rank: int = 0
    in_verdict: bool = True

    @property
    def paragraph(self) -> Paragraph:
        return Paragraph(self.text, self.tone, self.command)


@dataclass(frozen=True)
class ScoreRow:
    """A row of a report's scorecard, in the game's words and with no key, flag or command.

    `chart` shows it, and a game of the `example` run that meets the condition `where` is told under it.
    """

    topic: str
    status: Status
    text: str
    chart: Chart | None = None
    title: str = ""  # if it is not the topic
    example: Run | None = None
    where: str = ""
    caption: str = ""  # what to look for in that game

    @property
    def line(self) -> ScoreLine:
        return ScoreLine(self.title or capitalise_first(self.topic), self.status, self.text)


def rounded(reading: Reading, share: bool | None = None) -> str:
    """Format a reading for a scorecard: to three digits at most, and with no interval."""
    return numbers.short(reading.estimate, reading.exact, reading.metric.is_share if share is None else share)


def join_list(names: Sequence[object], joint: str = "and", most: int = MAX_LISTED) -> str:
    """Return `a, b and c`, or the first few and how many more."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalise_first(text: str) -> str:
    """Return text with its first letter in upper case, and the rest unchanged."""
    return text[:1].upper() + text[1:]


def format_seats(seats: Sequence[int]) -> str:
    """Return `seat 1` or `seats 1 and 2`."""
    return f"{'seats' if len(seats) > 1 else 'seat'} {join_list(seats)}"


def play_clause(match: Match) -> str:
    """Return the clause that names the play, with a space before it. A game with no choices needs none."""
    if not match.has_choices:
        return ""
    if match.symmetric:
        player = match.players[0]
        return " when played at random" if player.kind.uniform else f' when played with "{player}"'
    plays = join_list([f'"{player}"' for player in match.players])
    return f" when {plays} take each seat in turn" if match.rotate else f" when the seats play {plays}"


def differences(match: Match, analysed: Match) -> str:
    """Return the variants, rules and play in which a match differs from the one analysed, joined by commas."""
    added = [name for name in match.variants if name not in analysed.variants]
    analysed_rules = rule_values(analysed.rules)
    set_by_variants = {
        key.partition("[")[0]: value for name in added for key, value in match.game.variants[name].changes.items()
    }
    set_later = {key.partition("[")[0].strip() for key, _ in match.changes}
    changes = [
        f"{name}={values.to_text(value)}"
        for name, value in rule_values(match.rules).items()
        if value != set_by_variants.get(name, analysed_rules[name])
        and (name not in set_by_variants or name in set_later)
        if not isinstance(value, Sheet)
    ]
    changes += [  # changes to a sheet are listed as they were set, cell by cell
        f"{key}={values.to_text(value)}"
        for key, value in match.changes[len(analysed.changes) :]
        if isinstance(analysed_rules.get(key.partition("[")[0].strip()), Sheet)
        if not any(match.game.variants[name].changes.get(key) == value for name in added)
    ]
    plays = [list(dict.fromkeys(map(str, one.players))) for one in (match, analysed)]
    play = [f'play "{", ".join(plays[0])}"'] if plays[0] != plays[1] else []
    return ", ".join([*added, *changes, *play])


def slot_name(slot: EventCounter) -> str:
    """Return the quoted name of an event, with its label if it has one."""
    return f'"{slot.event.name}"' if slot.label is None else f'"{slot.event.name}: {slot.label}"'


def is_chance(evidence: Evidence, metric: Metric) -> bool:
    """Return whether a metric is shown as a percentage."""
    return metric.is_share or (metric.kind == "rate" and evidence.is_bernoulli(metric.index))


def value(reading: Reading, share: bool | None = None) -> str:
    """Format a reading for a sentence: to three digits if it is exact, and otherwise with its interval."""
    share = reading.metric.is_share if share is None else share
    if reading.exact:
        return numbers.exact(reading.estimate, share, digits=3)
    figure = numbers.simulated(reading.estimate, share)
    return figure.value if reading.estimate.low == reading.estimate.high else str(figure)


def cell(
    evidence: Evidence, key: Metric | str, share: bool | None = None, digits: int = 3, tone: Tone = "plain"
) -> Cell:
    """Return a table cell for a metric. Its note is the interval if simulated, or the odds if exact and small."""
    reading = evidence.reading(key)
    share = is_chance(evidence, reading.metric) if share is None else share
    if not reading.exact:
        return simulated_cell(reading.estimate, share, tone)
    odds = numbers.odds(reading.estimate) if share and reading.metric.kind != "seat_gap" else ""
    return Cell(numbers.exact(reading.estimate, share, digits=digits), odds, tone)


def simulated_cell(estimate: Estimate, share: bool, tone: Tone = "plain") -> Cell:
    """Return a table cell for an estimate, with its interval as the note."""
    figure = numbers.simulated(estimate, share)
    return Cell(figure.value, figure.range, tone)


def rarer_than(evidence: Evidence) -> str:
    """Return `in 1,000 games, so rarer than 1 in 330`, for something that no simulated game had."""
    games = f"in {numbers.count(evidence.sample.n, 'game')}"
    bound = unseen_event_bound(evidence.sample.n)
    return f"{games}, so rarer than {numbers.one_in(bound, at_least=True)}" if bound <= 0.5 else games


def command(evidence: Evidence, name: str, *options: object) -> str:
    """Return a command line with the same match and seed as the evidence."""
    return evidence.match.command(name, *options, *(["--seed", evidence.run.seed] if evidence.run.seed else []))


def replay(evidence: Evidence, where: str) -> str:
    """Return the `replay` command that finds a game meeting `where`, or an empty string if `where` is empty."""
    games_option = ["-n", evidence.run.n] if evidence.run.n > default_games(evidence.match) else []
    return command(evidence, "replay", "--where", where, *games_option) if where else ""


def few_games_caveat(games: float) -> list[Paragraph]:
    """Return a paragraph that warns of the ranges of means and deviations, if so few games are behind them."""
    if not 0 < games < TINY_SAMPLE:
        return []
    text = (
        f"With fewer than {TINY_SAMPLE} games, the range of a mean or a standard deviation may be too narrow:"
        " if the value is now and then far larger than usual, so few games may not have shown that."
    )
    return [Paragraph(text, "note")]


def option_name(match: Match, decision: int, name: str) -> str:
    """Return the quoted name of an option, with its decision if the name alone would not do."""
    decisions = match.game.decisions
    is_only = len(decisions) == 1 or sum(name in names for names in match.layout.option_names) == 1
    return f'"{name}"' if is_only and not name.isdigit() else f'"{decisions[decision].name}: {name}"'


def one_player_caveat(match: Match) -> list[Block]:
    """Return the warning that goes with the figures of a single trained player, if the match has one."""
    if not match.needs_training:
        return []
    text = (
        "These figures describe one trained player, and their ranges do not allow for how another would differ."
        ' To see how much that matters, ask again with another seed, as in --play "learned(seed=1)".'
    )
    return [Paragraph(text, "warning")]


def trained_players_note(match: Match) -> list[Block]:
    """Return the note that goes with a verdict on trained players, if the match has any."""
    if not match.needs_training:
        return []
    text = (
        f"{Settings.replicates} separately trained players shared the games, and the ranges allow for how they differ."
    )
    return [Paragraph(text, "quiet")]
