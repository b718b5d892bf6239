"""Words what a change of rules does."""

import math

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
from fairgame.documents.phrases import differences, listed, under_play
from fairgame.questions.compare.comparison import Compared
from fairgame.questions.compare.sheet_wording import cell_blocks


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
    blocks += cell_blocks(found, change_sentence)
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


def _set(rule: str, value: object) -> str:
    return f"{rule}={rule_value_text(value)}"
