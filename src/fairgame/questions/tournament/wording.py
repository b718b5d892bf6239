"""Text, charts and JSON for a tournament: its payoff matrix, its ranking, and the gains from deviating."""

from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Details, Grid, Paragraph, Table
from fairgame.documents.payoff_text import gap_cell, gap_text, measure, payoff_cell, payoff_record, payoff_text, unit
from fairgame.documents.phrases import capitalise_first
from fairgame.questions.tournament.round_robin import Deviation, Tournament

MAX_GRID_PLAYS = 6  # plays, beyond which a grid does not fit a phone


def tournament_blocks(tournament: Tournament, folded: bool) -> list[Block]:
    """Return the text, chart and tables of a tournament. `folded` collapses the table behind the chart."""
    blocks: list[Block] = []
    if tournament.grid and (len(tournament.plays) > 1 or not folded):
        table = _table(tournament)
        blocks.append(
            Paragraph(_method_note(tournament) if folded else f"{headline(tournament)}. {_method_note(tournament)}")
        )
        if tournament.match.seats > 1 and len(tournament.plays) <= MAX_GRID_PLAYS:
            blocks.append(_grid_chart(tournament))
        elif tournament.ranking:
            blocks.append(_ranking_chart(tournament))
        blocks.append(Details("The same as a table", [table]) if folded else table)
    if tournament.deviations:
        if tournament.replies:
            blocks.append(Paragraph(_reply_sentence(tournament)))
        blocks.append(_deviation_table(tournament))
    return blocks + [Paragraph(problem, "warning") for problem in tournament.problems]


def headline(tournament: Tournament) -> str:
    if len(tournament.plays) == 1:
        return f'"{tournament.plays[0]}" is the only play'
    if tournament.leader:
        return f'"{tournament.leader}" ' + ("does best" if tournament.match.has_no_rivals else "beats every other play")
    return "No play is known to " + ("do best" if tournament.match.has_no_rivals else "beat every other")


def _method_note(tournament: Tournament) -> str:
    match = tournament.match
    if match.seats == 1:
        return f"Each play is ranked by its {measure(match)}."
    rest = "the other follows" if match.seats == 2 else f"the other {match.seats - 1} follow"
    draws = "" if match.has_no_rivals or match.for_score else " A draw is shared by all."
    return (
        f"Each number is the {measure(match)} of one player with the row's play, who takes each seat in turn, when"
        f" {rest} the column's.{draws}"
    )


def _ranked_plays(tournament: Tournament) -> list[str]:
    """Return the ranked plays, best first, and then those with a missing pairing."""
    return list(dict.fromkeys([*(play for play, _ in tournament.ranking), *tournament.plays]))


def _grid_chart(tournament: Tournament) -> Chart:
    """Return the payoff matrix as a heat map."""
    match = tournament.match
    order = _ranked_plays(tournament)
    cells = [[tournament.grid.get((play, field)) for field in order] for play in order]
    texts = [[payoff_text(payoff) if payoff else "" for payoff in row] for row in cells]
    values = [[payoff.value if payoff else None for payoff in row] for row in cells]
    known = [payoff.value for payoff in tournament.grid.values()]
    middle = sum(known) / len(known) if match.has_no_rivals or match.for_score else 1 / match.seats
    preposition = "with" if match.has_no_rivals else "against"
    description = "; ".join(
        f"{play} {preposition} {field}: {payoff_text(payoff)}" for (play, field), payoff in tournament.grid.items()
    )
    axis = f"{capitalise_first(measure(match))} of the row, {preposition} the column"
    return Chart(headline(tournament), f"{description}.", Grid(order, order, values, texts, middle, axis))


def _ranking_chart(tournament: Tournament) -> Chart:
    match = tournament.match
    share = not match.for_score
    field = tournament.ranking[0][0]
    payoffs = {play: tournament.grid[play, play if match.has_no_rivals else field] for play, _ in tournament.ranking}
    bars = [
        bar(play, None if payoff.exact else payoff.estimate(), payoff.estimate() if payoff.exact else None, share)
        for play, payoff in payoffs.items()
    ]
    axis = capitalise_first(measure(match))
    if not match.has_no_rivals:
        axis += f" against {field}"
    return bar_chart(headline(tournament), Bars(bars, axis, share))


def _table(tournament: Tournament) -> Table:
    order = _ranked_plays(tournament)
    solo = tournament.match.seats == 1
    share = not tournament.match.for_score
    means = dict(tournament.ranking) if not tournament.match.has_no_rivals and len(order) > 2 else {}
    rows = []
    for play in order:
        payoffs = [tournament.grid.get((play, field)) for field in ([play] if solo else order)]
        mean = [Cell(numbers.number(means.get(play), share, 2))] if means else []
        rows.append([Cell(play), *(payoff_cell(payoff) if payoff else Cell("") for payoff in payoffs), *mean])
    preposition = "With" if tournament.match.has_no_rivals else "Against"
    columns = [capitalise_first(measure(tournament.match))] if solo else [f"{preposition} {field}" for field in order]
    if means:
        columns.append("Mean")
    return Table(["Play", *columns], rows)


def _reply_sentence(tournament: Tournament) -> str:
    """Return a sentence on the largest gain of a stronger player."""
    reply = max(tournament.replies, key=lambda one: round(one.gain.value, 10))
    where = f" in seat {reply.seat}" if reply.seat and tournament.match.seats > 1 else ""
    if reply.gain.sign(len(tournament.replies)) > 0:
        return f'A player{where} who leaves "{reply.field}" for "{reply.play}" gains {gap_text(reply.gain)}.'
    if reply.gain.exact and len(tournament.replies) == tournament.match.seats:
        return f'No one player can gain by leaving "{reply.field}".'
    return f'A player{where} who leaves "{reply.field}" for "{reply.play}" is not known to gain.'


def _deviation_table(tournament: Tournament) -> Table:
    def row(one: Deviation) -> list[Cell]:
        seat = "" if tournament.match.seats == 1 else f"in seat {one.seat}" if one.seat else "over all seats"
        payoffs = map(payoff_cell, (one.gain.second, one.gain.first))
        return [Cell(one.field), Cell(one.play, seat), *payoffs, gap_cell(one.gain)]

    caption = f"What one player gains by changing, in {unit(tournament.match)}"
    return Table(["From", "To", "Before", "After", "Gain"], list(map(row, tournament.deviations)), caption, "ll")


def tournament_record(tournament: Tournament) -> dict[str, Any]:
    """Return the tournament as JSON data."""
    return {
        "measure": measure(tournament.match),
        "ranking": [play for play, _ in tournament.ranking],
        "leader": tournament.leader,
        "grid": [
            {"play": play, "others": field, **payoff_record(payoff)}
            for (play, field), payoff in tournament.grid.items()
        ],
        "deviations": [
            {"others": deviation.field, "play": deviation.play, "seat": deviation.seat, **payoff_record(deviation.gain)}
            for deviation in tournament.deviations
        ],
        "problems": tournament.problems,
        "left_out": tournament.left_out,
    }
