"""Builds the paragraphs and tables that describe drift from a baseline."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.change_tables import notes, rule_value_text, sentences, tables, tally
from fairgame.documents.document import Block, Paragraph
from fairgame.documents.phrases import join_list
from fairgame.questions.baseline.drift import Drift


def drift_blocks(drift: Drift, rules: dict[str, Any], play: Sequence[str], updating: bool = False) -> list[Block]:
    """Return what has moved since the baseline."""
    old, changes = drift.baseline, drift.changes
    moved = [one for one in changes if one.verdict == "changed"]
    failing = bool(drift.failing) and not updating
    first = sentences(changes)[0] if any(one.before and one.after for one in drift.failing) else ""
    blocks: list[Block] = [Paragraph(f"{first} {tally(changes)}.".strip(), "bad" if failing else "plain")]
    edits = _rule_edits(old.rules, rules)
    plays = [", ".join(dict.fromkeys(one)) for one in (old.play, play)]
    if plays[0] != plays[1]:
        edits.append(f'the play from "{plays[0]}" to "{plays[1]}"')
    if edits:
        blocks.append(Paragraph(f"Set differently: {join_list(edits, most=12)}."))
    blocks += tables(moved, "Baseline", "Now", failing)
    if vanished := [one.key for one in changes if one.after is None]:
        blocks += [Paragraph(f"Vanished: {join_list(vanished, most=12)}.", "bad" if failing else "plain")]
    if new := [one.key for one in changes if one.before is None]:
        blocks += [Paragraph(f"New, and not in the baseline: {join_list(new, most=12)}.")]
    if imprecise := [one for one in changes if one.key.startswith("win.seat") and one.wants_games and one.tolerance]:
        margin = numbers.margin([one.difference for one in imprecise], share=True)
        text = f"The seats' shares are compared only roughly ({margin}), so a change could hide there."
        blocks += [Paragraph(f"{text} Raise n or effort in the study, and save the baseline again.", "warning")]
    return blocks + [Paragraph(text, "quiet") for text in notes(changes)]


def _rule_edits(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Describe each rule that differs from the baseline's. A row of a sheet is a mapping, compared cell by cell."""
    edits = []
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            edits += [f"{name}.{text}" for text in _rule_edits(before, after)]
        elif isinstance(before, dict) or isinstance(after, dict):
            edits += [f"{name} {'added' if before is None else 'removed'}"]
        elif before != after and None not in (before, after):
            edits += [f"{name} from {rule_value_text(before)} to {rule_value_text(after)}"]
    return edits
