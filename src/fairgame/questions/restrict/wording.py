"""Words what a player loses when barred from each option, and which options are never or always best."""

from typing import Any

from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Chart, Details, Paragraph, Table, Tone
from fairgame.documents.payoff_text import (
    gap_cell,
    in_units,
    measure,
    move_name,
    moves_named,
    others_play,
    payoff_record,
    unit,
)
from fairgame.documents.phrases import Remark, capital, listed, under_play
from fairgame.evaluation.moves import Move
from fairgame.players.match import Match
from fairgame.questions.restrict.dominance import Dominance
from fairgame.questions.restrict.restricted_play import Restrictions
from fairgame.stats.intervals import Estimate

MOST_BARS = 12
VERDICTS: dict[str, tuple[str, Tone]] = {
    "needed": ("Needed", "plain"),
    "dead": ("Can be spared", "warning"),
    "harmful": ("Better without", "warning"),
    "undecided": ("Undecided", "quiet"),
}
BASES = {
    "best": "under best play (proved)",
    "equilibrium": "in the equilibrium that was found",
    "replies": "in any seat's best reply to several fixed plays (an estimate)",
    "search": "going by games between search players (an estimate)",
}


def restriction_blocks(found: Restrictions, dominance: Dominance, folded: bool) -> list[Block]:
    """Return restricted play. In a report the table behind its chart is `folded`."""
    blocks: list[Block] = []
    if found.bars:
        table = _table(found)
        blocks += [Paragraph(_method(found)), _chart(found), Details("Each option tried", [table]) if folded else table]
    if spare := [move for move in found.moves if found.verdict(move) == "dead" and move not in dominance.never]:
        blocks += [Paragraph(f"Little or nothing is lost without {_any_one(found.match, spare)}.")]
    if dominance.idle:
        names = listed([f'"{found.match.game.decisions[index].name}"' for index in dominance.idle])
        blocks += [Paragraph(f"Wherever best play meets {names}, every option is as good as any other.", "note")]
    return blocks + [Paragraph(f"Not every option could be tried. {found.problem}", "warning")] * bool(found.problem)


def dominance_remarks(match: Match, dominance: Dominance) -> list[Remark]:
    said = []
    for finding in dominance.findings:
        dominant = finding.code == "dominant_strategy"
        moves, basis = dominance.always if dominant else dominance.never, BASES[dominance.basis]
        subject = f"{moves_named(match, moves)} {'is' if len(moves) == 1 else 'are'}"
        if dominant:
            text = f"{subject} best whenever legal, {basis}. A player who knows that has nothing to decide there."
        else:
            them = "it" if len(moves) == 1 else "them"
            text = f"{subject} never the one best choice, {basis}. A good player has no reason to take {them}."
        command = match.replace(rotate=False).command("restrict" if dominance.basis == "search" else "choices")
        said.append(Remark(text, "bad" if dominant else "warning", command.partition(" --play ")[0], finding))
    return said


def _any_one(match: Match, moves: list[Move]) -> str:
    return "any one of " * (len(moves) > 1) + moves_named(match, moves)


def _method(found: Restrictions) -> str:
    match = found.match
    if match.needs_solution and not match.symmetric:
        play = f"It plays best, at a table of {others_play(match)}."
    elif match.needs_solution:
        play = "It plays best" + ", and so do the others, who know of the bar" * (match.seats > 1) + "."
    else:
        play = f"This holds{under_play(match)}, and better players may differ."
        play += " A strategy that wants the option takes another at random." * (
            any(one.name in match.game.strategies for one in match.players)
        )
    return f"One player is barred from one option, unless it has no other. {play}"


def _chart(found: Restrictions) -> Chart:
    moves = found.moves
    shown = moves if len(moves) <= MOST_BARS else [*moves[: MOST_BARS // 2], *moves[-MOST_BARS // 2 :]]
    bars = []
    for move in shown:
        loss = max((bar.loss for bar in found.bars if bar.move == move), key=lambda loss: loss.value)
        estimate, tone = in_units(loss), VERDICTS[found.verdict(move)][1]
        drawn = (Estimate(), estimate.value) if loss.exact else (estimate, None)
        bars.append(Bar(move_name(found.match, move), *drawn, gap_cell(loss).text, tone))
    needed = [move for move in moves if found.verdict(move) == "needed"]
    title = "No one option is known to be needed"
    if found.left_out:
        title = "Of the options tried, none is known to be needed"
    if len(needed) == len(moves) and not found.left_out:
        title = "Every option is needed"
    elif needed:
        title = (
            f"{len(needed)} of the {len(moves)} options tried {'is' if len(needed) == 1 else 'are'} known to be needed"
        )
    several = len({bar.seat for bar in found.bars}) > 1
    axis = f"Loss{' of the seat that loses most' * several}, in {unit(found.match)}"
    return bar_chart(title, Bars(bars, axis, share=False))


def _table(found: Restrictions) -> Table:
    seats = sorted({bar.seat or 0 for bar in found.bars})
    cells = {(bar.move, bar.seat or 0): gap_cell(bar.loss) for bar in found.bars}
    rows = []
    for move in found.moves:
        word, tone = VERDICTS[found.verdict(move)]
        losses = [cells.get((move, seat), Cell("")) for seat in seats]
        rows.append([Cell(move_name(found.match, move)), *losses, Cell(word, tone=tone)])
    columns = [f"seat {seat} loses" if seat and found.match.seats > 1 else "loss" for seat in seats]
    return Table(["Without", *map(capital, columns), "Verdict"], rows, f"Losses in {unit(found.match)}")


def restriction_record(found: Restrictions, dominance: Dominance) -> dict[str, Any]:
    match = found.match
    verdicts = {move: found.verdict(move) for move in found.moves}
    return {
        "measure": measure(match),
        "play": [str(player) for player in match.players],
        "bars": [
            {**_move(match, bar.move), "seat": bar.seat, **payoff_record(bar.loss), "verdict": verdicts[bar.move]}
            for bar in found.bars
        ],
        "never_best": [_move(match, move) for move in dominance.never],
        "dominant": [_move(match, move) for move in dominance.always],
        "basis": dominance.basis,
        "left_out": [_move(match, move) for move in found.left_out],
    }


def _move(match: Match, move: Move) -> dict[str, str]:
    option = match.layout.option_names[move.decision][move.option]
    return {"decision": match.game.decisions[move.decision].name, "option": option}
