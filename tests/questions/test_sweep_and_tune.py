"""`sweep` and `tune`, on a game whose odds are known by hand."""

import itertools
import json
import sys
from pathlib import Path

import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.documents.document import Grid, Lines
from fairgame.questions.sweep.parameters import Parameter
from fairgame.questions.tune import local_search
from kit import without_solver, written

ROOT = Path(__file__).parents[2]
# Seat 1 wins with the chance (luck + sum(bonus) + the first seat's bid) / 100, and a drawn game takes no notice of it.
GAME = written("""
    class Mode(IntEnum):
        PLAIN = 0
        DRAWN = 1

    class Rules(fg.Rules):
        players: int = fg.rule(2, "Seats", min=2, max=4)
        luck: int = fg.rule(70, "Points for seat 1", min=0)
        bonus: tuple[int, ...] = fg.rule((0, 0, 0), "More points")
        mode: Mode = fg.rule(Mode.PLAIN, "How it ends")
        broken: bool = fg.rule(False, "Reads past the end")
        noise: float = fg.rule(0.5, "Changes nothing")

        def check(self):
            if not 0 <= self.luck + sum(self.bonus) <= 90:
                raise fg.RuleError("Too lucky")

    class State(fg.State):
        pass

    game = fg.Game("Toss", Rules, State)
    game.variant("drawn", "Nobody wins", mode=Mode.DRAWN)
    BID = game.decision("bid", options=10)
    SIDE = game.event("side", "Who won", labels=("first", "second"))

    @game.step
    def step(s, rules, table):
        points = rules.luck + sum(rules.bonus) + table.choose(BID) + 0 * rules.bonus[9 if rules.broken else 0]
        winner = 0 if table.chance(points, 100) else 1
        table.note(SIDE, 1, winner)
        if rules.mode == Mode.DRAWN:
            table.end()
        else:
            table.win(winner)

    @game.strategy
    def bids(s, rules, ask, points=0):
        return points
""")
EVEN = '[[target]]\nmetric = "win.seat1"\nmin = 0.45\nmax = 0.55\n'


@pytest.fixture
def study(tmp_path):
    def write(text):
        (path := tmp_path / "study.toml").write_text(f'game = "{GAME.as_posix()}"\n{text}')
        return path

    return write


@pytest.fixture
def unsolved(monkeypatch):
    without_solver(monkeypatch, "sweep")
    without_solver(monkeypatch, "tune")


def first(over, **options):
    return fg.sweep(GAME, over, **options).metrics["win.seat1"].round(9).to_dict()


@pytest.mark.parametrize(
    ("over", "expected"),
    [
        ("luck=10..12", {10: 0.1, 11: 0.11, 12: 0.12}),
        (["luck=30", "luck=10,20", "luck=30"], {30: 0.3, 10: 0.1, 20: 0.2}),
        ("noise=0..1:0.5", {0: 0.7, 0.5: 0.7, 1: 0.7}),
        ("bonus[1]=1..2", {1: 0.71, 2: 0.72}),
        (["bonus=3,2,1", "bonus=1,1,1"], {"3,2,1": 0.76, "1,1,1": 0.73}),
        ({"bonus": (3, 2, 1)}, {"3,2,1": 0.76}),
        ("mode", {"plain": 0.7, "drawn": 0}),
        ("play1.points=1..2", {1: 0.71, 2: 0.72}),
        ("play2.points=1..2", {1: 0.7, 2: 0.7}),
        ("play.points=3", {3: 0.73}),
        ({"luck": range(10, 30, 10), "bonus[0]": [1, 5]}, {(10, 1): 0.11, (10, 5): 0.15, (20, 1): 0.21, (20, 5): 0.25}),
    ],
)
def test_a_sweep_gives_the_odds_by_hand(over, expected):
    assert first(over) == expected


@pytest.mark.parametrize(
    ("over", "message"),
    [
        ("lukc=1..3", 'Did you mean "luck"'),
        ("play1.pionts=1..3", 'Did you mean "points"'),
        ("play3.points=1", "play1 to play2"),
        ("mode=drwan", 'Did you mean "drawn"'),
        ("luck=1..2:0.5", "whole number"),
        ("luck=1,000", "Commas separate"),
        ("luck", "Say which values"),
        ("bonus=1..3", "several items"),
        ("bonus[3]=1", "items 0 to 2"),
        ("luck=95..96", "None of the values tried can be played. Too lucky"),
        ("bonus[*]=1..30", "10,000 points"),
        (None, "--over"),
    ],
)
def test_a_bad_sweep_is_refused(over, message):
    with pytest.raises(fg.InputError, match=message):
        fg.sweep(GAME, over)


def test_refused_values_do_not_sink_a_sweep_but_a_broken_rule_file_shows():
    swept = fg.sweep(GAME, "luck=50..100:50")
    fair, refused = swept.to_dict()["points"]
    assert (fair["seats"], fair["exact"], swept.status) == ("fair", True, 0)
    assert refused["problem"] == {"kind": "refused", "text": "Too lucky"}
    broken = fg.sweep(GAME, "broken")
    assert broken.status == 2 and broken.to_dict()["points"][1]["problem"]["kind"] == "fault"


def test_a_metric_may_exist_at_some_points_only():
    assert fg.sweep(GAME, "players", metric="win.seat3").metrics["win.seat3"].isna().tolist() == [True, False, False]
    with pytest.raises(fg.InputError, match='no metric "win\\.seat5"'):
        fg.sweep(GAME, "players", metric="win.seat5")


def test_simulated_points_play_the_same_games(unsolved):
    run = fg.simulate(GAME, n=1000, seed=5).metrics.loc["win.seat1", "value"]
    assert set(first("noise=0..1:0.5", n=1000, seed=5).values()) == {run} != {0.7}


def test_the_chart_suits_the_number_of_rules():
    one, three = fg.sweep(GAME, "mode"), fg.sweep(GAME, ["luck=50,95", "bonus[0]=0,5", "bonus[1]=9,1"])
    line, heat = one.document().charts[0].drawing, three.document().charts[0].drawing
    assert isinstance(line, Lines) and line.ticks == ["plain", "drawn"]
    assert isinstance(heat, Grid) and heat.texts == [["2%", "12%"], ["refused", "refused"]]
    assert "bonus[1]=1" in heat.axis and one.plot().axes and three.plot().axes


def test_a_sweep_of_a_study_judges_its_targets(study):
    points = fg.sweep(study(EVEN), "luck=40..60:10").to_dict()["points"]
    assert [point["targets"] for point in points] == ["fails", "holds", "fails"]


def test_tune_makes_the_smallest_change(study):
    tuned = fg.tune(study(EVEN), "luck=40..95")
    assert (tuned.chosen, tuned.status) == ({"luck": 55}, 0) and tuned.plot().axes
    assert tuned.metrics.loc["win.seat1", "value"] == pytest.approx(0.55)
    unchanged = fg.tune(study(EVEN), ["luck=0..90", "bonus[*]=-5..5"], rules={"luck": 47})
    assert list(unchanged.chosen.values()) == [47, 0, 0, 0] and "Change nothing" in str(unchanged)


def test_when_nothing_meets_the_targets(study, capsys):
    assert main(["tune", str(study(EVEN)), "--over", "luck=60..65", "--json"]) == 1
    said = json.loads(capsys.readouterr().out)
    assert (said["chosen"], said["nearest"], said["verdict"]) == (None, {"luck": 60}, "missed")


def test_a_value_on_the_limit_is_undecided_in_simulation(study, unsolved):
    tuned = fg.tune(study(EVEN), "luck=55", n=2000)
    assert (tuned.chosen, tuned.status) == (None, 3)


def test_the_winner_is_confirmed_on_fresh_games(study, unsolved):
    said = fg.tune(study(EVEN), "luck=50..58", n=20_000, seed=7).to_dict()
    again = fg.simulate(GAME, rules=said["chosen"], n=20_000, seed=said["fresh_seed"]).to_dict()
    assert said["chosen"]["luck"] in (53, 54) and said["fresh_seed"] != 7
    assert said["metrics"]["win.seat1"]["value"] == again["metrics"]["win.seat1"]["value"]


@pytest.mark.slow
def test_a_lucky_try_is_not_chosen(study, unsolved):
    seed = next(
        s for s in range(999) if fg.simulate(GAME, rules="luck=56", n=200, seed=s).metrics.iloc[0]["high"] < 0.55
    )
    tuned = fg.tune(study('[[target]]\nmetric = "win.seat1"\nmax = 0.55'), "luck=56,20", n=200, seed=seed)
    assert tuned.chosen == {"luck": 20}


@pytest.mark.parametrize("method", ["optuna", "random"])
@pytest.mark.slow
def test_a_large_search_ends_at_the_smallest_change(study, monkeypatch, capfd, method):
    if method == "random":
        monkeypatch.setitem(sys.modules, "optuna", None)
    tuned = fg.tune(study(EVEN), ["luck=0..100", "noise=0..1:0.1", "bonus[0]=-1..9"], effort=0.4)
    assert tuned.chosen == {"luck": 55, "noise": 0.5, "bonus[0]": 0} and tuned.to_dict()["method"] == method
    assert capfd.readouterr() == ("", "")


def test_grid_indices_come_in_order_of_their_change():
    parameters = [
        Parameter("a", (1, 2, 3, 4, 9), 3),
        Parameter("b", (False, True), True),
        Parameter("c", (0.5, 0.1, 0.2), 0.0),
    ]
    indices = list(local_search.nearest_first(parameters))
    assert sorted(indices) == list(itertools.product(range(5), range(2), range(3))) and indices[0] == (2, 1, 1)
    sizes = [local_search.change_size(parameters, index)[0] for index in indices]
    assert sizes == sorted(sizes)


def test_a_target_keeps_its_own_setting(study):
    text = (
        '[[target]]\nmetric = "event.side[*].ever"\nmax = 0.6\nplay = "bids(points=4)"\nover = { "bonus[0]" = "0..2" }'
    )
    assert fg.tune(study(text), "luck=40..70").chosen == {"luck": 54}


def test_a_target_that_sets_the_tuned_rule_is_named(study):
    pinned = EVEN + "rules = { luck = 50 }\n"
    some, every = fg.tune(study(pinned + EVEN), "luck=54..56"), fg.tune(study(pinned), "luck=54..56")
    assert some.to_dict()["pinned"] == {"luck": {"targets": [1], "lifted": False}} and 'Target 1 sets "luck"' in str(
        some
    )
    assert every.chosen == {"luck": 55} and every.to_dict()["pinned"]["luck"]["lifted"]
    with pytest.raises(fg.InputError, match="would change nothing"):
        fg.tune(study(EVEN + 'over = { luck = "49..50" }'), "luck=54..56")


def test_forbidden_findings_rule_values_out(study):
    tuned = fg.tune(study('forbid = ["seat_advantage", "no_skill"]\n' + EVEN), "luck=50..56")
    assert tuned.chosen == {"luck": 52} and tuned.to_dict()["not_checked"] == ["no_skill"]


def test_tune_needs_a_target():
    with pytest.raises(fg.InputError, match="needs a study with a target"):
        fg.tune(GAME, "luck=1..2")


@pytest.mark.slow
def test_trap_counts_whose_odds_rise():
    chosen = fg.tune(ROOT / "analysis/tuning/pyramid_dash_traps.toml", "traps[*]=1..6", effort=0.4).chosen
    odds = [traps / width for traps, width in zip(chosen.values(), range(10, 2, -1), strict=True)]
    assert all(lower < upper for lower, upper in itertools.pairwise(odds))
