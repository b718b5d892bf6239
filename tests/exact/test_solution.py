"""Exact metrics of small games, against closed forms."""

import math
from fractions import Fraction

import pytest
from scipy import stats

from fairgame import RuleFileError, SlowGameWarning
from fairgame.exact.lockups import is_locked_up
from fairgame.exact.solution import solve
from kit import match, small


class Solved:
    def __init__(self, path, **options):
        self.match = match(path, **options)
        self.solution = solve(self.match)

    def __getitem__(self, key):
        return self.solution.estimate(self.match.catalogue.find(key)).value

    def ask(self, question, key):
        return getattr(self.solution, question)(self.match.catalogue.find(key))


def test_a_shuffle_gives_each_order_the_same_chance():
    step = """
        table.shuffle(s.cards)
        table.note(ORDER, label=((s.cards[0] * 4 + s.cards[1]) * 4 + s.cards[2]))
        table.end()"""
    parts = "ORDER = game.event('order', labels=range(64))"
    game = Solved(small(step, state="cards: fg.Ints = fg.array(4, start=(0, 1, 2, 3))", parts=parts))
    chances = [game.ask("fraction", f"event.order[{order}].ever") for order in range(64)]
    assert sorted(chances) == [0] * 40 + [Fraction(1, 24)] * 24


def test_a_wide_state_with_thousands_of_outcomes_in_a_step(monkeypatch):
    monkeypatch.setattr("fairgame.exact.explorer.COPY_CHUNK", 1000)
    step = """
        if s.cells[0]:
            table.score(0, s.cells[0])
            table.end()
        else:
            s.cells[:] = table.roll(9000) + table.pick(3)
        table.end_turn()"""
    game = Solved(small(step, state="cells: fg.Ints = fg.array(300)", players=1))
    assert game.solution.states == 9004  # with those before and after the setup
    assert game.ask("fraction", "score.seat1") == Fraction(9003, 2)


def test_ties_are_shared_and_a_tie_of_all_is_a_draw():
    game = Solved(small("table.end((table.roll(2), table.roll(2), table.roll(2)))", players=3))
    assert {game.ask("fraction", key) for key in ("win.seat1", "win.seat2", "win.seat3", "draw")} == {Fraction(1, 4)}
    assert game["seat_gap"] == 0
    assert [game[f"score.seat1.{spread}"] for spread in ("min", "median", "max", "sd")] == pytest.approx([1, 1, 2, 0.5])


def test_a_limited_number_of_rerolls():
    step = """
        die = table.roll(6)
        for _ in range(2):
            if die == 1:
                die = table.roll(6)
        table.note(ONE, die == 1)
        table.end()"""
    assert Solved(small(step, parts="ONE = game.event('one')")).ask("fraction", "event.one.rate") == Fraction(1, 216)


def test_negative_scores_and_negative_notes():
    step = """
        s.points -= 1
        table.note(LOST, -1)
        if table.chance(1, 100) or s.points == -5000:
            table.end((s.points,))
        table.end_turn()"""
    game = Solved(small(step, state="points: int = 0", players=1, parts="LOST = game.event('lost')"))
    for key in ("score.seat1", "event.lost.per_game"):
        assert game[key] == pytest.approx(-100, abs=1e-9)
        assert game[f"{key}.sd"] == pytest.approx(stats.geom.std(0.01), abs=1e-6)
        assert [game[f"{key}.{one}"] for one in ("min", "p5", "max")] == [-5000, -stats.geom.ppf(0.95, 0.01), -1]


def test_the_spread_of_a_negative_binomial_length():
    step = """
        hit = table.chance(1, 5)
        table.note(MISS, 0.5 * (not hit))
        s.hits += hit
        if s.hits == 3:
            table.win(0)
        table.end_turn()"""
    game = Solved(small(step, state="hits: int = 0", players=1, parts="MISS = game.event('miss')"))
    misses = stats.nbinom(3, 0.2)
    assert [game["turns"], game["turns.sd"]] == pytest.approx([misses.mean() + 3, misses.std()], abs=1e-9)
    for percent in (1, 50, 95, 99.9):
        assert game[f"turns.p{percent}"] == misses.ppf(percent / 100) + 3
        assert game[f"event.miss.per_game.p{percent}"] == misses.ppf(percent / 100) / 2
    assert (game["turns.min"], game["turns.max"], game["event.miss.per_game.max"]) == (3, None, None)
    lengths = game.solution.lengths()
    assert lengths.weights == pytest.approx(misses.pmf(lengths.values - 3), abs=1e-12)


@pytest.mark.parametrize("width", [40, 4000])
def test_a_slow_random_walk_matches_the_gamblers_ruin(width):
    step = f"""
        s.at += 2 * table.pick(2) - 1
        table.note(NEAR, s.at == 3)
        if s.at in (0, {width}):
            table.win(s.at // {width})
        table.end_turn()"""
    game = Solved(small(step, state="at: int = 10", parts="NEAR = game.event('near')"))
    expected = {"win.seat2": 10 / width, "turns": 10 * (width - 10), "event.near.ever": 1 - 7 / (width - 3)}
    for key, value in expected.items():
        found = game.ask("estimate", key)
        assert found.low <= value <= found.high
        assert found.value == pytest.approx(value, rel=1e-9)


LOCKING = """
    if s.stuck:
        table.note(WAIT)
    elif table.chance(1, 3):
        s.stuck = True
    elif table.chance(1, 2):
        table.win(table.seat)
    table.end_turn()"""


def test_a_lock_up_is_unfinished_and_its_endless_events_have_no_mean():
    game = Solved(small(LOCKING, state="stuck: bool = False", parts="WAIT = game.event('wait')"))
    assert game.ask("fraction", "unfinished") == Fraction(1, 2)
    assert [game["draw"], game["turns"], game["event.wait.ever"]] == pytest.approx([0, 1.5, 0.5])
    assert game["event.wait.per_game"] is game["event.wait.rate"] is None
    assert game.ask("as_simulated", "event.wait.per_game").value == pytest.approx((10_000 - 1.5) / 2)
    proofs = [is_locked_up(game.match, 0, number) for number in range(12)]
    assert 0 < sum(proofs) < 12


def test_a_long_game_is_not_locked_up():
    game = Solved(small("if table.chance(1, 10**9):\n    table.win(0)\ntable.end_turn()", options="max_turns=100"))
    assert not is_locked_up(game.match, 0, 0)
    assert (game["unfinished"], game["win.seat1"], game["turns"]) == (0, 1, pytest.approx(1e9))
    assert game.ask("as_simulated", "win.seat1").value == pytest.approx(1e-7, rel=1e-4)


def test_a_game_that_never_ends():
    game = Solved(small("table.end_turn()"))
    assert (game["unfinished"], game["win"], game["turns"], game["turns.median"]) == (1, 0, None, None)


def test_a_tiny_chance_is_not_impossible():
    step = "s.run += 1\nif not table.chance(1, 1000):\n    table.win(0)\nelif s.run == 200:\n    table.win(1)"
    game = Solved(small(step, state="run: int = 0"))
    assert game["win.seat2"] == 0
    assert not game.ask("impossible", "win.seat2")
    assert game.ask("impossible", "draw")


def test_a_loop_of_chance_is_cut_and_proves_nothing():
    game = Solved(small("rolls = 1\nwhile table.chance(1, 6):\n    rolls += 1\ntable.win(rolls % 2)"))
    found = game.ask("estimate", "win.seat2")
    assert found.low <= 6 / 7 <= found.high < found.low + 1e-12
    assert not game.ask("impossible", "draw")
    assert game.ask("fraction", "win.seat2") is None


def test_a_float_chance_gives_no_fraction():
    game = Solved(small("table.win(int(table.chance(math.pi / 4)))", parts="import math"))
    assert game["win.seat2"] == pytest.approx(math.pi / 4)
    assert game.ask("fraction", "win.seat2") is None


def test_rotation_gives_each_player_each_seat():
    step = "table.end((3 * table.choose(BID), table.choose(BID, seat=1)))"
    parts = "BID = game.decision('bid', 9)\n@game.strategy\ndef bid(s, rules, ask, n=0):\n    return n"
    game = Solved(small(step, parts=parts), play=["bid(n=1)", "bid(n=2)"], rotate=True)
    keys = ("win.seat1", "win.player1", "score.player1", "score.player2")
    assert [game[key] for key in keys] == pytest.approx([1, 0.5, 2, 4])


def test_a_turn_that_never_ends_is_a_mistake():
    step = "s.stuck = s.stuck or table.chance(1, 10**9)\nif not s.stuck:\n    table.end()"
    with pytest.raises(RuleFileError, match=r"game.py, line .*end_turn"):
        solve(match(small(step, state="stuck: bool = False")))


def test_the_interpreter_takes_over_where_machine_code_cannot_go_on():
    step = "power = 100 if table.chance(1, 10**6) else 1\ntable.win(int(3**power > 10**9))"
    with pytest.warns(SlowGameWarning):
        game = Solved(small(step))
    assert game.ask("fraction", "win.seat2") == Fraction(1, 10**6)
