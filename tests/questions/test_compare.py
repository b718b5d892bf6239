import json
import tracemalloc

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.settings import Settings
from fairgame.questions import registry
from fairgame.questions.compare import comparison
from fairgame.simulation.pairs import PairedRuns, can_pair
from fairgame.simulation.runs import Run, sample_with_fallback

COIN = kit.small(
    """
    roll = table.roll(100)
    table.note(HIGH, roll > 50)
    table.win(0 if roll <= rules.edge else 1 + roll % (rules.players - 1))
    """,
    rules="edge: int = fg.rule(50, 'Rolls on which seat 1 wins')",
    parts="HIGH = game.event('high', 'A high roll')\ngame.variant('tilted', 'Seat 1 is ahead', edge=53)",
)


@pytest.fixture
def unsolved(monkeypatch):
    kit.without_solver(monkeypatch, "compare")


def test_pawn_wins_shortens_the_game(capsys):
    assert main(["compare", "prince_pawn_con", "--to", "pawn_wins", "--play", "always", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    turns = found["changes"]["turns"]
    assert (turns["before"], turns["after"]) == pytest.approx((324 / 19, 648 / 41))
    assert turns["verdict"] == "changed" and turns["low"] <= turns["value"] <= turns["high"] < 0
    assert found["n"] == 0 and found["sentences"][0].startswith("Games get shorter, from 17.1 turns to 15.8")


def test_swapped_roles_is_pawn_wins_by_another_name():
    found = fg.compare("prince_pawn_con", variant="pawn_wins", to=["swapped_roles", "pawn_wins=false"], play="always")
    rows = found.changes.loc[["turns", "win.seat1", "win.seat2", "win.seat3", "win.seat4"]]
    assert set(rows.verdict) == {"same"} and rows.value.abs().max() < 1e-9
    assert "The seats' results and the length of a game stay the same." in found.sentences


@pytest.mark.parametrize("to", ["tilted", "edge=53", {"edge": 53}, ["tilted", "players=2"]])
def test_the_ways_to_name_a_change(to):
    found = fg.compare(COIN, to=to)
    assert found.changes.loc["win.seat1", "value"] == pytest.approx(0.03)
    assert list(found.changes.index[:1]) == ["seat_gap"] and found.changes.verdict["event.high.rate"] == "same"


def test_a_wider_tolerance_and_the_chart():
    found = fg.compare(COIN, to="tilted", tolerance="7%")
    assert set(found.changes.verdict) == {"same"}
    assert "win.seat1" in [text.get_text() for text in found.plot().axes[0].texts]


def test_another_number_of_players():
    changes = fg.compare(COIN, to="players=3", metric=["win.seat2", "win.seat3"]).to_dict()["changes"]
    assert changes["win.seat2"]["value"] == pytest.approx(-0.25)
    assert [changes["win.seat3"][key] for key in ("before", "after", "only")] == [None, pytest.approx(0.25), "after"]


def test_pairing_saves_games(unsolved):
    changes = fg.compare(COIN, to="tilted", n=100_000).to_dict()["changes"]
    seat, error = changes["win.seat1"], (0.03 * 0.97 / 100_000) ** 0.5  # only 3 rolls in 100 go another way
    assert seat["verdict"] == "changed" and seat["value"] == pytest.approx(0.03, abs=4 * error)
    assert seat["high"] - seat["low"] == pytest.approx(2 * 1.96 * error, rel=0.05)
    assert seat["pairing"] == pytest.approx((0.25 + 0.53 * 0.47) / (0.03 * 0.97), rel=0.06)
    assert changes["event.high.rate"]["verdict"] == "same" and changes["turns.max"]["verdict"] == "undecided"


def test_games_double_only_while_something_is_undecided(unsolved):
    clear, close = (fg.compare(COIN, to={"edge": edge}, metric="win.seat1") for edge in (60, 51))
    assert clear.n < 40_000 and close.n == 2_000_000 and close.changes.verdict["win.seat1"] == "undecided"


@pytest.mark.slow
def test_paired_intervals_cover(unsolved):
    game = fg.load(COIN)
    sides = [kit.match(game, edge=edge) for edge in (50, 52)]
    asked = [[side.catalogue.find("win.seat1")] for side in sides]
    settings = [Settings(n=300, seed=seed, threads=1) for seed in range(100)]
    allowances = registry.question("compare").command
    found = [
        comparison.compare(Evaluator(one), *sides, allowances, 0.01, asked).changes[0].difference for one in settings
    ]
    assert sum(low <= 0.02 <= high for _, low, high in found) >= 0.94 * len(found)


def test_the_paired_sums_agree_with_whole_columns():
    plays = ["hold_at", "random"]
    matches = [kit.match("pig", play=plays, rotate=True, goal=goal) for goal in (20, 25)]
    runs = [Run(match, 1) for match in matches]
    metrics = [one for one in matches[0].catalogue.default_metrics(scored=True) if can_pair(one)]
    pairs = PairedRuns(runs, [sample_with_fallback(run).tally.plan for run in runs], [(one, one) for one in metrics])
    pairs.play(1000)
    pairs.play(3000)
    games = [fg.simulate("pig", play=plays, rotate=True, rules={"goal": goal}, n=3000).games for goal in (20, 25)]
    for place, metric in enumerate(metrics):
        n, _, variance, _, _ = pairs.samples[1].moments(metric)
        assert pairs.covariance(place)[1, 1] == pytest.approx(variance / n, abs=1e-15), metric.key
        if (column := metric.key.removesuffix(".per_game")) in games[0]:
            assert pairs.correlation(place) == pytest.approx(np.corrcoef(games[0][column], games[1][column])[0, 1])


def test_memory_does_not_grow_with_the_games(unsolved):
    def peak(n):
        tracemalloc.start()
        fg.compare(COIN, to="tilted", n=n, metric="win.seat1", threads=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(3_000_000) < 60e6  # their rows would take 480 MB


@pytest.mark.parametrize("solving", [0, 6])
def test_two_versions_keep_their_own_helpers(solving, monkeypatch):
    if not solving:
        kit.without_solver(monkeypatch, "compare")
    paths = [kit.small("table.win(0 if luck.wins(table) else 1)", parts="import luck") for _ in range(2)]
    for path, edge in zip(paths, (2, 8), strict=True):
        path.with_name("luck.py").write_text(f"EDGE = {edge}\ndef wins(table):\n    return table.roll(10) <= EDGE\n")
    seat = fg.compare(*paths, n=20_000).changes.loc["win.seat1"]
    assert (seat.before, seat.after) == pytest.approx((0.2, 0.8), abs=0.01)


@pytest.mark.parametrize("n", [1, 2, 5000])
def test_a_game_with_one_result(unsolved, n):
    game = kit.small("table.win(0)", parts="NEVER = game.event('never', 'Not noted')")
    found = fg.compare(game, game, n=n)
    changes = json.loads(found.to_json(), parse_constant=pytest.fail)["changes"]
    assert changes["win.seat1"]["verdict"] == ("same" if n == 5000 else "undecided")
    assert changes["event.never.rate"]["value"] is None and "No metric is known to have changed" in str(found)


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "Say what to compare with"),
        (["--to", "tilt"], 'Did you mean "tilted"'),
        (["--to", "edge"], "--to edge=VALUE"),
        (["--to", "egde=3"], 'Did you mean "edge"'),
        (["--to", "tilted", "--metric", "trns"], 'Did you mean "turns"'),
        (["--to", "tilted", "--tolerance", "5"], '"2%" for 2 points'),
        (["--to", "tilted", "edge=3", "players=3"], "a --to of its own"),
    ],
)
def test_bad_input(words, message, capsys):
    assert main(["compare", str(COIN), *words]) == 2
    assert message in capsys.readouterr().err
