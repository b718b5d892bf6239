"""The report's section that compares each variant with the rules analysed."""

from functools import partial
from typing import Any

from fairgame.documents import phrases
from fairgame.documents.document import Block, Cell, Heading, Paragraph, Section
from fairgame.documents.phrases import Remark, join_list, play_clause, slot_name
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.claims.section import claims_evidence
from fairgame.questions.player_counts.section import ask as ask_player_counts
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.alternatives import Alternatives, Outline, outline_all
from fairgame.questions.seats.section import ask as ask_seats
from fairgame.questions.seats.wording import alternatives_record, headline, match_comparison_table

FLIP_PHRASES = {
    "turns_fair": "the seats become fair",
    "turns_unfair": "the seats stop being fair",
    "other_seat": "the advantage moves",
    "all_can_win": "every seat can win",
    "ends": "no game was left unfinished",
    "may_not_end": "some games do not finish",
}


def ask(review: Review, allowances: Allowances) -> Alternatives:
    """Evaluate each variant, applied on top of the rules analysed."""
    match = review.match
    makers = {name: partial(match.replace, name) for name in match.game.variants if name not in match.variants}
    batch = Batch(review.evaluator, allowances["variants"], known=[review.evidence, *claims_evidence(review)])
    return outline_all(batch, makers, review.evidence)


def remarks(review: Review) -> list[Remark]:
    """Return a remark on the variants that change whether the seats are fair."""
    play = play_clause(review.evidence.match)
    flipped = [one for one in review.answer(ask).outlines if {"turns_fair", "turns_unfair"} & set(one.flips)]
    if not flipped:
        return []
    names, verdict = join_list([one.name for one in flipped]), flipped[0].seats.verdict
    subject = f"The variant {names} makes" if len(flipped) == 1 else f"The variants {names} make"
    command = review.evidence.match.replace(flipped[0].name).command("report")
    return [
        Remark(f"{subject} the seats {verdict}{play}.", "good" if verdict == "fair" else "warning", command, rank=3)
    ]


def section(review: Review) -> Section:
    found, main = review.answer(ask), review.evidence
    blocks: list[Block] = []
    if found.outlines:
        docs = {name: variant.doc for name, variant in main.match.game.variants.items()}
        rows = [(Cell(one.name, docs[one.name]), one.evidence, one.seats) for one in found.outlines]
        blocks += [Paragraph(f"Each variant is laid over the rules analysed{play_clause(main.match)}.")]
        blocks += [match_comparison_table("Variant", [(Cell("As analysed"), main, review.answer(ask_seats)), *rows])]
    blocks += [
        Paragraph(f"The variant {one.name} could not be played. {one.problem}", "warning") for one in found.refused
    ]
    named = [
        *((one.name, one) for one in found.outlines),
        *((f"{one.name} players", one) for one in review.answer(ask_player_counts).outlines),
    ]
    changes: dict[str, list[str]] = {}
    for name, outline in named:
        if words := _describe_flips(outline):
            changes.setdefault(words, []).append(name)
    if changes:
        if blocks:
            blocks.append(Heading("Conclusions that flip"))
        blocks += [Paragraph(f"With {join_list(names, 'or', 12)}, {words}.") for words, names in changes.items()]
    elif found.outlines:
        blocks += [Paragraph("No conclusion about seats, endings or events is known to flip with the variant.")]
    return Section("Variants" if found.outlines or found.refused else "Conclusions that flip", blocks)


def _describe_flips(outline: Outline) -> str:
    """List the conclusions that differ in another match, or return "" if none does."""
    verdict = headline(outline.seats)
    verdict = verdict[0].lower() + verdict[1:]
    words = []
    for flip in outline.flips:
        text = FLIP_PHRASES.get(flip, verdict)
        if flip in ("turns_unfair", "other_seat") and "cannot_win" not in outline.flips:
            text += f" ({verdict})"
        words.append(text)
    if outline.woken:
        words += [f"{join_list([slot_name(slot) for slot in outline.woken])} can happen"]
    if outline.silenced:
        words += [f"{join_list([slot_name(slot) for slot in outline.silenced])} cannot happen"]
    return phrases.join_list(words)


def record(review: Review) -> dict[str, Any]:
    return {"variants": alternatives_record(review.answer(ask))}


def left_out(review: Review) -> list[str]:
    if not (names := review.answer(ask).left_out):
        return []
    noun = "variants" if len(names) > 1 else "variant"
    return [f"the {noun} {join_list(names)}, to keep within the budget. {review.more_effort} brings in more."]


def gathered(review: Review) -> list[Evidence]:
    return [outline.evidence for outline in review.answer(ask).outlines]


SECTION = ReportSection(ask=ask, section=section, remarks=remarks, record=record, left_out=left_out, gathered=gathered)
