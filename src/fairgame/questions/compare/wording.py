"""Builds the document and the sentences of a comparison."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fairgame.documents import numbers
from fairgame.documents.change_tables import (
    change_sentence,
    chart,
    notes,
    rule_value_text,
    sentences,
    tables,
    tolerances,
)
from fairgame.documents.document import Block, Document, Paragraph, Section
from fairgame.documents.phrases import differences, join_list, play_clause
from fairgame.questions.compare.comparison import Comparison
from fairgame.questions.compare.good_play_wording import good_play_blocks, good_play_sentences, trained_note
from fairgame.questions.compare.sheet_wording import cell_blocks

if TYPE_CHECKING:
    from fairgame.questions.compare.good_play import GoodComparison

UNTOUCHED = (
    "The play that was analysed never touches what was changed: its results are just the same on both sides."
    " That says nothing of a player who would use it."
)


def comparison_document(comparison: Comparison, good: "GoodComparison | None", warnings: Sequence[str]) -> Document:
    """Return the document of a comparison: its sentences, the sheets that differ, a chart and the tables."""
    before, after, changes = comparison.before, comparison.after, comparison.changes
    same_file = before.program is after.program
    if same_file:
        title = f"{before.game.name}: {differences(after, before) or 'no change of rules'}"
    else:
        applied = [
            *after.variants[len(before.variants) :],
            *(_assignment_text(*one) for one in after.changes[len(before.changes) :]),
        ]
        title = f"From {before.game.typed_as} to {after.game.typed_as}"
        if applied:
            title += f" with {', '.join(applied)}"
    lines = comparison_sentences(comparison)
    blocks: list[Block] = [Paragraph(text, "note") for text in lines]
    under_good_play: list[Block] = [Paragraph(text, "note") for text in good_play_sentences(comparison, good)]
    is_missed = good and good.comparison.has_changed and not comparison.has_changed
    blocks = [*under_good_play, *blocks] if is_missed else [*blocks, *under_good_play]
    blocks += [Paragraph(text, "warning") for text in warnings]
    blocks += cell_blocks(comparison, change_sentence)
    blocks += [*chart(lines[0].partition(" when ")[0].rstrip("."), changes), *tables(changes, "Before", "After")]
    for side, label in ((0, "before"), (1, "after")):
        if keys := [one.key for one in changes if (one.after, one.before)[side] is None]:
            blocks += [Paragraph(f"Only {label} the change: {join_list(keys, most=12)}.")]
    blocks += [
        Paragraph(text, "quiet")
        for text in (*notes(changes), _method_note(comparison), tolerances(comparison.tolerance))
    ]
    return Document(title, [Section("", [*blocks, *good_play_blocks(comparison, good)])])


def comparison_sentences(comparison: Comparison) -> list[str]:
    """Return the sentences of a comparison, with the play that they hold for."""
    old, new = play_clause(comparison.before), play_clause(comparison.after)
    lines = sentences(comparison.changes, old if old == new or not new else f"{new} (before:{old or ' no choices'})")
    counts = comparison.before.seats, comparison.after.seats
    if counts[0] != counts[1] and min(counts) > 1 and not comparison.after.game.cooperative:
        even = " to ".join(numbers.number(1 / count, True) for count in counts)
        lines.insert(1, f"With {counts[1]} seats in place of {counts[0]}, an even share goes from {even}.")
    return lines


def _method_note(comparison: Comparison) -> str:
    """Return the note on how the numbers were obtained, and on how many games pairing saved."""
    if not comparison.games:
        return "Both sides are solved exactly."
    if comparison.players:
        return trained_note(comparison)
    games = numbers.count(comparison.games, "game")
    text = f"{games} a side on paired seeds (seed {comparison.seed}), with 95% intervals."
    paired = [key for key in ("win.seat1", "score.seat1", "turns", *comparison.savings) if key in comparison.savings]
    if key := next((key for key in paired if math.isfinite(comparison.savings[key])), None):
        if (saving := comparison.savings[key]) < 1.1:
            return f"{text} The games soon part ways, so pairing saved few of them on {key}."
        needed = numbers.number(float(f"{saving * comparison.games:.2g}"))
        times = numbers.number(saving, digits=2)
        return f"{text} On {key}, unpaired seeds would need {needed} games, {times} times as many."
    return f"{text} Each pair of games came out the same." if paired else text


def _assignment_text(rule: str, value: object) -> str:
    return f"{rule}={rule_value_text(value)}"
