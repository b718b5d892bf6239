"""`Move`, one option of a decision, and matches in which a player is barred from a move."""

from dataclasses import replace
from typing import NamedTuple

from fairgame.authoring.label_keys import label_keys, snake_case
from fairgame.players.match import Match


class Move(NamedTuple):
    """One option of a decision, both given by index."""

    decision: int
    option: int


def all_moves(match: Match) -> list[Move]:
    """Return every option of each decision that has more than one."""
    names = match.layout.option_names
    return [Move(index, option) for index, own in enumerate(names) if len(own) > 1 for option in range(len(own))]


def with_move_barred(match: Match, seat: int, move: Move) -> Match:
    """Return a match in which one player may not make a move."""
    label = label_keys(match.layout.option_names[move.decision])[move.option]
    without = f"{snake_case(match.game.decisions[move.decision].name)}.{label}"
    return with_play_in_seat(match, seat, str(replace(match.players[seat], without=without)))


def with_play_in_seat(match: Match, seat: int, play: str) -> Match:
    """Return a match with another play in one seat."""
    return match.replace(play=[play if place == seat else str(one) for place, one in enumerate(match.players)])
