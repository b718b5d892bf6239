"""Words a tournament: its grid, its ranking, and what a deviating player gains."""

from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Details, Grid, Paragraph, Table
from fairgame.documents.payoff_text import gap_cell, gap_text, measure, payoff_cell, payoff_record, payoff_text, unit
from fairgame.documents.phrases import capital
from fairgame.questions.tournament.round_robin import Deviation, Tournament

MOST_DRAWN = 6  # plays, beyond which a grid does not fit a phone


def tournament_blocks(found: Tournament, folded: bool) -> list[Block]:
    """Return a tournament. In a report the table behind its chart is `folded`."""
    blocks: list[Block] = []
    if found.grid and (len(found.plays) > 1 or not folded):
        table, gridded = _table(found), found.match.seats > 1 and len(found.plays) <= MOST_DRAWN
        blocks += [Paragraph(f"{headline(found)}. " * (not folded) + _method(found))]
        blocks += [_grid(found)] if gridded else [_ranking(found)] if found.ranking else []
        blocks += [Details("The same as a table", [table]) if folded else table]
    if found.deviations:
        blocks += [Paragraph(_reply(found))] if found.replies else []
        blocks += [_deviations(found)]
    return blocks + [Paragraph(problem, "warning") for problem in found.problems]


def headline(found: Tournament) -> str:
    if len(found.plays) == 1:
        return f'"{found.plays[0]}" is the only play'
    if found.leader:
        return f'"{found.leader}" ' + ("does best" if found.match.has_no_rivals else "beats every other play")
    return "No play is known to " + ("do best" if found.match.has_no_rivals else "beat every other")


def _method(found: Tournament) -> str:
    match = found.match
    if match.seats == 1:
        return f"Each play is ranked by its {measure(match)}."
    rest = "the other" if match.seats == 2 else f"the other {match.seats - 1}"
    draws = " A draw is shared by all." * (not match.has_no_rivals and not match.for_score)
    return (
        f"Each number is the {measure(match)} of one player with the row's play, who takes each seat in turn, when"
        f" {rest} follow{'s' * (match.seats == 2)} the column's.{draws}"
    )


def _order(found: Tournament) -> list[str]:
    return list(dict.fromkeys([*(play for play, _ in found.ranking), *found.plays]))


def _grid(found: Tournament) -> Chart:
    order, match = _order(found), found.match
    cells = [[found.grid.get((play, field)) for field in order] for play in order]
    texts = [[payoff_text(one) if one else "" for one in row] for row in cells]
    values = [[one.value if one else None for one in row] for row in cells]
    known = [one.value for one in found.grid.values()]
    middle = sum(known) / len(known) if match.has_no_rivals or match.for_score else 1 / match.seats
    joint = "with" if match.has_no_rivals else "against"
    said = "; ".join(f"{play} {joint} {field}: {payoff_text(one)}" for (play, field), one in found.grid.items())
    axis = f"{capital(measure(match))} of the row, {joint} the column"
    return Chart(headline(found), f"{said}.", Grid(order, order, values, texts, middle, axis))


def _ranking(found: Tournament) -> Chart:
    match, share = found.match, not found.match.for_score
    field = found.ranking[0][0]
    payoffs = {play: found.grid[play, play if match.has_no_rivals else field] for play, _ in found.ranking}
    bars = [
        bar(play, None if one.exact else one.estimate(), one.estimate() if one.exact else None, share)
        for play, one in payoffs.items()
    ]
    axis = capital(measure(match)) + f" against {field}" * (not match.has_no_rivals)
    return bar_chart(headline(found), Bars(bars, axis, share))


def _table(found: Tournament) -> Table:
    order, solo, share = _order(found), found.match.seats == 1, not found.match.for_score
    means = dict(found.ranking) if not found.match.has_no_rivals and len(order) > 2 else {}
    rows = []
    for play in order:
        payoffs = [found.grid.get((play, field)) for field in ([play] if solo else order)]
        mean = [Cell(numbers.number(means.get(play), share, 2))] * bool(means)
        rows.append([Cell(play), *(payoff_cell(one) if one else Cell("") for one in payoffs), *mean])
    joint = "With" if found.match.has_no_rivals else "Against"
    columns = [capital(measure(found.match))] if solo else [f"{joint} {field}" for field in order]
    return Table(["Play", *columns, *["Mean"] * bool(means)], rows)


def _reply(found: Tournament) -> str:
    reply = max(found.replies, key=lambda one: round(one.gain.value, 10))
    where = f" in seat {reply.seat}" * bool(reply.seat and found.match.seats > 1)
    if reply.gain.sign(len(found.replies)) > 0:
        return f'A player{where} who leaves "{reply.field}" for "{reply.play}" gains {gap_text(reply.gain)}.'
    if reply.gain.exact and len(found.replies) == found.match.seats:
        return f'No one player can gain by leaving "{reply.field}".'
    return f'A player{where} who leaves "{reply.field}" for "{reply.play}" is not known to gain.'


def _deviations(found: Tournament) -> Table:
    def row(one: Deviation) -> list[Cell]:
        seat = "" if found.match.seats == 1 else f"in seat {one.seat}" if one.seat else "over all seats"
        payoffs = map(payoff_cell, (one.gain.second, one.gain.first))
        return [Cell(one.field), Cell(one.play, seat), *payoffs, gap_cell(one.gain)]

    caption = f"What one player gains by changing, in {unit(found.match)}"
    return Table(["From", "To", "Before", "After", "Gain"], list(map(row, found.deviations)), caption, "ll")


def tournament_record(found: Tournament) -> dict[str, Any]:
    return {
        "measure": measure(found.match),
        "ranking": [play for play, _ in found.ranking],
        "leader": found.leader,
        "grid": [{"play": play, "others": field, **payoff_record(one)} for (play, field), one in found.grid.items()],
        "deviations": [
            {"others": one.field, "play": one.play, "seat": one.seat, **payoff_record(one.gain)}
            for one in found.deviations
        ],
        "problems": found.problems,
        "left_out": found.left_out,
    }
