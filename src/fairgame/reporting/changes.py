"""Words changes of metrics: as sentences, a table, a chart and records."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.questions.changes.comparisons import Compared
from fairgame.questions.changes.drift import Drift, fails
from fairgame.questions.changes.measures import RESULT
from fairgame.reporting import numbers
from fairgame.reporting.cells import cell_blocks
from fairgame.reporting.charts import bar_chart
from fairgame.reporting.document import Bar, Bars, Block, Cell, Details, Document, Paragraph, Section, Table, Tone
from fairgame.reporting.phrases import capital, differences, listed, simulated_cell, under_play
from fairgame.stats.changes import MEAN_PART, RARE_PART, Change, Measure
from fairgame.stats.intervals import Estimate

MOST_BARS, MOST_ROWS = 10, 30
TONES: dict[str, Tone] = {"changed": "warning", "same": "quiet", "undecided": "plain"}
ROLE = re.compile(r"win\.(\w+)\[([^]]+)\]")
MATCHUP = re.compile(r"(win\.(\w+)\[([^]]+)\])\.vs\[([^]]+)\]")
HEADLINE = re.compile(r"(win|score)\.seat\d+|seat_gap|turns")  # always in the table that is shown
NOT_UNIQUE = "depends on which best strategy is played"


def comparison_document(found: Compared) -> Document:
    """Return what a change does."""
    before, after, changes = found.before, found.after, found.changes
    same_file = before.program is after.program
    if same_file:
        title = f"{before.game.name}: {differences(after, before) or 'no change of rules'}"
    else:
        laid = [*after.variants[len(before.variants) :], *(_set(*one) for one in after.changes[len(before.changes) :])]
        title = f"From {before.game.typed_as} to {after.game.typed_as}" + f" with {', '.join(laid)}" * bool(laid)
    said = comparison_sentences(found)
    blocks: list[Block] = [Paragraph(text, "note") for text in said]
    blocks += cell_blocks(found, _sentence)
    blocks += [*chart(said[0].partition(" when ")[0].rstrip("."), changes), *tables(changes, "Before", "After")]
    for side, label in ((0, "before"), (1, "after")):
        if keys := [one.key for one in changes if (one.after, one.before)[side] is None]:
            blocks += [Paragraph(f"Only {label} the change: {listed(keys, most=12)}.")]
    blocks += [Paragraph(text, "quiet") for text in (*notes(changes), _method(found), tolerances(found.point))]
    return Document(title, [Section("", blocks)])


def comparison_sentences(found: Compared) -> list[str]:
    """Return the sentences of a comparison, with the play that they hold for."""
    old, new = under_play(found.before), under_play(found.after)
    said = sentences(found.changes, old if old == new or not new else f"{new} (before:{old or ' no choices'})")
    counts = found.before.seats, found.after.seats
    if counts[0] != counts[1] and min(counts) > 1 and not found.after.game.cooperative:
        even = " to ".join(numbers.number(1 / count, True) for count in counts)
        said.insert(1, f"With {counts[1]} seats in place of {counts[0]}, an even share goes from {even}.")
    return said


def sentences(changes: Sequence[Change], play: str = "") -> list[str]:
    """Return what matters most: the largest change, the seats, a role, the length, and a count of the verdicts."""
    both = [one for one in changes if one.before and one.after]
    moved = [one for one in both if one.verdict == "changed" and one.unique]
    seats = [one for one in both if one.key.startswith(("win.seat", "score.seat", RESULT)) and one.key.count(".") == 1]
    seats, length = [one for one in seats if one.unique], [one for one in both if one.key == "turns" and one.unique]
    roles = [one for one in both if ROLE.fullmatch(one.key)]
    named = [next((one for one in moved if one in group), None) for group in (seats, roles, length, moved)]
    told = {one.key: _sentence(one) for one in sorted(filter(None, named[:-1]), key=lambda one: -one.size)}
    told |= {one.key: _sentence(one) for one in filter(None, named[-1:])}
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
    share, mean = (numbers.number(point * part, True) for part in (RARE_PART, MEAN_PART))
    return (
        f"Tolerance: for a share, {numbers.points(point)} or {share} of it, whichever is less;"
        f" for a mean, {mean} of it or of its standard deviation, whichever is more."
    )


def drift_blocks(drift: Drift, rules: dict[str, Any], play: Sequence[str], updating: bool = False) -> list[Block]:
    """Return what has moved since the baseline."""
    old, changes = drift.baseline, drift.changes
    moved = [one for one in changes if one.verdict == "changed"]
    failing = bool(drift.failing) and not updating
    first = sentences(changes)[0] if any(one.before and one.after for one in drift.failing) else ""
    blocks: list[Block] = [Paragraph(f"{first} {tally(changes)}.".strip(), "bad" if failing else "plain")]
    edits = _edits(old.rules, rules)
    plays = [", ".join(dict.fromkeys(one)) for one in (old.play, play)]
    edits += [f'the play from "{plays[0]}" to "{plays[1]}"'] * (plays[0] != plays[1])
    blocks += [Paragraph(f"Set differently: {listed(edits, most=12)}.")] * bool(edits)
    blocks += tables(moved, "Baseline", "Now", failing)
    if gone := [one.key for one in changes if one.after is None]:
        blocks += [Paragraph(f"Vanished: {listed(gone, most=12)}.", "bad" if failing else "plain")]
    if new := [one.key for one in changes if one.before is None]:
        blocks += [Paragraph(f"New, and not in the baseline: {listed(new, most=12)}.")]
    if loose := [one for one in changes if one.key.startswith("win.seat") and one.wants_games and one.tolerance]:
        reach = numbers.margin([one.difference for one in loose], share=True)
        text = f"The seats' shares are compared only roughly ({reach}), so a change could hide there."
        blocks += [Paragraph(f"{text} Raise n or effort in the study, and save the baseline again.", "warning")]
    return blocks + [Paragraph(text, "quiet") for text in notes(changes)]


def _edits(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Word the rules that differ from a baseline's. A row of a sheet is a mapping, which is told cell by cell."""
    edits = []
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            edits += [f"{name}.{text}" for text in _edits(before, after)]
        elif isinstance(before, dict) or isinstance(after, dict):
            edits += [f"{name} {'added' if before is None else 'removed'}"]
        elif before != after and None not in (before, after):
            edits += [f"{name} from {_typed(before)} to {_typed(after)}"]
    return edits


def change_record(change: Change) -> dict[str, Any]:
    before, after = (None if one is None else one.value for one in (change.before, change.after))
    only = "after" if change.before is None else "before" if change.after is None else None
    found = {"before": before, "after": after, **change.difference._asdict(), "verdict": change.verdict}
    return found | {"tolerance": change.tolerance, "exact": change.exact, "unique": change.unique, "only": only}


def _method(found: Compared) -> str:
    if not found.games:
        return "Both sides are solved exactly."
    text = f"{numbers.count(found.games, 'game')} a side on paired seeds (seed {found.seed}), with 95% intervals."
    paired = [key for key in ("win.seat1", "score.seat1", "turns", *found.savings) if key in found.savings]
    if key := next((key for key in paired if math.isfinite(found.savings[key])), None):
        if (saving := found.savings[key]) < 1.1:
            return f"{text} The games soon part ways, so pairing saved few of them on {key}."
        needed = numbers.number(float(f"{saving * found.games:.2g}"))
        times = numbers.number(saving, digits=2)
        return f"{text} On {key}, unpaired seeds would need {needed} games, {times} times as many."
    return f"{text} Each pair of games came out the same." if paired else text


def _sentence(change: Change) -> str:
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
    tone: Tone = "bad" if failing and fails(change) else TONES[change.verdict]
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


def _set(rule: str, value: object) -> str:
    return f"{rule}={_typed(value)}"


def _typed(given: object) -> str:
    text = values.typed(given)
    return text if len(text) <= 60 else text[:59] + "\N{HORIZONTAL ELLIPSIS}"
