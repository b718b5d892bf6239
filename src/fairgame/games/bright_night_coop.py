"""Bright Night, co-operative: four players spend their brightness in silence, and must all run out together."""

import fairgame as fg

from ._bright_night_grid import OFF_MAP, GridRules, Step, beside, blocks, is_vacant, set_out, take_star

NEVER = -1
MAP = (  # what each block costs: 3 is dark, 2 normal and 1 light
    221121122,
    211222112,
    322212221,
    332111221,
    332212222,
    332222232,
    333222332,
    233232333,
    223333322,
)


class Rules(GridRules):
    map: tuple[int, ...] = fg.rule(
        MAP, "Each row, with a digit for each block's cost", min=1, assumed="The map was never published"
    )
    window: int = fg.rule(
        2,
        "Rounds in which all must run out",
        min=1,
        assumed="The round in which the first runs out counts. Whoever runs out leaves the map, and shares a win",
    )
    may_overspend: bool = fg.rule(
        True, "You may enter a block that costs more than you have", assumed="You then pay all that you have"
    )
    may_revisit: bool = fg.rule(
        False, "A move may enter a block twice", assumed="The blocks that you used are those that you entered"
    )

    def check(self) -> None:
        super().check()
        if len(self.map) != self.size or any(len(str(row)) != self.size or "0" in str(row) for row in self.map):
            raise fg.RuleError(f"map needs {self.size} rows of {self.size} digits from 1 to 9, as size is {self.size}.")


class State(fg.State):
    at: fg.Ints = fg.per_seat()
    pieces: fg.Ints = fg.per_seat()
    star: fg.Ints = fg.array(blocks)
    cost: fg.Ints = fg.array(blocks, start=lambda rules: [int(digit) for row in rules.map for digit in str(row)])
    used: fg.Ints = fg.per_seat(blocks, start=NEVER)  # the round in which a seat last entered each block
    round: int = 1
    last_round: int = NEVER  # of the window, once somebody has run out
    roll: int = 0  # of the move under way
    steps: int = 0  # taken in it


game = fg.Game("Bright Night, co-operative", Rules, State, cooperative=True, max_turns=1000)
game.variant("same_round", "All must run out in the same round, as the objective says", window=1)
game.decision(Step)

SEATS = ("seat 1", "seat 2", "seat 3", "seat 4")
STAR = game.event("star", "A star is taken")
FIRST_OUT = game.event("first_out", "The first player runs out", labels=SEATS)
LEFT_BEHIND = game.event("left_behind", "A player still has pieces when the window closes", labels=SEATS)


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    set_out(s, rules, table)
    s.pieces[:] = rules.pieces


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """One block of a move. A player with no legal step passes."""
    me = table.seat
    if s.steps == 0:
        s.roll = table.roll(6)
        s.used[me][s.at[me]] = s.round - 1  # also in a corner at the start, or after a pass
    for way in range(4):
        table.offer(way, may_enter(s, rules, me, beside(rules, s.at[me], way)))
    table.offer(Step.STOP, s.steps > 0)
    way = table.choose_offered(Step, otherwise=Step.STOP)
    if way != Step.STOP:
        enter(s, rules, table, beside(rules, s.at[me], way))
    if s.pieces[me] == 0:
        run_out(s, rules, table)
    if way == Step.STOP or s.steps == s.roll or s.pieces[me] == 0:
        end_move(s, rules, table)


def may_enter(s: State, rules: Rules, me: int, block: int) -> bool:
    if not is_vacant(s, block) or (s.cost[block] > s.pieces[me] and not rules.may_overspend):
        return False
    return s.used[me][block] < s.round - 1 or (rules.may_revisit and s.used[me][block] == s.round)


def enter(s: State, rules: Rules, table: fg.Table, block: int) -> None:
    me = table.seat
    s.at[me], s.used[me][block] = block, s.round
    s.steps += 1
    s.pieces[me] = max(s.pieces[me] - s.cost[block], 0)
    if take_star(s, rules, me):
        table.note(STAR)


def run_out(s: State, rules: Rules, table: fg.Table) -> None:
    s.at[table.seat] = OFF_MAP
    if s.last_round == NEVER:
        s.last_round = s.round + rules.window - 1
        table.note(FIRST_OUT, 1, table.seat)


def end_move(s: State, rules: Rules, table: fg.Table) -> None:
    s.roll = s.steps = 0
    if s.pieces.sum() == 0:
        table.win(table.seat)
        return
    following = (table.seat + 1) % rules.players
    while s.pieces[following] == 0:
        following = (following + 1) % rules.players
    if following <= table.seat:
        if s.round == s.last_round:
            for seat in range(rules.players):
                table.note(LEFT_BEHIND, s.pieces[seat] > 0, seat, seat=seat)
            table.end()
        s.round += 1
    table.end_turn(following)


@game.strategy
def keep_level(s: State, rules: Rules, ask: fg.Ask, slack: int = 0) -> int:
    """Spend while you have over `slack` pieces more than the poorest, and else creep. Once one is out, spend all."""
    return walk(s, rules, ask, s.last_round != NEVER or s.pieces[ask.seat] > s.pieces.min() + slack)


@game.strategy
def hurry(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Spend as fast as you can, whatever the others have."""
    return walk(s, rules, ask, True)


def walk(s: State, rules: Rules, ask: fg.Ask, spend: bool) -> int:
    """Enter the dearest block, or else stop or enter the cheapest. Keep off stars. Chance breaks ties."""
    choice, most, ties = 4, 0 if ask.legal(Step.STOP) else -100, 0
    for way in range(4):
        if ask.legal(way):
            block = beside(rules, s.at[ask.seat], way)
            worth = (s.cost[block] if spend else -s.cost[block]) - (20 if s.star[block] else 0)
            if worth > most:
                choice, most, ties = way, worth, 1
            elif worth == most:
                ties += 1
                choice = way if ask.chance(1, ties) else choice
    return choice
