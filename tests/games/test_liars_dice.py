"""The rules of Liar's Dice, one step at a time, with the dice and the choices scripted."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

import fairgame as fg

GAME = fg.load("liars_dice")
CLASSIC = GAME.variants["classic"].changes


class Table:
    """Answers by label from a script, and rolls the dice given, then ones."""

    def __init__(self, rules, seat, answers, rolls):
        self.rules, self.seat, self.answers, self.rolls = rules, seat, list(answers), list(rolls)
        self.offers, self.asked, self.out, self.winner = [], [], [], None

    def roll(self, sides):
        return self.rolls.pop(0) if self.rolls else 1

    def offer(self, option, when=True):
        self.offers += [option] * bool(when)

    def choose_offered(self, decision):
        offers, self.offers = self.offers, []
        return offers[0] if len(offers) == 1 else self.choose(decision, self.seat, sorted(offers))

    def choose(self, decision, seat, offers=(0, 1)):
        names = next(one for one in GAME.decisions if decision in (one, one.enum)).option_names(self.rules)
        self.asked.append((seat, [names[option] for option in offers]))
        assert self.answers[0] in self.asked[-1][1]
        return names.index(self.answers.pop(0))

    def note(self, *given, **named):
        pass

    def eliminate(self, seat):
        self.out.append(seat)

    def win(self, seat):
        self.winner = seat

    def end_turn(self, seat=None):
        self.seat = (self.seat + 1) % self.rules.players if seat is None else seat


def after(cups, claim, *answers, rolls=(), shown=None, **changes):
    """Play a step of seat 1, after a claim by seat 0. A cup is its dice as digits. House rules are off unless set."""
    rules = GAME.rules(**{"players": len(cups), **CLASSIC, **changes})
    s = SimpleNamespace(
        held=np.array([len(cup) for cup in cups]),
        cup=np.array([[cup.count(face) for face in "123456"] for cup in cups]),
        shown=np.array(shown or [0] * len(cups)),
        bidder=0 if claim else -1,
        call=np.zeros(2, int),
    )
    s.count, s.face = claim or (0, 0)
    table = Table(rules, 1, answers, rolls)
    GAME.functions["step"](s, rules, table)
    assert not table.answers, "every answer was asked for"
    return s, table


def test_a_raise_needs_a_larger_count_or_a_larger_face_and_enough_dice():
    s, table = after(["12", "3"], (2, 5), "raise", "3 x 1")
    assert table.asked[1][1] == ["2 x 6", *(f"3 x {face}" for face in range(1, 7))]
    assert (s.bidder, s.count, s.face, table.seat) == (1, 3, 1, 0)
    assert after(["12", "3"], (2, 5), "raise", "3 x 5", any_face=False)[1].asked[1][1] == ["2 x 6", "3 x 5", "3 x 6"]


def test_a_round_opens_with_a_claim_and_the_highest_claim_must_be_called():
    assert [len(options) for _, options in after(["12", "3"], None, "1 x 1")[1].asked] == [18]
    assert after(["12", "3"], (3, 6))[0].held.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("cups", "claim", "answers", "options", "held", "starter"),
    [
        (["44", "14", "25"], (3, 4), [], {}, [2, 1, 2], 1),
        (["44", "14", "25"], (4, 4), [], {}, [1, 2, 2], 0),
        (["44", "14", "25"], (4, 4), [], {"loser_starts": False}, [1, 2, 2], 1),
        (["44", "14", "25"], (4, 4), [], {"wild_face": 1}, [2, 1, 2], 1),
        (["44", "14", "25"], (2, 1), [], {"wild_face": 1}, [1, 2, 2], 0),
        (["44", "4", "25"], (3, 4), [], {}, [2, 0, 2], 2),
        (["44", "14"], (3, 4), [], {"give_die": True}, [3, 1], 1),
        (["44", "14"], (4, 4), [], {"give_die": True}, [1, 2], 0),
        (["4444", "14", "25"], (3, 4), [], {"give_die": True, "dice": 2}, [4, 1, 2], 1),
        (["45", "1235"], (2, 4), ["extra_die"], {"underdog_die": True, "rolls": [4]}, [2, 3], 1),
        (["45", "1235"], (2, 4), ["extra_die"], {"underdog_die": True, "rolls": [3]}, [1, 4], 0),
        (["45", "1235"], (2, 4), ["stand"], {"underdog_die": True, "rolls": [4]}, [1, 4], 0),
        (["45", "123"], (2, 4), [], {"underdog_die": True, "rolls": [4]}, [1, 3], 0),
        (["22", "135"], (3, 4), ["wild"], {"wild_double": True}, [2, 2], 1),
        (["22", "135"], (3, 4), ["plain"], {"wild_double": True}, [1, 3], 0),
        (["44", "135"], (4, 4), ["wild"], {"wild_double": True}, [1, 3], 0),
        (["223", "135"], (3, 4), [], {"wild_double": True}, [2, 3], 0),
        (["23", "135", "66"], (3, 4), ["wild"], {"wild_double": True}, [2, 2, 2], 1),
    ],
)
def test_who_loses_a_call_and_who_starts(cups, claim, answers, options, held, starter):
    s, table = after(cups, claim, "call", *answers, **options)
    assert (s.held.tolist(), s.cup.sum(axis=1).tolist(), table.seat) == (held, held, starter)
    assert (s.bidder, table.out, table.winner) == (-1, [seat for seat, dice in enumerate(held) if not dice], None)


def test_the_holder_decides_on_a_double_and_the_bidder_on_the_extra_die():
    _, table = after(["2", "135", "66"], (3, 4), "call", "stand", "plain", underdog_die=True, wild_double=True)
    assert [seat for seat, _ in table.asked] == [1, 0, 2]


def test_the_last_player_with_dice_wins():
    assert after(["44", "1", ""], (2, 4), "call")[1].winner == 0


def test_a_player_with_more_than_three_dice_may_show_one_once_a_round():
    s, table = after(["12", "3355"], (1, 2), "raise", "a 5", "2 x 5", show_die=True)
    assert (table.asked[1][1], s.shown.tolist()) == (["nothing", "a 3", "a 5"], [0, 5])
    assert after(["12", "335"], (1, 2), "raise", "2 x 5", show_die=True)[0].shown.tolist() == [0, 0]
    assert after(["12", "3355"], (1, 2), "raise", "2 x 5", shown=[0, 3], show_die=True)[0].shown.tolist() == [0, 3]
    assert after(["12", "3355"], (1, 2), "call", shown=[0, 3], show_die=True)[0].shown.tolist() == [0, 0]


def test_redeal_keeps_a_die_that_is_shown():
    s, table = after(["12", "3355"], (1, 2), "raise", "a 5", "2 x 5", show_die=True)
    s.cup[1], table.rolls = 0, [2, 6, 2]
    GAME.functions["redeal"](s, table.rules, table, 0)
    assert s.cup.tolist() == [[1, 1, 0, 0, 0, 0], [0, 2, 0, 0, 1, 1]]


def test_the_odds_of_a_claim_are_binomial():
    at_least = GAME.functions["step"].__globals__["at_least"]
    for dice, each in ((0, 1 / 6), (5, 1 / 3), (30, 1 / 6), (3, 1)):
        needs = np.arange(-1, dice + 3)
        assert [at_least(need, dice, each) for need in needs] == pytest.approx(binom.sf(needs - 1, dice, each))


@pytest.mark.parametrize("wild_face", [0, 1, 3])
def test_the_formula_agrees_with_the_solver_on_a_small_game(wild_face):
    rules = GAME.rules(players=2, dice=2, sides=3, wild_face=wild_face)
    values = GAME.formulas[0].function(rules)
    solved = fg.solve(GAME, rules=rules, metric=list(values)).metrics["value"].to_dict()
    assert solved == pytest.approx(values, abs=1e-9)
