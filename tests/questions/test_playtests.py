"""A simulator's rows give its metrics, and a table is told from a model only when it differs."""

import numpy as np
import pandas as pd
import pytest

import fairgame as fg
import kit
from fairgame.logs.plays import ReadOptions
from fairgame.logs.reading import read_plays
from fairgame.questions.playtests.analysis import compare_with_model, judge_log_seats
from fairgame.questions.playtests.log_metrics import Log

STEP = """
s.points[table.seat] += table.roll(6)
table.note(SIX, s.points[table.seat] == 6)
if table.seat == rules.players - 1 and table.chance(1, 2):
    table.end(s.points)
table.end_turn()
"""
STATE, PARTS = "points: fg.Ints = fg.per_seat()", "SIX = game.event('six')"
DICE = kit.small(STEP, state=STATE, players=3, options="max_turns=12", parts=PARTS)


@pytest.mark.parametrize("kind", ["frame", "csv", "parquet"])
def test_rows_give_the_metrics_of_their_simulation(tmp_path, kind):
    out = None if kind == "frame" else tmp_path / f"games.{kind}"
    run = fg.simulate(DICE, n=20_000, out=out)
    expected = run.metrics.drop(["event.six.rate", "event.six.lift"])  # rows say neither how often nor for whom
    assert expected["value"][["draw", "unfinished"]].min() > 0
    pd.testing.assert_frame_equal(fg.playtests(out or run.games).metrics, expected, rtol=1e-9)


def test_plays_of_the_model_itself_are_seldom_said_to_differ():
    games, match = fg.simulate(DICE, n=20_000, seed=1).games, kit.match(DICE)
    model = Log(read_plays(games[2000:], ReadOptions()))
    tables = [Log(read_plays(games[start : start + 8], ReadOptions())) for start in range(0, 800, 8)]
    assert sum(bool(compare_with_model(table, match, model).differing) for table in tables) <= 3


@pytest.mark.parametrize("n", [30, 3000])
def test_a_table_that_differs_is_caught(n):
    games = fg.simulate(DICE, n=n, seed=2, rules={"players": 2}).games
    assert fg.playtests(games, game=DICE, n=20_000).agrees
    result = fg.playtests(games.assign(turns=games["turns"] * 2), game=DICE, n=20_000).to_dict()
    assert result["rules"] == {"players": 2}
    assert [key for key, one in result["model"]["metrics"].items() if one["differs"]] == ["turns"]


def winners(*counts):
    return pd.DataFrame({"winner": np.repeat(np.arange(1, len(counts) + 1), counts)})


@pytest.mark.parametrize(
    ("counts", "verdict"), [((14, 10), "undecided"), ((80, 20), "unfair"), ((51_000, 49_000), "fair")]
)
def test_the_verdict_is_by_tolerance(counts, verdict):
    assert fg.playtests(winners(*counts)).verdict == verdict


def test_the_plays_that_are_advised_settle_it_4_times_in_5():
    n = fg.playtests(winners(10, 5, 5)).to_dict()["plays_needed"]["to_unfair"]
    tables = np.random.default_rng(0).multinomial(n, [0.5, 0.25, 0.25], 300)
    verdicts = [judge_log_seats(Log(read_plays(winners(*table), ReadOptions())), 0.05).verdict for table in tables]
    assert 0.74 < verdicts.count("unfair") / len(verdicts) < 0.92


def test_the_report_says_what_30_plays_look_like():
    coin = kit.small("table.win(0 if table.chance(3, 5) else 1)")
    report = fg.report(coin, n=2000, effort=0.1)
    outlook = report.to_dict()["next_playtest"]
    assert outlook["wins"] == [[13, 23], [7, 17]]  # the 2.5% and 97.5% points of the binomial
    assert outlook["misleads"] == pytest.approx(0.1754, abs=0.01)  # 15 wins or fewer of 30
    assert "plays to show that seat 1 is ahead" in report._repr_html_()


def test_roles_in_rows_give_the_shares_of_their_simulation():
    step = """
    for seat in range(3):
        table.assign(SIDE, seat, table.pick(2))
    table.win(table.pick((3, 2, 1)))
    """
    game = kit.small(step, players=3, parts="SIDE = game.role('side', ['Fire Drake', 'Imp'])")
    run = fg.simulate(game, n=5000, metric=["win.side[*]", "win.side[*].vs[*]"])
    read = fg.playtests(run.games, metric=list(run.metrics.index))
    pd.testing.assert_frame_equal(read.metrics, run.metrics, atol=1e-4)
