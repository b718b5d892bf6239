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
    traps: tuple[int, ...] = fg.rule((5, 5, 4, 3, 3, 2, 2, 1), "Traps in each row from A up", min=0)
    widths: tuple[int, ...] = fg.rule(
        (10, 9, 8, 7, 6, 5, 4, 3), "Spaces in each row from A up", min=1, assumed="The board was never published"
    )
    finish: Finish = fg.rule(Finish.AS_WRITTEN, "How the race ends")
    chosen_traps: bool = fg.rule(
        False, "Players lay the traps and name the spaces", assumed="If not, both are left to chance"
    )
    adjacent: bool = fg.rule(False, "A runner may try only the spaces that touch their own")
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


class Tried(IntEnum):
    NOT_YET = 0
    TRAP = 1
    CLEAR = 2


def board(rules: Rules) -> tuple[int, int]:
    """Traps that are left to chance need no board, so that game has no secrets."""
    return (len(rules.widths), max(rules.widths)) if rules.chosen_traps else (0, 0)


class State(fg.State):
    climbed: fg.Ints = fg.per_seat()  # rows, so this is also the row to try next
    marked: fg.Ints = fg.per_seat()  # traps found in that row
    space: fg.Ints = fg.per_seat()  # where a runner stands in their row, under `adjacent` or `chosen_traps`
    turns_ahead: fg.Ints = fg.per_seat()  # of the other runner
    placed: fg.Ints = fg.per_seat()  # traps laid so far
    laid: fg.Ints = fg.per_seat(board, private=True)  # laid[seat][row][space] is 1 for a trap in the other's way
    tried: fg.Ints = fg.per_seat(board)  # what a runner has found


def spaces(rules: Rules) -> int:
    return max(rules.widths) if rules.chosen_traps else 1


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
game.variant("chosen_traps", "Players really lay their traps and name their spaces", chosen_traps=True)

LAY = game.decision("lay", options=spaces)  # spaces count from the left of their row
TRY = game.decision("try", options=spaces)

TRAP = game.event("trap", "A runner's first try in a row hits a trap", labels=row_letters)
CAUGHT = game.event("caught", "A trap is sprung", labels=row_letters)
MARKERS = game.event("markers", "A runner uses a marker", labels=("seat 1", "seat 2"))
WALLED_IN = game.event("walled_in", "Every space within reach is a trap", when=lambda rules: rules.adjacent)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    if rules.chosen_traps and s.placed[1] < sum(rules.traps):
        lay_a_trap(s, rules, table, 0 if s.placed[0] < sum(rules.traps) else 1)
        return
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


def lay_a_trap(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Before the race each player fills the other's rows, from A up."""
    row = 0
    while laid_in(s, rules, seat, row) == rules.traps[row]:
        row += 1
    for space in range(rules.widths[row]):
        table.offer(space, not s.laid[seat][row][space])
    s.laid[seat][row][table.choose_offered(LAY, seat=seat)] = 1
    s.placed[seat] += 1


def laid_in(s: State, rules: Rules, seat: int, row: int) -> int:
    below = sum(rules.traps[lower] for lower in range(row))
    return min(max(s.placed[seat] - below, 0), rules.traps[row])


def try_a_space(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    row, marked = s.climbed[me], s.marked[me]
    if rules.chosen_traps:
        hit = name_a_space(s, rules, table)
    else:
        hit = table.chance(rules.traps[row] - marked, rules.widths[row] - marked)
    if marked == 0:
        table.note(TRAP, hit, row)
    table.note(CAUGHT, hit, row)
    table.note(MARKERS, hit, me)
    if hit:
        s.marked[me] += 1
    else:
        if rules.adjacent and not rules.chosen_traps:
            first, count = within_reach(s, rules, me)
            s.space[me] = first + table.pick(count)
        s.climbed[me], s.marked[me] = row + 1, 0
    if rules.adjacent:
        table.note(WALLED_IN, walled_in(s, rules, me))


def name_a_space(s: State, rules: Rules, table: fg.Table) -> bool:
    """Let the runner pick a space, and say whether it is a trap."""
    me, row = table.seat, s.climbed[table.seat]
    first, count = within_reach(s, rules, me)
    for space in range(first, first + count):
        table.offer(space, s.tried[me][row][space] == Tried.NOT_YET)
    space = table.choose_offered(TRY)
    hit = s.laid[1 - me][row][space] == 1
    s.tried[me][row][space] = Tried.TRAP if hit else Tried.CLEAR
    if not hit:
        s.space[me] = space
    return hit


def within_reach(s: State, rules: Rules, seat: int) -> tuple[int, int]:
    """Return the first space of the next row that a runner may try, and how many there are. Rows are centred."""
    row = s.climbed[seat]
    if row == 0 or not rules.adjacent:
        return 0, rules.widths[row]
    halves = 2 * s.space[seat] + rules.widths[row] - rules.widths[row - 1]  # from the next row's left end
    first, last = max(halves // 2, 0), min((halves + 1) // 2, rules.widths[row] - 1)
    return first, max(last - first + 1, 0)


def walled_in(s: State, rules: Rules, seat: int) -> bool:
    if not rules.adjacent or s.climbed[seat] == len(rules.widths):
        return False
    return s.marked[seat] == within_reach(s, rules, seat)[1]


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Put back the traps that this runner has sprung, and spread the rest evenly over the untried spaces."""
    for row in range(len(rules.widths) if rules.chosen_traps else 0):
        tried, laid = s.tried[seat][row][: rules.widths[row]], s.laid[1 - seat][row]
        traps = laid_in(s, rules, 1 - seat, row) - sum(found == Tried.TRAP for found in tried)
        untried = sum(found == Tried.NOT_YET for found in tried)
        for space, found in enumerate(tried):
            if found == Tried.NOT_YET:
                laid[space] = 1 if table.chance(traps, untried) else 0
                traps, untried = traps - laid[space], untried - 1
            else:
                laid[space] = 1 if found == Tried.TRAP else 0


@game.strategy
def evenly(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Lay traps and try spaces with no pattern."""
    return ask.random()


@game.strategy
def leftward(s: State, rules: Rules, ask: fg.Ask, lays: float = 0.0, tries: float = 0.5) -> int:
    """Have a habit: in these shares of traps and of tries, take the free space furthest left."""
    return furthest(rules, ask, True) if ask.chance(lays if ask.about(LAY) else tries) else ask.random()


@game.strategy
def ambush(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Exploit that habit: lay traps from the left, and run up the right."""
    return furthest(rules, ask, ask.about(LAY))


def furthest(rules: Rules, ask: fg.Ask, left: bool) -> int:
    legal = [space for space in range(max(rules.widths)) if ask.legal(space)]
    return min(legal) if left else max(legal)


@game.formula(play="evenly")
def trap_odds(rules: Rules) -> dict[str, Any]:
    """A first try is any space of the row."""
    from fractions import Fraction

    rows = zip(row_letters(rules), rules.traps, rules.widths, strict=True)
    return {f"event.trap[{letter.lower()}].rate": Fraction(traps, width) for letter, traps, width in rows}


@game.formula(play="evenly")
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
