"""`deal`, `choose(among=)`, tie-breaks, and a sheet's `row` and `costs`. The cards are invented."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.simulation.runner import Runner
from fairgame.testing import Scene

SHEET = "Name,Wood,Clay,Points\nFire Drake,1,2,5\nIsland,0,3,7\nImp,4,0,1\n"


def both_ways(game, **options):
    """Return a game's exact metrics, after seeing that machine code and the interpreter play it alike."""
    fast, plain = (kit.match(game, interpret=slow, **options) for slow in (False, True))
    assert fast.engine.build, fast.engine.obstacle
    np.testing.assert_array_equal(Runner(fast, 1).rows(0, 40), Runner(plain, 1).rows(0, 40))
    play = options.pop("play", None)
    return fg.solve(game, play=play, rules=options).metrics["value"]


@pytest.fixture(scope="module")
def dealing():
    return kit.small(
        """
        s.deck[:], s.spent[:] = rules.deck, rules.spent
        table.note(MOVED, table.deal(s.deck, s.hand, rules.n, reshuffle=s.spent))
        table.note(HAND, s.hand[0] == rules.held[0] and s.hand[1] == rules.held[1] and s.hand[2] == rules.held[2])
        table.end()
        """,
        state="\n".join(f"{name}: fg.Ints = fg.array(3)" for name in ("deck", "spent", "hand")),
        rules="\n".join(f"{name}: tuple[int, ...] = fg.rule((0, 0, 0))" for name in ("deck", "spent", "held"))
        + "\nn: int = fg.rule(1)",
        parts='MOVED = game.event("moved")\nHAND = game.event("hand")',
    )


@pytest.mark.parametrize(
    ("deck", "spent", "n", "held"),
    [((3, 2, 2), (0, 0, 0), 3, (1, 1, 1)), ((0, 2, 3), (0, 0, 0), 1, (0, 0, 1)), ((1, 0, 1), (2, 2, 1), 4, (2, 1, 1))],
)
def test_a_deal_has_the_odds_of_a_shuffled_deck(dealing, deck, spent, n, held):
    orders = [set(itertools.permutations(np.repeat(range(3), pile).tolist())) for pile in (deck, spent)]
    hands = [(first + second)[:n] for first, second in itertools.product(*orders)]
    wanted = Fraction(sum(tuple(map(hand.count, range(3))) == held for hand in hands), len(hands))
    rules = {"deck": deck, "spent": spent, "n": n, "held": held}
    assert both_ways(dealing, **rules)["event.hand.rate"] == pytest.approx(wanted, abs=1e-12)
    played = fg.simulate(dealing, rules=rules, n=20_000, metric="event.hand.rate").metrics["value"]
    assert played["event.hand.rate"] == pytest.approx(wanted, abs=0.012)


def test_a_deal_from_a_huge_deck_and_from_too_small_a_one(dealing):
    wanted = math.comb(200, 20) * math.comb(100, 10) / math.comb(300, 30)
    assert both_ways(dealing, deck=(200, 100, 0), n=30, held=(20, 10, 0))["event.hand.rate"] == pytest.approx(wanted)
    assert both_ways(dealing, deck=(1, 0, 1), spent=(0, 1, 0), n=9)["event.moved.per_game"] == 3
    with pytest.raises(fg.RuleFileError, match="cannot move -1 cards"):
        fg.simulate(dealing, rules={"n": -1}, n=1)


def test_a_scene_names_the_cards_that_are_dealt(dealing):
    scene = Scene(dealing, rules={"deck": (1, 0, 0), "spent": (0, 2, 2), "n": 3}).step(dice=[0, 2, 2])
    assert list(scene.state.hand) == [1, 0, 2]


@pytest.fixture(scope="module")
def ending():
    return kit.small(
        "table.end(rules.points, rules.coins, [0, rules.last, 0])",
        players=3,
        rules="points: tuple[int, ...] = fg.rule((0,))\ncoins: tuple[float, ...] = fg.rule((0.0,))\n"
        "last: int = fg.rule(0)",
    )


@pytest.mark.parametrize(
    ("points", "coins", "last", "shares"),
    [
        ((5, 5, 1), (-2, -1, 9), -1, [0, 1, 0]),
        ((5, 5, 5), (1, 1, 0), 0, [0.5, 0.5, 0]),
        ((5, 5, 5), (1, 1, 1), -1, [0.5, 0, 0.5]),
        ((5, 5, 5), (1, 1, 1), 0, [0, 0, 0]),
        ((6, 5, 5), (0, 9, 9), 9, [1, 0, 0]),
    ],
)
def test_later_rows_break_ties(ending, points, coins, last, shares):
    found = both_ways(ending, points=points, coins=coins, last=last)
    assert [found[f"win.seat{seat}"] for seat in (1, 2, 3)] == shares
    assert found["score.seat2"] == 5


@pytest.fixture(scope="module")
def shop():
    path = kit.small(
        """
        cards = rules.cards
        card = table.choose(BUY, among=cards.points > rules.least, seat=1, otherwise=cards.row("imp"))
        table.note(CLAY, cards.costs[card][1])
        table.note(ISLAND, card == cards.row("island"))
        table.note(ROW, cards.row("fire_drake") + 10 * cards.row("Fire Drake"))
        table.end()
        """,
        rules='least: int = fg.rule(4)\ncards: fg.Sheet = fg.sheet("cards.csv", cost=("wood", "clay"))',
        parts='BUY = game.decision("buy", labels=lambda rules: rules.cards.names)\n'
        'CLAY, ISLAND, ROW = map(game.event, ("clay", "island", "row"))\n'
        "@game.strategy\ndef rush(s, rules, ask, card: int = 0):\n    return card",
    )
    path.with_name("cards.csv").write_text(SHEET, encoding="utf-8")
    head, *rows = SHEET.splitlines()
    path.with_name("sorted.csv").write_text("\n".join([head, *rows[::-1]]), encoding="utf-8")
    return path


def test_among_rows_and_costs(shop):
    found = both_ways(shop, play="random")
    assert [found[f"event.{name}.per_game"] for name in ("clay", "island", "row")] == [2.5, 0.5, 0]
    found = both_ways(shop, play="random", least=9, cards="sorted.csv")
    assert [found[f"event.{name}.per_game"] for name in ("clay", "island", "row")] == [0, 0, 22]
    assert both_ways(shop, play="random", **{"cards[island].clay": 9})["event.clay.per_game"] == 5.5


def test_a_label_is_a_strategys_parameter(shop):
    for sheet in ("cards.csv", "sorted.csv"):
        assert both_ways(shop, play="rush(card='Fire Drake')", cards=sheet)["event.clay.per_game"] == 2
    swept = fg.sweep(shop, play="rush", over="play.card=fire_drake,island", metric="event.clay.per_game").to_dict()
    assert [point["metrics"]["event.clay.per_game"]["value"] for point in swept["points"]] == [2, 3]
    with pytest.raises(fg.InputError, match='Did you mean "island"'):
        kit.match(shop, play="rush(card=iland)")


def test_play_and_replay_show_a_cards_numbers(shop, monkeypatch, capsys):
    assert "Island 3 7" in " ".join(repr(fg.replay(shop, play="rush(card=island)")).split())
    monkeypatch.setattr("builtins.input", lambda _: "island")
    fg.play(shop, seat=2)
    assert "Fire Drake 1 2 5" in " ".join(capsys.readouterr().out.split())


def test_mistakes_are_named(shop):
    with pytest.raises(fg.RuleFileError, match=r'no row "iland"\. Did you mean "island"'):
        fg.load(shop).rules().cards.row("iland")
    wrong = shop.with_name("wrong.py")
    wrong.write_text(shop.read_text(encoding="utf-8").replace('"clay"))', '"cley"))'), encoding="utf-8")
    with pytest.raises(fg.InputError, match='no column "cley", which cost= names'):
        fg.load(wrong)


@pytest.mark.parametrize(
    ("among", "mean"),
    [
        ("[one % 3 == 0 for one in range(40)]", 19.5),
        ("[one % 2 * 5 for one in range(10) if one > 3]", 3),  # the places 1, 3 and 5
        ("[row > cell for row in range(2) for cell in range(2)]", 2),
        ("[one < 0 for one in range(40)]", 50),
        ("[table.choose_offered(BUY, otherwise=one) == 7 or one == 1 for one in range(8)]", 4),
    ],
)
def test_among_takes_a_comprehension(among, mean):
    path = kit.small(
        f"table.note(CARD, table.choose(BUY, among={among}, otherwise=50))\ntable.end()",
        parts='BUY = game.decision("buy", options=40)\nCARD = game.event("card")',
    )
    assert both_ways(path, play="random")["event.card.per_game"] == pytest.approx(mean)


def test_among_refuses_a_comprehension_of_floats():
    path = kit.small(
        "table.choose(BUY, among=[one / 2 for one in range(4)])\ntable.end()",
        parts='BUY = game.decision("buy", options=4)',
    )
    assert not kit.match(path).engine.build
    with pytest.raises(fg.InputError, match="a row of whole numbers"):
        fg.simulate(path, n=1)
