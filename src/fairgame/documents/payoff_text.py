"""Formats payoffs, the gaps between them, and the names of moves."""

from collections.abc import Sequence
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Cell, Tone
from fairgame.documents.phrases import join_list, simulated_cell
from fairgame.evaluation.moves import Move
from fairgame.evaluation.payoffs import Gap, Payoff
from fairgame.players.match import Match
from fairgame.stats.intervals import Estimate

PAYOFF_COLUMNS = ["value", "low", "high", "exact"]  # the keys of `payoff_record`


def measure(match: Match) -> str:
    """Return the name of the quantity that a player maximises."""
    return "mean score" if match.for_score else "chance to win" if match.has_no_rivals else "share of the win"


def unit(match: Match) -> str:
    """Return the name of the unit of a gain or a loss."""
    return "mean score" if match.for_score else f"percentage points of the {measure(match)}"


def payoff_text(payoff: Payoff) -> str:
    return numbers.short(payoff.estimate(), payoff.exact, payoff.share)


def payoff_cell(payoff: Payoff) -> Cell:
    return Cell(payoff_text(payoff)) if payoff.exact else simulated_cell(payoff.estimate(), payoff.share)


def gap_in_display_units(gap: Gap) -> Estimate:
    """Return a gap in display units: percentage points for shares, and unscaled for scores."""
    return gap.estimate().times(100 if gap.first.share else 1)


def gap_cell(gap: Gap, tone: Tone = "plain") -> Cell:
    estimate = gap_in_display_units(gap)
    return Cell(numbers.exact(estimate, digits=3), tone=tone) if gap.exact else simulated_cell(estimate, False, tone)


def gap_text(gap: Gap) -> str:
    """Format a gap for a sentence, with its unit and any interval."""
    cell = gap_cell(gap)
    if gap.first.share:
        text = "1 point" if cell.text == "1" else f"{cell.text} points"
    else:
        text = f"{cell.text} in mean score"
    return f"{text} ({cell.note})" if cell.note else text


def move_name(match: Match, move: Move) -> str:
    """Return an option's name, prefixed by its decision's if it would be unclear alone."""
    name = match.layout.option_names[move.decision][move.option]
    plain = len(match.game.decisions) == 1 and not name.isdigit()
    return name if plain else f"{match.game.decisions[move.decision].name}: {name}"


def format_moves(match: Match, moves: Sequence[Move]) -> str:
    return join_list([f'"{move_name(match, move)}"' for move in moves])


def fixed_plays_text(match: Match) -> str:
    """Return the fixed plays of a match in which `best` has a seat, quoted and joined."""
    return join_list(list(dict.fromkeys(f'"{player}"' for player in match.players if not player.is_open)))


def payoff_record(one: Payoff | Gap) -> dict[str, Any]:
    """Return a payoff or a gap as a JSON object."""
    return {**one.estimate()._asdict(), "exact": one.exact}
