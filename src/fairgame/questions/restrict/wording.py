"""Text, charts and JSON for restricted play, and for dominated and dominant options."""

from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Chart, Details, Paragraph, Table, Tone
from fairgame.documents.payoff_text import (
    fixed_plays_text,
    format_moves,
    gap_cell,
    gap_in_display_units,
    measure,
    move_name,
    payoff_record,
    unit,
)
from fairgame.documents.phrases import Remark, capitalise_first, join_list, play_clause
from fairgame.evaluation.moves import Move
from fairgame.players.match import Match
from fairgame.questions.restrict.dominance import Dominance
from fairgame.questions.restrict.restricted_play import Restrictions
from fairgame.stats.intervals import Estimate

MAX_BARS = 12
VERDICT_LABELS: dict[str, tuple[str, Tone]] = {
    "needed": ("Needed", "plain"),
    "dead": ("Can be spared", "warning"),
    "harmful": ("Better without", "warning"),
    "undecided": ("Undecided", "quiet"),
}
BASIS_PHRASES = {
    "best": "under best play (proved)",
    "equilibrium": "in the equilibrium that was found",
    "replies": "in any seat's best reply to several fixed plays (an estimate)",
    "search": "going by games between search players (an estimate)",
}


def restriction_blocks(restrictions: Restrictions, dominance: Dominance, folded: bool) -> list[Block]:
    """Return the text, chart and table of restricted play. `folded` collapses the table."""
    blocks: list[Block] = []
    if restrictions.bars:
        table = _table(restrictions)
        blocks += [
            Paragraph(_method_note(restrictions)),
            _chart(restrictions),
            Details("Each option tried", [table]) if folded else table,
        ]
    if spare := [
        move for move in restrictions.moves if restrictions.verdict(move) == "dead" and move not in dominance.never
    ]:
        blocks += [Paragraph(f"Little or nothing is lost without {_any_one(restrictions.match, spare)}.")]
    if dominance.indifferent:
        names = join_list([f'"{restrictions.match.game.decisions[index].name}"' for index in dominance.indifferent])
        blocks += [Paragraph(f"Wherever best play meets {names}, every option is as good as any other.", "note")]
    if leaky := [bar for bar in restrictions.bars if bar.leak and bar.leak.value]:
        shares = {move_name(restrictions.match, bar.move): numbers.brief(bar.leak, True) for bar in leaky if bar.leak}
        listed = join_list([f'"{name}" in {share} of games' for name, share in shares.items()])
        blocks += [Paragraph(f"Some bars leak, so their losses are too small. With no other option, it took {listed}.")]
    if restrictions.problem:
        blocks += [Paragraph(f"Not every option could be tried. {restrictions.problem}", "warning")]
    return blocks


def dominance_remarks(match: Match, dominance: Dominance) -> list[Remark]:
    """Return a remark for each finding of a dominant or dominated option."""
    remarks = []
    for finding in dominance.findings:
        dominant = finding.code == "dominant_strategy"
        moves = dominance.always if dominant else dominance.never
        basis = BASIS_PHRASES[dominance.basis]
        subject = f"{format_moves(match, moves)} {'is' if len(moves) == 1 else 'are'}"
        if dominant:
            text = f"{subject} best whenever legal, {basis}. A player who knows that has nothing to decide there."
        else:
            them = "it" if len(moves) == 1 else "them"
            text = f"{subject} never the one best choice, {basis}. A good player has no reason to take {them}."
        command = match.replace(rotate=False).command("restrict" if dominance.basis == "search" else "choices")
        remarks.append(Remark(text, "bad" if dominant else "warning", command.partition(" --play ")[0], finding))
    return remarks


def _any_one(match: Match, moves: list[Move]) -> str:
    names = format_moves(match, moves)
    return f"any one of {names}" if len(moves) > 1 else names


def _method_note(restrictions: Restrictions) -> str:
    match = restrictions.match
    if match.needs_solution and not match.symmetric:
        play = f"It plays best, at a table of {fixed_plays_text(match)}."
    elif match.needs_solution:
        play = "It plays best, and so do the others, who know of the bar." if match.seats > 1 else "It plays best."
    else:
        play = f"This holds{play_clause(match)}, and better players may differ."
        if any(player.kind.from_rule_file for player in match.players):
            play += " A strategy that wants the option takes another at random."
    return f"One player is barred from one option, unless it has no other. {play}"


def _chart(restrictions: Restrictions) -> Chart:
    """Return a bar chart of each move's largest loss. Of many moves, only the two extremes are drawn."""
    moves = restrictions.moves
    shown = moves if len(moves) <= MAX_BARS else [*moves[: MAX_BARS // 2], *moves[-MAX_BARS // 2 :]]
    bars = []
    for move in shown:
        loss = max((bar.loss for bar in restrictions.bars if bar.move == move), key=lambda loss: loss.value)
        estimate = gap_in_display_units(loss)
        _, tone = VERDICT_LABELS[restrictions.verdict(move)]
        drawn = (Estimate(), estimate.value) if loss.exact else (estimate, None)
        bars.append(Bar(move_name(restrictions.match, move), *drawn, gap_cell(loss).text, tone))
    needed = [move for move in moves if restrictions.verdict(move) == "needed"]
    title = "No one option is known to be needed"
    if restrictions.left_out:
        title = "Of the options tried, none is known to be needed"
    if len(needed) == len(moves) and not restrictions.left_out:
        title = "Every option is needed"
    elif needed:
        title = (
            f"{len(needed)} of the {len(moves)} options tried {'is' if len(needed) == 1 else 'are'} known to be needed"
        )
    several = len({bar.seat for bar in restrictions.bars}) > 1
    quantity = "Loss of the seat that loses most" if several else "Loss"
    axis = f"{quantity}, in {unit(restrictions.match)}"
    return bar_chart(title, Bars(bars, axis, share=False))


def _table(restrictions: Restrictions) -> Table:
    seats = sorted({bar.seat or 0 for bar in restrictions.bars})
    cells = {(bar.move, bar.seat or 0): gap_cell(bar.loss) for bar in restrictions.bars}
    rows = []
    for move in restrictions.moves:
        word, tone = VERDICT_LABELS[restrictions.verdict(move)]
        losses = [cells.get((move, seat), Cell("")) for seat in seats]
        rows.append([Cell(move_name(restrictions.match, move)), *losses, Cell(word, tone=tone)])
    columns = [f"seat {seat} loses" if seat and restrictions.match.seats > 1 else "loss" for seat in seats]
    return Table(["Without", *map(capitalise_first, columns), "Verdict"], rows, f"Losses in {unit(restrictions.match)}")


def restriction_record(restrictions: Restrictions, dominance: Dominance) -> dict[str, Any]:
    """Return the losses and the dominance as JSON data."""
    match = restrictions.match
    verdicts = {move: restrictions.verdict(move) for move in restrictions.moves}
    return {
        "measure": measure(match),
        "play": [str(player) for player in match.players],
        "bars": [
            {
                **_move_record(match, bar.move),
                "seat": bar.seat,
                **payoff_record(bar.loss),
                "verdict": verdicts[bar.move],
                "leak": bar.leak,
            }
            for bar in restrictions.bars
        ],
        "never_best": [_move_record(match, move) for move in dominance.never],
        "dominant": [_move_record(match, move) for move in dominance.always],
        "basis": dominance.basis,
        "left_out": [_move_record(match, move) for move in restrictions.left_out],
    }


def _move_record(match: Match, move: Move) -> dict[str, str]:
    option = match.layout.option_names[move.decision][move.option]
    return {"decision": match.game.decisions[move.decision].name, "option": option}
