"""The grid, the stars and the steps that both ways to play Bright Night share."""

from enum import IntEnum
from typing import Any

import fairgame as fg

OFF_MAP = -1


class Step(IntEnum):
    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3
    STOP = 4


class GridRules(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=4, max=4)
    size: int = fg.rule(9, "Blocks along a side", min=3, max=18, assumed="The map was never published")
    first_corner: int = fg.rule(
        0, "Seat 1's corner, clockwise from 0 at the top left", min=0, max=3, assumed="The others follow clockwise"
    )
    pieces: int = fg.rule(15, "Pieces of brightness that each starts with", min=1)
    stars: int = fg.rule(
        9, "Stars", min=1, assumed="None lies in a corner, and you pay for its block before you take it"
    )
    star_pieces: int = fg.rule(7, "Pieces that a star gives, besides your roll", min=0)

    def check(self) -> None:
        if self.stars > self.size**2 - 4:
            raise fg.RuleError(f"{self.stars} stars do not fit on {self.size**2 - 4} blocks. Raise size.")


def blocks(rules: GridRules) -> int:
    return rules.size * rules.size


def set_out(s: Any, rules: GridRules, table: fg.Table) -> None:
    """Put the players in the corners, and the stars on other blocks. Blocks count row by row."""
    corners = (0, rules.size - 1, blocks(rules) - 1, blocks(rules) - rules.size)
    for seat in range(rules.players):
        s.at[seat] = corners[(rules.first_corner + seat) % 4]
    empty = [block for block in range(blocks(rules)) if block not in corners]
    for _ in range(rules.stars):
        s.star[empty.pop(table.pick(len(empty)))] = 1


def beside(rules: GridRules, block: int, way: int) -> int:
    if way == Step.UP:
        return block - rules.size if block >= rules.size else OFF_MAP
    if way == Step.DOWN:
        return block + rules.size if block + rules.size < blocks(rules) else OFF_MAP
    if way == Step.LEFT:
        return block - 1 if block % rules.size > 0 else OFF_MAP
    return block + 1 if (block + 1) % rules.size > 0 else OFF_MAP


def is_vacant(s: Any, block: int) -> bool:
    return block != OFF_MAP and block not in s.at


def take_star(s: Any, rules: GridRules, seat: int) -> bool:
    """Take the star on that seat's block, and say whether there was one."""
    if not s.star[s.at[seat]]:
        return False
    s.star[s.at[seat]] = 0
    s.pieces[seat] += rules.star_pieces + s.roll
    return True
