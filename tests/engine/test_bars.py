"""A bar on a move in two parts: the seat chooses again, or else the leak is measured."""

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.simulation.runner import Runner

PARTS = """
ACT = game.decision("act", labels=("buy", "work", "rest"))
CARD = game.decision("card", labels=("ogre", "imp"))
TOOK = game.event("took", labels=("ogre", "imp", "work", "rest"))

def buy(s, rules, table):
    if rules.roll_between:
        table.roll(2)
    table.offer(0)
    table.offer(1, s.imp)
    card = table.choose_offered(CARD)
    table.note(TOOK, label=card)
    s.points += (5, 1)[card]

@game.strategy
def keen(s, rules, ask):
    return next(option for option in range(3) if ask.legal(option))
"""
STEP = """
if s.buying:
    buy(s, rules, table)
    s.buying = False
else:
    s.imp = table.chance(1, 2)
    act = table.choose(ACT)
    s.points += 10
    table.note(ACTED, act)
    if act and not rules.must_buy:
        table.note(TOOK, label=act + 1)
        s.points += 2 if act == 1 else 0
    elif rules.two_steps:
        s.buying = True
        return
    else:
        buy(s, rules, table)
s.turn += 1
if s.turn == 2:
    table.end([s.points])
table.end_turn()
"""
BOTH_SHAPES = pytest.mark.parametrize("two_steps", [False, True])


@pytest.fixture(scope="module")
def game():
    return kit.small(
        STEP,
        state="imp: bool = False\nbuying: bool = False\npoints: int = 0\nturn: int = 0",
        players=1,
        rules="\n".join(f"{name}: bool = fg.rule(False)" for name in ("two_steps", "roll_between", "must_buy")),
        options='plays_for="score"',
        parts=PARTS + 'ACTED = game.event("acted")',
    )


@BOTH_SHAPES
@pytest.mark.parametrize(
    ("play", "score"),
    [
        ("keen", 20 + 2 * (1 + 2) / 2),  # the imp if it is there, and else work
        ("random", 20 + 2 * (1 + 1) / 2),  # an even choice of 1, 2 and 0, or else of 2 and 0
        ("best", 20 + 2 * 2),
    ],
)
def test_the_seat_chooses_again(game, two_steps, play, score):
    asked = {"play": f"{play}(without=ogre)", "rules": {"two_steps": two_steps}}
    exact = fg.solve(game, **asked).metrics["value"]
    assert (exact["event.took[ogre].per_game"], exact["score.seat1"]) == pytest.approx((0, score))
    played = fg.simulate(game, n=3000, **asked)
    assert played.metrics["value"]["event.took[ogre].per_game"] == played.to_dict()["leak"]["value"] == 0
    assert played.metrics["value"]["score.seat1"] == pytest.approx(score, abs=0.1)


@BOTH_SHAPES
@pytest.mark.parametrize("play", ["random(without=ogre)", "search(n=20, without=ogre, like=keen)"])
def test_the_interpreter_rewinds_alike(game, two_steps, play):
    fast, plain = (kit.match(game, play=play, two_steps=two_steps, interpret=slow) for slow in (False, True))
    np.testing.assert_array_equal(Runner(fast, 0).rows(0, 12), Runner(plain, 0).rows(0, 12))
    told = "".join(repr(fg.replay(game, play=play, rules={"two_steps": two_steps}, game=one)) for one in range(4))
    assert "took[ogre]" not in told and told.count("(act)") == 8


@BOTH_SHAPES
def test_if_every_option_leaks_the_first_stands(game, two_steps):
    exact = fg.solve(game, play="keen(without=ogre)", rules={"two_steps": two_steps, "must_buy": True}).metrics["value"]
    assert (exact["event.took[ogre].per_game"], exact["event.acted.per_game"]) == (1, 0)


@BOTH_SHAPES
def test_a_leak_after_chance_is_measured(game, two_steps):
    played = fg.simulate(game, play="keen(without=ogre)", rules={"two_steps": two_steps, "roll_between": True}, n=4000)
    leak = played.to_dict()["leak"]
    assert leak["low"] < 3 / 4 < leak["high"] and "The bar leaks" in repr(played)


def test_rows_say_who_took_what(tmp_path):
    path = tmp_path / "games.csv"
    games = fg.simulate("skirmish", n=200, by_seat=True, out=path).games
    by_seat = games[["event.played[ogre].seat1", "event.played[ogre].seat2"]]
    wanted = fg.simulate("skirmish", n=200).metrics["value"]["event.played[ogre].per_game"]
    assert by_seat.sum(axis=1).mean() == pytest.approx(wanted) and by_seat.min(axis=None) == 0 < by_seat.sum().min()
    assert (games["event.played.seat1"] + games["event.played.seat2"] == games["event.played"]).all()
    assert "event.played[ogre].seat2" in path.read_text(encoding="utf-8").partition("\n")[0]
