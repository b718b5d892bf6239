"""The turns of phrase that every section of a report shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.authoring import values
from fairgame.authoring.metrics import EventCounter, Metric
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet
from fairgame.documents import numbers
from fairgame.documents.document import Cell, Paragraph, Tone
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.evaluation.findings import Finding
from fairgame.players.match import Match
from fairgame.simulation.runs import default_games
from fairgame.stats.intervals import Estimate, unseen_event_bound

MOST_NAMED = 6
TONES: dict[str, Tone] = {
    **dict.fromkeys(("fair", "holds", "pass"), "good"),
    **dict.fromkeys(("unfair", "fails", "fail"), "bad"),
    "undecided": "warning",
}
STANDINGS = {
    standing: Cell(word, tone=TONES[word])
    for standing, word in (("inside", "fair"), ("outside", "unfair"), ("undecided", "undecided"))
}


@dataclass(frozen=True)
class Remark:
    """A sentence or two for the verdict. Those of findings come first, and the others by `rank`, lowest first."""

    text: str
    tone: Tone
    command: str = ""
    finding: Finding | None = None
    rank: int = 0
    in_verdict: bool = True

    @property
    def paragraph(self) -> Paragraph:
        return Paragraph(self.text, self.tone, self.command)


def listed(names: Sequence[object], joint: str = "and", most: int = MOST_NAMED) -> str:
    """Return `a, b and c`, or the first few and how many more."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def seats_named(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {listed(seats)}"


def under_play(match: Match) -> str:
    """Return the clause that names the play, with a space before it. A game with no choices needs none."""
    if not match.has_choices:
        return ""
    if match.symmetric:
        play = "at random" if match.players[0].kind.uniform else f'"{match.players[0]}"'
        return f" when played {'with ' * (play != 'at random')}{play}"
    plays = listed([f'"{player}"' for player in match.players])
    return f" when {plays} take each seat in turn" if match.rotate else f" when the seats play {plays}"


def differences(match: Match, analysed: Match) -> str:
    """Say how a match differs from the one analysed: in variants, rules and play."""
    added = [name for name in match.variants if name not in analysed.variants]
    ours = rule_values(analysed.rules)
    implied = {
        key.partition("[")[0]: value for name in added for key, value in match.game.variants[name].changes.items()
    }
    set_later = {key.partition("[")[0].strip() for key, _ in match.changes}
    changes = [
        f"{name}={values.to_text(value)}"
        for name, value in rule_values(match.rules).items()
        if value != implied.get(name, ours[name]) and (name not in implied or name in set_later)
        if not isinstance(value, Sheet)
    ]
    changes += [  # a sheet is told as it was set, cell by cell
        f"{key}={values.to_text(value)}"
        for key, value in match.changes[len(analysed.changes) :]
        if isinstance(ours.get(key.partition("[")[0].strip()), Sheet)
        if not any(match.game.variants[name].changes.get(key) == value for name in added)
    ]
    plays = [list(dict.fromkeys(map(str, one.players))) for one in (match, analysed)]
    play = [f'play "{", ".join(plays[0])}"'] * (plays[0] != plays[1])
    return ", ".join([*added, *changes, *play])


def slot_name(slot: EventCounter) -> str:
    return f'"{slot.event.name}"' if slot.label is None else f'"{slot.event.name}: {slot.label}"'


def is_chance(evidence: Evidence, metric: Metric) -> bool:
    """Say whether a metric reads as a percentage."""
    return metric.is_share or (metric.kind == "rate" and evidence.is_a_try(metric.index))


def value(reading: Reading, share: bool | None = None) -> str:
    """Word a reading for a sentence: exact to three digits, or with its interval."""
    share = reading.metric.is_share if share is None else share
    if reading.exact:
        return numbers.exact(reading.estimate, share, digits=3)
    figure = numbers.simulated(reading.estimate, share)
    return figure.value if reading.estimate.low == reading.estimate.high else str(figure)


def cell(
    evidence: Evidence, key: Metric | str, share: bool | None = None, digits: int = 3, tone: Tone = "plain"
) -> Cell:
    """Word the best estimate of a metric for a table. Only a simulated one has a range under it."""
    reading = evidence.reading(key)
    share = is_chance(evidence, reading.metric) if share is None else share
    if not reading.exact:
        return simulated_cell(reading.estimate, share, tone)
    odds = numbers.odds(reading.estimate) if share and reading.metric.kind != "seat_gap" else ""
    return Cell(numbers.exact(reading.estimate, share, digits=digits), odds, tone)


def simulated_cell(estimate: Estimate, share: bool, tone: Tone = "plain") -> Cell:
    figure = numbers.simulated(estimate, share)
    return Cell(figure.value, figure.range, tone)


def rarer_than(evidence: Evidence) -> str:
    """Say what it means that no simulated game had something."""
    n = evidence.sample.n
    bound = (
        f", so rarer than {numbers.one_in(unseen_event_bound(n), at_least=True)}"
        if unseen_event_bound(n) <= 0.5
        else ""
    )
    return f"in {numbers.count(n, 'game')}{bound}"


def command(evidence: Evidence, name: str, *options: object) -> str:
    """Return a command about the same games as some evidence."""
    return evidence.match.command(name, *options, *(["--seed", evidence.run.seed] if evidence.run.seed else []))


def replay(evidence: Evidence, where: str) -> str:
    """Return the command that finds a game which meets a condition, or nothing for no condition."""
    further = ["-n", evidence.run.n] if evidence.run.n > default_games(evidence.match) else []
    return command(evidence, "replay", "--where", where, *further) if where else ""
