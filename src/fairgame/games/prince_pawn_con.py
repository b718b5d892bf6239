"""Prince, Pawn or Con: three of a kind gives you a role, and three Cons end the game."""

from enum import IntEnum
from typing import Any

import fairgame as fg

NOBODY = -1


class Face(IntEnum):
    CROWN = 0
    CON = 1
    PAWN = 2


class Title(IntEnum):
    PRINCE = 0
    CON = 1
    PAWN = 2


class Rules(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=2, max=8)
    faces: tuple[int, ...] = fg.rule((3, 2, 1), "Crown, Con and Pawn faces of each die", min=0)
    keep_three: bool = fg.rule(True, "Three Pawns on the first roll stand", assumed="The rules do not say")
    all_or_none: bool = fg.rule(True, "Two Pawns are re-rolled together or not at all", assumed="The rules do not say")
    pawn_wins: bool = fg.rule(False, "Three Pawns win at once")
    odd_die_reroll: bool = fg.rule(False, "With exactly two Pawns, the third die may be re-rolled in their place")
    pawn_con_wins: bool = fg.rule(False, "The Pawn wins by rolling three Cons")
    pawn_rolls_again: bool = fg.rule(False, "A new Pawn may take another roll at once")
    swapped_roles: bool = fg.rule(False, "Cons are re-rolled and win for the roller; three Pawns end the game")
    push: bool = fg.rule(False, "Play goes on if one player would be Prince, Pawn and Con")
    ante: bool = fg.rule(False, "All put a sweet in the pot at the start and at every three Crowns")
    sweets: int = fg.rule(100, "The most that a player antes in one game", min=1, assumed="No limit was stated")

    def check(self) -> None:
        if len(self.faces) != len(Face) or sum(self.faces) == 0:
            raise fg.RuleError("faces takes three numbers, not all 0: the Crowns, Cons and Pawns on a die.")


class State(fg.State):
    prince: int = NOBODY
    pawn: int = NOBODY
    staked: int = 1  # sweets that each player has in the pot, under `ante`
    showing: fg.Ints = fg.array(len(Face), scratch=True, labels=Face)  # how many dice show each face


game = fg.Game("Prince, Pawn or Con", Rules, State)
game.variant("pawn_wins", "Three Pawns win at once, as the designer now plays it", pawn_wins=True)
game.variant("even_dice", "Two faces of each symbol", faces=(2, 2, 2))
game.variant("odd_die_reroll", "With two Pawns you may re-roll the third die instead", odd_die_reroll=True)
game.variant("pawn_con_wins", "The Pawn also wins by rolling the Con", pawn_con_wins=True)
game.variant("pawn_rolls_again", "A new Pawn may roll again at once", pawn_rolls_again=True)
game.variant("swapped_roles", "Pawns and Cons trade faces and jobs", swapped_roles=True, faces=(3, 1, 2))
game.variant("push", "Nobody wins as Prince, Pawn and Con at once", push=True)
game.variant("ante", "Played for a pot of sweets", ante=True)

TRIPLE = game.event("triple", "The dice end as three of a kind", labels=Face)
WON_AS = game.event("won_as", "The winner's role", labels=Title)
CROWN_CHANGES = game.event("crown_changes", "The crown goes to a new Prince, the first one included")
CROWNED_AGAIN = game.event("crowned_again", "The Prince rolls three Crowns again")
ALL_THREE = game.event("all_three_roles", "One player is Prince, Pawn and Con")
TWO_PAWNS = game.event("two_pawns", "A first roll shows exactly two Pawns")


@game.decision
class Reroll(IntEnum):
    NONE = 0
    PAWNS = 1  # under `swapped_roles`, the Cons
    ONE_PAWN = 2
    ODD_DIE = 3


@game.decision
class NewPawn(IntEnum):
    PASS = 0
    ROLL_AGAIN = 1


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    throw(s, rules, table, 3)
    table.note(TWO_PAWNS, s.showing[Face.PAWN] == 2)
    reroll(s, rules, table)
    for face in Face:
        table.note(TRIPLE, s.showing[face] == 3, face)

    if s.showing[Face.CROWN] == 3:
        table.note(CROWN_CHANGES, s.prince != me)
        table.note(CROWNED_AGAIN, s.prince == me)
        s.prince = me
        if rules.ante:
            s.staked = min(s.staked + 1, rules.sweets)
    elif s.showing[ending_face(rules)] == 3:
        table.note(ALL_THREE, s.prince == me and s.pawn == me)
        seat, title = winner_if_ended(s, rules, me)
        if seat != NOBODY:
            award(s, rules, table, seat, title)
    elif s.showing[rerolled_face(rules)] == 3:
        is_new, s.pawn = s.pawn != me, me
        if rules.pawn_wins or rules.swapped_roles:
            award(s, rules, table, me, Title.CON if rules.swapped_roles else Title.PAWN)
        elif rules.pawn_rolls_again and is_new and table.choose(NewPawn) == NewPawn.ROLL_AGAIN:
            return
    table.end_turn()


def rerolled_face(rules: Rules) -> Face:
    return Face.CON if rules.swapped_roles else Face.PAWN


def ending_face(rules: Rules) -> Face:
    return Face.PAWN if rules.swapped_roles else Face.CON


def throw(s: State, rules: Rules, table: fg.Table, dice: int) -> None:
    for _ in range(dice):
        s.showing[table.pick(rules.faces)] += 1


def reroll(s: State, rules: Rules, table: fg.Table) -> None:
    face = rerolled_face(rules)
    pawns = s.showing[face]
    if pawns == 0 or (pawns == 3 and rules.keep_three):
        return
    table.offer(Reroll.NONE)
    table.offer(Reroll.PAWNS)
    table.offer(Reroll.ONE_PAWN, pawns == 2 and not rules.all_or_none)
    table.offer(Reroll.ODD_DIE, pawns == 2 and rules.odd_die_reroll)
    choice = table.choose_offered(Reroll)
    if choice == Reroll.ODD_DIE:
        s.showing[Face.CROWN] = s.showing[ending_face(rules)] = 0
        throw(s, rules, table, 1)
    elif choice != Reroll.NONE:
        dice = pawns if choice == Reroll.PAWNS else 1
        s.showing[face] -= dice
        throw(s, rules, table, dice)


def winner_if_ended(s: State, rules: Rules, con: int) -> tuple[int, Title]:
    """Return who wins, and as what, if the seat `con` rolls the three of a kind that ends the game."""
    if rules.push and s.prince == con and s.pawn == con:
        return NOBODY, Title.CON
    if s.pawn != NOBODY and (s.prince in (NOBODY, con) or (rules.pawn_con_wins and s.pawn == con)):
        return s.pawn, Title.PAWN
    if s.prince != NOBODY:
        return s.prince, Title.PRINCE
    return con, Title.PAWN if rules.swapped_roles else Title.CON


def award(s: State, rules: Rules, table: fg.Table, winner: int, won_as: Title) -> None:
    table.win(winner)
    for title in Title:
        table.note(WON_AS, title == won_as, title, winner)
    if rules.ante:
        for seat in range(rules.players):
            table.score(seat, s.staked * (rules.players - 1) if seat == winner else -s.staked)


@game.strategy
def always(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Take every re-roll, and that of the odd die where it is allowed."""
    if ask.about(NewPawn):
        return NewPawn.ROLL_AGAIN
    return Reroll.ODD_DIE if ask.legal(Reroll.ODD_DIE) else Reroll.PAWNS


@game.strategy
def never(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Let the first roll stand."""
    return NewPawn.PASS if ask.about(NewPawn) else Reroll.NONE


@game.strategy
def sharp(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Re-roll toward three Cons only if ending the game now would win it, and otherwise always."""
    if ask.about(NewPawn) or s.showing[Face.CROWN] > 0 or s.showing[ending_face(rules)] == 0:
        return always(s, rules, ask)
    if winner_if_ended(s, rules, ask.seat)[0] == ask.seat:
        return Reroll.PAWNS
    return Reroll.ODD_DIE if ask.legal(Reroll.ODD_DIE) else Reroll.NONE


@game.formula(play="never")
def odds_of_one_roll(rules: Rules) -> dict[str, Any]:
    """All three dice must show the face."""
    return odds_from(rules, [chance**3 for chance in face_chances(rules)])


@game.formula(play="always")
def odds_with_rerolls(rules: Rules) -> dict[str, Any]:
    """A first roll with k Pawns becomes three of a kind if the other dice, and the k new ones, all match."""
    chances, loose = face_chances(rules), rerolled_face(rules)
    pawn, triples = chances[loose], []
    for face, p in zip(Face, chances, strict=True):
        if face == loose:
            with_two = 3 * pawn**2 * (1 - pawn) * pawn if rules.odd_die_reroll else 0
            triples.append(with_two + pawn**3 * (1 if rules.keep_three else pawn**3))
        else:
            with_two = 0 if rules.odd_die_reroll else 3 * pawn**2
            triples.append(p**3 * (1 + 3 * pawn + with_two + (0 if rules.keep_three else pawn**3)))
    return odds_from(rules, triples)


def face_chances(rules: Rules) -> list[Any]:
    from fractions import Fraction

    return [Fraction(count, sum(rules.faces)) for count in rules.faces]


def odds_from(rules: Rules, triples: list[Any]) -> dict[str, Any]:
    """Return the metrics that follow from the chance of each three of a kind."""
    odds = {f"event.triple[{face.name.lower()}].rate": triples[face] for face in Face}
    ending, loose = triples[ending_face(rules)], triples[rerolled_face(rules)]
    if ending:
        odds[f"event.triple[{rerolled_face(rules).name.lower()}].ever"] = loose / (loose + ending)
        if rules.pawn_wins or rules.swapped_roles:
            odds["turns"] = 1 / (ending + loose)
        elif not (rules.push or rules.pawn_rolls_again):
            odds["turns"] = 1 / ending
    return odds
