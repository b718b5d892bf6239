"""Pyramid Dash: two runners race up the rows of a pyramid, past each other's hidden traps."""

from enum import IntEnum
from math import comb
from string import ascii_uppercase
from typing import Any

import fairgame as fg


class Finish(IntEnum):
    AS_WRITTEN = 0  # the first home wins, but it is a draw if they have had one turn more
    FIRST_HOME = 1
    EQUAL_TURNS = 2


class Rules(fg.Rules):
    players: int = fg.rule(2, "Runners", min=2, max=2)
    traps: tuple[int, ...] = fg.rule((5, 5, 4, 3, 3, 2, 2, 1), "Traps in each row from A up, laid at random", min=0)
    widths: tuple[int, ...] = fg.rule(
        (10, 9, 8, 7, 6, 5, 4, 3), "Spaces in each row from A up", min=1, assumed="The board was never published"
    )
    finish: Finish = fg.rule(Finish.AS_WRITTEN, "How the race ends")
    adjacent: bool = fg.rule(False, "A runner may try only the spaces that touch their own, and picks evenly")
    stuck_is_draw: bool = fg.rule(
        True, "Under adjacent, two runners who are both walled in draw", assumed="The idea was never written up"
    )

    def check(self) -> None:
        if len(self.traps) != len(self.widths):
            raise fg.RuleError(f"traps has {len(self.traps)} rows and widths has {len(self.widths)}. Give both alike.")
        if not 1 <= len(self.widths) <= len(ascii_uppercase):
            raise fg.RuleError("The pyramid needs from 1 to 26 rows.")
        for letter, traps, width in zip(ascii_uppercase, self.traps, self.widths, strict=False):
            if traps >= width:
                raise fg.RuleError(f"Row {letter} has no safe space: {traps} traps in {width} spaces.")


class State(fg.State):
    climbed: fg.Ints = fg.per_seat()  # rows, so this is also the row to try next
    marked: fg.Ints = fg.per_seat()  # traps found in that row
    space: fg.Ints = fg.per_seat()  # where a runner stands in their row, under `adjacent`
    turns_ahead: fg.Ints = fg.per_seat()  # of the other runner


def row_letters(rules: Rules) -> list[str]:
    return list(ascii_uppercase[: len(rules.widths)])


game = fg.Game("Pyramid Dash", Rules, State)
game.variant("first_home", "Whoever reaches the top wins, as in the first version", finish=Finish.FIRST_HOME)
game.variant("equal_turns", "The race ends when both have had as many turns", finish=Finish.EQUAL_TURNS)
game.variant(
    "first_playtest",
    "17 traps, in an assumed spread, and the first home wins",
    traps=(2, 2, 2, 2, 3, 3, 2, 1),
    finish=Finish.FIRST_HOME,
)
game.variant("adjacent", "Only spaces that touch yours may be tried (the reach is assumed)", adjacent=True)

TRAP = game.event("trap", "A runner's first try in a row hits a trap", labels=row_letters)
CAUGHT = game.event("caught", "A trap is sprung", labels=row_letters)
MARKERS = game.event("markers", "A runner uses a marker", labels=("seat 1", "seat 2"))
WALLED_IN = game.event("walled_in", "Under adjacent, every space that a runner may try is a trap")


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me, other, top = table.seat, 1 - table.seat, len(rules.widths)
    if not walled_in(s, rules, me):
        try_a_space(s, rules, table)
    s.turns_ahead[me] += 1
    s.turns_ahead[other] -= 1

    home, other_home, level = s.climbed[me] == top, s.climbed[other] == top, s.turns_ahead[me] == 0
    if rules.finish == Finish.EQUAL_TURNS:
        if level and home and other_home:
            table.end()
        elif level and (home or other_home):
            table.win(me if home else other)
    elif home and rules.finish == Finish.AS_WRITTEN and s.turns_ahead[me] == 1:
        table.end()
    elif home:
        table.win(me)
    if rules.stuck_is_draw and walled_in(s, rules, me) and walled_in(s, rules, other):
        table.end()
    table.end_turn()


def try_a_space(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    row, marked = s.climbed[me], s.marked[me]
    hit = table.chance(rules.traps[row] - marked, rules.widths[row] - marked)
    if marked == 0:
        table.note(TRAP, hit, row)
    table.note(CAUGHT, hit, row)
    table.note(MARKERS, hit, me)
    if hit:
        s.marked[me] += 1
    else:
        if rules.adjacent:
            first, count = within_reach(s, rules, me)
            s.space[me] = first + table.pick(count)
        s.climbed[me], s.marked[me] = row + 1, 0
    if rules.adjacent:
        table.note(WALLED_IN, walled_in(s, rules, me))


def within_reach(s: State, rules: Rules, seat: int) -> tuple[int, int]:
    """Return the first space of the next row that touches a runner's, and how many do. Rows are centred."""
    row = s.climbed[seat]
    if row == 0:
        return 0, rules.widths[0]
    halves = 2 * s.space[seat] + rules.widths[row] - rules.widths[row - 1]  # from the next row's left end
    first, last = max(halves // 2, 0), min((halves + 1) // 2, rules.widths[row] - 1)
    return first, max(last - first + 1, 0)


def walled_in(s: State, rules: Rules, seat: int) -> bool:
    if not rules.adjacent or s.climbed[seat] == len(rules.widths):
        return False
    return s.marked[seat] == within_reach(s, rules, seat)[1]


@game.formula()
def trap_odds(rules: Rules) -> dict[str, Any]:
    """A first try is any space of the row."""
    from fractions import Fraction

    rows = zip(row_letters(rules), rules.traps, rules.widths, strict=True)
    return {f"event.trap[{letter.lower()}].rate": Fraction(traps, width) for letter, traps, width in rows}


@game.formula()
def winners(rules: Rules) -> dict[str, Any]:
    """The runners are independent, and the traps that one springs in a row are negative hypergeometric."""
    if rules.adjacent:
        return {}
    from icepool import Die, lowest

    needs: Any = Die([0])  # the turns that one runner takes
    for traps, width in zip(rules.traps, rules.widths, strict=True):
        needs += Die({1 + sprung: comb(width - sprung - 1, traps - sprung) for sprung in range(traps + 1)})
    tie = (needs - needs).probability(0)
    faster = (1 - tie) / 2
    rounds = lowest(needs, needs).mean()
    seat1 = {Finish.AS_WRITTEN: 0, Finish.FIRST_HOME: faster + tie, Finish.EQUAL_TURNS: faster}[rules.finish]
    turns = 2 * rounds - (0 if rules.finish == Finish.EQUAL_TURNS else faster + tie)
    return {"win.seat1": seat1, "win.seat2": faster, "draw": 1 - seat1 - faster, "turns": turns}
