"""Evaluates other player counts for a report. The results appear in the section on seats."""

from dataclasses import replace
from functools import partial
from typing import Any

from fairgame.authoring.rules import MAX_PLAYERS
from fairgame.documents import phrases
from fairgame.documents.document import Block, Cell, Details, Heading, Paragraph
from fairgame.documents.phrases import join_list, play_clause
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.evidence import Evidence
from fairgame.players.match import Match
from fairgame.questions.claims.section import claims_evidence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.alternatives import Alternatives, outline_all
from fairgame.questions.seats.fairness import judge_seats
from fairgame.questions.seats.wording import alternatives_record, chart, match_comparison_table

MAX_COUNTS = 9  # how many counts to try at effort 1, nearest to the analysed count first
EXTRA_PLAYERS = 2  # how many extra players to try when the rules set no maximum


def other_player_counts(match: Match) -> list[int]:
    """Return the other numbers of players that the rules allow, nearest first. Rules without bounds allow none."""
    rule = match.game.rules.__rules__.get("players")
    if rule is None or (rule.min is None and rule.max is None):
        return []
    max_players = int(rule.max) if rule.max is not None else max(match.seats, rule.default) + EXTRA_PLAYERS
    counts = [count for count in range(max(int(rule.min or 2), 2), min(max_players, 50) + 1) if count != match.seats]
    return sorted(counts, key=lambda count: (abs(count - match.seats), count))


def ask(review: Review, allowances: Allowances) -> Alternatives:
    """Judge the seats at each other player count, provided that all seats use the same player."""
    match = review.match
    counts = other_player_counts(match) if match.symmetric else []
    limit = int(MAX_COUNTS * max(review.settings.effort, 1))
    makers = {str(count): partial(match.replace, changes={"players": count}) for count in sorted(counts[:limit])}
    batch = Batch(review.evaluator, allowances["counts"], known=[review.evidence, *claims_evidence(review)])
    found = outline_all(batch, makers, review.evidence)
    return replace(found, left_out=(*found.left_out, *map(str, sorted(counts[limit:]))))


def player_count_blocks(review: Review) -> list[Block]:
    """Return the summary, table and charts that compare player counts."""
    found, main = review.answer(ask), review.evidence
    rows = sorted(
        [
            (main, judge_seats(main, review.settings.fair_within)),
            *((one.evidence, one.seats) for one in found.outlines),
        ],
        key=lambda row: row[0].match.seats,
    )
    blocks: list[Block] = []
    if found.outlines:
        names = [
            f"{evidence.match.seats} players" + (" (analysed)" if evidence is main else "") for evidence, _ in rows
        ]
        fair = [evidence.match.seats for evidence, seats in rows if seats.verdict == "fair"]
        unfair = [evidence.match.seats for evidence, seats in rows if seats.verdict == "unfair"]
        parts = [
            f"{word} with {phrases.join_list(counts, 'or', MAX_PLAYERS)} players"
            for word, counts in (("fair", fair), ("unfair", unfair))
            if counts
        ]
        if parts:
            blocks += [Paragraph(f"The seats are {', and '.join(parts)}{play_clause(main.match)}.")]
        blocks += [
            match_comparison_table("Players", [(Cell(name), *row) for name, row in zip(names, rows, strict=True)])
        ]
        charts = [
            block
            for evidence, seats in rows
            if evidence is not main
            for block in (Heading(f"{evidence.match.seats} players"), chart(evidence, seats))
        ]
        blocks += [Details("A chart for each number of players", charts)]
    blocks += [
        Paragraph(f"With {one.name} players it could not be played. {one.problem}", "quiet") for one in found.refused
    ]
    return [Heading("With other numbers of players"), *blocks] if blocks else []


def record(review: Review) -> dict[str, Any]:
    return {"player_counts": alternatives_record(review.answer(ask))}


def left_out(review: Review) -> list[str]:
    gaps = []
    if counts := review.answer(ask).left_out:
        gaps.append(f"{join_list(counts)} players, to keep within the budget. {review.more_effort} brings in more.")
    if other_player_counts(review.match) and not review.match.symmetric:
        gaps.append("other numbers of players, since each seat has a play of its own. Give one --play for all.")
    return gaps


def gathered(review: Review) -> list[Evidence]:
    return [outline.evidence for outline in review.answer(ask).outlines]


SECTION = ReportSection(ask=ask, record=record, left_out=left_out, gathered=gathered)
