"""Conquest: land on control points by exact count and roll for other players', until somebody holds them all."""

from enum import IntEnum

import fairgame as fg

NOBODY = NOWHERE = -1
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=4, assumed="Each starts in a corner, two opposite")
    size: int = fg.rule(8, "Squares along a side", min=3, max=26, assumed="The board was never published")
    points: int = fg.rule(5, "Control points", min=1, assumed="No number was given. None lies in a corner")
    spare: int = fg.rule(0, "Points that the winner may lack", min=0)
    layout: tuple[int, ...] = fg.rule((), "Squares of the points, from 0 row by row, if they are not random", min=0)
    die: int = fg.rule(6, "Sides of the die", min=2, max=12, assumed="A move uses the whole roll, or you pass")
    may_turn: bool = fg.rule(True, "A move may turn", assumed="Only diagonals are forbidden")
    may_cross: bool = fg.rule(
        True, "A move may cross pawns, and points that are not yours", assumed="Only your own are said to block"
    )
    defender_recontests: bool = fg.rule(
        False, "A beaten owner may contest again, from anywhere", assumed="If not, only a beaten attacker may"
    )
    chance_zones: bool = fg.rule(False, "The board has chance zones")
    zones: int = fg.rule(3, "Zones, under chance_zones", min=1, assumed="No number was given")
    zone_odds: tuple[int, ...] = fg.rule(
        (1, 1, 1, 1),
        "Odds of another turn, a lost turn, a jump and a lost point",
        min=0,
        assumed="The effects were never listed. One is drawn at each landing",
    )

    def check(self) -> None:
        squares, needed = self.size**2, self.points + self.zones * self.chance_zones
        if needed > squares - 4:
            raise fg.RuleError(f"{needed} points and zones do not fit on {squares - 4} squares. Raise size.")
        if self.spare >= self.points:
            raise fg.RuleError("The winner must hold a point. Make spare less than points.")
        if len(self.zone_odds) != len(Effect) or not any(self.zone_odds):
            raise fg.RuleError("zone_odds needs four numbers, and one above 0.")
        usable = {square for square in self.layout if square < squares and square not in corners(self)}
        if self.layout and not len(usable) == len(self.layout) == self.points:
            raise fg.RuleError(f"layout needs {self.points} different squares below {squares}, and no corner.")


class Ground(IntEnum):
    PLAIN = 0
    POINT = 1
    ZONE = 2


class Effect(IntEnum):
    ANOTHER_TURN = 0
    LOST_TURN = 1
    JUMP = 2
    LOST_POINT = 3


def squares(rules: Rules) -> int:
    return rules.size * rules.size


def corners(rules: Rules) -> tuple[int, int, int, int]:
    return 0, squares(rules) - 1, rules.size - 1, squares(rules) - rules.size


def square_names(rules: Rules) -> list[str]:
    return [f"{chr(ord('a') + column)}{row + 1}" for row in range(rules.size) for column in range(rules.size)]


class State(fg.State):
    ground: fg.Ints = fg.array(squares)
    owner: fg.Ints = fg.array(squares, start=NOBODY)
    points: fg.Ints = fg.array(lambda rules: rules.points)  # their squares
    pawn: fg.Ints = fg.per_seat()
    held: fg.Ints = fg.per_seat()
    lost: fg.Ints = fg.per_seat(start=NOWHERE)  # the point that a seat may contest again on its next turn
    attacked: fg.Ints = fg.per_seat()  # 1 if it lost that one as the attacker
    resting: fg.Ints = fg.per_seat()  # 1 if it loses its next turn
    contested: int = NOWHERE
    closed: fg.Ints = fg.array(squares, scratch=True)  # 1 where this move may not cross


game = fg.Game("Conquest", Rules, State)
game.variant("chance_zones", "Zones take effect when you land on them", chance_zones=True)
game.variant("defender_recontests", "A beaten owner may contest again too", defender_recontests=True)
game.variant("all_but_one", "A proposal: the first to hold all points but one wins", spare=1)

SQUARE = game.decision("square", labels=square_names)


@game.decision
class AfterLoss(IntEnum):
    CONTEST = 0
    MOVE = 1


START = game.role("start", ("nearer", "level", "further"))  # to the points in all, than the other seats on average
CLAIM = game.event("claim", "A free point is taken")
CONTEST = game.event("contest", "The challenger rolls higher", labels=("first try", "second try"))
ATTACK = game.event("attack", "An attack succeeds, at the first try or the second")
ONE_SHORT = game.event("one_short", "A player comes within one point of winning")
ZONE = game.event("zone", "A zone takes effect", labels=Effect, when=lambda rules: rules.chance_zones)


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    for point in range(rules.points):
        s.points[point] = rules.layout[point] if len(rules.layout) else plain_square(s, rules, table, False)
        s.ground[s.points[point]] = Ground.POINT
    for _ in range(rules.zones if rules.chance_zones else 0):
        s.ground[plain_square(s, rules, table, False)] = Ground.ZONE
    for seat in range(rules.players):
        s.pawn[seat] = corners(rules)[seat]
    everybody = sum(way_to_points(s, rules, square) for square in s.pawn)
    for seat in range(rules.players):
        mine = rules.players * way_to_points(s, rules, s.pawn[seat])
        table.assign(START, seat, 0 if mine < everybody else 1 if mine == everybody else 2)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    """A move, or one pair of rolls in a contest."""
    me, again = table.seat, False
    if s.contested != NOWHERE:
        contest(s, rules, table)
    elif s.resting[me]:
        s.resting[me], s.lost[me] = 0, NOWHERE
    elif s.lost[me] != NOWHERE and s.owner[s.lost[me]] != NOBODY and table.choose(AfterLoss) == AfterLoss.CONTEST:
        s.contested = s.lost[me]
    else:
        if s.attacked[me]:
            table.note(ATTACK, False)
        s.lost[me], s.attacked[me] = NOWHERE, 0
        again = move(s, rules, table)
    if s.contested != NOWHERE:
        return
    if s.held[me] >= rules.points - rules.spare:
        table.win(me)
    table.end_turn(me if again else (me + 1) % rules.players)


def move(s: State, rules: Rules, table: fg.Table) -> bool:
    """Roll and move, and say whether that earns another turn."""
    me, roll = table.seat, table.roll(rules.die)
    offer_squares(s, rules, table, roll)
    square = table.choose_offered(SQUARE, otherwise=NOWHERE)
    if square == NOWHERE:
        return False
    s.pawn[me] = square
    if s.ground[square] == Ground.ZONE:
        return take_a_chance(s, rules, table) == Effect.ANOTHER_TURN
    if s.owner[square] != NOBODY:
        s.contested = square
    elif s.ground[square] == Ground.POINT:
        table.note(CLAIM)
        take(s, rules, table, square)
    return False


def offer_squares(s: State, rules: Rules, table: fg.Table, roll: int) -> None:
    """Offer the end of every path of exactly `roll` steps."""
    me, size = table.seat, rules.size
    row, column = divmod(s.pawn[me], size)
    close_squares(s, rules, me)
    for r in range(max(row - roll, 0), min(row + roll + 1, size)):
        sideways = roll - abs(r - row)
        for c in range(column - sideways, column + sideways + 1, 2):  # as on a chessboard, each step changes colour
            if 0 <= c < size and r * size + c != s.pawn[me] and s.owner[r * size + c] != me:
                allowed = rules.may_turn or roll in (abs(r - row), abs(c - column))
                table.offer(r * size + c, allowed and leads_to(s.closed, size, row, column, r, c, roll))


def close_squares(s: State, rules: Rules, me: int) -> None:
    for point in s.points:
        if s.owner[point] == me or not rules.may_cross:
            s.closed[point] = 1
    for pawn in s.pawn:
        if not rules.may_cross:
            s.closed[pawn] = 1


def leads_to(closed: fg.Ints, size: int, row: int, column: int, to_row: int, to_column: int, steps: int) -> bool:
    """Whether a path of exactly that many steps joins two squares. Paths that stray too far are given up."""
    if steps == 1:
        return True
    found, was = False, closed[row * size + column]
    closed[row * size + column] = 1
    for down, across in STEPS:
        r, c = row + down, column + across
        near = 0 < abs(to_row - r) + abs(to_column - c) < steps and 0 <= r < size and 0 <= c < size
        if near and not closed[r * size + c] and leads_to(closed, size, r, c, to_row, to_column, steps - 1):
            found = True
            break
    closed[row * size + column] = was
    return found


def contest(s: State, rules: Rules, table: fg.Table) -> None:
    """Both roll. After a tie the contest goes on."""
    me, square, owner = table.seat, s.contested, s.owner[s.contested]
    mine, theirs = table.roll(rules.die), table.roll(rules.die)
    if mine == theirs:
        return
    won, second = mine > theirs, s.lost[me] == square
    table.note(CONTEST, won, 1 if second else 0)
    if s.attacked[me] or (won and not second):
        table.note(ATTACK, won)
    s.contested, s.lost[me], s.attacked[me] = NOWHERE, NOWHERE, 0
    if won:
        s.held[owner] -= 1
        take(s, rules, table, square)
        if rules.defender_recontests and s.lost[owner] == NOWHERE:
            s.lost[owner] = square
    elif not second:
        s.lost[me], s.attacked[me] = square, 1


def take(s: State, rules: Rules, table: fg.Table, square: int) -> None:
    s.owner[square] = table.seat
    s.held[table.seat] += 1
    if s.held[table.seat] == rules.points - rules.spare - 1:
        table.note(ONE_SHORT)


def take_a_chance(s: State, rules: Rules, table: fg.Table) -> int:
    me, effect = table.seat, table.pick(rules.zone_odds)
    table.note(ZONE, 1, effect)
    if effect == Effect.LOST_TURN:
        s.resting[me] = 1
    elif effect == Effect.JUMP:
        s.pawn[me] = plain_square(s, rules, table, True)
    elif effect == Effect.LOST_POINT and s.held[me]:
        mine = [square for square in s.points if s.owner[square] == me]
        s.owner[mine[table.pick(len(mine))]] = NOBODY
        s.held[me] -= 1
    return effect


def plain_square(s: State, rules: Rules, table: fg.Table, or_corner: bool) -> int:
    plain = [
        at for at in range(squares(rules)) if s.ground[at] == Ground.PLAIN and (or_corner or at not in corners(rules))
    ]
    return plain[table.pick(len(plain))]


def distance(rules: Rules, one: int, other: int) -> int:
    return abs(one // rules.size - other // rules.size) + abs(one % rules.size - other % rules.size)


def way_to_points(s: State, rules: Rules, square: int) -> int:
    return sum(distance(rules, square, point) for point in s.points)


@game.strategy
def nearest(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Head for the nearest point that is not yours, and always contest again."""
    return head_for(s, rules, ask, 0, 0)


@game.strategy
def free_first(s: State, rules: Rules, ask: fg.Ask, central: int = 0) -> int:
    """Take the free points first: with central=1 the one nearest the others, and with -1 the most remote."""
    return head_for(s, rules, ask, 1, central)


def head_for(s: State, rules: Rules, ask: fg.Ask, free: int, central: int) -> int:
    """Find the legal square nearest to a point of the kind that is wanted most. Chance breaks ties."""
    if ask.about(AfterLoss):
        return AfterLoss.CONTEST
    wanted = [point for point in s.points if s.owner[point] != ask.seat]
    if free and any(s.owner[point] == NOBODY for point in wanted):
        wanted = [point for point in wanted if s.owner[point] == NOBODY]
        first = min(central * way_to_points(s, rules, point) for point in wanted)
        wanted = [point for point in wanted if central * way_to_points(s, rules, point) == first]
    places = [divmod(point, rules.size) for point in wanted]
    choice, least, ties = NOWHERE, 2 * rules.size, 0
    for square in range(squares(rules)):
        if ask.legal(square):
            row, column = divmod(square, rules.size)
            gap = min(abs(row - r) + abs(column - c) for r, c in places)
            if gap < least:
                choice, least, ties = square, gap, 1
            elif gap == least:
                ties += 1
                choice = square if ask.chance(1, ties) else choice
    return choice


@game.formula(play="nearest")
def even_contests(rules: Rules) -> dict[str, float]:
    """Ties are rolled again, so each try is an even chance, and two tries make 3 in 4."""
    if rules.points - rules.spare == 1:
        return {}
    return {"event.contest[first_try].rate": 1 / 2, "event.contest[second_try].rate": 1 / 2}
