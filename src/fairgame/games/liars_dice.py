"""Liar's Dice: raise the claim about all the hidden dice, or call it a lie. With four house rules."""

from enum import IntEnum
from math import comb

import fairgame as fg

NOBODY = -1


class Rules(fg.Rules):
    players: int = fg.rule(3, "People at the table", min=2, max=6)
    dice: int = fg.rule(6, "Dice that each player starts with", min=1, max=50)
    sides: int = fg.rule(6, "Faces of a die", min=2, max=100)
    handicap: int = fg.rule(0, "Dice that seat 1 starts without, to see what helps a player who is behind", min=0)
    wild_face: int = fg.rule(0, "The face that counts as any other, or 0", min=0, assumed="None was stated")
    any_face: bool = fg.rule(
        True,
        "A larger count may name any face, and the same count needs a larger one",
        assumed="The rules say only higher. Also assumed: no count passes the dice in play, and only the next may call",
    )
    loser_starts: bool = fg.rule(
        True, "The loser of a die starts the next round, not the winner", assumed="The rules do not say"
    )
    underdog_die: bool = fg.rule(
        True, "A bidder who is 2 dice behind the caller may roll an extra die", assumed="2 or more, for one call only"
    )
    show_die: bool = fg.rule(
        True, "With more than 3 dice you may show one before a claim", assumed="A reading of 'control what is known'"
    )
    wild_double: bool = fg.rule(
        True, "Two last dice that are a double may count, with an extra die, as three wilds", assumed="At the call"
    )
    give_die: bool = fg.rule(True, "A caller who is wrong gives the die to the bidder")
    hand_limit: int = fg.rule(2, "Nobody holds more than so many times the starting dice", min=1, assumed="Not stated")

    def check(self) -> None:
        if self.wild_face > self.sides:
            raise fg.RuleError(f"wild_face must be a face from 1 to {self.sides}, or 0 for none.")
        if self.handicap >= self.dice:
            raise fg.RuleError(f"A handicap of {self.handicap} leaves seat 1 none of its {self.dice} dice.")


def faces(rules: Rules) -> list[str]:
    return [f"{face + 1}s" for face in range(rules.sides)]


class State(fg.State):
    held: fg.Ints = fg.per_seat(start=lambda rules: [rules.dice - rules.handicap] + [rules.dice] * (rules.players - 1))
    cup: fg.Ints = fg.per_seat(lambda rules: rules.sides, private=True, labels=faces)  # cup[seat][0] counts the 1s
    shown: fg.Ints = fg.per_seat()  # the face of the die that a player has shown in this round, or 0
    bidder: int = NOBODY
    count: int = 0  # the claim is that at least `count` dice show `face`
    face: int = 0
    call: fg.Ints = fg.array(2, scratch=True)  # while the cups are up: the caller, and the dice that match


CALLER, MATCHING = 0, 1


def claims(rules: Rules) -> list[str]:
    counts, pips = range(1, rules.players * rules.dice + 1), range(1, rules.sides + 1)
    return [f"{count} x {face}" for count in counts for face in pips]


def needs(rules: Rules) -> range:
    return range(1, min((rules.players - 1) * rules.dice, 5) + 1)


game = fg.Game("Liar's Dice", Rules, State)
game.variant("classic", "No house rules", underdog_die=False, show_die=False, wild_double=False, give_die=False)

CLAIM = game.decision("claim", labels=claims)
SHOW = game.decision("show", labels=lambda rules: ["nothing", *(f"a {face + 1}" for face in range(rules.sides))])

LIE = game.event("lie", "A claim that is called proves false")
UNSEEN = game.event("unseen", "The first dice that seat 1 cannot see match a face at least so often", labels=needs)
SHOWN = game.event("die_shown", "A player who may show a die does", when=lambda rules: rules.show_die)
RESCUE = game.event("underdog_saved", "The extra die makes a false claim true", when=lambda rules: rules.underdog_die)
DOUBLE = game.event("double_saved", "A wild double makes a false claim true", when=lambda rules: rules.wild_double)
GIVEN = game.event("die_given", "A wrong caller's die goes to the bidder", when=lambda rules: rules.give_die)


@game.decision
class Move(IntEnum):
    RAISE = 0
    CALL = 1


@game.decision
class Underdog(IntEnum):
    STAND = 0
    EXTRA_DIE = 1


@game.decision
class Double(IntEnum):
    PLAIN = 0
    WILD = 1


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    shake(s, rules, table)
    face = 2 if rules.wild_face == 1 else 1
    unseen = sum(matching(s, rules, seat, face) for seat in range(1, rules.players))
    for need in range(min((rules.players - 1) * rules.dice, 5)):
        table.note(UNSEEN, unseen > need, need)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    table.offer(Move.RAISE, s.count < s.held.sum() or s.face < rules.sides)
    table.offer(Move.CALL, s.bidder != NOBODY)
    if table.choose_offered(Move) == Move.RAISE:
        if rules.show_die:
            show_a_die(s, rules, table)
        raise_the_claim(s, rules, table)
    else:
        settle(s, rules, table, claim_is_true(s, rules, table))


def shake(s: State, rules: Rules, table: fg.Table) -> None:
    s.bidder, s.count, s.face = NOBODY, 0, 0
    for seat in range(rules.players):
        s.shown[seat] = 0
        fill_cup(s, rules, table, seat)


def fill_cup(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    """Roll all of a player's dice but one that is shown."""
    s.cup[seat][:] = 0
    for die in range(s.held[seat]):
        face = s.shown[seat] if die == 0 and s.shown[seat] else table.roll(rules.sides)
        s.cup[seat][face - 1] += 1


def show_a_die(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    if s.held[me] > 3 and not s.shown[me]:
        for face in range(rules.sides + 1):
            table.offer(face, face == 0 or s.cup[me][face - 1] > 0)
        s.shown[me] = table.choose_offered(SHOW)
        table.note(SHOWN, s.shown[me] > 0)


def raise_the_claim(s: State, rules: Rules, table: fg.Table) -> None:
    for face in range(1, rules.sides + 1):
        for count in range(least_count(s, rules, face), s.held.sum() + 1):
            table.offer(claim_of(rules, count, face))
    claim = table.choose_offered(CLAIM)
    s.bidder, s.count, s.face = table.seat, claim // rules.sides + 1, claim % rules.sides + 1
    table.end_turn()


def claim_of(rules: Rules, count: int, face: int) -> int:
    return (count - 1) * rules.sides + face - 1


def least_count(s: State, rules: Rules, face: int) -> int:
    """Return the smallest count with which a face raises the claim. It may be more than there are dice."""
    if face < s.face and not rules.any_face:
        return s.held.sum() + 1
    return max(s.count, 1) if face > s.face else s.count + 1


def matches(rules: Rules, die: int, face: int) -> bool:
    return die in (face, rules.wild_face)


def matching(s: State, rules: Rules, seat: int, face: int) -> int:
    wilds = s.cup[seat][rules.wild_face - 1] if rules.wild_face not in (0, face) else 0
    return s.cup[seat][face - 1] + wilds


def claim_is_true(s: State, rules: Rules, table: fg.Table) -> bool:
    """Lift the cups, and let the house rules add to the count."""
    caller, bidder = table.seat, s.bidder
    s.call[CALLER] = caller
    s.call[MATCHING] = sum(matching(s, rules, seat, s.face) for seat in range(rules.players))
    is_underdog = rules.underdog_die and s.held[caller] - s.held[bidder] >= 2
    if is_underdog and table.choose(Underdog, seat=bidder) == Underdog.EXTRA_DIE:
        extra = 1 if matches(rules, table.roll(rules.sides), s.face) else 0
        table.note(RESCUE, count_in(s, extra), seat=bidder)
    for later in range(rules.players):
        seat = (bidder + later) % rules.players
        has_double = rules.wild_double and s.held[seat] == 2 and s.cup[seat].max() == 2
        if has_double and table.choose(Double, seat=seat) == Double.WILD:
            table.note(DOUBLE, count_in(s, 3 - matching(s, rules, seat, s.face)), seat=bidder)
    return s.call[MATCHING] >= s.count


def count_in(s: State, dice: int) -> bool:
    """Count more matching dice, and say whether they are what makes the claim true."""
    s.call[MATCHING] += dice
    return s.call[MATCHING] - dice < s.count <= s.call[MATCHING]


def settle(s: State, rules: Rules, table: fg.Table, is_true: bool) -> None:
    """Take a die from the loser of a call, and start the next round."""
    winner, loser = (s.bidder, table.seat) if is_true else (table.seat, s.bidder)
    table.note(LIE, not is_true, seat=s.bidder)
    s.held[loser] -= 1
    if is_true and rules.give_die and s.held[winner] < rules.hand_limit * rules.dice:
        s.held[winner] += 1
        table.note(GIVEN, seat=winner)
    if s.held[winner] == s.held.sum():
        table.win(winner)
        return
    if s.held[loser] == 0:
        table.eliminate(loser)
    starter = loser if rules.loser_starts else winner
    while s.held[starter] == 0:
        starter = (starter + 1) % rules.players
    shake(s, rules, table)
    table.end_turn(starter)


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    for other in range(rules.players):
        if other != seat:
            fill_cup(s, rules, table, other)


@game.strategy
def by_the_odds(s: State, rules: Rules, ask: fg.Ask, trust: int = 0, shows: bool = True) -> int:
    """Make the likeliest claim, or call if that is the better bet. `trust` credits the bidder with so many dice."""
    me = ask.seat
    if ask.about(Underdog):
        return Underdog.EXTRA_DIE
    if ask.about(Double):  # a bystander sides against whoever has more dice
        caller = s.call[CALLER]
        helps = me == s.bidder or (me != caller and s.held[caller] > s.held[s.bidder])
        return Double.WILD if helps else Double.PLAIN
    claim, safety = likeliest_claim(s, rules, me, trust)
    if ask.about(SHOW):
        face = claim % rules.sides + 1
        return face if shows and ask.legal(face) else 0
    if ask.about(Move):
        return Move.CALL if 1 - chance_true(s, rules, me, s.count, s.face, trust) > safety else Move.RAISE
    return claim


@game.strategy
def bluffer(s: State, rules: Rules, ask: fg.Ask, bluffs: float = 0.25) -> int:
    """Play by the odds, but in a share of raises name any face, and never show a die."""
    if ask.about(CLAIM) and ask.chance(bluffs):
        face = ask.pick(rules.sides) + 1
        claim = claim_of(rules, least_count(s, rules, face), face)
        if ask.legal(claim):
            return claim
    return by_the_odds(s, rules, ask, 0, False)


def likeliest_claim(s: State, rules: Rules, me: int, trust: int) -> tuple[int, float]:
    """Return the raise that is most likely true, and that chance. Of equal ones it is the highest face."""
    best, safety = 0, -1.0
    for face in range(1, rules.sides + 1):
        count = least_count(s, rules, face)
        if count <= s.held.sum() and (chance := chance_true(s, rules, me, count, face, trust)) >= safety:
            best, safety = claim_of(rules, count, face), chance
    return best, safety


def chance_true(s: State, rules: Rules, me: int, count: int, face: int, trust: int) -> float:
    """Return the chance of a claim, given my dice and those shown."""
    need, unseen = count - matching(s, rules, me, face), s.held.sum() - s.held[me]
    for seat in range(rules.players):
        if seat != me and s.shown[seat]:
            need, unseen = need - (1 if matches(rules, s.shown[seat], face) else 0), unseen - 1
    if s.bidder != NOBODY and face == s.face:
        trusted = max(min(trust, s.held[s.bidder]) - (1 if s.shown[s.bidder] else 0), 0)
        need, unseen = need - trusted, unseen - trusted
    return at_least(need, unseen, (1 if rules.wild_face in (0, face) else 2) / rules.sides)


def at_least(need: int, dice: int, each: float) -> float:
    """Return the chance that at least `need` dice match, if each does with that chance."""
    if need > dice or each == 1:
        return 0.0 if need > dice else 1.0
    fewer, exactly = 0.0, 1.0
    for _ in range(dice):
        exactly *= 1 - each
    for hits in range(need):
        fewer += exactly
        exactly *= (dice - hits) / (hits + 1) * each / (1 - each)
    return 1 - fewer


@game.formula()
def odds_of_a_claim(rules: Rules) -> dict[str, float]:
    """The unseen dice that match a face are binomial."""
    dice, p = (rules.players - 1) * rules.dice, (2 if rules.wild_face else 1) / rules.sides
    exactly = [comb(dice, hits) * p**hits * (1 - p) ** (dice - hits) for hits in range(dice + 1)]
    return {f"event.unseen[{need}].rate": sum(exactly[need:]) for need in needs(rules)}
