"""Presents the changes in metrics between two sides as sentences, a table, a chart and JSON records."""

import re
from collections.abc import Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Details, Paragraph, Table, Tone
from fairgame.documents.phrases import capitalise_first, join_list, simulated_cell
from fairgame.evaluation.measures import RESULT, fails_baseline
from fairgame.stats.equivalence import MEAN_FACTOR, RARE_SHARE_FACTOR, Change, Measure
from fairgame.stats.intervals import Estimate

MAX_BARS = 10
MAX_ROWS = 30  # further rows of a table are folded away
TONES: dict[str, Tone] = {"changed": "warning", "same": "quiet", "undecided": "plain"}
ROLE = re.compile(r"win\.(\w+)\[([^]]+)\]")
MATCHUP = re.compile(r"(win\.(\w+)\[([^]]+)\])\.vs\[([^]]+)\]")
HEADLINE = re.compile(r"(win|score)\.seat\d+|seat_gap|turns")  # metrics that are never folded away
NOT_UNIQUE = "depends on which best strategy is played"


def sentences(changes: Sequence[Change], play: str = "") -> list[str]:
    """Summarise changes: the largest in seats, roles, length and overall, then a count of the verdicts.

    `changes` come largest first. `play` is a clause that is added to the first sentence.
    """
    paired = [one for one in changes if one.before and one.after]
    changed = [one for one in paired if one.verdict == "changed" and one.unique]
    seats = [
        one
        for one in paired
        if one.key.startswith(("win.seat", "score.seat", RESULT)) and one.key.count(".") == 1 and one.unique
    ]
    length = [one for one in paired if one.key == "turns" and one.unique]
    roles = [one for one in paired if ROLE.fullmatch(one.key)]
    top_seat, top_role, top_length = (
        next((one for one in changed if one in group), None) for group in (seats, roles, length)
    )
    leading = sorted(filter(None, (top_seat, top_role, top_length)), key=lambda one: -one.size)
    by_key = {one.key: change_sentence(one) for one in (*leading, *changed[:1])}
    texts = list(by_key.values())
    if not texts:
        scope = "" if paired == list(changes) else " on both sides"
        texts.append(f"No metric{scope} is known to have changed")
    texts[0] += play
    if changed and (matchup := MATCHUP.fullmatch(changed[0].key)):
        overall = [one for one in roles if one.key == matchup[1] and one.key not in by_key]
        texts += [_unchanged_sentence(f'"{matchup[3]}" wins', one) for one in overall]
    if changed and not top_seat and (undecided := [one for one in seats if one.verdict == "undecided"]):
        kind, _, seat = undecided[0].key.rpartition(".seat")
        if kind:
            texts.append(_unchanged_sentence(f"seat {seat} {'wins' if kind == 'win' else 'scores'}", undecided[0]))
    unchanged = [
        name
        for name, group in (("the seats' results", seats), ("the length of a game", length))
        if group and all(one.verdict == "same" for one in group)
    ]
    if unchanged:
        verb = "stays" if unchanged == ["the length of a game"] else "stay"
        texts.append(capitalise_first(f"{join_list(unchanged)} {verb} the same"))
    return [f"{text}." for text in (*texts, tally(changes))]


def tally(changes: Sequence[Change]) -> str:
    """Return a sentence that counts the metrics with each verdict."""
    verdicts = [one.verdict for one in changes if one.before and one.after]
    words = {"changed": "changed", "same": "stayed the same", "undecided": "could not be decided"}
    parts = [f"{verdicts.count(verdict):,} {text}" for verdict, text in words.items() if verdict in verdicts]
    return f"Of {numbers.count(len(verdicts), 'metric')}, {join_list(parts)}" if parts else "No metric is on both sides"


def chart(title: str, changes: Sequence[Change]) -> list[Block]:
    """Return a chart of the largest changes, each in multiples of its tolerance, or nothing if there are none."""
    shown = [one for one in changes if one.difference.value is not None and one.unit]
    bars = [_bar(one) for one in shown if one.exact or one.sides[0].kind != "extreme"][:MAX_BARS]
    drawing = Bars(bars, "Change, in multiples of the usual tolerance", share=False, line=0, line_label="No change")
    return [bar_chart(title, drawing)] if bars else []


def tables(changes: Sequence[Change], before: str, after: str, failing: bool = False) -> list[Block]:
    """Return a table of the changes, folded after `MAX_ROWS`. `failing` marks those that fail a baseline."""
    known = [one for one in changes if one.before and one.after and (one.exact or not one.unseen)]
    first = sorted(known, key=lambda one: not HEADLINE.fullmatch(one.key))[:MAX_ROWS]
    rows = [_row(one, failing) for one in sorted(known, key=lambda one: one not in first)]
    columns = ["Metric", before, after, "Difference", "Verdict"]
    blocks: list[Block] = [Table(columns, rows[:MAX_ROWS], align="lrrrl")] if rows else []
    if rest := rows[MAX_ROWS:]:
        more = numbers.count(len(rest), "further metric")
        blocks += [Details(more, [Table(columns, rest, align="lrrrl")]), Paragraph(f"--json has {more}.", "quiet")]
    return blocks


def notes(changes: Sequence[Change]) -> list[str]:
    """Return notes that explain the undecided metrics, and those that best play does not determine."""
    both = [one for one in changes if one.before and one.after]
    undecided = [one for one in both if one.verdict == "undecided" and one.unique]
    extremes = [one.key for one in undecided if one.sides[0].kind == "extreme"]
    unseen = [one.key for one in undecided if one.unseen and one.key not in extremes]
    close = [one.key for one in undecided if one.key not in {*extremes, *unseen}]
    keys_by_note = {
        f"Too rare or too close to decide: {join_list(close, most=12)}. More games (-n) may settle it.": close,
        f"Never seen on either side: {join_list(unseen)}.": unseen,
        f"A simulated minimum or maximum decides nothing: {join_list(extremes)}.": extremes,
        "Under best play only the value that it maximises is unique. Other metrics describe the strategy found.": [
            one for one in both if not one.unique
        ],
        f"{RESULT} is what best play maximises: a share of the win with draws shared by all, or a team's score.": [
            one for one in both if one.key.startswith(RESULT)
        ],
    }
    return [text for text, keys in keys_by_note.items() if keys]


def tolerances(point: float) -> str:
    """Return a sentence that states the tolerances, given the one for a common share."""
    share, mean = (numbers.number(point * part, True) for part in (RARE_SHARE_FACTOR, MEAN_FACTOR))
    return (
        f"Tolerance: for a share, {numbers.points(point)} or {share} of it, whichever is less;"
        f" for a mean, {mean} of it or of its standard deviation, whichever is more."
    )


def change_record(change: Change) -> dict[str, Any]:
    """Return a change as a JSON object."""
    before, after = (None if one is None else one.value for one in (change.before, change.after))
    only = "after" if change.before is None else "before" if change.after is None else None
    found = {"before": before, "after": after, **change.difference._asdict(), "verdict": change.verdict}
    return found | {"tolerance": change.tolerance, "exact": change.exact, "unique": change.unique, "only": only}


def change_sentence(change: Change) -> str:
    """Return a sentence, with no full stop, about a metric that is on both sides and has changed."""
    assert change.before is not None and change.after is not None
    old, new = (_measure_text(one, change.is_share) for one in change.sides)
    up = (change.difference.value or 0) > 0
    head, _, who = change.key.partition(".")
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


def _unchanged_sentence(subject: str, change: Change) -> str:
    """Return a sentence about a result that is not known to have changed."""
    old, new = (_measure_text(one, change.is_share) for one in change.sides)
    verdict = "counts as no change" if change.verdict == "same" else "is too close to call a change"
    return f"In all, {subject} {old} before and {new} after, which {verdict}"


def _measure_text(measure: Measure, share: bool) -> str:
    return numbers.number(measure.value, share) if measure.exact else numbers.brief(measure.estimate, share)


def _bar(change: Change) -> Bar:
    scaled = change.difference.times(1 / change.unit)
    text = " to ".join(_measure_text(one, change.is_share) for one in change.sides)
    tone: Tone = "warning" if change.verdict == "changed" else "plain"
    return Bar(change.key, Estimate(scaled.value) if change.exact else scaled, text=text, tone=tone)


def _row(change: Change, failing: bool) -> list[Cell]:
    share = change.is_share
    sides = [
        Cell(numbers.exact(one.estimate, share, digits=4) if one.exact else _measure_text(one, share))
        for one in change.sides
    ]
    tone: Tone = "bad" if failing and fails_baseline(change) else TONES[change.verdict]
    verdict = Cell(change.verdict, "" if change.unique else NOT_UNIQUE, tone)
    return [Cell(change.key), *sides, _difference_cell(change), verdict]


def _difference_cell(change: Change) -> Cell:
    value, low, high = found = change.difference.times(100 if change.is_share else 1)
    if value is None:
        return Cell(numbers.NOTHING)
    if change.exact:
        value = 0.0 if low is not None and high is not None and low - 1e-10 <= 0 <= high + 1e-10 else value
        cell = Cell(numbers.number(value))
    else:
        cell = simulated_cell(found, share=False) if (low, high) != (None, None) else Cell(numbers.number(value))
    sign = "+" if value > 0 and cell.text != "0" else ""
    unit = ""
    if change.is_share and (cell.note or value):
        unit = " point" if cell.text.lstrip("-") == "1" else " points"
    return Cell(sign + cell.text + unit, cell.note)


def rule_value_text(given: object) -> str:
    """Return a rule's value as text, cut to 60 characters."""
    text = values.to_text(given)
    return text if len(text) <= 60 else text[:59] + "\N{HORIZONTAL ELLIPSIS}"
