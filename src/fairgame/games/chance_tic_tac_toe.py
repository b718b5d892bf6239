"""Chance tic-tac-toe: guess a face-down tile, and the square is yours only if you are right."""

from enum import IntEnum

import fairgame as fg

EMPTY = -1
SQUARES = ("top left", "top", "top right", "left", "centre", "right", "bottom left", "bottom", "bottom right")
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
WILD = 2  # the tile after O and X


class Rules(fg.Rules):
    players: int = fg.rule(2, "One plays crosses and one noughts", min=2, max=2)
    tiles: tuple[int, ...] = fg.rule((4, 4, 1), "O, X and wild tiles", min=0)
    owner_wins: bool = fg.rule(
        True, "A line wins for the owner of its mark, not for whoever completed it", assumed="The rules do not say"
    )
    alternate: bool = fg.rule(True, "A right guess earns no extra turn", assumed="The rules do not say")
    either_mark: bool = fg.rule(
        True, "After a right guess you may give the square away", assumed="The rules say only that you decide"
    )

    def check(self) -> None:
        if len(self.tiles) != 3 or sum(self.tiles) != 9:
            raise fg.RuleError("tiles takes three numbers that add up to 9: the O, X and wild tiles.")


class State(fg.State):
    board: fg.Ints = fg.array(9, start=EMPTY)  # the seat whose mark is on each square
    face_down: fg.Ints = fg.array(3, start=lambda rules: rules.tiles)  # nobody knows where, so each is drawn late
    picked: fg.Ints = fg.array(1, start=EMPTY, scratch=True)  # the square of this turn


game = fg.Game("Chance tic-tac-toe", Rules, State)
SQUARE = game.decision("square", labels=SQUARES)
RIGHT = game.event("right_guess", "A guess is right")
FIRST_RIGHT = game.event("first_guess", "The first guess of the game is right")
OWN_GOAL = game.event("own_goal", "The winning line is completed with the opponent's mark")


@game.decision
class Guess(IntEnum):
    O = 0  # noqa: E741
    X = 1


@game.decision
class Mark(IntEnum):
    MINE = 0
    THEIRS = 1


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    for square in range(9):
        table.offer(square, s.board[square] == EMPTY)
    s.picked[0] = table.choose_offered(SQUARE)
    guess = table.choose(Guess)
    tile = table.draw(s.face_down)
    right = tile in (guess, WILD)
    table.note(RIGHT, right)
    if s.face_down.sum() == 8:
        table.note(FIRST_RIGHT, right)

    table.offer(Mark.MINE, right)
    table.offer(Mark.THEIRS, rules.either_mark or not right)
    owner = me if table.choose_offered(Mark) == Mark.MINE else 1 - me
    s.board[s.picked[0]] = owner
    if any(s.board[a] == s.board[b] == s.board[c] == owner for a, b, c in LINES):
        table.note(OWN_GOAL, owner != me)
        table.win(owner if rules.owner_wins else me)
    elif s.face_down.sum() == 0:
        table.end()
    table.end_turn(me if right and not rules.alternate else 1 - me)


@game.strategy
def counter(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Guess the symbol with more tiles left, go where your mark does most, and keep the square."""
    if ask.about(SQUARE):
        return best_square(s, ask)
    if ask.about(Mark):
        return Mark.MINE
    return Guess.O if s.face_down[Guess.O] >= s.face_down[Guess.X] else Guess.X


@game.strategy
def guesser(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play like counter, but guess at random."""
    return ask.random() if ask.about(Guess) else counter(s, rules, ask)


def best_square(s: State, ask: fg.Ask) -> int:
    """Return a square that could finish your line if there is one, and else one that cannot finish theirs."""
    best, most = 0, -1000
    for square in range(9):
        worth = 0
        for a, b, c in LINES:
            if square in (a, b, c):
                marks = (s.board[a], s.board[b], s.board[c])
                mine, theirs = marks.count(ask.seat), marks.count(1 - ask.seat)
                worth += 100 if mine == 2 else -20 if theirs == 2 else 1 + mine if theirs == 0 else 0
        if ask.legal(square) and worth > most:
            best, most = square, worth
    return best


@game.formula(play="counter")
def odds_of_a_counted_guess(rules: Rules) -> dict[str, float]:
    """The commoner symbol and the wilds make the first guess right."""
    return {"event.first_guess.rate": (max(rules.tiles[:WILD]) + rules.tiles[WILD]) / 9}


@game.formula(play="random")
def odds_of_a_blind_guess(rules: Rules) -> dict[str, float]:
    """Half of the plain tiles, and the wilds, make it right."""
    return {"event.first_guess.rate": (sum(rules.tiles[:WILD]) / 2 + rules.tiles[WILD]) / 9}
