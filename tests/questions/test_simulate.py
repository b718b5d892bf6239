"""`fg.simulate`: its metrics, its rows, and the faults that other tools have had."""

import json
import time

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import fairgame as fg
from fairgame.simulation import tallies
from kit import small

ONE_ROLL = small(
    "table.note(FACE, table.roll(6))\ntable.win(0)", parts="FACE = game.event('face')\nNEVER = game.event('never')"
)
TIES = small(
    "for seat in range(3):\n    s.roll[seat] = table.roll(2)\ntable.end(s.roll)",
    state="roll: fg.Ints = fg.per_seat()",
    players=3,
)


def covers(run, key, truth):
    """Allow twice the 95% interval, which is about four standard errors."""
    value, low, high = run.metrics.loc[key]
    return value - 2 * (value - low) <= truth <= value + 2 * (high - value)


def test_each_seed_gives_even_dice_and_unrelated_games():
    faces = [fg.simulate(ONE_ROLL, n=60_000, seed=seed).games["event.face"].to_numpy() for seed in range(3)]
    for rolled in faces:
        assert np.bincount(rolled.astype(int))[1:] / 60_000 == pytest.approx([1 / 6] * 6, abs=0.006)
    for one, other in ((0, 1), (1, 2), (0, 2)):
        for shift in range(-2, 3):
            assert np.mean(faces[one] == np.roll(faces[other], shift)) == pytest.approx(1 / 6, abs=0.007)


def test_threads_change_nothing_and_a_longer_run_starts_with_the_same_games():
    one, two = (fg.simulate("prince_pawn_con", variant="ante", n=30_001, seed=5, threads=threads) for threads in (1, 2))
    assert one.to_json() == two.to_json()
    pd.testing.assert_frame_equal(one.games, two.games)
    short = fg.simulate("prince_pawn_con", variant="ante", n=1000, seed=5)
    pd.testing.assert_frame_equal(short.games, two.games[:1000])


def test_one_strategy_in_two_seats_keeps_the_parameters_of_each():
    plays = ["hold_at(points=20)", "hold_at(points=2)"]
    first, second = (fg.simulate("pig", play=play, n=5000).metrics["value"] for play in (plays, plays[::-1]))
    assert first["win.seat1"] > 0.9 and second["win.seat2"] > 0.9
    rotated = fg.simulate("pig", play=plays, rotate=True, n=5000)
    assert rotated.metrics.loc["win.player1", "value"] > 0.9
    assert rotated.metrics.loc["win.seat1", "value"] == pytest.approx(0.5, abs=0.03)
    assert rotated.to_dict()["play"] == plays


def test_ties_are_shared_and_a_tie_of_all_is_a_draw():
    run = fg.simulate(TIES, n=40_000)
    assert all(covers(run, key, 1 / 4) for key in ("win.seat1", "win.seat2", "win.seat3", "draw"))
    games = run.games
    shares = games[["win.seat1", "win.seat2", "win.seat3"]]
    assert (games["winner"].isna() == (shares.max(axis=1) < 1)).all()
    assert shares.mean().tolist() == pytest.approx(run.metrics["value"][shares.columns].tolist())


@pytest.mark.parametrize("n", [1, 2, 1000])
def test_json_is_strict_when_every_game_has_one_result(n):
    data = json.loads(fg.simulate(ONE_ROLL, n=n).to_json(), parse_constant=pytest.fail)
    assert (data["format"], data["game"], data["rules"], data["n"], data["seed"]) == (1, "Small", {"players": 2}, n, 0)
    assert data["play"] == ["random", "random"]
    assert data["metrics"]["win.seat1"] == {"value": 1, "low": pytest.approx(0.025 ** (1 / n)), "high": 1}
    assert data["metrics"]["event.never.rate"] == {"value": None, "low": None, "high": None}


def test_metric_restricts_the_result_and_a_star_stands_for_every_label():
    asked = ["turns.p99", "event.triple[*].rate", "TURNS.P99", "event.crown_changes.per_game.max", "score.seat1"]
    run = fg.simulate("prince_pawn_con", n=2000, metric=asked)
    triples = [f"event.triple[{face}].rate" for face in ("crown", "con", "pawn")]
    assert list(run.metrics.index) == ["turns.p99", *triples, "event.crown_changes.per_game.max", "score.seat1"]
    assert list(run.metrics.columns) == ["value", "low", "high"]
    values = run.metrics["value"]
    assert values["turns.p99"] == np.quantile(run.games["turns"], 0.99, method="inverted_cdf")
    assert values["event.crown_changes.per_game.max"] == run.games["event.crown_changes"].max()
    assert np.isnan(values["score.seat1"]), "this game records no scores"


@pytest.mark.parametrize(("name", "read"), [("rows.csv", pd.read_csv), ("new/rows.PARQUET", pd.read_parquet)])
def test_a_file_of_rows_holds_the_games(tmp_path, name, read):
    fg.simulate(TIES, n=10, out=tmp_path / name)
    run = fg.simulate(TIES, n=5000, out=tmp_path / name)
    rows = read(tmp_path / name)
    seats = [f"{kind}.seat{seat}" for kind in ("win", "score") for seat in (1, 2, 3)]
    assert list(rows.columns) == ["game", "finished", "winner", "turns", *seats]
    assert rows["game"].tolist() == list(range(5000))
    pd.testing.assert_frame_equal(rows.astype(float), run.games.astype(float))
    assert [path.name for path in (tmp_path / name).parent.iterdir()] == [(tmp_path / name).name]


def test_scores_that_first_appear_late_still_get_their_columns(tmp_path):
    rare = small("if table.chance(1, 2000):\n    table.score(0, 7)\ntable.win(0)")
    fg.simulate(rare, n=6400, seed=2, out=tmp_path / "rows.csv")
    scores = pd.read_csv(tmp_path / "rows.csv")["score.seat1"]
    assert set(scores) == {0, 7} and len(scores) == 6400
    assert scores.idxmax() >= 200, "the first chunk must have no score for this to test anything"


def test_rows_are_whole_when_the_interpreter_takes_over_midway(tmp_path):
    game = small(
        "s.power = table.roll(300)\ntable.win(int(2 ** (s.power - 2) < 1 if s.power < 9 else 0))",
        state="power: int = 0",
    )
    with pytest.warns(fg.SlowGameWarning):
        run = fg.simulate(game, n=3000, out=tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows["game"].tolist() == list(range(3000))
    assert rows["win.seat2"].mean() == pytest.approx(run.metrics.loc["win.seat2", "value"])
    assert covers(run, "win.seat2", 1 / 300)


@pytest.mark.parametrize("name", ["notes.csv", "notes.parquet", "notes.txt"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("my,notes\n")
    with pytest.raises(fg.InputError, match=name):
        fg.simulate(TIES, n=10, out=tmp_path / name)
    assert (tmp_path / name).read_text() == "my,notes\n"


def test_an_endless_game_is_unfinished_and_has_no_length():
    run = fg.simulate(small("table.end_turn()", options="max_turns=50"), n=100)
    assert run.metrics.loc["unfinished", "value"] == 1 and run.metrics.loc["draw", "value"] == 0
    assert run.to_dict()["metrics"]["turns"]["value"] is None
    assert "100 games had not ended after 50 turns" in str(run)
    assert not run.games["finished"].any()


def test_a_result_shows_in_a_notebook_and_draws_its_seats():
    run = fg.simulate(small("table.win(table.pick((3, 1)))", name="<b>$x_1$"), n=1000)
    assert "<table" in run._repr_html_() and "&lt;b&gt;$x_1$" in run._repr_html_()
    assert {"Seat 1", "Seat 2"} <= {text.get_text() for text in run.plot().findobj(Text)}


def test_importing_everything_keeps_pythons_own_list():
    scope = {}
    exec("from fairgame import *", scope)
    assert scope["simulate"] is fg.simulate and "list" not in scope
    assert "pig" in fg.list().games


def test_threads_that_reach_a_new_kernel_together_load_it_once(monkeypatch):
    loads = []
    code_of = tallies._add_tiles._code
    monkeypatch.setattr(tallies._add_tiles, "_code", lambda types: loads.append(time.sleep(0.1)) or code_of(types))
    monkeypatch.setattr(tallies._add_tiles, "_loaded", {})
    fg.simulate(TIES, n=1000, threads=4)
    assert len(loads) == 1
