"""What a seat sees of the state, and what it remembers.

A memory is a 64-bit hash of all that the seat has seen, been asked and chosen, in order.
"""

from fairgame.engine.runtime.frame import EVERYONE, Frame, PlayerKind
from fairgame.engine.runtime.streams import mixed


def show_view(t: Frame, seat: int) -> None:
    """Copy a seat's own rows of the private fields into its view, where all else stays 0."""
    for field in range(t.private_count):
        length = t.privates[2 * field + 1]
        row = t.privates[2 * field] + seat * length
        for cell in range(row, row + length):
            t.views[seat * t.cell_count + cell] = t.cells[cell]


def sees(t: Frame, seat: int, word: int) -> bool:
    """Say whether a seat sees a word of the state, counted from the first scalar through the cells."""
    return t.viewers[word] == EVERYONE or t.viewers[word] == seat


def remember(t: Frame, seat: int, word: int) -> None:
    t.info_state_hash[seat] = mixed(t.info_state_hash[seat] ^ word)


def remember_view(t: Frame, seat: int) -> None:
    for word in range(t.scalar_count + t.cell_count):
        if sees(t, seat, word):
            remember(t, seat, t.scalars[word])


def remember_step(t: Frame) -> None:
    """Let every open seat look at the table."""
    for player in range(t.players):
        if t.seating[player] == PlayerKind.OPEN:
            remember_view(t, (player + t.rotation) % t.players)
