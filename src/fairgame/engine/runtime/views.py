"""Hidden information: what a seat can see of the state, and its information state.

An information state is kept as a 64-bit hash of everything that the seat has seen, been asked and chosen, in order.
A network cannot read a hash, so a `POLICY` has a short memory instead. For each watched value that the seat can see, it
holds the latest that it saw and the one before that, and then come the seat's own latest choices.
"""

from fairgame.engine.runtime.frame import EVERYONE, Frame, PlayerKind
from fairgame.engine.runtime.rng import mix64

REMEMBERED_CHOICES = 4


def update_view(t: Frame, seat: int) -> None:
    """Copy a seat's own rows of the private fields into its view. The rest of the view stays 0."""
    for field in range(t.private_count):
        length = t.private_rows[2 * field + 1]
        row = t.private_rows[2 * field] + seat * length
        for cell in range(row, row + length):
            t.views[seat * t.cell_count + cell] = t.cells[cell]


def sees(t: Frame, seat: int, index: int) -> bool:
    """Return whether a seat sees a value of the flat state: all the scalars, followed by all the cells."""
    return t.viewers[index] == EVERYONE or t.viewers[index] == seat


def remember(t: Frame, seat: int, value: int) -> None:
    """Hash a value into a seat's information state."""
    t.info_state_hash[seat] = mix64(t.info_state_hash[seat] ^ value)


def remember_view(t: Frame, seat: int) -> None:
    """Hash all that a seat now sees into its information state."""
    for index in range(t.scalar_count + t.cell_count):
        if sees(t, seat, index):
            remember(t, seat, t.scalars[index])


def remember_step(t: Frame) -> None:
    """Update the information state of every open seat at the end of a step."""
    for player in range(t.players):
        if t.seating[player] == PlayerKind.OPEN:
            remember_view(t, (player + t.rotation) % t.players)


def watch_view(t: Frame, seat: int) -> None:
    """Update a seat's short memory with all that it now sees."""
    latest = seat * t.memory_size
    earlier = latest + t.watched_count
    for place in range(t.watched_count):
        index = t.watched[place]
        if sees(t, seat, index) and t.scalars[index] != t.view_memory[latest + place]:
            t.view_memory[earlier + place] = t.view_memory[latest + place]
            t.view_memory[latest + place] = t.scalars[index]


def watch_choice(t: Frame, seat: int, option: int) -> None:
    """Add a seat's own choice to its short memory, newest first. It is kept as 1 plus its place among all options."""
    newest = seat * t.memory_size + 2 * t.watched_count
    for place in range(newest + REMEMBERED_CHOICES - 1, newest, -1):
        t.view_memory[place] = t.view_memory[place - 1]
    t.view_memory[newest] = 1 + t.first_option[t.decision] + option


def watch_step(t: Frame) -> None:
    """Update the short memory of every `POLICY` seat at the end of a step."""
    for player in range(t.players):
        if t.seating[player] == PlayerKind.POLICY:
            watch_view(t, (player + t.rotation) % t.players)
