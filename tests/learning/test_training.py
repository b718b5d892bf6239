"""What `learned` comes to know and to do, and that neither threads nor the cache change it."""

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.concurrency import max_threads
from fairgame.engine import cache
from fairgame.learning import trainer
from fairgame.simulation.runner import Runner

STALL = kit.RULE_FILES / "stall.py"
BRIEF = "learned(effort=0.02)"
GUESS = 'GUESS = game.decision("guess", options=2)'


def weights(game=STALL, seed=0, threads=1, **rules):
    """Return the weights of a briefly trained player, in a program that remembers no other."""
    max_threads.set(threads)
    return trainer.trained_player(kit.match(game, **rules), 0.003, seed).checkpoints[-1].weights


def exact(game, play, key):
    return fg.solve(game, play=play, metric=key).metrics["value"][key]


@pytest.fixture
def stored(monkeypatch):
    """Give trained players a cache of their own."""
    kept = {}
    monkeypatch.setattr(trainer, "load_bytes", kept.get)
    monkeypatch.setattr(trainer, "store_bytes", kept.__setitem__)
    return kept


def test_threads_and_the_cache_change_nothing(stored):
    alone = weights(threads=1)
    assert np.array_equal(weights(), alone) and len(stored) == 1
    stored.clear()
    assert np.array_equal(weights(threads=3), alone)
    assert not np.array_equal(weights(seed=1), alone)


@pytest.mark.slow
def test_only_an_edit_that_matters_trains_again(stored, tmp_path):
    weights()
    path, text = tmp_path / "stall.py", STALL.read_text(encoding="utf-8")
    path.write_text(text.replace("return Take.APPLE", "return Take.PEAR  # a change of heart"), encoding="utf-8")
    weights(path)
    assert len(stored) == 1
    path.write_text(text.replace("(4, 2,", "(4, 5,"), encoding="utf-8")
    weights(path)
    weights(rock=1)
    assert len(stored) == 3


@pytest.mark.slow
def test_a_damaged_file_costs_only_time():
    player = trainer.trained_player(kit.match(STALL), 0.003, 77)
    path = cache._path(player.name)
    path.write_bytes(path.read_bytes()[:-100])
    assert np.array_equal(weights(seed=77), player.checkpoints[-1].weights)
    assert cache.load_bytes(player.name)


@pytest.mark.slow
def test_the_interpreter_plays_the_same_games():
    compiled = kit.match(STALL, play=[BRIEF, "apples", "learned(effort=0.02, without=apple)"], rotate=True)
    interpreted = kit.match(STALL, play=compiled.play, rotate=True, interpret=True)
    interpreted.trainer = lambda _, effort, seed: trainer.trained_player(compiled, effort, seed).policy
    assert np.array_equal(Runner(compiled, 3).rows(0, 30), Runner(interpreted, 3).rows(0, 30))


@pytest.mark.slow
def test_it_guesses_a_covered_coin_only_if_it_was_shown():
    game = kit.small(
        """
        if s.phase == 0:
            s.coin = table.pick(2)
            s.face = 1 + s.coin if rules.shown else 0
        elif s.phase < 3:
            s.face = 0
        elif table.choose(GUESS) == s.coin:
            table.win(0)
        else:
            table.end()
        s.phase += 1
        table.end_turn()
        """,
        state="coin: int = fg.hidden(0)\nface: int = 0\nphase: int = 0",
        players=1,
        rules="shown: bool = fg.rule(False, 'The coin is shown first')",
        parts=GUESS,
    )
    blind, shown = (fg.solve(game, play="learned", rules={"shown": one}).metrics["value"]["win"] for one in (0, 1))
    assert blind == pytest.approx(0.5) and shown > 0.99


@pytest.mark.slow
def test_it_sees_a_roll_that_lives_in_a_local_variable():
    step = "high = table.roll(6) > 3\nif table.choose(GUESS) == high:\n    table.win(0)\nelse:\n    table.end()"
    assert exact(kit.small(step, players=1, parts=GUESS), "learned", "win") > 0.99


@pytest.mark.slow
def test_a_shuffle_in_plain_sight_is_warned_of(capsys):
    step = "s.deck[0] = 1\ntable.shuffle(s.deck)\ntable.win(0 if table.choose(GUESS) == s.deck[0] else 1)"
    game = kit.small(step, state="deck: fg.Ints = fg.array(2)", parts=GUESS)
    assert main(["simulate", str(game), "--play", BRIEF, "-n", "10"]) == 0
    assert '"deck" is shuffled but not hidden' in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "state", "reason"),
    [
        ("table.win(table.choose(GUESS))", "cells: fg.Ints = fg.array(5000)", "too large to learn"),
        ("table.win(int(eval('0')) + table.choose(GUESS))", "pass", "too slow to learn"),
    ],
)
def test_a_game_that_cannot_be_learned_says_so(step, state, reason, capsys):
    assert main(["learn", str(kit.small(step, state=state, parts=GUESS))]) == 2
    assert reason in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize("play", ["learned(effort=0)", "learned(seed=-1)", "learned(width=3)"])
def test_a_bad_parameter_is_refused(play):
    with pytest.raises(fg.InputError, match=r"effort|seed"):
        kit.match(STALL, play=play)


@pytest.mark.slow
def test_shut_the_box_comes_near_the_best():
    assert 0.069 <= exact(kit.RULE_FILES / "shut_the_box.py", "learned", "win") <= 0.07144


@pytest.mark.slow
def test_leduc_poker_is_hard_to_exploit():
    game = kit.RULE_FILES / "leduc.py"
    gains = exact(game, ["best", "learned"], "score.seat1") + exact(game, ["learned", "best"], "score.seat2")
    assert 0 <= gains < 0.35
