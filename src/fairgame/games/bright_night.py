"""Bright Night: four players light paths across a grid to the stars, and the one with most brightness left wins."""

import fairgame as fg

from ._bright_night_grid import GridRules, Step, beside, blocks, is_vacant, set_out, take_star

NOBODY = -1


class Rules(GridRules):
    extra_pieces: tuple[int, ...] = fg.rule((0, 0, 0, 0), "Further pieces that each seat starts with", min=0)
    may_stop: bool = fg.rule(
        True, "A move may stop short of the roll", assumed="As in the co-operative game. It may also double back"
    )

    def check(self) -> None:
        super().check()
        if len(self.extra_pieces) != self.players:
            raise fg.RuleError("extra_pieces needs a number for each of the four seats.")


class State(fg.State):
    at: fg.Ints = fg.per_seat()
    pieces: fg.Ints = fg.per_seat()
    star: fg.Ints = fg.array(blocks)
    lit: fg.Ints = fg.array(blocks)  # 1 where a piece lies
    roll: int = 0  # of the move under way
    steps: int = 0  # taken in it
    taken: int = 0  # stars
    first_taker: int = NOBODY


game = fg.Game("Bright Night", Rules, State)
game.variant("late_start_bonus", "A proposal: later seats start with more pieces", extra_pieces=(0, 4, 6, 10))
game.decision(Step)

STAR = game.event("star", "A star is taken")
FIRST_STAR_WINS = game.event("first_star_wins", "Whoever took the first star is among the winners")
BROKE = game.event("broke", "A player spends their last piece, and can never take another star")
LOCKED = game.event("locked", "Nobody has a piece, so the stars that are left are out of reach")


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    set_out(s, rules, table)
    for seat in range(rules.players):
        s.pieces[seat] = rules.pieces + rules.extra_pieces[seat]


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """One block of a move. A player with no legal step passes."""
    me = table.seat
    if s.steps == 0:
        s.roll = table.roll(6)
    for way in range(4):
        block = beside(rules, s.at[me], way)
        table.offer(way, is_vacant(s, block) and (s.lit[block] == 1 or s.pieces[me] > 0))
    table.offer(Step.STOP, s.steps > 0 and rules.may_stop)
    way = table.choose_offered(Step, otherwise=Step.STOP)
    if way != Step.STOP:
        enter(s, rules, table, beside(rules, s.at[me], way))
    if s.taken == rules.stars:
        table.note(FIRST_STAR_WINS, s.pieces[s.first_taker] == s.pieces.max(), seat=s.first_taker)
        table.end(s.pieces)
    if way == Step.STOP or s.steps == s.roll:
        s.roll = s.steps = 0
        table.end_turn()


def enter(s: State, rules: Rules, table: fg.Table, block: int) -> None:
    me = table.seat
    s.at[me] = block
    s.steps += 1
    if s.lit[block]:
        return
    s.lit[block] = 1
    s.pieces[me] -= 1
    if take_star(s, rules, me):
        table.note(STAR)
        s.taken += 1
        if s.taken == 1:
            s.first_taker = me
    if s.pieces[me] == 0:
        table.note(BROKE)
    if s.pieces.sum() == 0:
        table.note(LOCKED)


@game.strategy
def nearest(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Head for the nearest star, over lit blocks where that is no further."""
    return head_for_star(s, rules, ask, True)


@game.strategy
def thrifty(s: State, rules: Rules, ask: fg.Ask) -> int:
    """The same, but after the one step that you must take, pay only if a star is within this roll."""
    in_reach = to_a_star(s, rules, s.at[ask.seat]) <= s.roll - s.steps
    return head_for_star(s, rules, ask, in_reach)


def head_for_star(s: State, rules: Rules, ask: fg.Ask, will_pay: bool) -> int:
    """Take the step that ends nearest to a star, or stop if none gains. Chance breaks ties."""
    here = s.at[ask.seat]
    choice, least, ties = 4, 2 * to_a_star(s, rules, here) if ask.legal(Step.STOP) else blocks(rules) * 2, 0
    for way in range(4):
        block = beside(rules, here, way)
        if ask.legal(way) and (will_pay or s.lit[block] or not ask.legal(Step.STOP)):
            cost = 2 * to_a_star(s, rules, block) + 1 - s.lit[block]
            if cost < least:
                choice, least, ties = way, cost, 1
            elif cost == least and ties:
                ties += 1
                choice = way if ask.chance(1, ties) else choice
    return choice


def to_a_star(s: State, rules: Rules, block: int) -> int:
    row, column = divmod(block, rules.size)
    least = 2 * rules.size
    for other in range(blocks(rules)):
        if s.star[other]:
            least = min(least, abs(other // rules.size - row) + abs(other % rules.size - column))
    return least
