"""Implements `table.assign`, which gives a seat its label in a role for the whole game."""

from fairgame.engine.runtime.frame import ROLES, Frame
from fairgame.engine.runtime.primitives import unsigned_less
from fairgame.engine.runtime.turns import checked_seat
from fairgame.errors import RuleFileError


def assign(t: Frame, role: int, seat: int, label: int) -> None:
    index = role - ROLES
    if not unsigned_less(index, t.role_count):
        raise RuleFileError("table.assign needs a role, as game.role() returned it.")
    first, count = t.first_role_label[index], t.role_label_count[index]
    if not unsigned_less(label - first, count):
        raise RuleFileError(f"This role has labels {first} to {first + count - 1}, so it cannot be {label}.")
    t.roles[index * t.players + checked_seat(t, seat)] = 1 + label - first
