"""Words changes of metrics: as sentences, a table, a chart and records."""

import re
from collections.abc import Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Details, Paragraph, Table, Tone
from fairgame.documents.phrases import capital, listed, simulated_cell
from fairgame.evaluation.measures import RESULT, fails_baseline
from fairgame.stats.equivalence import MEAN_FACTOR, RARE_SHARE_FACTOR, Change, Measure
from fairgame.stats.intervals import Estimate

MOST_BARS, MOST_ROWS = 10, 30
TONES: dict[str, Tone] = {"changed": "warning", "same": "quiet", "undecided": "plain"}
ROLE = re.compile(r"win\.(\w+)\[([^]]+)\]")
MATCHUP = re.compile(r"(win\.(\w+)\[([^]]+)\])\.vs\[([^]]+)\]")
HEADLINE = re.compile(r"(win|score)\.seat\d+|seat_gap|turns")  # always in the table that is shown
NOT_UNIQUE = "depends on which best strategy is played"


def sentences(changes: Sequence[Change], play: str = "") -> list[str]:
    """Return what matters most: the largest change, the seats, a role, the length, and a count of the verdicts."""
    both = [one for one in changes if one.before and one.after]
    moved = [one for one in both if one.verdict == "changed" and one.unique]
    seats = [one for one in both if one.key.startswith(("win.seat", "score.seat", RESULT)) and one.key.count(".") == 1]
    seats, length = [one for one in seats if one.unique], [one for one in both if one.key == "turns" and one.unique]
    roles = [one for one in both if ROLE.fullmatch(one.key)]
    named = [next((one for one in moved if one in group), None) for group in (seats, roles, length, moved)]
    told = {one.key: change_sentence(one) for one in sorted(filter(None, named[:-1]), key=lambda one: -one.size)}
    told |= {one.key: change_sentence(one) for one in filter(None, named[-1:])}
    said = list(told.values()) or [f"No metric{' on both sides' * (both != list(changes))} is known to have changed"]
    said[0] += play
    if moved and (matchup := MATCHUP.fullmatch(moved[0].key)):
        said += [_open(f'"{matchup[3]}" wins', one) for one in roles if one.key == matchup[1] and one.key not in told]
    if moved and not named[0] and (doubtful := [one for one in seats if one.verdict == "undecided"]):
        kind, _, seat = doubtful[0].key.rpartition(".seat")
        said += [_open(f"seat {seat} {'wins' if kind == 'win' else 'scores'}", doubtful[0])] * bool(kind)
    kept = [
        name
        for name, group in (("the seats' results", seats), ("the length of a game", length))
        if group and all(one.verdict == "same" for one in group)
    ]
    said += [capital(f"{listed(kept)} stay{'s' * (kept == ['the length of a game'])} the same")] * bool(kept)
    return [f"{text}." for text in (*said, tally(changes))]


def tally(changes: Sequence[Change]) -> str:
    verdicts = [one.verdict for one in changes if one.before and one.after]
    words = {"changed": "changed", "same": "stayed the same", "undecided": "could not be decided"}
    parts = [f"{verdicts.count(verdict):,} {text}" for verdict, text in words.items() if verdict in verdicts]
    return f"Of {numbers.count(len(verdicts), 'metric')}, {listed(parts)}" if parts else "No metric is on both sides"


def chart(title: str, changes: Sequence[Change]) -> list[Block]:
    """Return the largest changes on one scale, that of their tolerances."""
    shown = [one for one in changes if one.difference.value is not None and one.unit]
    bars = [_bar(one) for one in shown if one.exact or one.sides[0].kind != "extreme"][:MOST_BARS]
    drawing = Bars(bars, "Change, in multiples of the usual tolerance", share=False, line=0, line_label="No change")
    return [bar_chart(title, drawing)] if bars else []


def tables(changes: Sequence[Change], before: str, after: str, failing: bool = False) -> list[Block]:
    """Return a table of the changes, with those past the first few folded away."""
    known = [one for one in changes if one.before and one.after and (one.exact or not one.unseen)]
    first = sorted(known, key=lambda one: not HEADLINE.fullmatch(one.key))[:MOST_ROWS]
    rows = [_row(one, failing) for one in sorted(known, key=lambda one: one not in first)]
    columns = ["Metric", before, after, "Difference", "Verdict"]
    blocks: list[Block] = [Table(columns, rows[:MOST_ROWS], align="lrrrl")] * bool(rows)
    if rest := rows[MOST_ROWS:]:
        more = numbers.count(len(rest), "further metric")
        blocks += [Details(more, [Table(columns, rest, align="lrrrl")]), Paragraph(f"--json has {more}.", "quiet")]
    return blocks


def notes(changes: Sequence[Change]) -> list[str]:
    """Say why some metrics decide nothing."""
    both = [one for one in changes if one.before and one.after]
    open_ = [one for one in both if one.verdict == "undecided" and one.unique]
    ends = [one.key for one in open_ if one.sides[0].kind == "extreme"]
    unseen = [one.key for one in open_ if one.unseen and one.key not in ends]
    close = [one.key for one in open_ if one.key not in {*ends, *unseen}]
    said = {
        f"Too rare or too close to decide: {listed(close, most=12)}. More games (-n) may settle it.": close,
        f"Never seen on either side: {listed(unseen)}.": unseen,
        f"A simulated minimum or maximum decides nothing: {listed(ends)}.": ends,
        "Under best play only the value that it maximises is unique. Other metrics describe the strategy found.": [
            one for one in both if not one.unique
        ],
        f"{RESULT} is what best play maximises: a share of the win with draws shared by all, or a team's score.": [
            one for one in both if one.key.startswith(RESULT)
        ],
    }
    return [text for text, keys in said.items() if keys]


def tolerances(point: float) -> str:
    share, mean = (numbers.number(point * part, True) for part in (RARE_SHARE_FACTOR, MEAN_FACTOR))
    return (
        f"Tolerance: for a share, {numbers.points(point)} or {share} of it, whichever is less;"
        f" for a mean, {mean} of it or of its standard deviation, whichever is more."
    )


def change_record(change: Change) -> dict[str, Any]:
    before, after = (None if one is None else one.value for one in (change.before, change.after))
    only = "after" if change.before is None else "before" if change.after is None else None
    found = {"before": before, "after": after, **change.difference._asdict(), "verdict": change.verdict}
    return found | {"tolerance": change.tolerance, "exact": change.exact, "unique": change.unique, "only": only}


def change_sentence(change: Change) -> str:
    assert change.before is not None and change.after is not None
    old, new = (_brief(one, change.is_share) for one in change.sides)
    up, (head, _, who) = (change.difference.value or 0) > 0, change.key.partition(".")
    if change.difference.value is None:
        return f"{change.key} goes from {old} to {new}"
    if change.key == "turns":
        return f"Games get {'longer' if up else 'shorter'}, from {old} turns to {new}"
    if head in ("win", "score") and who.startswith("seat") and who[4:].isdigit():
        verb = "wins" if head == "win" else "scores"
        return f"Seat {who[4:]} {verb} {'more' if up else 'less'}, from {old} to {new}"
    if role := ROLE.fullmatch(change.key):
        return f'The {role[1].replace("_", " ")} "{role[2]}" wins {"more" if up else "less"}, from {old} to {new}'
    if pair := MATCHUP.fullmatch(change.key):
        subject = f'The {pair[2].replace("_", " ")} "{pair[3]}"'
        return f'{subject} wins {"more" if up else "less"} against "{pair[4]}", from {old} to {new}'
    return f"{change.key} {'rises' if up else 'falls'} from {old} to {new}"


def _open(subject: str, change: Change) -> str:
    """Word a result that is not known to have changed."""
    old, new = (_brief(one, change.is_share) for one in change.sides)
    verdict = "counts as no change" if change.verdict == "same" else "is too close to call a change"
    return f"In all, {subject} {old} before and {new} after, which {verdict}"


def _brief(measure: Measure, share: bool) -> str:
    return numbers.number(measure.value, share) if measure.exact else numbers.brief(measure.estimate, share)


def _bar(change: Change) -> Bar:
    scaled = change.difference.times(1 / change.unit)
    text = " to ".join(_brief(one, change.is_share) for one in change.sides)
    tone: Tone = "warning" if change.verdict == "changed" else "plain"
    return Bar(change.key, Estimate(scaled.value) if change.exact else scaled, None, text, tone)


def _row(change: Change, failing: bool) -> list[Cell]:
    share = change.is_share
    sides = [
        Cell(numbers.exact(one.estimate, share, digits=4) if one.exact else _brief(one, share)) for one in change.sides
    ]
    tone: Tone = "bad" if failing and fails_baseline(change) else TONES[change.verdict]
    return [Cell(change.key), *sides, _difference(change), Cell(change.verdict, NOT_UNIQUE * (not change.unique), tone)]


def _difference(change: Change) -> Cell:
    value, low, high = found = change.difference.times(100 if change.is_share else 1)
    if value is None:
        return Cell(numbers.NOTHING)
    if change.exact:
        value = 0.0 if low is not None and high is not None and low - 1e-10 <= 0 <= high + 1e-10 else value
        cell = Cell(numbers.number(value))
    else:
        cell = simulated_cell(found, share=False) if (low, high) != (None, None) else Cell(numbers.number(value))
    sign = "+" * (value > 0 and cell.text != "0")
    unit = " point" + "s" * (cell.text.lstrip("-") != "1")
    return Cell(sign + cell.text + unit * (change.is_share and bool(cell.note or value)), cell.note)


def rule_value_text(given: object) -> str:
    text = values.to_text(given)
    return text if len(text) <= 60 else text[:59] + "\N{HORIZONTAL ELLIPSIS}"
